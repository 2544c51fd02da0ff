import type { ActionDefinition } from '../../plugin/index.js';

export const webActions: readonly ActionDefinition[] = [];
