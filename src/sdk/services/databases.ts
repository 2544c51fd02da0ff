import type { Batch } from '../../core/batch/batch.js';
import { type Schema, STRING } from '../../core/values/types.js';
import type { Outcome } from '../action/outcome.js';
import type { CursorColumn, OpenTransaction } from '../database/cursor-sql.js';
import type { Database } from '../database/define-database.js';
import type { Guard } from '../database/guards.js';
import type { Load } from '../database/load.js';
import type { Query, ResultColumn } from '../database/statement.js';
import type { TableColumn, TableName } from '../database/table.js';

export interface TableWrite extends Omit<Load, 'node' | 'file' | 'rows'> {
  readonly database: Database;
}

export type PlannedWrite = Pick<TableWrite, 'database' | 'table' | 'mode' | 'schema' | 'addsColumns'>;

export interface TableWriter {
  /** For each column, a check that throws BadValue for a value that the database would refuse or change. */
  readonly guards: readonly (Guard | undefined)[];
  /** Whether `close` tries the rows out. It does where the table exists and the node's `rejects` is connected. */
  readonly rehearses: boolean;
  append(batch: Batch): Promise<void>;
  /** Gives the reason for each row that the table refuses, by its number from 1. Those rows are not written. */
  close(): Promise<ReadonlyMap<number, string>>;
}

/** What a check may do. It changes nothing and creates no file. */
export interface DatabaseReader {
  /** A Mistake in the query has an `offset` into its text. A query must come before the writers of its tables. */
  describeQuery(database: Database, query: Query): Promise<readonly ResultColumn[]>;
  /** Runs the query, and gives `columns` with a type for each that `needsMeasuring`, where one holds all its values. */
  measureQuery(database: Database, query: Query, columns: readonly ResultColumn[]): Promise<readonly ResultColumn[]>;
  /** Undefined when the table, or its whole file, is not there. */
  describeTable(database: Database, table: TableName): Promise<readonly TableColumn[] | undefined>;
  /** Says that the node will write this, so that other writers can wait for it. Gives why no row could go in, if so. */
  planWrite(write: PlannedWrite): Promise<string | undefined>;
}

/** The schema of the rows that `read` rejects: each value as text, since it may fit no other type. */
export const asText = (columns: readonly ResultColumn[]): Schema => columns.map(({ name }) => ({ name, type: STRING }));

/** Chooses among the rows of a result before they are decoded, so also among those that will prove bad. */
export interface RowSieve {
  /** How many columns at the end are only for the sieve. */
  readonly ownColumns: number;
  /** `textOf` gives a cell of the row as the database spells it, whatever type is declared for it. */
  passes(textOf: (column: number) => string | null): boolean;
}

export interface Databases extends DatabaseReader {
  /** Streams the result with the types of `columns`. It sees nothing that this run has staged. */
  read(database: Database, query: Query, columns: readonly ResultColumn[], sieve?: RowSieve): AsyncIterable<Outcome>;
  /** The one cell of a query that gives at most one, as text. */
  readText(database: Database, query: Query): Promise<string | undefined>;
  openTransactions(database: Database, query: Query, column: CursorColumn): Promise<OpenTransaction[]>;
  /**
   * Stages rows for the finish line, where each database takes all of a run's in one transaction. The node's counts
   * `inserted`, `updated` and `removed` are set there.
   */
  write(write: TableWrite): Promise<TableWriter>;
}
