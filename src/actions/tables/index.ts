import type { ActionDefinition } from '../../sdk/index.js';
import { aggregate } from './aggregate/aggregate.js';
import { deduplicate } from './deduplicate.js';
import { join } from './join/join.js';
import { findDuplicates } from './match/find-duplicates.js';
import { match } from './match/match.js';
import { limit } from './limit.js';
import { pivot } from './pivot/pivot.js';
import { sort } from './sort/sort.js';
import { sql } from './sql/sql.js';
import { unpivot } from './unpivot.js';
import { validate } from './validate.js';
import { window } from './window/window.js';

export const tableActions: readonly ActionDefinition[] = [
  sort,
  aggregate,
  join,
  match,
  findDuplicates,
  deduplicate,
  window,
  pivot,
  unpivot,
  validate,
  limit,
  sql,
];
