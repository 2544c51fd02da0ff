import { nameHint } from '../data/names.js';
import { Mistake, type ProblemDetails } from '../data/problems.js';
import type { Edge, Graph, GraphNode } from './graph.js';
import { predecessorsOf, relationsOf } from './order.js';
import { findAction, portsOf } from './registry.js';

/** For a port that is named from outside the graph. A graph that could not be read has better things to report. */
export function refuseUnknownPort(
  graph: Graph,
  { node: id, port }: Omit<Edge, 'name'>,
  details?: ProblemDetails,
): void {
  const node = graph.nodes.find((candidate) => candidate.id === id);
  if (!node && graph.nodes.length > 0) {
    const hint = nameHint(
      id,
      graph.nodes.map((other) => other.id),
      'nodes',
    );
    throw new Mistake('unknown-node', `there is no node "${id}"`, { ...details, hint });
  }
  const action = node && findAction(graph.registry, node.action);
  if (action && !portsOf(action).includes(port)) {
    const hint = nameHint(port, portsOf(action), 'ports');
    throw new Mistake('unknown-port', `node "${id}" has no port "${port}"`, { ...details, hint });
  }
}

/** The part of the graph that the node `id` depends on, with the mistakes that concern it. */
export function sliceFor(graph: Graph, id: string): Graph {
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
