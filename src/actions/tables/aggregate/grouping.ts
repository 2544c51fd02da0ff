import { INT, JSON_TYPE, type Schema } from '../../../sdk/index.js';
import type { AggregateFunction, Fold } from '../../../sdk/language.js';

export interface AggregateCall {
  readonly text: string;
  readonly definition: AggregateFunction;
  readonly fold: Fold;
  readonly isDistinct: boolean;
  /** The indexes of its arguments in the rows that are folded. `count(*)` has none. */
  readonly args: readonly number[];
}

/**
 * Rows to fold have the columns of the key, then the arguments, then a state for each call, and last a place. A batch has
 * either its arguments unread, because each row sums up several, or its states. The place numbers rows that have to wait.
 */
export interface Grouping {
  readonly node: string;
  readonly by: Schema;
  readonly calls: readonly AggregateCall[];
  readonly schema: Schema;
  readonly keyIndexes: readonly number[];
  readonly firstState: number;
}

export const PLACE = { name: 'place', type: INT };

export const groupingOf = (node: string, by: Schema, args: Schema, calls: readonly AggregateCall[]): Grouping => ({
  node,
  by,
  calls,
  // States are plain data of any shape. Nothing reads them by their type.
  schema: [...by, ...args, ...calls.map(({ text }) => ({ name: text, type: JSON_TYPE })), PLACE],
  keyIndexes: [...by.keys()],
  firstState: by.length + args.length,
});
