import {
  type DuckDBConnection,
  type DuckDBPreparedStatement,
  type DuckDBResult,
  type DuckDBType,
  StatementType,
} from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { type Batch, consecutiveOrigins, originOf, rowOf } from '../core/batch/batch.js';
import { asValueColumns } from '../core/batch/column.js';
import { Failure, Problem } from '../core/diagnostics/problems.js';
import type { Schema } from '../core/values/types.js';
import type { Value } from '../core/values/values.js';
import { type Appender, appenderOf } from './appender.js';
import { dataTypeOf } from './data-type.js';
import { failureOf } from './errors.js';
import { bindParameters, type Parameters } from './parameters.js';
import { readColumn } from './vectors/read-vector.js';
import type { TextStorage } from './sql.js';

export interface QueryOptions {
  readonly parameters?: Parameters;
  /** The result's schema, where it is known. Each column must have the `sqlType` of its type, or be its `dataTypeOf`. */
  readonly schema?: Schema;
  /** The file in the rows' origins, whose lines are row numbers. */
  readonly label?: string;
}

export interface AppendOptions {
  readonly catalog?: string;
  readonly databaseSchema?: string;
  /** As the table was created. */
  readonly text?: TextStorage;
}

export interface ReadBatch {
  readonly batch: Batch;
  /** The rows with a value that its type cannot hold, such as an infinite date, and why. The value is NULL. */
  readonly bad: Map<number, string>;
}

const schemaOf = (source: DuckDBResult | DuckDBPreparedStatement): Schema =>
  Array.from({ length: source.columnCount }, (_, index) => ({
    name: source.columnName(index),
    type: dataTypeOf(source.columnType(index)),
  }));

/**
 * Runs one statement at a time: a streaming result must be read to its end or closed first. What DuckDB refuses is thrown
 * as a Failure with the code `duckdb`, and an abort as the signal's reason.
 */
export class Connection {
  readonly #interrupt = (): void => this.native.interrupt();

  constructor(
    readonly native: DuckDBConnection,
    readonly signal?: AbortSignal,
  ) {
    signal?.addEventListener('abort', this.#interrupt);
  }

  /** Gives the number of rows changed. Without parameters, `sql` may hold several statements. */
  async run(sql: string, parameters?: Parameters): Promise<number> {
    const result = await (parameters
      ? this.#prepared(sql, parameters, (statement) => statement.run())
      : this.#attempt(() => this.native.run(sql)));
    const { rowsChanged } = result;
    result.closeSync();
    return rowsChanged;
  }

  /** All of a small result. */
  async rows(sql: string, parameters?: Parameters): Promise<Value[][]> {
    const rows: Value[][] = [];
    for await (const batch of this.batches(sql, { parameters })) {
      for (let row = 0; row < batch.length; row++) rows.push(rowOf(batch, row));
    }
    return rows;
  }

  /** The schema of a query's result, without running it. */
  async describe(sql: string, parameters?: Parameters): Promise<Schema> {
    if (Object.keys(parameters ?? {}).length === 0) return this.#prepared(sql, {}, schemaOf);
    // The types of a prepared statement do not follow its parameters; those of a result do.
    const empty = `SELECT * FROM (${sql.replace(/;\s*$/, '')}\n) LIMIT 0`;
    return this.#prepared(empty, parameters, async (statement) => schemaOf(await statement.run()));
  }

  /** The types of a query's columns as DuckDB has them, which tell more than its schema. */
  storedTypes(sql: string): Promise<DuckDBType[]> {
    return this.#prepared(sql, {}, (statement) =>
      Array.from({ length: statement.columnCount }, (_, index) => statement.columnType(index)),
    );
  }

  /** Whether the text is a SELECT and nothing more. */
  isQuery(sql: string): Promise<boolean> {
    return this.#prepared(sql, {}, ({ statementType }) => statementType === StatementType.SELECT);
  }

  /** Streams a result, and fails at a value that its type cannot hold. */
  async *batches(sql: string, options: QueryOptions = {}): AsyncGenerator<Batch> {
    for await (const { batch, bad } of this.read(sql, options)) {
      for (const [row, message] of bad) throw new Failure('bad-value', `${originOf(batch, row)}: ${message}`);
      yield batch;
    }
  }

  async *read(sql: string, options: QueryOptions = {}): AsyncGenerator<ReadBatch> {
    const result = await this.#prepared(sql, options.parameters, (statement) => statement.stream());
    const schema = options.schema ?? schemaOf(result);
    const stored = result.columnTypes();
    try {
      for (let line = 1; ;) {
        const chunk = await this.#attempt(() => result.fetchChunk());
        const length = chunk?.rowCount;
        if (!length) return;
        const bad = new Map<number, string>();
        const columns = schema.map(({ name, type }, index) =>
          readColumn(duckdb.data_chunk_get_vector(chunk.chunk, index), length, stored[index], type, (row, message) => {
            if (!bad.has(row)) bad.set(row, `column "${name}": ${message}`);
          }),
        );
        const origins = consecutiveOrigins(options.label ?? 'result', line, length);
        line += length;
        yield { batch: { schema, length, columns: asValueColumns(columns), origins }, bad };
      }
    } finally {
      result.closeSync();
    }
  }

  /** Appends to a table whose columns are those of `schema`, in its order. */
  async appender(table: string, schema: Schema, options: AppendOptions = {}): Promise<Appender> {
    const target = await this.#attempt(() =>
      this.native.createAppender(table, options.databaseSchema, options.catalog),
    );
    return appenderOf(target, schema, options.text ?? 'VARCHAR', (error) => this.#explain(error));
  }

  close(): void {
    this.signal?.removeEventListener('abort', this.#interrupt);
    this.native.closeSync();
  }

  #prepared<Result>(
    sql: string,
    parameters: Parameters | undefined,
    use: (statement: DuckDBPreparedStatement) => Result | Promise<Result>,
  ): Promise<Result> {
    return this.#attempt(async () => {
      const statement = await this.native.prepare(sql);
      try {
        bindParameters(statement, parameters ?? []);
        this.signal?.throwIfAborted();
        return await use(statement);
      } finally {
        statement.destroySync();
      }
    });
  }

  async #attempt<Result>(act: () => Promise<Result>): Promise<Result> {
    try {
      this.signal?.throwIfAborted();
      const result = await act();
      this.signal?.throwIfAborted();
      return result;
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(error: unknown): unknown {
    if (this.signal?.aborted) return this.signal.reason;
    return error instanceof Problem ? error : failureOf(error);
  }
}
