import { setTimeout as sleep } from 'node:timers/promises';
import type { Batch, Column } from '../../data/batch.js';
import { Failure, messageOf } from '../../data/problems.js';
import type { DataType, Schema } from '../../data/types.js';
import type { Value } from '../../data/values.js';
import { startWaiting } from '../../data/waiting.js';
import type { Database, Query, ResultColumn, TableColumn, TableName } from '../../plugin/databases.js';

/** Turns a column's cells, as its driver gives them, into values. Neither function is given NULL. */
export interface Decoder {
  /** Throws BadValue. */
  value(cell: Value): Value;
  text(cell: Value): string;
}

export interface Cells {
  readonly length: number;
  readonly columns: readonly Column[];
  readonly decoders: readonly Decoder[];
  /** Rows that the driver has already found bad. */
  readonly bad?: ReadonlyMap<number, string>;
}

export interface Table {
  /** Quoted, and the same however the table was named. */
  readonly sqlName: string;
  readonly columns: readonly TableColumn[];
  /** The tables with a foreign key to it. With `follows`, deleting a row deletes or changes theirs. */
  readonly referrers: readonly { readonly sqlName: string; readonly follows: boolean }[];
}

/** One connection. What the database refuses is thrown as a Failure, or a RowRefusal where rows are the cause. */
export interface Session {
  describe(query: Query): Promise<ResultColumn[]>;
  read(query: Query, columns: readonly ResultColumn[]): AsyncIterable<Cells>;
  table(name: TableName): Promise<Table | undefined>;
  /** Gives the number of rows changed. */
  run(sql: string): Promise<number>;
  rows(sql: string): Promise<unknown[][]>;
  /** Fills a new temporary table, whose columns are those of `schema`. */
  load(name: string, schema: Schema, batches: AsyncIterable<Batch>): Promise<void>;
  begin(): Promise<void>;
  /** Finds now what COMMIT would: constraints that were deferred. */
  settle(): Promise<void>;
  rollBack(): Promise<void>;
  /** Rolls back what is not committed. */
  close(): Promise<void>;
}

export interface OpenOptions {
  readonly access: 'read' | 'write';
  readonly signal?: AbortSignal;
  /** How long to wait for a lock or a server, in milliseconds. */
  readonly patience: number;
}

export interface Driver {
  open(database: Database, options: OpenOptions): Promise<Session>;
  /** The SQL type of a new column. */
  columnType(type: DataType): string;
  /** Turns a column of a loaded table into what is assigned to `column`. */
  cast(sql: string, column: TableColumn): string;
  /** Throws BadValue for a value, never NULL, that a column of this SQL type would refuse or change. */
  guard?(type: DataType, sqlType: string): ((value: Value) => void) | undefined;
}

/** The database refused a statement because of a value in it. */
export class RowRefusal extends Failure {
  constructor(reason: string) {
    super('refused-row', reason);
  }
}

export const busyFailure = ({ label }: Database, { patience }: OpenOptions, error: unknown): Failure =>
  new Failure('database-busy', `${label} stayed locked for ${patience / 1000} s: ${messageOf(error)}`, {
    hint: 'close the program or end the transaction that holds it, and run again',
  });

/** Repeats `act` for as long as another program holds the database's file. */
export async function whenFree<Result>(
  database: Database,
  options: OpenOptions,
  isBusy: (error: unknown) => boolean,
  act: () => Result | Promise<Result>,
): Promise<Result> {
  const deadline = performance.now() + options.patience;
  const stillWaiting = startWaiting(database.location);
  for (;;) {
    options.signal?.throwIfAborted();
    try {
      return await act();
    } catch (error) {
      if (!isBusy(error)) throw error;
      if (performance.now() > deadline) throw busyFailure(database, options, error);
      stillWaiting();
      await sleep(20 + Math.random() * 60);
    }
  }
}

export const transposed = (rows: readonly (readonly Value[])[], width: number): Value[][] =>
  Array.from({ length: width }, (_, index) => rows.map((row) => row[index]));

/** A driver fetches about this many bytes at a time, however large its rows are. */
export const FETCH_BYTES = 4 * 1024 * 1024;

export const sizeOf = (row: readonly Value[]): number =>
  row.reduce<number>(
    (sum, cell) => sum + (typeof cell === 'string' || cell instanceof Uint8Array ? cell.length : 8),
    0,
  );
