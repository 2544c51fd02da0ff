import { nameHint } from '../data/names.js';
import { Mistake, type ProblemDetails } from '../data/problems.js';
import { type Edge, type Graph, type GraphNode, parsePort, type Port } from './graph.js';
import { predecessorsOf, relationsOf } from './order.js';
import { findAction, portsOf } from './registry.js';

/** For a name from outside the graph. An unknown one is refused, unless the graph has better things to report. */
export function findNode({ nodes }: Graph, id: string, details?: ProblemDetails): GraphNode | undefined {
  const node = nodes.find((candidate) => candidate.id === id);
  if (node || nodes.length === 0) return node;
  const ids = nodes.map((other) => other.id);
  throw new Mistake('unknown-node', `there is no node "${id}"`, { ...details, hint: nameHint(id, ids, 'nodes') });
}

/** The port that `node` or `node.port` means. A subgraph's further outputs are ports of its inner nodes. */
export function findPort(graph: Graph, name: string, details?: ProblemDetails): Port {
  const { node: id, port } = parsePort(name);
  const node = findNode(graph, id, details);
  const outputs = node?.outputs ?? {};
  if (Object.hasOwn(outputs, port)) return outputs[port];
  const action = node && findAction(graph.registry, node.action);
  if (action && !node.isBroken && !portsOf(action).includes(port)) {
    const hint = nameHint(port, [...portsOf(action), ...Object.keys(outputs)], 'ports');
    throw new Mistake('unknown-port', `node "${id}" has no port "${port}"`, { ...details, hint });
  }
  return { node: id, port };
}

/** The part of the graph that the node `id` depends on, with the mistakes that concern it. */
export function sliceFor(graph: Graph, id: string): Graph {
  if (graph.nodes.some((node) => node.id === id && findAction(graph.registry, node.action)?.waitsForAll)) {
    throw new Mistake('no-rows', `node "${id}" gives no rows`, { hint: '`run --dry-run` evaluates its conditions' });
  }
  const kept = new Set([id]);
  for (const node of graph.nodes.toReversed()) {
    if (kept.has(node.id)) for (const other of predecessorsOf(node)) kept.add(other);
  }
  const isRelevant = (node?: string): boolean => node === undefined || kept.has(node);
  const nodes = graph.nodes.filter((node) => kept.has(node.id));
  // A cycle is reported on one of its nodes only.
  const diagnostics = graph.diagnostics.filter(
    ({ node }) => isRelevant(node) || nodes.some(({ isBroken }) => isBroken),
  );
  return { ...graph, nodes, diagnostics };
}

/** The nodes that write objects, each with the nodes that must get somewhere before it can. */
export function objectWritersOf({ nodes, registry }: Graph): { id: string; follows: ReadonlySet<string> }[] {
  const writers = new Set(
    nodes.filter(({ action }) => findAction(registry, action)?.writesObjects).map(({ id }) => id),
  );
  return [...relationsOf(nodes)]
    .filter(([id]) => writers.has(id))
    .map(([id, { upstream, waitsFor }]) => ({ id, follows: new Set([...upstream, ...waitsFor]) }));
}

/** Whether the edge is the only link between its ends, whichever way the others point. Such an edge cannot deadlock. */
export function isOnlyLink(nodes: readonly GraphNode[], consumer: GraphNode, edge: Edge): boolean {
  const links = nodes.flatMap(({ id, inputs, after }) =>
    [...inputs.filter((input) => input !== edge).map(({ node }) => node), ...after].map((other) => [id, other]),
  );
  const reached = new Set([consumer.id]);
  for (const id of reached) {
    for (const ends of links) if (ends.includes(id)) ends.forEach((end) => reached.add(end));
  }
  return !reached.has(edge.node);
}
