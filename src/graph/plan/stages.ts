import type { Feed, SmallInput } from '../../sdk/action/plan.js';
import type { Edge, GraphNode } from '../graph.js';
import { predecessorsOf } from '../order.js';
import type { PreparedNode } from '../check/prepare.js';

/** A tree of pure nodes through which one batch goes in one piece of work, on any thread or machine. */
export type Stage = PreparedNode[];

export const isStaged = ({ plan }: PreparedNode): boolean =>
  plan.kind === 'pure' || plan.kind === 'partitioned' || plan.kind === 'encoded';

export const feedOf = ({ plan }: PreparedNode): Feed | undefined => ('feed' in plan ? plan.feed : undefined);

export const smallInputOf = ({ plan }: PreparedNode): SmallInput | undefined =>
  'smallInput' in plan ? plan.smallInput : undefined;

/** The input from which the node takes its rows as a step of a stage. */
export const mainInputOf = (node: PreparedNode): Edge | undefined =>
  node.spec.node.inputs.find(({ name }) => name !== smallInputOf(node)?.name);

/** A step takes its rows from its first input, so a small one goes last. */
function asStep(node: PreparedNode): PreparedNode {
  const small = smallInputOf(node);
  if (!small) return node;
  const { spec } = node;
  const rank = (name: string): number => Number(name === small.name);
  const edges = spec.node.inputs.toSorted((one, other) => rank(one.name) - rank(other.name));
  const inputs = new Map([...spec.inputs].sort(([one], [other]) => rank(one) - rank(other)));
  return { ...node, spec: { ...spec, inputs, node: { ...spec.node, inputs: edges } } };
}

export const takesTurns = ({ plan }: PreparedNode): boolean => plan.kind === 'pure' && plan.inTurn !== undefined;

interface CutOptions {
  readonly canTakeTurns: boolean;
  readonly canDelay: boolean;
  /** The node's rows must pass the coordinator before they go on. */
  readonly endsStage?: (id: string) => boolean;
}

/**
 * Cuts nodes, given in topological order, into stages; the first node of each is its root. Without `canTakeTurns`, a
 * node that must ask the coordinator about each batch gets a stage of its own. With `canDelay`, a stage
 * may start later so that a node with an `after` can join it. A node with a feed runs on its own, but is also a
 * leaf of the stage that gives its rows, which does the feed's work. A node with a small input waits for that as for an
 * `after`, and is cut as if it will prove small.
 */
export function cutStages(
  nodes: readonly PreparedNode[],
  all: readonly GraphNode[],
  { canTakeTurns, canDelay, endsStage }: CutOptions,
): Stage[] {
  const byId = new Map(all.map((node) => [node.id, node]));
  const stages = new Map<string, Stage>();

  // A stage starts when all its nodes may, so none of them can wait for anything that needs the stage.
  function needs(id: string, stage: Stage, seen: Set<string>): boolean {
    if (stages.get(id) === stage) return true;
    if (seen.has(id)) return false;
    const members = stages.get(id)?.map(({ spec }) => spec.node) ?? [byId.get(id) as GraphNode];
    for (const member of members) seen.add(member.id);
    return members.flatMap(predecessorsOf).some((other) => needs(other, stage, seen));
  }

  /** The stage in which all the rows of a port are made. */
  function stageBehind({ node: id, port }: Edge): Stage | undefined {
    const stage = endsStage?.(id) ? undefined : stages.get(id);
    return stage?.some((node) => node.id === id && smallInputOf(node)?.latePorts.includes(port)) ? undefined : stage;
  }

  for (const node of nodes.filter((other) => isStaged(other) || smallInputOf(other)).map(asStep)) {
    const { inputs } = node.spec.node;
    const after = [...node.spec.node.after, ...inputs.slice(1).map((edge) => edge.node)];
    const parent = inputs.length === (smallInputOf(node) ? 2 : 1) ? stageBehind(inputs[0]) : undefined;
    const standsApart = parent && !canTakeTurns && (takesTurns(node) || takesTurns(parent[0]));
    const joins = parent && !standsApart && !after.some((id) => !canDelay || needs(id, parent, new Set()));
    const stage = joins ? parent : [];
    stage.push(node);
    stages.set(node.id, stage);
  }
  for (const node of nodes.filter(feedOf)) {
    const { inputs, after } = node.spec.node;
    if (inputs.length === 1 && after.length === 0) stageBehind(inputs[0])?.push(node);
  }
  return [...new Set(stages.values())];
}

/** The stages that remain without one of a stage's nodes. A feed whose rows come from that node is in none. */
export function stagesWithout(stage: Stage, id: string): Stage[] {
  const stages = new Map<string, Stage>();
  for (const node of stage.filter((other) => other.id !== id)) {
    const parent = stages.get(node.spec.node.inputs.at(0)?.node ?? '');
    if (!parent && feedOf(node)) continue;
    const own = parent ?? [];
    own.push(node);
    stages.set(node.id, own);
  }
  return [...new Set(stages.values())];
}
