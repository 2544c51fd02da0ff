import { findName } from '../../data/names.js';
import { Mistake } from '../../data/problems.js';
import type { Databases, TableWrite, TableWriter } from '../../plugin/databases.js';
import type { ApplyStep, Service, Setting } from '../service.js';
import { driverOf, withSession } from './drivers.js';
import { readQuery } from './read.js';
import { applyStep, type DatabaseStep, isMissing, PATIENCE } from './step.js';
import { createWrites } from './writes.js';

/** `patience` is how many milliseconds to wait for a locked database or a silent server. */
export function createDatabases(setting: Setting, patience = PATIENCE): Service<Databases> {
  const reading = { access: 'read', signal: setting.signal, patience } as const;
  const writes = createWrites(setting, patience);

  const describeQuery: Databases['describeQuery'] = async (database, query) => {
    if (await isMissing(database)) {
      throw new Mistake('missing-file', `there is no database at ${database.location}`, {
        param: ['connection'],
        hint: 'a relative path starts at the graph file, and what a run writes to a database shows only after the run',
      });
    }
    return withSession(database, reading, (session) => session.describe(query));
  };

  const describeTable: Databases['describeTable'] = async (database, name) =>
    (await isMissing(database))
      ? undefined
      : withSession(database, reading, async (session) => (await session.table(name))?.columns);

  async function guardsOf({ database, table, schema }: TableWrite): Promise<TableWriter['guards']> {
    const driver = await driverOf(database);
    const columns = (await describeTable(database, table)) ?? [];
    const names = columns.map(({ name }) => name);
    return schema.map(({ name, type }) =>
      driver.guard?.(type, columns[findName(names, name)]?.sqlType ?? driver.columnType(type)),
    );
  }

  return {
    forNode: (node) => ({
      describeQuery,
      describeTable,
      read(database, query, columns) {
        for (const writer of writes.nodesWriting(database)) {
          if (node.waitsFor.has(writer))
            node.note(`does not see the rows of "${writer}", which wait for the finish line`);
        }
        return readQuery(database, query, columns, reading);
      },
      write: async (write) => ({ guards: await guardsOf(write), ...(await writes.open(node, write)) }),
    }),
    participant: writes,
    close: writes.close,
  };
}

export const applyDatabaseStep: ApplyStep = (step) => applyStep(step as DatabaseStep);
