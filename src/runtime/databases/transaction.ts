import { Failure } from '../../data/problems.js';
import { describeRow, type Load, numberedBatches, numberedSchema, tableLabel } from './load.js';
import { type Driver, RowRefusal, type Session } from './session.js';
import { statementsOf } from './statements.js';
import { guardReferrers, parentsFirst, recordRun, tablesOf, type Target } from './tables.js';

export type Changes = Readonly<Record<'inserted' | 'updated' | 'removed', number>>;

const stagedName = (index: number): string => `finishline_staged_${index}`;

/** All that a run does to one database. */
export class Transaction {
  /** The load whose rows are going in. */
  private current: Load | undefined;

  constructor(
    private readonly session: Session,
    private readonly driver: Driver,
    private readonly run: string,
    private readonly loads: readonly Load[],
  ) {}

  /**
   * Does everything short of COMMIT, and gives each load's changes; none if the run is in the database already. The
   * rows are sent first, so that the tables are locked only for as long as the database needs to move them.
   */
  async prepare(): Promise<Map<Load, Changes>> {
    const { session } = this;
    for (const [index, load] of this.loads.entries()) {
      await session.load(stagedName(index), numberedSchema(load), numberedBatches(load));
    }
    try {
      const changes = await this.attempt();
      await session.settle();
      return changes;
    } catch (error) {
      if (!(error instanceof RowRefusal)) throw error;
      if (this.current) throw await this.blame(this.current, error);
      const nodes = this.loads.map(({ node }) => `node "${node}"`).join(', ');
      throw new Failure('refused-row', `${nodes}: the database refuses the change: ${error.message}`);
    }
  }

  async commit(): Promise<void> {
    await this.session.run('COMMIT');
  }

  /** With `stop`, ends after the first `count` rows of that load. */
  private async attempt(stop?: { load: Load; count: number }): Promise<Map<Load, Changes>> {
    const { session, loads } = this;
    const changes = new Map<Load, Changes>();
    await session.begin();
    if (!(await recordRun(session, this.run, loads[0].table.schema))) return changes;
    const tables = await tablesOf(session, this.driver, loads);
    const targets = parentsFirst(
      loads.map((load, index) => ({ load, table: tables[index], staged: stagedName(index) })),
    );
    // Every table is emptied before any is filled, so that two nodes can replace one table together.
    const replaced = targets.filter(({ load }) => load.mode === 'replace').reverse();
    const removals = new Map<Target, number>();
    for (const target of replaced) {
      await guardReferrers(session, target, replaced);
      removals.set(target, await session.run(`DELETE FROM ${target.table.sqlName}`));
    }
    for (const target of targets) {
      const { load } = target;
      this.current = load;
      const filled = await this.fill(target, load === stop?.load ? stop.count : load.rows);
      changes.set(load, { ...filled, removed: removals.get(target) ?? 0 });
      if (load === stop?.load) break;
    }
    this.current = undefined;
    return changes;
  }

  private async fill({ load, table, staged }: Target, count: number): Promise<Omit<Changes, 'removed'>> {
    const { duplicates, update, insert } = statementsOf(load, staged, count, table, this.driver);
    for (const numbers of duplicates ? await this.session.rows(duplicates) : []) {
      const [first, second] = await Promise.all(numbers.map((number) => describeRow(load, Number(number), load.key)));
      throw new Failure('duplicate-key', `node "${load.node}": ${second} has the same key as ${first}`, {
        hint: 'put a Deduplicate node before it, or add a column to "key"',
      });
    }
    const updated = update ? await this.session.run(update) : 0;
    return { updated, inserted: await this.session.run(insert) };
  }

  /** A database says what it refuses but not in which row, so that is found by halving. */
  private async blame(load: Load, refusal: RowRefusal): Promise<Failure> {
    let reason = refusal.message;
    let [taken, refused] = [0, load.rows];
    while (refused - taken > 1) {
      const count = Math.floor((taken + refused) / 2);
      await this.session.rollBack();
      try {
        await this.attempt({ load, count });
        taken = count;
      } catch (error) {
        if (!(error instanceof RowRefusal)) throw error;
        [refused, reason] = [count, error.message];
      }
    }
    const words = new Set(reason.split(/[^\p{L}\p{N}_]+/u));
    const row = await describeRow(
      load,
      refused,
      [...load.schema.keys()].filter((at) => words.has(load.schema[at].name)),
    );
    return new Failure('refused-row', `node "${load.node}": ${tableLabel(load)} refuses ${row}: ${reason}`);
  }
}
