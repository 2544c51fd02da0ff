import type { ActionDefinition } from '../../plugin/index.js';

export const jsonActions: readonly ActionDefinition[] = [];
