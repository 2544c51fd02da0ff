import fs from 'node:fs/promises';
import { z } from 'zod';
import { describeCursor, incrementalCounts, incrementalParams, refuseIdleCursor } from '../../sdk/actions.js';
import { asText, type Database, exactConversion, type Query, type ResultColumn } from '../../sdk/databases.js';
import {
  type CheckContext,
  defineAction,
  formatType,
  JSON_TYPE,
  Mistake,
  param,
  type StreamPlan,
} from '../../sdk/index.js';
import { codeOf } from '../templates/code-parameter.js';
import { connectionParam, databaseOf } from './connection.js';
import { type CompiledQuery, compileQuery, inQuery, queryParams } from './query.js';

function withDeclared(found: readonly ResultColumn[], { engine }: Database, context: CheckContext): ResultColumn[] {
  const columns = [...found];
  for (const key of context.keys(['columns'])) {
    const param = ['columns', key];
    const index = context.column(key, param, { schema: asText(found), atKey: true });
    const { name, type: stated } = found[index];
    const type = context.type(param);
    if (!engine.hasLooseTypes && stated && !exactConversion(stated, type)) {
      const message = `column "${name}" is ${formatType(stated)}, which cannot be read as ${formatType(type)}`;
      context.report(new Mistake('type-mismatch', message, { param, hint: 'convert it in the query' }));
    }
    columns[index] = { name, type };
  }
  return columns;
}

/** Runs the query to learn the types of the columns that neither the database nor the graph states. */
async function withMeasured(
  columns: readonly ResultColumn[],
  database: Database,
  query: CompiledQuery,
  context: CheckContext,
  narrow = (whole: Query): Query => whole,
): Promise<readonly ResultColumn[]> {
  if (!columns.some(({ needsMeasuring }) => needsMeasuring)) return columns;
  if (query.waitsForValues)
    context.defer('the type of a column depends on its values, and is not declared in "columns"');
  return context.remember('measured', () => context.databases.measureQuery(database, narrow(query.bound()), columns));
}

function requireDistinct(columns: readonly ResultColumn[]): void {
  const repeat = columns.find(({ name }, index) => columns.findIndex((other) => other.name === name) < index);
  if (!repeat) return;
  throw new Mistake('duplicate-column', `the query gives two columns named "${repeat.name}"`, {
    param: ['query'],
    hint: 'give one another name with AS',
  });
}

export const readSQL = defineAction({
  name: 'readSQL',
  group: 'Databases',
  summary: 'Streams the result of a query on SQLite, DuckDB, PostgreSQL, MySQL or MariaDB.',
  description:
    'The query can only read, and must come before any node that writes its tables. `$name` stands for a variable, ' +
    'which is bound as a value. Where the database states no type for a column and none is declared, the check runs ' +
    'the query: a column of numbers gets a type that holds them all, and any other is JSON. A value that does not fit ' +
    'its type is a bad row, whose columns are rejected as text. With `incremental`, only the rows that are new ' +
    'since the last run that succeeded are asked for and given.',
  inputs: 'none',
  rejects: true,
  counts: incrementalCounts,
  params: z.object({
    connection: connectionParam,
    ...queryParams("One statement, in the database's own SQL."),
    columns: z.record(z.string(), param.type()).default({}).describe("Types for some of the result's columns."),
    ...incrementalParams,
  }),
  examples: [
    {
      title: 'A computed column, which in SQLite has no type until it is declared',
      params: {
        connection: 'sqlite::memory:',
        query: "SELECT date('2024-03-01', '-1 day') AS day",
        columns: { day: 'DATE' },
      },
      output: [{ day: '2024-02-29' }],
    },
  ],
  describeState: describeCursor,
  async touches({ connection, query, file }, context) {
    const { tablesNamedIn, wordsOf } = await import('./query-outline.js');
    const database = databaseOf(connection, context);
    // The check says what is wrong with a file that cannot be read.
    const text = file === undefined ? query : await fs.readFile(file, 'utf8').catch(() => undefined);
    const tables = tablesNamedIn(wordsOf(text ?? '', database.engine.syntax));
    const reads = tables.map((table) => ({ kind: 'table', database, table }) as const);
    return { reads: file === undefined ? reads : [...reads, { kind: 'file', path: file }] };
  },
  async prepare({ incremental, ...params }, context) {
    const database = databaseOf(params.connection, context);
    const code = await codeOf('query', params, context);
    const query = await inQuery(code, () => compileQuery(code, context, database.engine.syntax));
    const stated = await inQuery(code, async () => {
      const found = await context.remember('columns', () =>
        context.databases.describeQuery(database, query.preliminary),
      );
      requireDistinct(found);
      return found;
    });
    const declared = withDeclared(stated, database, context);
    const measure = (narrow?: (query: Query) => Query): Promise<readonly ResultColumn[]> =>
      withMeasured(declared, database, query, context, narrow);
    const planOf = (columns: readonly ResultColumn[], run: StreamPlan['run']): StreamPlan => ({
      kind: 'ordered',
      canStopEarly: true,
      schema: columns.map(({ name, type = JSON_TYPE }) => ({ name, type })),
      rejects: asText(columns),
      source: database.label,
      trace: 'source',
      run,
    });
    if (incremental !== undefined) {
      const { incrementalRead } = await import('./incremental/read.js');
      const reading = { database, code, query, stated, declared, measure };
      const { columns, run } = await incrementalRead({ ...params, incremental }, reading, context);
      return planOf(columns, run);
    }
    refuseIdleCursor(params);
    const columns = await measure();
    return planOf(columns, async (run) => {
      for await (const outcome of run.databases.read(database, query.bound(), columns)) await run.emit(outcome);
    });
  },
});
