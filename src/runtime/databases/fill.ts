// How a load's rows get into a database: straight into their table, or by way of a temporary one.
import { readBatchFile } from '../../core/batch/batch-file.js';
import { findName, namesOf } from '../../core/diagnostics/names.js';
import { Failure, quote } from '../../core/diagnostics/problems.js';
import {
  columnsOf,
  describeRow,
  type Load,
  type LoadStatements,
  matchesByKey,
  newColumnsOf,
  RowRefusal,
  type Session,
  type StagedLoad,
  type Table,
  UnclearKey,
} from '../../sdk/databases.js';
import { numberedBatches, numberedSchema } from './load.js';
import { addColumnsAhead } from './new-columns.js';
import { parentsFirst, tablesOf } from './tables.js';

const stagedName = (index: number): string => `finishline_staged_${index}`;

export type Filled = Record<'inserted' | 'updated' | 'removed', number>;

/** The loads of one session. Each is sent to a temporary table only if it has to be, and then once. */
export class Filler {
  private readonly staged = new Set<Load>();

  /** With `isRecovery`, it is too late to refuse a value or a key. */
  constructor(
    private readonly session: Session,
    private readonly loads: readonly Load[],
    private readonly isRecovery = false,
  ) {}

  /** Before the transaction, so that the tables are locked only for as long as the database needs to move the rows. */
  async stageIndirect(): Promise<void> {
    await addColumnsAhead(this.session, this.loads, this.isRecovery);
    for (const load of this.loads) {
      const table = await this.session.table(load.table);
      const mayGoDirectly = table ? await this.loaderOf(load, table) : this.session.directLoader;
      if (mayGoDirectly && !matchesByKey(load)) continue;
      await this.stage(load, table);
      this.staged.add(load);
    }
  }

  /** After a refusal, whose row can only be found among numbered ones. Gives whether any load was not staged yet. */
  async stageRest(): Promise<boolean> {
    const rest = this.loads.filter((load) => !this.staged.has(load));
    for (const load of rest) {
      await this.stage(load, await this.session.table(load.table));
      this.staged.add(load);
    }
    return rest.length > 0;
  }

  /** The loads in the order in which they go in. Missing tables are created. */
  async targets(): Promise<StagedLoad[]> {
    const tables = await tablesOf(this.session, this.loads);
    return parentsFirst(
      this.loads.map((load, index) => ({ load, mode: load.mode, table: tables[index], staged: stagedName(index) })),
    );
  }

  /** Only a staged load can stop short, after `count` rows. */
  async fill(target: StagedLoad, count = target.load.rows): Promise<Filled> {
    const { session, isRecovery } = this;
    const { load, table } = target;
    if (!this.staged.has(load)) {
      const loader = await this.loaderOf(load, table);
      if (loader) return { updated: 0, removed: 0, inserted: await loader(readBatchFile(load.file, load.schema)) };
      // This table goes with a rollback, so the load does not count as staged.
      await this.stage(load, table);
    }
    const statements = session.dialect.loadStatements(target, `s.n <= ${count}`);
    await session.alignKeys?.(target).catch((error: unknown) => {
      if (!(isRecovery && error instanceof UnclearKey)) throw error;
    });
    await refuseDuplicates(session, load, statements);
    return runStatements(session, isRecovery ? { ...statements, changes: [] } : statements);
  }

  private async loaderOf(load: Load, table: Table): ReturnType<NonNullable<Session['directLoader']>> {
    const needsStaging =
      matchesByKey(load) ||
      newColumnsOf({ load, table }).length > 0 ||
      columnsOf({ load, table }).some(({ changes }) => changes);
    return needsStaging ? undefined : this.session.directLoader?.(load, table);
  }

  private stage(load: Load, table: Table | undefined): Promise<void> {
    const known = table?.columns.map(({ name }) => name) ?? [];
    const columns = [undefined, ...namesOf(load.schema).map((name) => table?.columns[findName(known, name)])];
    return this.session.load(
      stagedName(this.loads.indexOf(load)),
      numberedSchema(load),
      numberedBatches(load),
      columns,
    );
  }
}

async function refuseDuplicates(session: Session, load: Load, { duplicates }: LoadStatements): Promise<void> {
  for (const numbers of duplicates ? await session.rows(duplicates) : []) {
    const [first, second] = await Promise.all(numbers.map((number) => describeRow(load, Number(number), load.key)));
    throw new Failure('duplicate-key', `node "${load.node}": ${second} has the same key as ${first}`, {
      hint: 'put a Deduplicate node before it, or add a column to "key"',
    });
  }
}

export async function runStatements(session: Session, statements: LoadStatements): Promise<Filled> {
  const { changes, update, insert, remove } = statements;
  for (const { column, effect = 'would cut or round', sql } of changes) {
    const [changed] = await session.rows(sql);
    if (changed) throw new RowRefusal(`column ${quote(column)} ${effect} ${quote(String(changed[0]))}`);
  }
  const rowsChangedBy = async (sql: string | undefined): Promise<number> => (sql ? session.run(sql) : 0);
  return {
    updated: await rowsChangedBy(update),
    inserted: await rowsChangedBy(insert),
    removed: await rowsChangedBy(remove),
  };
}
