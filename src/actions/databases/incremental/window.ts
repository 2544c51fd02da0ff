// The queries of an incremental read. Each selects from the user's own, so the database can use an index.
import { instantOf } from '../../../sdk/actions.js';
import { type CursorColumn, type CursorSql, type Query, selectFrom } from '../../../sdk/databases.js';
import { formatTimestamp } from '../../../sdk/values.js';

const where = (...conditions: readonly (string | undefined)[]): string =>
  conditions.some(Boolean) ? `WHERE ${conditions.filter(Boolean).join(' AND ')}` : '';

/** The rows that a run looks at: those from the cursor on, and those that have no value. */
export class Window {
  constructor(
    private readonly sql: CursorSql,
    private readonly query: Query,
    readonly column: CursorColumn,
    readonly from: string | undefined,
  ) {}

  rows(): Query {
    return selectFrom(this.query, '*', where(this.condition('notBefore', this.from)));
  }

  /** With a further column, which is 1 in the rows that a window from `next` has too. */
  markedRows(next: string | undefined, orderBy: string): Query {
    const mark = `CASE WHEN ${this.condition('notBefore', next) ?? '1 = 1'} THEN 1 ELSE 0 END AS finishline_mark`;
    return selectFrom(
      this.query,
      `finishline_rows.*, ${mark}`,
      `${where(this.condition('notBefore', this.from))} ${orderBy}`,
    );
  }

  rowsUpTo(value: string): Query {
    return selectFrom(this.query, '*', where(this.condition('atLeast', this.from), this.condition('atMost', value)));
  }

  highestValue(ceiling: string | undefined): Query {
    const { sql, column } = this;
    const range = where(sql.isUsable(column), this.condition('atLeast', this.from), this.condition('atMost', ceiling));
    return selectFrom(
      this.query,
      `${sql.text(column)} AS finishline_value`,
      `${range} ORDER BY ${sql.key(column)} DESC LIMIT 1`,
    );
  }

  /** A text that is longer than this one and yet sorts before it. No index can serve this. */
  longerBefore(value: string): Query {
    const text = this.sql.text(this.column);
    const range = where(`length(${text}) > ${value.length}`, this.condition('atMost', value));
    return selectFrom(this.query, `${text} AS finishline_value`, `${range} LIMIT 1`);
  }

  with({ kind = this.column.kind, from }: { kind?: CursorColumn['kind']; from: string | undefined }): Window {
    return new Window(this.sql, this.query, { ...this.column, kind }, from);
  }

  private condition(test: 'notBefore' | 'atLeast' | 'atMost', value: string | undefined): string | undefined {
    if (value === undefined) return undefined;
    const plain = this.column.kind === 'time' ? formatTimestamp(instantOf(value) as bigint) : value;
    return this.sql[test](plain, this.column);
  }
}
