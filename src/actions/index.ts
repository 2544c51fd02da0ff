import type { ActionDefinition } from '../plugin/index.js';
import { databaseActions } from './databases/index.js';
import { fileActions } from './files/index.js';
import { flowActions } from './flow/index.js';
import { jsonActions } from './json/index.js';
import { objectActions } from './objects/index.js';
import { rowActions } from './rows/index.js';
import { tableActions } from './tables/index.js';
import { templateActions } from './templates/index.js';
import { webActions } from './web/index.js';

export const builtinActions: readonly ActionDefinition[] = [
  ...fileActions,
  ...jsonActions,
  ...databaseActions,
  ...rowActions,
  ...tableActions,
  ...templateActions,
  ...webActions,
  ...objectActions,
  ...flowActions,
];
