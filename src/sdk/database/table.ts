import type { DataType } from '../../core/values/types.js';
import type { Guard } from './guards.js';

export interface TableName {
  readonly schema?: string;
  readonly name: string;
}

export interface TableColumn {
  readonly name: string;
  /** The type that values are converted to. Undefined where the column takes any. */
  readonly type?: DataType;
  /** As the database spells it. */
  readonly sqlType: string;
  readonly refusesNull: boolean;
  readonly hasDefault: boolean;
}

export interface GuardedColumn extends TableColumn {
  /** For values of `type`, which is the column's own where it has one. */
  guard(type: DataType): Guard | undefined;
  /** Where only the database can tell: SQL that is true if storing this `cast` value would change it. */
  readonly changes?: (sql: string) => string;
  /** The table does not have it yet: see `Session.addColumnsAhead`. Its values are left out. */
  readonly isPending?: boolean;
}

export interface Table {
  /** Quoted, and the same however the table was named. */
  readonly sqlName: string;
  /** The tables whose rows are its own: itself, its partitions, and what it shows if it is a view. */
  readonly parts: readonly string[];
  readonly columns: readonly GuardedColumn[];
  /** The tables with a foreign key to it. With `follows`, deleting a row deletes or changes theirs. */
  readonly referrers: readonly { readonly sqlName: string; readonly follows: boolean }[];
}
