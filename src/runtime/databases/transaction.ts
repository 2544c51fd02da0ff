import { Failure } from '../../core/diagnostics/problems.js';
import { describeRow, type Load, RowRefusal, type Session, tableLabel, type StagedLoad } from '../../sdk/databases.js';
import { Filler } from './fill.js';
import { refuseManyRemoved } from './removals.js';
import { empty, emptyWithoutCascade, recordRun } from './tables.js';

export type Changes = Readonly<Record<'inserted' | 'updated' | 'removed', number>>;

/** A trial is never committed. A recovery completes a commit that has begun, so it is too late to refuse anything. */
export type Purpose = 'run' | 'trial' | 'recovery';

/** All that a run does to one database. */
export class Transaction {
  /** The load whose rows are going in. */
  private current: Load | undefined;
  private readonly filler: Filler;

  constructor(
    private readonly session: Session,
    private readonly run: string,
    private readonly loads: readonly Load[],
    private readonly purpose: Purpose,
  ) {
    this.filler = new Filler(session, loads, purpose === 'recovery');
  }

  /** Does everything short of COMMIT, and gives each load's changes; none if the run is in the database already. */
  async prepare(): Promise<Map<Load, Changes>> {
    const { session } = this;
    await this.filler.stageIndirect();
    try {
      const changes = await this.attempt();
      await session.checkDeferred?.();
      return changes;
    } catch (error) {
      if (!(error instanceof RowRefusal)) throw error;
      if (this.current) throw await this.findRefusedRow(this.current, error);
      const nodes = this.loads.map(({ node }) => `node "${node}"`).join(', ');
      throw new Failure('refused-row', `${nodes}: the database refuses the change: ${error.message}`);
    }
  }

  /** With `stop`, ends after the first `count` rows of that load. */
  private async attempt(stop?: { load: Load; count: number }): Promise<Map<Load, Changes>> {
    const { session, loads } = this;
    const changes = new Map<Load, Changes>();
    await session.begin();
    if (!(await recordRun(session, this.run, loads[0].table.schema))) return changes;
    const targets = await this.filler.targets();
    // In one order for all runs, so that no two wait for each other.
    for (const { load, table } of targets.toSorted((a, b) => (a.table.sqlName < b.table.sqlName ? -1 : 1))) {
      if (load.mode !== 'append') await session.reserve?.(table);
      if (stop || this.purpose === 'trial') await session.spareSequences?.(table);
    }
    // Every table is emptied before any is filled, so that two nodes can replace one table together.
    const replaced = targets.filter(({ load }) => load.mode === 'replace').reverse();
    const removals = new Map<StagedLoad, number>();
    for (const target of replaced) {
      const isGuarded = !target.load.force && this.purpose !== 'recovery';
      removals.set(
        target,
        await (isGuarded ? emptyWithoutCascade(session, target, replaced) : empty(session, target.table)),
      );
    }
    for (const target of targets) {
      const { load } = target;
      this.current = load;
      const filled = await this.filler.fill(target, load === stop?.load ? stop.count : load.rows);
      changes.set(load, { ...filled, removed: removals.get(target) ?? filled.removed });
      if (!stop && this.purpose !== 'recovery') await refuseManyRemoved(session, target, filled.removed);
      if (load === stop?.load) break;
    }
    this.current = undefined;
    return changes;
  }

  /** Why the first `count` rows of the load are refused, if they are. */
  private async reasonAgainst(load: Load, count: number): Promise<string | undefined> {
    const reason = await this.attempt({ load, count }).then(
      () => undefined,
      (error: unknown) => {
        if (error instanceof RowRefusal) return error.message;
        throw error;
      },
    );
    await this.session.rollBack();
    return reason;
  }

  /** A database says what it refuses but not in which row, so that is found by halving. */
  private async findRefusedRow(load: Load, refusal: RowRefusal): Promise<Failure> {
    let reason = refusal.message;
    let [taken, refused] = [0, load.rows];
    await this.session.rollBack();
    // Two rows with one key are told from other refusals only once they are staged.
    if ((await this.filler.stageRest()) && load.key.length > 0) await this.reasonAgainst(load, load.rows);
    while (refused - taken > 1) {
      const count = Math.floor((taken + refused) / 2);
      const found = await this.reasonAgainst(load, count);
      if (found === undefined) taken = count;
      else [refused, reason] = [count, found];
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
