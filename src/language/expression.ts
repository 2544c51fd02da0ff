import type { Batch } from '../data/batch.js';
import type { DataType } from '../data/types.js';
import type { Value } from '../data/values.js';

/** A checked expression, compiled to closures. */
export interface Expression {
  readonly text: string;
  readonly type: DataType;
  /** The indexes of the scope's columns that it reads. */
  readonly columns: readonly number[];
  /** Gives the function that computes one row of a batch with the scope's schema. That function throws BadValue. */
  over(batch: Batch): (row: number) => Value;
}
