import type { Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { CheckContext, LateContext } from '../../sdk/action/check-context.js';
import type { Publishes } from '../../sdk/action/plan.js';
import type { Publication } from '../../sdk/action/run-context.js';
import type { GraphNode } from '../graph.js';

/** What another node offers to this one's code. */
export interface Offer {
  readonly isWaitedFor: boolean;
  readonly counts: readonly string[];
  readonly sums: NonNullable<GraphNode['sums']>;
  /** Not known yet while the node is deferred, and never known when it is broken. */
  readonly publishes: Publishes | 'deferred' | 'broken';
}

/** What a node may ask about the other nodes of its file, by the ids that stand there. */
export interface Neighbours {
  ids(): readonly string[];
  /** Those whose counts and publications it can read. */
  awaited(): readonly string[];
  offer(id: string): Offer | undefined;
  /** Whether the rows of that node reach it. */
  isUpstream(id: string): boolean;
  /** The parameters, as they are written, of the whole graph's other nodes with its action. */
  alike(): readonly GraphNode['params'][];
  /** What became of a column that existed upstream. */
  fateOf(column: string): string | undefined;
}

/** All that it takes to prepare a node, as plain data, so that another thread or machine can do it again. */
export interface NodeSpec {
  readonly node: GraphNode;
  readonly cwd: string;
  readonly inputs: ReadonlyMap<string, Schema>;
  /** What the coordinator learnt from outside and from other nodes. */
  readonly facts: Map<string, unknown>;
}

/** What only the coordinator can reach. */
export interface CheckWorld extends Pick<CheckContext, 'files' | 'databases' | 'store' | 'state'> {
  /** Present once the nodes that a deferred node waits for have run. */
  readonly late?: LateContext;
  readonly neighbours?: Neighbours;
  /** One, unless given. */
  readonly threads?: number;
}

/** The values behind the names that the check resolved, once rows flow. */
export interface LiveValues {
  readonly now: bigint;
  variable(node: string, name: string): Value;
  lookup(node: string): NonNullable<Publication['lookup']>;
}

/** The node cannot be checked yet. */
export class Deferred extends Error {}

/** The node cannot be checked, because of a mistake that is reported elsewhere. */
export class Uncheckable extends Error {}
