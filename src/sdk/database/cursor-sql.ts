import type { DataType } from '../../core/values/types.js';
import type { CursorKind } from '../cursor/values.js';
import { quoteIdentifier, quoteLiteral } from './dialect.js';

/** The column that `incremental` names, in the result of a query. */
export interface CursorColumn {
  readonly name: string;
  readonly kind: CursorKind;
  /** As the database states it. */
  readonly type?: DataType;
}

/**
 * How a database is asked for the rows from some value on. A value is a text: a number, a timestamp in UTC as in
 * `2024-02-29 13:05:09.5`, or what `text` gave. A driver extends it, and overrides what its own spells otherwise.
 */
export class CursorSql {
  /** Whether a query's ORDER BY still holds when another selects from it. */
  readonly keepsOrder: boolean = true;

  quote(name: string): string {
    return quoteIdentifier(name);
  }

  /** What the rows are compared by. It may take different values for one, but must keep their order. */
  key({ name }: CursorColumn): string {
    return this.quote(name);
  }

  /** The key with all its digits. */
  text(column: CursorColumn): string {
    return `CAST(${this.key(column)} AS VARCHAR)`;
  }

  /** Without a type, so that it takes that of the key, and its collation. */
  literal(value: string, { type }: CursorColumn): string {
    return quoteLiteral(type?.kind === 'DATE' ? value.slice(0, 10) : value);
  }

  /** True where the key is a value of the column's kind. */
  isUsable(column: CursorColumn): string {
    return `${this.key(column)} IS NOT NULL`;
  }

  atMost(value: string, column: CursorColumn): string {
    return `${this.key(column)} <= ${this.literal(value, column)}`;
  }

  /** An index on the column must serve this and `notBefore`. */
  atLeast(value: string, column: CursorColumn): string {
    return `${this.key(column)} >= ${this.literal(value, column)}`;
  }

  /** Also true where there is no usable key. */
  notBefore(value: string, column: CursorColumn): string {
    return `(${this.atLeast(value, column)} OR ${this.quote(column.name)} IS NULL)`;
  }
}

/** A transaction that has not ended, and whose rows may yet appear among those that a query has given. */
export interface OpenTransaction {
  /** The same for as long as it lasts. */
  readonly id: string;
  /** When it began, if it has written none of them so far, and so will write no earlier time. */
  readonly since?: string;
}
