import type { DataType } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';

/** One statement that reads. Its values are bound, and never become part of its text. */
export interface Query {
  readonly text: string;
  /** The parts of `text` that stand for values, in order, each with its index in `values`. */
  readonly slots: readonly { readonly start: number; readonly end: number; readonly index: number }[];
  readonly values: readonly { readonly type: DataType; readonly value: Value }[];
}

export const plainQuery = (text: string): Query => ({ text, slots: [], values: [] });

/** `SELECT columns FROM (query) rest`, in which `finishline_rows` names the query's result. */
export function selectFrom({ text, slots, values }: Query, columns: string, rest = ''): Query {
  const before = `SELECT ${columns} FROM (`;
  return {
    text: `${before}${text}\n) finishline_rows ${rest}`,
    slots: slots.map(({ start, end, index }) => ({ start: start + before.length, end: end + before.length, index })),
    values,
  };
}

export interface ResultColumn {
  readonly name: string;
  /** Undefined where the database states none. Such a column is read as JSON. */
  readonly type?: DataType;
  /** Its values can tell a better type, which `measureQuery` finds. */
  readonly needsMeasuring?: boolean;
}

export interface Statement {
  readonly sql: string;
  /** Where a place in `sql` lies in the query's own text. */
  offsetOf(position: number): number;
}

/** The query with the driver's placeholders in its slots. */
export function statementOf({ text, slots }: Query, placeholder: (index: number) => string): Statement {
  let sql = '';
  const resumptions = [{ position: 0, offset: 0 }];
  let offset = 0;
  for (const { start, end, index } of slots) {
    sql += text.slice(offset, start) + placeholder(index);
    offset = end;
    resumptions.push({ position: sql.length, offset });
  }
  return {
    sql: sql + text.slice(offset),
    offsetOf(position) {
      const index = resumptions.findLastIndex((resumption) => resumption.position <= position);
      if (index < 0) return 0;
      const found = resumptions[index].offset + position - resumptions[index].position;
      return Math.min(found, slots[index]?.start ?? text.length);
    },
  };
}
