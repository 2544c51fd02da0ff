import type { Checker } from '../../graph/check/checker.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { MAIN_PORT, portName } from '../../graph/graph.js';
import { type Stage, takesTurns } from '../../graph/plan/stages.js';
import type { NodeRun } from './node-run.js';

const mostRowsOf = (node: PreparedNode | undefined): number | undefined =>
  node?.plan.kind === 'pure' ? node.plan.mostRows : undefined;

/**
 * The node whose full count of rows ends the stage's reading. There is one only where nobody could tell the difference:
 * the source's rows go nowhere but to it, through nodes that keep nothing, and whose counts no other node can read.
 */
export function limitThatStops(
  stage: Stage,
  checker: Checker,
  watched: readonly string[],
): { readonly id: string; readonly rows: number } | undefined {
  const [root] = stage;
  const at = stage.findIndex((node) => mostRowsOf(node) !== undefined);
  if (at < 0 || root.plan.kind !== 'partitioned' || root.extent.onlyNew !== undefined) return undefined;
  const [before, limit] = [stage.slice(0, at), stage[at]];
  if (before.slice(1).some((node) => node.plan.kind !== 'pure' || takesTurns(node))) return undefined;

  const { nodes } = checker.graph;
  const taken = [...nodes.flatMap(({ inputs }) => inputs.map(({ node, port }) => portName(node, port))), ...watched];
  const takenFrom = ({ id, ports }: PreparedNode): string[] =>
    [...ports.keys()].flatMap((port) => taken.filter((name) => name === portName(id, port)));
  if (before.some((node) => takenFrom(node).length !== 1)) return undefined;
  if (takenFrom(limit).some((name) => name !== portName(limit.id, MAIN_PORT))) return undefined;

  const mayReadCounts = nodes.some((node) =>
    [...before, limit].some(
      ({ id }) => checker.prepared.get(node.id)?.usage.nodes.has(id) ?? checker.visibleTo(node).has(id),
    ),
  );
  return mayReadCounts ? undefined : { id: limit.id, rows: mostRowsOf(limit) as number };
}

/** Whether the node has dropped rows because of their number alone, and its user has not said that this is meant. */
export const leftRowsOut = (run: NodeRun, checker: Checker): boolean =>
  mostRowsOf(checker.prepared.get(run.node.id)) !== undefined &&
  run.node.params.force !== true &&
  (run.stoppedEarly || run.in > run.out);
