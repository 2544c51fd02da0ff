import {
  type BadRows,
  type Batch,
  computeExpression,
  type Expression,
  type Feed,
  sift,
  type StoredColumn,
  storedColumns,
  UNREAD,
  withColumns,
} from '../../../sdk/index.js';
import { repeatsKeys } from '../grouping/batch-keys.js';
import type { Grouping } from './grouping.js';
import { OpenGroups } from './open-groups.js';

/** A bad row's message names the expression that failed. */
export const argumentColumns = (args: readonly Expression[], batch: Batch, bad: BadRows): StoredColumn[] =>
  args.map((expression) => {
    const known = bad.size;
    const column = computeExpression(expression, batch, bad);
    for (const [row, error] of [...bad].slice(known)) bad.set(row, `${expression.text}: ${error}`);
    return column;
  });

/**
 * Computes the arguments on every thread. Where the keys repeat within a batch and all states can be merged exactly, it
 * also folds the batch into one row for each group. `keysOf` makes the key's columns of the input's.
 */
export function feedOf(
  grouping: Grouping,
  args: readonly Expression[],
  keysOf: (input: readonly StoredColumn[], bad: BadRows) => StoredColumn[],
): Feed {
  const { schema, calls, keyIndexes, firstState } = grouping;
  const canMerge = calls.every(({ fold, isDistinct }) => fold.merge && !isDistinct);
  const unread = schema.slice(firstState).map(() => UNREAD);
  return {
    schema,
    start: () => (batch) => {
      const bad: BadRows = new Map();
      const keys = keysOf(storedColumns(batch), bad);
      const values = argumentColumns(args, batch, bad);
      const { out, rejected } = sift(batch, withColumns(batch, schema, [...keys, ...values, ...unread]), bad);
      if (!out || !canMerge || !repeatsKeys(out, keyIndexes)) return { out, rejected };
      const groups = new OpenGroups(grouping);
      groups.add(out);
      return { out: groups.summedUp(), rejected };
    },
  };
}
