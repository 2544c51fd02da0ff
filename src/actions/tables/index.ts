import type { ActionDefinition } from '../../plugin/index.js';

export const tableActions: readonly ActionDefinition[] = [];
