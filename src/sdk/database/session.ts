import type { Batch } from '../../core/batch/batch.js';
import type { StoredColumn } from '../../core/batch/column.js';
import type { TextColumn } from '../../core/batch/text-column.js';
import { Failure } from '../../core/diagnostics/problems.js';
import type { DataType, Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { CursorColumn, OpenTransaction } from './cursor-sql.js';
import type { Dialect } from './dialect.js';
import type { Load, StagedLoad } from './load.js';
import type { Query, ResultColumn } from './statement.js';
import type { Table, TableColumn, TableName } from './table.js';

/** Turns a column's cells, as its driver gives them, into values. `value` and `text` are not given NULL. */
export interface Decoder {
  /** Throws BadValue. */
  value(cell: Value): Value;
  text(cell: Value): string;
  /** The same values at once, from cells that are bytes. If it throws BadValue, `value` is asked about each. */
  column?(cells: TextColumn): StoredColumn;
}

export interface Cells {
  readonly length: number;
  readonly columns: readonly StoredColumn[];
  readonly decoders: readonly Decoder[];
  /** Rows that the driver has already found bad. */
  readonly bad?: ReadonlyMap<number, string>;
}

/** One connection. What the database refuses is thrown as a Failure, or a RowRefusal where rows are the cause. */
export interface Session {
  readonly dialect: Dialect;
  describe(query: Query): Promise<ResultColumn[]>;
  read(query: Query, columns: readonly ResultColumn[]): AsyncIterable<Cells>;
  /** The types that hold the values of the columns at `indexes`. An engine that always states a type lacks it. */
  measure?(query: Query, indexes: readonly number[]): Promise<(DataType | undefined)[]>;
  /** The tables that a query reads, through views too, named the same over any connection. By default all. */
  sourcesOf?(query: Query): Promise<string[]>;
  /** Those that this session has read, where a query's functions can read more than `sourcesOf` shows. */
  sourcesSoFar?(): Promise<string[]>;
  /** The tables that a write to this one changes, named in the same way. By default those that reading it reads. */
  destinationsOf?(table: Table): Promise<string[]>;
  /** Those that could add rows to `query`. An engine that has one writer at a time lacks it. */
  openTransactions?(query: Query, column: CursorColumn): Promise<OpenTransaction[]>;
  table(name: TableName): Promise<Table | undefined>;
  /** Gives the number of rows changed. */
  run(sql: string): Promise<number>;
  rows(sql: string): Promise<unknown[][]>;
  /** Why no row with these columns could go into the table, or into a new one. It changes nothing. */
  objectionTo?(columns: Schema, table: Table | undefined): Promise<string | undefined>;
  /** Creates a schema unless a table's name would find one, and gives its name. An engine without schemas lacks it. */
  ensureSchema?(name: string): Promise<string>;
  /** In place of CREATE TABLE, where that would commit the transaction. `table` must find it afterwards. */
  createTable?(name: TableName, columns: string): Promise<void>;
  /**
   * In place of ALTER TABLE, where that would commit the transaction. It is called before `begin`, and `table` must
   * show the columns afterwards. Short of `isFinal` they are only pending, and the transaction is a trial: the commit
   * does it all again.
   */
  addColumnsAhead?(table: Table, columns: Schema, isFinal: boolean): Promise<void>;
  /** Whether a Failure says that the user lacks a right. */
  isDenied?(failure: Failure): boolean;
  /** Fills a new temporary table, whose columns are those of `schema`. They are meant for `columns`, where given. */
  load(
    name: string,
    schema: Schema,
    batches: AsyncIterable<Batch>,
    columns: readonly (TableColumn | undefined)[],
  ): Promise<void>;
  /**
   * A way to add a load's rows to the table without a temporary one, if that has the effect of an INSERT and fails on
   * two rows with one `key`. It gives the number of rows added. A rollback must undo `load` in an engine that has this.
   */
  directLoader?(load: Load, table: Table): Promise<((batches: AsyncIterable<Batch>) => Promise<number>) | undefined>;
  begin(): Promise<void>;
  /** Until the transaction ends, makes other runs that ask the same wait. Needless where `begin` keeps them out. */
  reserve?(table: Table): Promise<void>;
  /** In a transaction that will be rolled back: sees to it that the numbers of the table's sequences are too. */
  spareSequences?(table: Table): Promise<void>;
  /** For each table from which triggers or rules of this one could delete, a number that falls when they do. */
  rowTally?(table: Table): Promise<ReadonlyMap<string, number>>;
  /** Where equal keys can be stored differently, makes the staged ones match the table's. */
  alignKeys?(target: StagedLoad): Promise<void>;
  /** Finds now what COMMIT would: constraints that were deferred. */
  checkDeferred?(): Promise<void>;
  commit(): Promise<void>;
  rollBack(): Promise<void>;
  /** Rolls back what is not committed. */
  close(): Promise<void>;
}

/** A session in which nothing lasts. */
export interface Rehearsal {
  readonly session: Session;
  /** Keeps all that `work` does for the attempts after it, or none. Deferred constraints are checked at its end. */
  attempt(work: () => Promise<void>): Promise<void>;
  /** Where attempts are slow: fills a temporary table with the numbers `n` of likely refusals, and gives its name. */
  suspects?(target: StagedLoad): Promise<string>;
}

/** The database refused a statement because of a value in it. */
export class RowRefusal extends Failure {
  constructor(reason: string) {
    super('refused-row', reason);
  }
}

/** `alignKeys` cannot tell which of a table's rows has a key. */
export class UnclearKey extends Failure {}

/** On a copy of a database, each attempt is a transaction of its own. */
export const rehearsalOnCopy = (session: Session): Rehearsal => ({
  session,
  async attempt(work) {
    await session.run('BEGIN');
    try {
      await work();
      await session.commit();
    } catch (error) {
      await session.rollBack();
      throw error;
    }
  },
});

export const transposed = (rows: readonly (readonly Value[])[], width: number): Value[][] =>
  Array.from({ length: width }, (_, index) => rows.map((row) => row[index]));

/** A driver fetches about this many bytes at a time, however large its rows are. */
export const FETCH_BYTES = 4 * 1024 * 1024;

export const sizeOf = (row: readonly Value[]): number =>
  row.reduce<number>(
    (sum, cell) => sum + (typeof cell === 'string' || cell instanceof Uint8Array ? cell.length : 8),
    0,
  );
