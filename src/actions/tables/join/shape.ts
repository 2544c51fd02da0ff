import {
  type Batch,
  Failure,
  originOf,
  type Outcome,
  rowOf,
  type Schema,
  storedColumns,
  withColumns,
} from '../../../sdk/index.js';
import { describeKey } from '../keys.js';
import type { BySide, KeyPair, Side } from './keys.js';

export interface JoinShape {
  readonly node: string;
  readonly type: 'inner' | 'left' | 'full';
  readonly expect?: string;
  readonly schemas: BySide<Schema>;
  readonly schema: Schema;
  readonly pairs: readonly KeyPair[];
  /** The pairs that are one column of the output. */
  readonly shared: readonly KeyPair[];
  /** The right columns that follow the left ones in the output. */
  readonly added: readonly number[];
}

export const expectsOne = ({ expect }: JoinShape, side: Side): boolean =>
  expect?.split('-to-')[side === 'left' ? 0 : 1] === 'one';

/** The right columns of the output that a later node reads. */
export const wantedColumns = ({ added, schemas }: JoinShape, demanded: readonly boolean[]): number[] =>
  added.filter((_, position) => demanded[schemas.left.length + position]);

/** `rows` are the keys of the first two rows that share them. */
export function repeatedKey({ pairs, schemas, expect }: JoinShape, side: Side, rows: Batch): Failure {
  const fields = pairs.map(({ [side]: { index, key } }) => ({ name: schemas[side][index].name, type: key.type }));
  const [key, origins] = [describeKey(fields, rowOf(rows, 0)), `${originOf(rows, 0)} and ${originOf(rows, 1)}`];
  return new Failure('repeated-key', `the join is not ${expect}: the ${side} input has ${key} at ${origins}`, {
    hint: `put a Deduplicate before the ${side} input, or add a column to "on"`,
  });
}

export const repeatsNote = (leftRows: number): string => `left rows with more than one partner: ${leftRows}`;

/** What becomes of right rows that have no partner. */
export function unmatchedRightOutcome({ type, schemas, schema, shared, added }: JoinShape, rows: Batch): Outcome {
  const right = storedColumns(rows);
  const nulls = new Array<null>(rows.length).fill(null);
  const left = schemas.left.map((_, index) => {
    const pair = shared.find(({ left }) => left.index === index);
    return pair ? right[pair.right.index] : nulls;
  });
  const out = type === 'full' ? withColumns(rows, schema, [...left, ...added.map((index) => right[index])]) : undefined;
  return { out, ports: { unmatchedRight: rows } };
}
