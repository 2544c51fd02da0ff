import type { ActionDefinition } from '../../plugin/index.js';

export const objectActions: readonly ActionDefinition[] = [];
