import type { ActionDefinition } from '../../plugin/index.js';

export const fileActions: readonly ActionDefinition[] = [];
