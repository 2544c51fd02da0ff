import { type Edge, type Graph, type GraphNode } from './graph.js';
import { predecessorsOf, relationsOf } from './order.js';
import { findAction } from './registry.js';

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
