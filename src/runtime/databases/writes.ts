import fs from 'node:fs/promises';
import path from 'node:path';
import { type BatchFile, createBatchFile } from '../../core/batch/batch-file.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { digestOfFile } from '../../core/disk/digests.js';
import { onDisk } from '../../core/disk/operations.js';
import { type Database, type Driver, type Load, type Session, type Table, tableLabel } from '../../sdk/databases.js';
import type { PlannedWrite, TableWrite, TableWriter } from '../../sdk/services/databases.js';
import { readyToReplace } from '../../core/disk/file-step.js';
import { refuseIncomplete, refuseLargeRemoval, type Replacement } from '../commit/replace-guard.js';
import { realPathOf } from '../files/paths.js';
import { createStaging } from '../files/staging.js';
import { requireWritable } from '../files/writable.js';
import type { NodeView, Participant, Setting } from '../services/service.js';
import { openSession } from './drivers.js';
import { withoutRows } from './load.js';
import { refuseTableRowsHeldAlready } from './lost-state.js';
import { hasPendingColumns } from './new-columns.js';
import { type Refusals, rehearse } from './rehearsal.js';
import { refuseContestedKeys } from './removals.js';
import { type DatabaseStep, isMissing, openTransactions } from './step.js';
import { type Changes, Transaction } from './transaction.js';
import { inGraphOrder, WritePlans } from './write-plans.js';

interface Staged {
  readonly node: NodeView;
  readonly database: Database;
  readonly file: BatchFile;
  load: Load;
}

export interface Writes extends Participant {
  /** Both are given the table as it is, if it exists. */
  plan(node: NodeView, write: PlannedWrite, table: Table | undefined): Promise<void>;
  open(node: NodeView, write: TableWrite, table: Table | undefined): Promise<Omit<TableWriter, 'guards'>>;
  close(): Promise<void>;
}

/** For a promise that is awaited later, or not at all if the run fails first. */
function quietly<Result>(promise: Promise<Result>): Promise<Result> {
  promise.catch(() => {});
  return promise;
}

const replacementOf = (load: Load): Replacement => ({ ...load, target: tableLabel(load) });

/** `replace` empties a table and fills it again, so what is lost is by how many rows it shrinks. */
function refuseShrinking(changes: ReadonlyMap<Load, Changes>): void {
  for (const load of [...changes.keys()].filter(({ mode }) => mode === 'replace')) {
    let [removed, inserted] = [0, 0];
    for (const [other, change] of changes) {
      if (tableLabel(other).toLowerCase() !== tableLabel(load).toLowerCase()) continue;
      removed += change.removed;
      inserted += change.inserted;
    }
    refuseLargeRemoval(replacementOf(load), removed - inserted, removed);
  }
}

/** Two transactions of one run would each wait for the other to record it. */
function refuseSecondConnection({ node, database, load }: Staged, all: readonly Staged[]): void {
  const twin = all.find(
    (other) =>
      other.database.label === database.label &&
      other.database.location !== database.location &&
      other.load.table.schema === load.table.schema,
  );
  if (!twin || database.engine.isFile) return;
  const message = `nodes "${twin.node.id}" and "${node.id}" write to ${database.label} through different connections`;
  throw new Failure('database', message, { hint: 'give both the same "connection", so that they share a transaction' });
}

/** The same however a file is reached. */
const realLocationOf = async ({ location }: Database): Promise<string> =>
  path.isAbsolute(location) ? realPathOf(location) : location;

const lockOf = ({ engine, location, label }: Database): string => (engine.isFile ? location : label);

