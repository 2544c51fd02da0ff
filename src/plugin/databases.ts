import type { Batch } from '../data/batch.js';
import type { DataType, Schema } from '../data/types.js';
import type { Value } from '../data/values.js';

export type Engine = 'sqlite' | 'duckdb' | 'postgres';

export interface Database {
  readonly engine: Engine;
  /** An absolute path, or a URL that may hold a password. */
  readonly location: string;
  /** The name for messages, without a password. */
  readonly label: string;
}

/** One statement. A value is bound between each two of its `pieces`, and never becomes part of the text. */
export interface Query {
  readonly pieces: readonly string[];
  readonly types: readonly DataType[];
}

/** What a check may do. It changes nothing and creates no file. */
export interface DatabaseReader {
  /** The columns that a query gives. Throws a Mistake, with an offset into the joined pieces where there is one. */
  describeQuery(database: Database, query: Query): Promise<Schema>;
}

export interface Databases extends DatabaseReader {
  read(database: Database, query: Query, values: readonly Value[], schema: Schema): AsyncIterable<Batch>;
}
