import { demandOf, type Needs, needsOf } from '../../graph/plan/demand.js';
import { type GraphNode, holdsError, parsePort } from '../../graph/graph.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { countsOf } from '../../graph/registry.js';
import { cutStages, feedOf, smallInputOf, type Stage, stagesWithout } from '../../graph/plan/stages.js';
import type { SmallInput, SmallInputUse } from '../../sdk/action/plan.js';
import type { RunContext } from '../../sdk/action/run-context.js';
import { refuseReturnedRows } from '../stage/action-slips.js';
import type { Dispatcher } from '../workers/dispatcher.js';
import { runUpToLimit } from './early-stop.js';
import { runContextOf } from './run-context.js';
import { runStage } from './run-stage.js';
import type { RunState } from './run-state.js';
import { trySmallInput } from './small-input.js';
import { asNode, Stopped, stoppedBy } from '../stopped.js';

/**
 * Starts every stage and every other node once its waits are over, and resolves when all have ended. The first error
 * aborts `controller` with a Stopped as its reason.
 */
export async function runNodes(state: RunState, dispatcher: Dispatcher, controller: AbortController): Promise<void> {
  const { graph, checker } = state;
  const { signal } = controller;
  const aborted = new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve(), { once: true }));
  const tasks: Promise<void>[] = [];
  const spawn = (work: () => Promise<void>): void =>
    void tasks.push(work().catch((error: unknown) => controller.abort(stoppedBy(error))));

  async function whenAll(events: readonly Promise<void>[]): Promise<void> {
    signal.throwIfAborted();
    await Promise.race([Promise.all(events), aborted]);
    signal.throwIfAborted();
  }
  const successes = (ids: Iterable<string>): Promise<void>[] => [...ids].map((id) => state.runOf(id).succeeded);

  const contextOf = (node: PreparedNode, needs: Needs): RunContext => runContextOf(node, demandOf(node, needs), state);
  const smallInputs = new Map<string, SmallInputUse>();

  async function runTogether(nodes: readonly PreparedNode[], work: () => Promise<void>): Promise<void> {
    await whenAll(nodes.flatMap(({ id }) => successes(checker.relationsOf(id).waitsFor)));
    const runs = nodes.map(({ id }) => state.runOf(id));
    for (const run of runs) run.status = 'running';
    runs[0].inbox.start();
    // A file that changes under its reader is the cause of whatever else went wrong.
    await work().finally(async () => {
      for (const { node } of runs) await asNode(node, () => state.worldOf(node.id).files.refuseChangedInputs());
    });
    await runs[0].inbox.drain();
    for (const run of runs) {
      await asNode(run.node, async () => {
        run.conclude();
        await state.worldOf(run.node.id).files.closeOutputs(run.publication.stream);
      });
    }
    for (const run of runs) run.succeed();
  }

  function launch(nodes: readonly PreparedNode[]): void {
    const needs = needsOf(graph.nodes, checker.prepared, state.listeners.watch?.ports.map(parsePort) ?? []);
    for (const { id, action, plan, usage } of nodes) {
      for (const name of [
        ...countsOf(action),
        ...(plan.counts ?? []),
        ...(usage.misses === undefined ? [] : ['misses']),
      ])
        state.runOf(id).count(name, 0);
    }
    const options = {
      canTakeTurns: dispatcher.canTakeTurns,
      canDelay: !state.hasHiddenWaits,
      endsStage: (id: string) => state.trails.rereadsFile(id),
    };
    launchAll(nodes, cutStages(nodes, graph.nodes, options), needs);
  }

  function launchAll(nodes: readonly PreparedNode[], stages: readonly Stage[], needs: Needs): void {
    const staged = new Set(stages.flat().map(({ id }) => id));
    for (const stage of stages) launchStage(stage, needs);
    for (const node of nodes.filter(({ id }) => !staged.has(id))) launchAlone(node, contextOf(node, needs));
  }

  function launchAlone(node: PreparedNode, context: RunContext): void {
    const work = async (): Promise<void> => {
      refuseReturnedRows(node, await runUpToLimit(node, context, state));
      await context.emit({});
      state.withColumns(node, node.plan.schema);
    };
    spawn(() => runTogether([node], () => asNode(node.spec.node, work)));
  }

  function launchStage(stage: Stage, needs: Needs): void {
    const untried = stage.find((node) => smallInputOf(node) && !smallInputs.has(node.id));
    if (untried) return spawn(() => tryInStage(untried, stage, needs));
    const fed = stage.filter(feedOf);
    for (const { id } of fed) state.runOf(id).isFedByStage = true;
    const steps = stage.filter((node) => !fed.includes(node));
    spawn(() => runTogether(steps, () => runStage(stage, needs, state, dispatcher, smallInputs)));
    for (const node of fed) launchAlone(node, contextOf(node, needs));
  }

  /** The stage waits to learn whether the node's input is small, and is cut at that node if not. */
  async function tryInStage(node: PreparedNode, stage: Stage, needs: Needs): Promise<void> {
    const small = smallInputOf(node) as SmallInput;
    const trial = await asNode(node.spec.node, () => trySmallInput(small, contextOf(node, needs)));
    if ('use' in trial) {
      smallInputs.set(node.id, trial.use);
      return launchStage(stage, needs);
    }
    launchAlone(node, trial.context);
    const others = stage.filter((other) => other !== node);
    launchAll(others, stagesWithout(stage, node.id), needs);
  }

  const resumptions = new Map<string, Promise<void>>();
  let checking = Promise.resolve();

  /** Resolves once the node is prepared, by this call or along with a node before it. */
  function whenPrepared(node: GraphNode): Promise<void> {
    async function resume(): Promise<void> {
      await whenAll(graph.nodes.filter(({ id }) => node.inputs.some((edge) => edge.node === id)).map(whenPrepared));
      if (checker.prepared.has(node.id)) return;
      const open = node.inputs.filter((edge) => checker.awaitsColumns(edge));
      await whenAll(open.map((edge) => state.runOf(edge.node).hasColumns));
      await whenAll(successes(checker.visibleTo(node)));
      // One at a time, since two resumed nodes may share a follower.
      await (checking = checking.then(async () => {
        const nodes = checker.prepared.has(node.id) ? [] : await checker.resume(node);
        if (holdsError(checker.diagnostics))
          throw new Stopped(checker.diagnostics.filter(({ severity }) => severity === 'error')[0]);
        if (!checker.prepared.has(node.id)) throw new Error(`node "${node.id}" could not be checked`);
        launch(nodes);
      }));
    }
    if (!resumptions.has(node.id)) resumptions.set(node.id, resume());
    return resumptions.get(node.id) as Promise<void>;
  }

  state.connect();
  launch(graph.nodes.flatMap(({ id }) => checker.prepared.get(id) ?? []));
  for (const node of graph.nodes.filter(({ id }) => checker.deferred.has(id))) spawn(() => whenPrepared(node));
  // Deferred nodes add tasks as this goes.
  for (const task of tasks) await task;
  for (const { id } of graph.nodes) await state.runOf(id).inbox.close();
}
