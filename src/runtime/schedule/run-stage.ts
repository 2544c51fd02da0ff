import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { type Labels, unionOfLabels } from '../../core/batch/labels.js';
import { demandOf, type Needs } from '../../graph/plan/demand.js';
import { parsePort, portName } from '../../graph/graph.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { feedOf, type Stage, takesTurns } from '../../graph/plan/stages.js';
import { sizeOf, type Surveys } from '../../sdk/action/partition.js';
import type { Answerer, EncodedSink, SmallInputUse } from '../../sdk/action/plan.js';
import type { RunContext } from '../../sdk/action/run-context.js';
import { checkedPartitions, checkedSink } from '../stage/action-slips.js';
import { type Dispatcher, executeHere, type RunningStage } from '../workers/dispatcher.js';
import { limitThatStops, noteEarlyStop } from './early-stop.js';
import type { Inbox } from './inbox.js';
import { runContextOf } from './run-context.js';
import type { RunState } from './run-state.js';
import { surveysOf } from './survey.js';
import { FED_PORT, takeFed } from '../stage/feed.js';
import type { Job, Step } from '../stage/stage-work.js';
import { asNode, stoppedBy } from '../stopped.js';
import { inJobOrder } from '../stage/job-order.js';

/** The part of a step that stays on the coordinator. */
interface Anchor {
  readonly context: RunContext;
  readonly shared?: unknown;
  readonly sink?: EncodedSink;
  readonly answerer?: Answerer;
  readonly small?: SmallInputUse;
}

async function anchorOf(node: PreparedNode, context: RunContext, small?: SmallInputUse): Promise<Anchor> {
  const { plan } = node;
  if (small) return { context, shared: small.shared, small };
  if (plan.kind === 'encoded') return { context, sink: checkedSink(node, await plan.open(context)) };
  if (plan.kind !== 'pure') return { context };
  return { context, shared: await plan.share?.(context), answerer: await plan.inTurn?.open(context) };
}

function stepsOf(stage: Stage, anchors: readonly Anchor[], needs: Needs, state: RunState): Step[] {
  const ids = stage.map(({ id }) => id);
  const leaving = [
    ...state.graph.nodes.filter(({ id }) => !ids.includes(id)).flatMap(({ inputs }) => inputs),
    ...(state.listeners.watch?.ports.map(parsePort) ?? []),
  ];
  return stage.map((node, index) => {
    const [input] = node.spec.node.inputs;
    const wanted = (port: string): boolean[] =>
      (node.ports.get(port) ?? []).map(({ name }) => needs.get(portName(node.id, port))?.has(name) ?? false);
    return {
      node,
      parent: index === 0 ? undefined : { step: ids.indexOf(input.node), port: input.port },
      demand: anchors[index].context.demand,
      exits: Object.fromEntries(
        leaving.filter((edge) => edge.node === node.id).map(({ port }) => [port, wanted(port)]),
      ),
      shared: anchors[index].shared,
    };
  });
}

async function* jobsOf(root: PreparedNode, context: RunContext, inbox: Inbox, surveys: Surveys): AsyncGenerator<Job> {
  const { plan, spec } = root;
  let sequence = 0;
  try {
    if (plan.kind !== 'partitioned') {
      const [input] = spec.node.inputs;
      // Bypasses the context, which would also count the labels of jobs that are only read ahead.
      for await (const rows of input ? inbox.read(input.name) : []) yield { sequence: sequence++, rows };
      return;
    }
    let bytes = 0;
    for await (const partition of checkedPartitions(root, plan.partitions(context, surveys))) {
      context.signal.throwIfAborted();
      context.progress((bytes += sizeOf(partition)), plan.size);
      yield { sequence: sequence++, partition };
    }
  } catch (error) {
    throw stoppedBy(error, spec.node);
  }
}

function holdsSecret(stage: Stage, { checker, services }: RunState): boolean {
  const behind = new Set(stage.map(({ id }) => id));
  for (const id of behind) {
    for (const { node } of checker.nodes.get(id)?.inputs ?? []) behind.add(node);
    for (const other of checker.prepared.get(id)?.usage.nodes ?? []) behind.add(other);
  }
  return [...behind].some((id) => {
    const node = checker.prepared.get(id);
    // A connection's password stays in the node that uses it. Any other parameter may end up in the rows.
    const params = JSON.stringify({ ...node?.spec.node.params, connection: undefined, headers: undefined });
    return node?.usage.readsSecret || services.setting.secrets.mask(params) !== params;
  });
}