export function createWrites(setting: Setting, patience: number): Writes {
  const all: Staged[] = [];
  const sessions = new Map<string, Session>();
  const stage = createStaging(setting);
  const plans = new WritePlans(setting.signal);
  const options = { access: 'write', signal: setting.signal, patience } as const;
  const staging = <Result>(work: () => Promise<Result>): Promise<Result> => onDisk('write', setting.home, work);

  async function refusalsOf({ node, database, load }: Staged, driver: Driver): Promise<Refusals> {
    const plan = await plans.rehearsalPlanOf(node, load);
    if (!plan) node.note('its rows refer to those of a later node, so the table checks them only at the finish line');
    if (!plan || load.rows === 0 || !driver.rehearse) return new Map();
    const folder = await setting.folder('rehearsal');
    const rehearsal = await driver.rehearse(database, options, folder);
    try {
      return await rehearse(rehearsal, plan);
    } finally {
      await rehearsal.session.close();
      await fs.rm(folder, { recursive: true, force: true });
    }
  }

  async function open(
    node: NodeView,
    { database, ...write }: TableWrite,
    table: Table | undefined,
  ): ReturnType<Writes['open']> {
    const location = await realLocationOf(database);
    if (database.engine.isFile) await requireWritable(location, database.label);
    const load = { ...write, node: node.id, file: path.join(await setting.folder('table'), 'rows'), rows: 0 };
    const file = await staging(() => createBatchFile(load.file));
    const staged: Staged = { node, database: { ...database, location }, file, load };
    all.push(staged);
    refuseSecondConnection(staged, all);
    const driver = await database.engine.driver();
    const rehearses = !!driver.rehearse && !!table && node.takesRejects && ['run', 'dry-run'].includes(setting.mode);
    let written = Promise.resolve();
    return {
      rehearses,
      async append(batch) {
        load.rows += batch.length;
        // The next batch is judged while this one is written.
        await written;
        written = quietly(staging(() => file.append(batch)));
      },
      async close() {
        await written;
        // Only the journal needs the rows to have reached the disk, so `prepare` waits for that.
        void quietly(file.close());
        const refusals = rehearses ? await refusalsOf(staged, driver) : new Map<number, string>();
        if (refusals.size > 0) staged.load = await staging(() => withoutRows(load, refusals));
        plans.complete(staged.load, refusals.size > 0);
        return refusals;
      },
    };
  }

  async function prepare(group: readonly Staged[]): Promise<DatabaseStep> {
    const [{ database }] = group;
    const loads = group.map(({ load }) => load);
    const locationFile = path.join(await setting.folder('database'), 'location');
    await fs.writeFile(locationFile, setting.secrets.conceal(database.location), { mode: 0o600 });
    const draft = (await isMissing(database)) ? await stage(database.location) : undefined;
    const session = await openSession({ ...database, location: draft ?? database.location }, options);
    sessions.set(locationFile, session);
    const purpose = setting.mode === 'run' ? 'run' : 'trial';
    const appended = loads.filter(({ mode, rows }) => mode === 'append' && rows > 0);
    // Worked out while the database is busy with the rows.
    const digests = quietly(Promise.all(appended.map(({ file }) => digestOfFile(file))));
    const changes = await new Transaction(session, setting.run, loads, purpose).prepare();
    for (const { file } of group) await staging(() => file.close());
    for (const { node, load } of group) {
      for (const [name, count] of Object.entries(changes.get(load) ?? {})) node.setCount(name, count);
    }
    refuseShrinking(changes);
    await refuseContestedKeys(group);
    const commit = (): Promise<void> => session.commit().finally(() => release(locationFile));
    if (draft) await commit().then(() => readyToReplace(draft, database.location));
    else if (await hasPendingColumns(session, loads)) await release(locationFile);
    else openTransactions.set(locationFile, commit);
    const [engine, label] = [database.engine.schemes[0], setting.secrets.mask(database.label)];
    const appends = (await digests).map((digest, at) => ({
      target: `${tableLabel(appended[at])} of ${label}`,
      file: appended[at].file,
      digest,
    }));
    return { kind: 'database', run: setting.run, engine, label, locationFile, loads, draft, appends };
  }

  async function release(locationFile: string): Promise<void> {
    const session = sessions.get(locationFile);
    sessions.delete(locationFile);
    openTransactions.delete(locationFile);
    await session?.close();
  }

  return {
    plan: async (node, { database, mode }, table) =>
      plans.add({ node, location: await realLocationOf(database), mode, table }),
    open,
    locks: () => all.map(({ database }) => setting.secrets.conceal(lockOf(database))),
    async validate() {
      for (const { node, database, file, load } of all.sort(inGraphOrder)) {
        if (load.mode === 'replace') refuseIncomplete(replacementOf(load), load.rows, [node]);
        const source = load.mode === 'append' && setting.mode !== 'test' ? node.sourceWithoutState() : undefined;
        if (source === undefined) continue;
        await staging(() => file.close());
        await refuseTableRowsHeldAlready(database, load, source, { ...options, access: 'read' });
      }
      const steps: DatabaseStep[] = [];
      // In one order for all runs, so that no two wait for each other.
      for (const location of new Set(all.map(({ database }) => database.location).sort())) {
        steps.push(await prepare(all.filter(({ database }) => database.location === location)));
      }
      return steps;
    },
    async close() {
      await Promise.allSettled([...[...sessions.keys()].map(release), ...all.map(({ file }) => file.close())]);
    },
  };
}
