import type { ActionDefinition } from '../../plugin/index.js';

export const templateActions: readonly ActionDefinition[] = [];
