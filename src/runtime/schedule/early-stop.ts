import type { Checker } from '../../graph/check/checker.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { type GraphNode, MAIN_PORT, portName } from '../../graph/graph.js';
import { type Stage, takesTurns } from '../../graph/plan/stages.js';
import type { StreamPlan } from '../../sdk/action/plan.js';
import type { RunContext } from '../../sdk/action/run-context.js';
import type { Watch } from '../report.js';
import type { NodeRun } from './node-run.js';

/** Of a run's state. */
interface Running {
  readonly checker: Checker;
  readonly listeners: { readonly watch?: Watch };
  runOf(id: string): NodeRun;
}

const mostRowsOf = (node: PreparedNode | undefined): number | undefined =>
  node?.plan.kind === 'pure' ? node.plan.mostRows : undefined;

/**
 * Whether nobody could tell that the reading has stopped: the rows of the source, which is the first of `before`, go
 * nowhere but to `limit`, and no other node can read the counts on the way.
 */
function isUnnoticed(before: readonly PreparedNode[], limit: PreparedNode, { checker, listeners }: Running): boolean {
  if (before[0].extent.onlyNew !== undefined) return false;
  const { nodes } = checker.graph;
  const taken = [
    ...nodes.flatMap(({ inputs }) => inputs.map(({ node, port }) => portName(node, port))),
    ...(listeners.watch?.ports ?? []),
  ];
  const takenFrom = ({ id, ports }: PreparedNode): string[] =>
    [...ports.keys()].flatMap((port) => taken.filter((name) => name === portName(id, port)));
  if (before.some((node) => takenFrom(node).length !== 1)) return false;
  if (takenFrom(limit).some((name) => name !== portName(limit.id, MAIN_PORT))) return false;

  return !nodes.some((node) =>
    [...before, limit].some(
      ({ id }) => checker.prepared.get(node.id)?.usage.nodes.has(id) ?? checker.visibleTo(node).has(id),
    ),
  );
}

/** The node whose full count of rows ends the stage's reading, if the nodes before it keep nothing. */
export function limitThatStops(
  stage: Stage,
  state: Running,
): { readonly id: string; readonly rows: number } | undefined {
  const at = stage.findIndex((node) => mostRowsOf(node) !== undefined);
  if (at < 0 || stage[0].plan.kind !== 'partitioned') return undefined;
  const [before, limit] = [stage.slice(0, at), stage[at]];
  if (before.slice(1).some((node) => node.plan.kind !== 'pure' || takesTurns(node))) return undefined;
  return isUnnoticed(before, limit, state) ? { id: limit.id, rows: mostRowsOf(limit) as number } : undefined;
}

export function noteEarlyStop(source: string, limit: string, state: Running): void {
  state.runOf(limit).stoppedEarly = true;
  state.runOf(source).note(`not read to the end, since "${limit}" had its rows`);
}

class EnoughRows extends Error {}

/**
 * Runs a node that is no part of a stage. A source is stopped only by a limit straight after it: it runs ahead of the
 * later nodes, so with one between them, where it stops would be a matter of timing.
 */
export async function runUpToLimit(node: PreparedNode, context: RunContext, state: Running): Promise<unknown> {
  const { id } = node;
  const plan = node.plan as StreamPlan;
  const { graph, prepared } = state.checker;
  const isFed = ({ inputs }: GraphNode): boolean => inputs.some((edge) => edge.node === id && edge.port === MAIN_PORT);
  const limit = plan.canStopEarly ? prepared.get(graph.nodes.find(isFed)?.id ?? '') : undefined;
  if (limit?.plan.kind !== 'pure' || limit.plan.mostRows === undefined || !isUnnoticed([node], limit, state)) {
    return plan.run(context);
  }
  const needed = limit.plan.mostRows + (limit.plan.skippedRows ?? 0);
  const emit: RunContext['emit'] = (outcome) => {
    const hasRows = Boolean(outcome.out?.length) || outcome.rejected !== undefined;
    return hasRows && state.runOf(id).out >= needed ? Promise.reject(new EnoughRows()) : context.emit(outcome);
  };
  return plan.run({ ...context, emit }).catch((error: unknown) => {
    if (!(error instanceof EnoughRows)) throw error;
    noteEarlyStop(id, limit.id, state);
  });
}

/** Whether the node has dropped rows because of their number alone, and its user has not said that this is meant. */
export const leftRowsOut = (run: NodeRun, checker: Checker): boolean =>
  mostRowsOf(checker.prepared.get(run.node.id)) !== undefined &&
  run.node.params.force !== true &&
  (run.stoppedEarly || run.in > run.out);
