import type { ActionDefinition } from '../../plugin/index.js';

export const databaseActions: readonly ActionDefinition[] = [];
