import { alg, Graph as Digraph } from '@dagrejs/graphlib';
import { locate } from '../data/jsonc.js';
import { type Diagnostic, Mistake } from '../data/problems.js';
import type { GraphNode } from './graph.js';

export const predecessorsOf = (node: GraphNode): string[] => [...node.inputs.map((edge) => edge.node), ...node.after];

/** The nodes in topological order. Those in a cycle are reported, and come back broken and unconnected. */
export function orderNodes(nodes: readonly GraphNode[], diagnostics: Diagnostic[]): GraphNode[] {
  // Nodes go by their index, since graphlib keeps them in plain objects, where an id such as `__proto__` is special.
  const indexes = new Map(nodes.map(({ id }, index) => [id, String(index)]));
  const digraph = new Digraph();
  nodes.forEach((node, index) => {
    digraph.setNode(String(index));
    for (const id of predecessorsOf(node)) digraph.setEdge(indexes.get(id) ?? '', String(index));
  });
  const result = [...nodes];
  for (const cycle of alg.isAcyclic(digraph) ? [] : alg.findCycles(digraph)) {
    const members = cycle.map(Number).sort((left, right) => left - right);
    const ids = members.map((index) => nodes[index].id);
    const first = nodes[members[0]];
    const mistake = new Mistake('cycle', `there is a cycle through ${ids.map((id) => `"${id}"`).join(', ')}`, {
      param: [first.inputs.some((edge) => ids.includes(edge.node)) ? 'from' : 'after'],
      hint: 'a node cannot take rows from, or wait for, a node that depends on it',
    });
    diagnostics.push(locate(first.document, first.tree, mistake, first.id));
    for (const index of members) {
      result[index] = { ...nodes[index], inputs: [], after: [], isBroken: true };
      for (const edge of digraph.inEdges(String(index)) ?? []) digraph.removeEdge(edge);
    }
  }
  return alg.topsort(digraph).map((index) => result[Number(index)]);
}

export interface Relations {
  /** The nodes whose rows reach it. */
  readonly upstream: ReadonlySet<string>;
  /** The nodes that have succeeded before it starts. */
  readonly waitsFor: ReadonlySet<string>;
}

/** Takes the nodes in topological order. */
export function relationsOf(nodes: readonly GraphNode[]): ReadonlyMap<string, Relations> {
  const relations = new Map<string, Relations>();
  const of = (id: string): Relations => relations.get(id) as Relations;
  for (const { id, inputs, after } of nodes) {
    relations.set(id, {
      upstream: new Set(inputs.flatMap(({ node }) => [node, ...of(node).upstream])),
      waitsFor: new Set([
        ...after.flatMap((other) => [other, ...of(other).upstream, ...of(other).waitsFor]),
        ...inputs.flatMap(({ node }) => [...of(node).waitsFor]),
      ]),
    });
  }
  return relations;
}
