// A row may refer to one that another node brings, so a node's rows are tried out after those that go in before them.
import { Failure } from '../../core/diagnostics/problems.js';
import type { Load, Table } from '../../sdk/databases.js';
import type { TableWrite } from '../../sdk/services/databases.js';
import type { NodeView } from '../services/service.js';
import type { RehearsalPlan } from './rehearsal.js';
import { mustFollow, parentsFirst } from './tables.js';

export interface WritePlan {
  readonly node: NodeView;
  /** The same for all that write to one database. */
  readonly location: string;
  readonly mode: TableWrite['mode'];
  /** Undefined where the run creates it. */
  readonly table?: Table;
}

/** The order of the graph, whichever node happened to start first. */
export const inGraphOrder = (
  { node: left }: Pick<WritePlan, 'node'>,
  { node: right }: Pick<WritePlan, 'node'>,
): number =>
  left.waitsFor.size - right.waitsFor.size || left.upstream.size - right.upstream.size || (left.id < right.id ? -1 : 1);

/** What the nodes of a run will write, and what they have staged. */
export class WritePlans {
  private readonly plans = new Map<string, WritePlan>();
  private readonly loads = new Map<string, Load>();
  private readonly withRefusals = new Set<string>();
  private sleepers: (() => void)[] = [];

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.wake(), { once: true });
  }

  add(plan: WritePlan): void {
    const child = this.beside(plan).find((other) => this.withRefusals.has(other.node.id) && mustFollow(other, plan));
    if (child) {
      const message = `rows of node "${child.node.id}" were rejected before those of "${plan.node.id}", to which they may refer, were known`;
      throw new Failure('database', message, { hint: `let "${plan.node.id}" come first in the graph` });
    }
    this.plans.set(plan.node.id, plan);
    this.wake();
  }

  /** The load has all its rows, less those that were refused. */
  complete(load: Load, hasRefusals: boolean): void {
    this.loads.set(load.node, load);
    if (hasRefusals) this.withRefusals.add(load.node);
    this.wake();
  }

  /** Waits for the loads that go in before this one. Undefined if one that it needs can only come later. */
  async rehearsalPlanOf(node: NodeView, load: Load): Promise<RehearsalPlan | undefined> {
    const peers = node.peers();
    // A node whose columns show only in the run has not said yet where it writes.
    const unfinished = [node, ...peers].filter(({ id }) => !this.loads.has(id));
    const free = peers.filter((peer) => !unfinished.some(({ id }) => peer.follows(id)));
    await this.until(() => free.every(({ id }) => this.plans.has(id)));

    const plan = this.plans.get(node.id) as WritePlan;
    const ordered = parentsFirst(this.beside(plan).sort(inGraphOrder));
    const ids = ordered.slice(0, ordered.indexOf(plan)).map((earlier) => earlier.node.id);
    // Of tables that refer to each other, one has to be first.
    if (ordered.slice(ids.length).some((later) => mustFollow(plan, later))) return undefined;
    if (peers.some((peer) => ids.includes(peer.id) && peer.follows(node.id))) return undefined;
    await this.until(() => ids.every((id) => this.loads.has(id)));
    return {
      load,
      earlier: ids.map((id) => this.loads.get(id) as Load),
      emptied: ordered.flatMap(({ mode, table }) => (mode === 'replace' && table ? [table] : [])).reverse(),
    };
  }

  private beside({ location }: WritePlan): WritePlan[] {
    return [...this.plans.values()].filter((plan) => plan.location === location);
  }

  private async until(isMet: () => boolean): Promise<void> {
    while (!isMet()) {
      this.signal.throwIfAborted();
      await new Promise<void>((resolve) => this.sleepers.push(resolve));
    }
  }

  private wake(): void {
    for (const resolve of this.sleepers.splice(0)) resolve();
  }
}
