import { findName } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import type { Outcome } from '../../sdk/action/outcome.js';
import {
  type Database,
  IN_MEMORY,
  type Query,
  type ResultColumn,
  type Table,
  type TableName,
} from '../../sdk/databases.js';
import type { Databases, PlannedWrite, RowSieve, TableWrite, TableWriter } from '../../sdk/services/databases.js';
import type { NodeView, Service, Setting } from '../services/service.js';
import { withSession } from './drivers.js';
import { LostUpdates, type Reading } from './lost-updates.js';
import { readQuery, readText } from './read.js';
import { TableUses } from './stale-reads.js';
import { isMissing, PATIENCE } from './step.js';
import { createWrites } from './writes.js';

/** `patience` is how many milliseconds to wait for a locked database or a silent server. */
export function createDatabases(setting: Setting, patience = PATIENCE): Service<Databases> {
  const reading = { access: 'read', signal: setting.signal, patience } as const;
  const writes = createWrites(setting, patience);
  const uses = new TableUses(reading);
  const lostUpdates = new LostUpdates(reading);

  async function describeQuery(node: NodeView, database: Database, query: Query): Promise<ResultColumn[]> {
    if (await isMissing(database)) {
      throw new Mistake('missing-file', `there is no database at ${database.location}`, {
        param: ['connection'],
        hint: 'a relative path starts at the graph file, and what a run writes to a database shows only after the run',
      });
    }
    const columns = await withSession(database, reading, (session) => session.describe(query));
    await uses.addRead(node, database, query);
    return columns;
  }

  const measureQuery: Databases['measureQuery'] = async (database, query, columns) => {
    const indexes = [...columns.keys()].filter((index) => columns[index].needsMeasuring);
    const types = await withSession(database, reading, async (session) => session.measure?.(query, indexes));
    return columns.map(({ name, type }, index) => ({ name, type: types?.[indexes.indexOf(index)] ?? type }));
  };

  async function* read(request: Reading, sieve?: RowSieve): AsyncGenerator<Outcome> {
    const { node, database, query, columns } = request;
    const writers = await uses.addRead(node, database, query);
    const observer = {
      onCells: await lostUpdates.watch(request, setting.mode === 'run' ? writers : []),
      onSources: (tables: readonly string[]) => uses.addTablesRead(node, database, tables),
    };
    yield* readQuery(database, query, columns, reading, observer, sieve);
  }

  const tableOf = async (database: Database, name: TableName): Promise<Table | undefined> =>
    (await isMissing(database)) ? undefined : withSession(database, reading, (session) => session.table(name));

  const describeTable: Databases['describeTable'] = async (database, name) =>
    (await tableOf(database, name))?.columns.map(({ guard: _guard, changes: _changes, ...column }) => column);

  async function planWrite(node: NodeView, write: PlannedWrite): Promise<string | undefined> {
    const { database, schema } = write;
    const location = (await isMissing(database)) ? IN_MEMORY : database.location;
    return withSession({ ...database, location }, reading, async (session) => {
      const table = await session.table(write.table);
      await writes.plan(node, write, table);
      await uses.addWrite(node, write, table);
      // The caller says better what is wrong with a column that the table lacks.
      const present = schema.filter(({ name }) => table?.columns.some((column) => column.name === name) ?? true);
      return write.mode === 'remove' || present.length === 0 ? undefined : session.objectionTo?.(present, table);
    });
  }

  async function openWriter(node: NodeView, write: TableWrite): Promise<TableWriter> {
    const [driver, table] = [await write.database.engine.driver(), await tableOf(write.database, write.table)];
    const names = table?.columns.map(({ name }) => name) ?? [];
    const guards = write.schema.map(({ name, type }) =>
      (table?.columns[findName(names, name)] ?? driver).guard?.(type),
    );
    await writes.plan(node, write, table);
    await uses.addWrite(node, write, table);
    return { guards, ...(await writes.open(node, write, table)) };
  }

  return {
    forNode: (node) => ({
      describeQuery: (database, query) => describeQuery(node, database, query),
      measureQuery,
      describeTable,
      planWrite: (write) => planWrite(node, write),
      read: (database, query, columns, sieve) => read({ node, database, query, columns }, sieve),
      readText: (database, query) => withSession(database, reading, (session) => readText(session, query)),
      openTransactions: (database, query, column) =>
        withSession(database, reading, async (session) => session.openTransactions?.(query, column) ?? []),
      write: (write) => openWriter(node, write),
    }),
    participant: { locks: () => writes.locks(), validate: () => lostUpdates.refuseAround(() => writes.validate()) },
    close: writes.close,
  };
}