/** Cuts the stage's input into jobs, has them done, and takes their results in order. */
export async function runStage(
  stage: Stage,
  needs: Needs,
  state: RunState,
  dispatcher: Dispatcher,
  smallInputs: ReadonlyMap<string, SmallInputUse>,
): Promise<void> {
  const [root] = stage;
  const anchors: Anchor[] = [];
  for (const node of stage) {
    anchors.push(
      await asNode(node.spec.node, () =>
        anchorOf(node, runContextOf(node, demandOf(node, needs), state), smallInputs.get(node.id)),
      ),
    );
  }
  const steps = stepsOf(stage, anchors, needs, state);
  const running: RunningStage = {
    steps,
    size: root.plan.kind === 'partitioned' ? root.plan.size : undefined,
    takeTurn: inJobOrder((step, question) => {
      try {
        return anchors[step].answerer?.answer(question);
      } catch (error) {
        throw stoppedBy(error, stage[step].spec.node);
      }
    }),
    sinks: anchors.map(({ sink }) => sink),
    holdsSecret: holdsSecret(stage, state),
    note: anchors[0].context.note,
    portable: () => ({
      now: state.services.setting.now,
      plugins: state.graph.plugins,
      steps: steps.map(({ node, ...layout }) => ({ ...layout, spec: node.spec })),
      published: new Map(stage.flatMap(({ usage }) => [...usage.nodes]).map((id) => [id, state.publishedBy(id)])),
    }),
  };

  // Rows between the stage's own nodes never pass an inbox.
  const runs = stage.map(({ id }) => state.runOf(id));
  const inner = new Set(runs.slice(1).map(({ inbox }) => inbox));
  const fedInboxes = new Set(runs.filter(({ isFedByStage }) => isFedByStage).map(({ inbox }) => inbox));
  for (const run of runs.filter(({ isFedByStage }) => !isFedByStage)) {
    // An outlet to a fed node carries none of these rows, and stays to end that node's input.
    run.outlets = run.outlets.flatMap((outlet) =>
      fedInboxes.has(outlet.inbox) ? { ...outlet, port: FED_PORT } : inner.has(outlet.inbox) ? [] : outlet,
    );
  }

  const staysHere = !dispatcher.canTakeTurns && stage.some(takesTurns);
  const jobs = jobsOf(root, anchors[0].context, runs[0].inbox, surveysOf(running, dispatcher));
  const limit = limitThatStops(stage, state);
  let lastYield = performance.now();
  for await (const results of staysHere ? executeHere(running, jobs) : dispatcher.execute(running, jobs)) {
    // Asked only when there is more, so that a source which was read to its end is not said to have stopped.
    if (limit && state.runOf(limit.id).out >= limit.rows) {
      noteEarlyStop(root.id, limit.id, state);
      break;
    }
    // These are added here, in the order of the jobs, so that they do not depend on where the work was done.
    const added: Labels[] = [];
    for (const [index, result] of results.entries()) {
      const { node, parent } = steps[index];
      const inherited = parent ? added[parent.step] : '';
      state.labels.takes(node.id, result.takenLabels);
      if (result.taken > 0) state.labels.meets(node.id, inherited);
      added.push(unionOfLabels(inherited, state.labels.addedTo(node.id)));
      await asNode(runs[index].node, async () => {
        const { fed, rest } = takeFed(state.completed(node, result, added[index]), feedOf(node));
        await runs[index].take(rest);
        if (fed) await runs[index].inbox.push(node.spec.node.inputs[0].name, fed);
        if (result.report) anchors[index].small?.hear(result.report);
        if (result.written) anchors[index].sink?.keepLines?.(result.written.origins, result.written.heights);
        if (result.bytes) await anchors[index].sink?.write(result.bytes, result.out);
      });
    }
    // Work that never waits for the disk would otherwise keep progress and Ctrl-C from being heard.
    if (performance.now() - lastYield > 50) lastYield = await yieldToEvents(performance.now());
    state.services.setting.signal.throwIfAborted();
  }
  for (const [index, { sink, answerer, small }] of anchors.entries()) {
    await asNode(runs[index].node, () => (sink ?? answerer ?? small)?.end?.());
  }
}
