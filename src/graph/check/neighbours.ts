import { findName, namesOf } from '../../core/diagnostics/names.js';
import type { CheckProgress } from './check-progress.js';
import type { GraphNode } from '../graph.js';
import type { Neighbours, Offer } from './node-spec.js';
import type { PreparedNode } from './prepare.js';
import { countsOf, findAction } from '../registry.js';

/** What this node did to the input column of that name, in any case, if it did not pass it on. */
function fateIn({ id, spec, plan }: PreparedNode, column: string): string | undefined {
  const kept = namesOf(plan.schema);
  const lost = [...spec.inputs.values()]
    .flatMap(namesOf)
    .findLast((name) => name.toLowerCase() === column.toLowerCase() && !kept.includes(name));
  if (lost === undefined) return undefined;
  const [renamed] = Object.entries(plan.lineage ?? {}).findLast(([, { copies }]) => copies === lost) ?? [];
  return renamed ? `node "${id}" renamed it to "${renamed}"` : `node "${id}" does not pass it on`;
}

/** Works each answer out when it is asked for, so that a node's check costs nothing for the nodes that it ignores. */
export function neighboursOf(node: GraphNode, checker: CheckProgress): Neighbours {
  const { prefix } = node.document;
  const { upstream } = checker.relationsOf(node.id);
  const visible = checker.visibleTo(node);
  const isSibling = (id: string): boolean => id !== node.id && checker.nodes.get(id)?.document === node.document;
  const localIds = (ids: Iterable<string>): string[] => [...ids].filter(isSibling).map((id) => id.slice(prefix.length));

  function offerOf({ id, action: name, sums = {} }: GraphNode): Offer {
    const action = findAction(checker.graph.registry, name);
    const prepared = checker.prepared.get(id);
    const misses = prepared?.usage.misses === undefined ? [] : ['misses'];
    const own = [...(action ? countsOf(action) : []), ...(prepared?.plan.counts ?? [])];
    const counts = ['in', 'out', 'rejected', ...own, ...misses, ...Object.keys(sums)];
    const summed = Object.values(sums).flatMap((terms) => terms.map((term) => term.node));
    return {
      isWaitedFor: [id, ...summed].every((other) => visible.has(other)),
      counts: [...new Set(counts)],
      sums,
      publishes: prepared ? (prepared.plan.publishes ?? {}) : checker.deferred.has(id) ? 'deferred' : 'broken',
    };
  }

  return {
    ids: () => localIds(checker.nodes.keys()),
    awaited: () => localIds(visible),
    offer: (id) => (isSibling(prefix + id) ? offerOf(checker.nodes.get(prefix + id) as GraphNode) : undefined),
    isUpstream(name) {
      const alike = checker.idsInAnyCase(prefix + name).filter((id) => upstream.has(id));
      return findName(localIds(alike), name) >= 0;
    },
    alike: () =>
      checker.graph.nodes
        .filter(({ id, action }) => id !== node.id && action === node.action)
        .map(({ params }) => params),
    fateOf(column) {
      for (const id of [...upstream].reverse()) {
        const prepared = checker.prepared.get(id);
        const fate = prepared && fateIn(prepared, column);
        if (fate !== undefined) return fate;
      }
      return undefined;
    },
  };
}
