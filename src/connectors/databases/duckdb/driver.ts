import { constants } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import {
  type Cells,
  conversionOrRefusal,
  CursorSql,
  type Database,
  Dialect,
  type Driver,
  IN_MEMORY,
  type OpenOptions,
  type Query,
  type Rehearsal,
  rehearsalOnCopy,
  type ResultColumn,
  RowRefusal,
  type Session,
  type Statement,
  statementOf,
  type Table,
  type TableColumn,
  type TableName,
  whenFree,
} from '../../../sdk/databases.js';
import { type Connection, openDatabase, parseQueryError, sqlColumns, sqlName, sqlType } from '../../../sdk/engine.js';
import { ifMissing, onDisk } from '../../../sdk/file-systems.js';
import { type Batch, Failure, JSON_TYPE, Mistake, type Schema, textOf } from '../../../sdk/index.js';
import { messageOf } from '../../../sdk/values.js';
import { guardOf } from './column-guard.js';
import { findSuspects } from './suspects.js';
import { digestSql, sourcesOf } from './sources.js';

const MEMORY_BYTES = 1024 * 1024 * 1024;
/** A new file's format. It holds every type that a run creates, and an existing file keeps its own. */
const OLDEST_STORAGE = { storage_compatibility_version: 'v0.10.2' };
const DESCRIBE = 'DESCRIBE ';

const isFromDuckdb = (error: unknown): error is Failure => error instanceof Failure && error.code === 'duckdb';

const isBusy = (error: unknown): boolean =>
  /conflicting lock|could not set lock|used by another process/i.test(messageOf(error));

const statementFor = (query: Query): Statement => statementOf(query, (index) => `$${index + 1}`);

class DuckdbDialect extends Dialect {
  columnType = sqlType;
  override digest = digestSql;
  override cast = (sql: string, column: TableColumn): string => `CAST(${sql} AS ${column.sqlType})`;
}

class DuckdbSession implements Session {
  readonly dialect = new DuckdbDialect();

  constructor(
    private readonly connection: Connection,
    private readonly database: Database,
  ) {}

  async describe(query: Query): Promise<ResultColumn[]> {
    const { sql, offsetOf } = statementFor(query);
    await this.connection.run('SET errors_as_json = true');
    try {
      // Only DESCRIBE keeps names that repeat as they are.
      const names = await this.connection.rows(DESCRIBE + sql, query.values);
      const fields = await this.connection.describe(sql, query.values);
      return fields.map(({ type }, index) => ({ name: names[index][0] as string, type }));
    } catch (error) {
      if (!isFromDuckdb(error)) throw error;
      const { message, advice, offset = 0, length } = parseQueryError(error, DESCRIBE + sql);
      throw new Mistake('invalid-query', message, { offset: offsetOf(offset - DESCRIBE.length), length, hint: advice });
    }
  }

  async *read(query: Query, columns: readonly ResultColumn[]): AsyncGenerator<Cells> {
    try {
      for await (const { batch, bad } of this.connection.read(statementFor(query).sql, { parameters: query.values })) {
        const decoders = batch.schema.map(({ type }, index) => ({
          value: conversionOrRefusal(type, columns[index].type ?? JSON_TYPE),
          text:
            type.kind === 'BINARY' ? (cell: unknown) => Buffer.from(cell as Uint8Array).toString('hex') : textOf(type),
        }));
        yield { length: batch.length, columns: batch.columns, decoders, bad };
      }
    } catch (error) {
      this.fail(error);
    }
  }

  sourcesOf(query: Query): Promise<string[]> {
    return sourcesOf(this.connection, this.database, statementFor(query).sql, query.values).catch((error: unknown) =>
      this.fail(error),
    );
  }

