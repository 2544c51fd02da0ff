import { z } from 'zod';
import { replaceParams } from '../../sdk/actions.js';
import { IN_MEMORY, matchesByKey } from '../../sdk/databases.js';
import {
  type BadRows,
  type Batch,
  defineAction,
  filterRows,
  formatType,
  Mistake,
  param,
  sift,
  storedColumns,
  withColumns,
} from '../../sdk/index.js';
import { findName } from '../../sdk/values.js';
import { connectionParam, databaseOf } from './connection.js';
import { emitOnceTried } from './held-rows.js';
import { storerOf } from './store-columns.js';
import { checkNames, destinationsOf, refuseMissingTable, tableNameOf } from './table-columns.js';

export const writeSQL = defineAction({
  name: 'writeSQL',
  group: 'Databases',
  summary:
    'Writes rows to a table of SQLite, DuckDB, PostgreSQL, MySQL or MariaDB at the finish line, and passes them on.',
  description:
    "Columns are matched by name, and a missing table or file is created. A value that its column's type would " +
    'round, cut or refuse is a bad row, and so is one that breaks a constraint. All that a run writes to one database is one transaction, so a run that ' +
    'fails leaves its tables as they were. `replace` is refused, short of `force`, when the run brought no rows, ' +
    'rejected rows or was withheld objects, or when it would remove rows of another table or more than `maxRemoved` allows.',
  inputs: 'one',
  rejects: true,
  counts: {
    inserted: 'rows added, known at the finish line',
    updated: 'rows that `upsert` overwrote, known at the finish line',
    removed: 'rows that `replace` or `remove` removed, known at the finish line',
  },
  params: z.object({
    connection: connectionParam,
    table: z.string().min(1).describe('The name, without quotes. Except in SQLite it may be `schema.table`.'),
    schema: z
      .string()
      .min(1)
      .optional()
      .describe('The schema, or in MySQL the database. With it, a dot in `table` is part of the name.'),
    mode: z
      .enum(['append', 'upsert', 'replace', 'remove'])
      .describe(
        '`append` adds the rows, `upsert` overwrites those with the same `key`, `replace` removes all others, and ' +
          '`remove` removes those with the same `key`.',
      ),
    key: z
      .union([param.column(), z.array(param.column()).min(1)])
      .optional()
      .describe(
        'The columns that identify a row. `upsert` and `remove` need it, and a new table has it as its primary key.',
      ),
    newColumns: z
      .enum(['refuse', 'add'])
      .default('refuse')
      .describe('What to do with input columns that the table lacks. `add` adds them at the finish line.'),
    ...replaceParams,
  }),
  examples: [
    {
      title: 'Keeping a table up to date',
      params: { connection: 'sqlite:cinemas.db', table: 'screens', mode: 'upsert', key: 'id' },
      input: [{ id: '007', seats: 120 }],
      output: [{ id: '007', seats: 120 }],
    },
  ],
  touches({ connection, table, schema }, context) {
    const database = databaseOf(connection, context);
    return { writes: [{ kind: 'table', database, table: tableNameOf(table, schema, database.engine) }] };
  },
  async prepare({ connection, mode, newColumns, force, maxRemoved, ...params }, context) {
    const database = databaseOf(connection, context);
    if (database.location === IN_MEMORY) {
      throw new Mistake('invalid-connection', 'a database in memory would keep no rows', { param: ['connection'] });
    }
    const table = tableNameOf(params.table, params.schema, database.engine);
    if (mode === 'replace') context.replaces(`table "${params.table}"`);
    if (matchesByKey({ mode }) && params.key === undefined) {
      throw new Mistake('missing-parameter', `the mode "${mode}" needs a "key"`, {
        param: ['mode'],
        hint: 'name the column or columns that identify a row',
      });
    }
    const addsColumns = newColumns === 'add';
    if (addsColumns && mode === 'remove') {
      throw new Mistake('conflicting-parameters', 'the mode "remove" writes no columns', { param: ['newColumns'] });
    }
    const keyColumns =
      typeof params.key === 'string'
        ? [context.column(params.key, ['key'])]
        : [...new Set(params.key?.map((name, index) => context.column(name, ['key', index])))];
    const written = mode === 'remove' ? keyColumns : [...context.input.keys()];
    const fields = written.map((index) => context.input[index]);
    const key = keyColumns.map((index) => written.indexOf(index));
    checkNames(table, database.engine, fields);
    const existing = await context.remember('table', () => context.databases.describeTable(database, table));
    if (!existing && mode === 'remove') refuseMissingTable(table, context);
    const destinations = destinationsOf(fields, existing, { table: params.table, mode, newColumns }, context);
    const schema = destinations.map(({ name, type }) => ({ name, type }));
    const known = existing?.map(({ name }) => name);
    const added = schema.filter(({ name }) => addsColumns && known && findName(known, name) < 0);
    const newKey = key.map((at) => schema[at]).find((field) => added.includes(field));
    if (newKey) {
      throw new Mistake('unknown-column', `table "${params.table}" has no column "${newKey.name}"`, {
        param: ['key'],
        hint: 'a key cannot be a new column, since the rows that are there would have none',
      });
    }
    const objection = await context.remember('plan', () =>
      context.databases.planWrite({ database, table, mode, schema, addsColumns }),
    );
    if (objection !== undefined) {
      throw new Mistake('not-writable', `table "${params.table}" cannot take these rows: ${objection}`, {
        param: ['table'],
        hint: 'leave out the columns that it cannot take, or write to another table',
      });
    }
    const inputTypes = fields.map(({ type }) => type);
    return {
      kind: 'ordered',
      tracksOrigins: true,
      trace: 'rows',
      schema: context.input,
      async run(run) {
        const write = { database, table, mode, schema, addsColumns, inputTypes, key, force, maxRemoved };
        const writer = await run.databases.write(write);
        for (const { name, type } of added) {
          run.note(`new column "${name}" (${formatType(type)}) for table "${params.table}"`);
        }
        const storers = destinations.map((column, at) => storerOf(column, key.includes(at), writer.guards[at]));
        const judge = async (batch: Batch): Promise<BadRows> => {
          const bad: BadRows = new Map();
          const given = storedColumns(batch);
          const columns = written.map((index, at) => storers[at](given[index], bad));
          await writer.append(filterRows(withColumns(batch, schema, columns), (row) => !bad.has(row)));
          return bad;
        };
        if (writer.rehearses) return emitOnceTried(run, context.input, judge, writer);
        for await (const batch of run.input()) await run.emit(sift(batch, batch, await judge(batch)));
        await writer.close();
      },
    };
  },
});