  async table({ schema = 'main', name }: TableName): Promise<Table | undefined> {
    const ask = (select: string, from: string, table: string): Promise<unknown[][]> =>
      this.connection.rows(
        `SELECT schema_name, table_name, ${select} FROM ${from}
        WHERE database_name = current_database() AND lower(schema_name) = lower($1) AND lower(${table}) = lower($2)`,
        [schema, name],
      );
    const columns = await ask('data_type, is_nullable, column_default IS NOT NULL', 'duckdb_columns()', 'table_name');
    if (columns.length === 0) return undefined;
    const referrers = await ask('1', 'duckdb_constraints()', 'referenced_table');
    const [[catalog]] = await this.rows('SELECT current_database()');
    const nameOf = ([schema, table]: unknown[]): string => [catalog, schema, table].map(String).map(sqlName).join('.');
    const fields = await this.connection.describe(`FROM ${nameOf(columns[0])}`);
    const types = await this.connection.storedTypes(`FROM ${nameOf(columns[0])}`);
    return {
      sqlName: nameOf(columns[0]),
      parts: [nameOf(columns[0])],
      columns: columns.map(([, , sqlType, isNullable, hasDefault], index) => ({
        ...fields[index],
        sqlType: sqlType as string,
        refusesNull: !isNullable,
        hasDefault: hasDefault as boolean,
        guard: () => guardOf(types[index]),
      })),
      referrers: referrers.map((referrer) => ({ sqlName: nameOf(referrer), follows: false })),
    };
  }

  async objectionTo(columns: Schema, table: Table | undefined): Promise<string | undefined> {
    try {
      if (table) await this.connection.describe(this.dialect.emptyInsert(table, columns));
      return undefined;
    } catch (error) {
      if (!isFromDuckdb(error)) throw error;
      return /^(?:Binder|Catalog) Error: (.*)/.exec(error.message)?.[1];
    }
  }

  async ensureSchema(name: string): Promise<string> {
    await this.run(`CREATE SCHEMA IF NOT EXISTS ${sqlName(name)}`);
    return name;
  }

  run(sql: string): Promise<number> {
    return this.connection.run(sql).catch((error: unknown) => this.fail(error));
  }

  rows(sql: string): Promise<unknown[][]> {
    return this.connection.rows(sql).catch((error: unknown) => this.fail(error));
  }

  async load(name: string, schema: Schema, batches: AsyncIterable<Batch>): Promise<void> {
    await this.run(`CREATE TEMP TABLE ${name} (${sqlColumns(schema)})`);
    const appender = await this.connection.appender(name, schema, { catalog: 'temp' });
    try {
      for await (const batch of batches) appender.append(batch);
    } finally {
      appender.close();
    }
  }

  async begin(): Promise<void> {
    await this.run('BEGIN');
  }

  async commit(): Promise<void> {
    await this.run('COMMIT');
  }

  async rollBack(): Promise<void> {
    await this.run('ROLLBACK');
  }

  async close(): Promise<void> {
    this.connection.close();
  }

  private fail(error: unknown): never {
    if (!isFromDuckdb(error)) throw error;
    const message = error.message.replace(/\s*LINE \d+:.*/s, '');
    const isAboutRows = /^(?:Constraint|Conversion|Invalid Input|Out of Range) Error/.test(message);
    throw isAboutRows ? new RowRefusal(message) : new Failure('database', `${this.database.label}: ${message}`);
  }
}

async function open(database: Database, options: OpenOptions): Promise<Session> {
  const { location, label } = database;
  const readOnly = options.access === 'read' && location !== IN_MEMORY;
  const settings = { readOnly, memoryLimit: MEMORY_BYTES, signal: options.signal, settings: OLDEST_STORAGE };
  try {
    return new DuckdbSession(
      await whenFree(database, options, isBusy, () => openDatabase(location, settings)),
      database,
    );
  } catch (error) {
    if (!isFromDuckdb(error)) throw error;
    const reason = error.message.includes('sqlite_scanner')
      ? 'it is a SQLite file, so write sqlite:FILE'
      : error.message;
    throw new Failure('database', `${label} cannot be opened: ${reason}`);
  }
}

/** On a copy, since DuckDB has no savepoints. The file is held open meanwhile, so that nobody writes to it. */
async function rehearse(database: Database, options: OpenOptions, folder: string): Promise<Rehearsal> {
  const location = path.join(folder, path.basename(database.location));
  const original = await open(database, { ...options, access: 'read' });
  await onDisk('write', folder, async () => {
    await fs.copyFile(database.location, location, constants.COPYFILE_FICLONE);
    await fs.copyFile(`${database.location}.wal`, `${location}.wal`).catch(ifMissing);
  }).finally(() => original.close());
  const copy = await open({ ...database, location }, options);
  return { ...rehearsalOnCopy(copy), suspects: (target) => findSuspects(copy, target) };
}

export const driver: Driver = { open, rehearse, cursors: new CursorSql() };
