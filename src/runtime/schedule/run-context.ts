import { setTimeout as sleep } from 'node:timers/promises';
import { type Batch, sliceRows } from '../../core/batch/batch.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { diagnose } from '../../graph/check/check-context.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { feedOf } from '../../graph/plan/stages.js';
import type { Demand, RunContext } from '../../sdk/action/run-context.js';
import { checkedOutcome } from '../stage/action-slips.js';
import { startFeed, takeFed } from '../stage/feed.js';
import { takenLabelsOf } from '../stage/taken-labels.js';
import { offerRelation } from './offer.js';
import type { RunState } from './run-state.js';
import { resultOf, type StepResult } from '../stage/step-result.js';
import { enteringRows, leavingRows } from '../trails/step-trails.js';
import { asNode } from '../stopped.js';

/** In a preview, hands a node that makes outside calls only the rows still wanted, once the last ones have shown. */
async function* rationed(
  batches: AsyncIterable<Batch>,
  id: string,
  state: RunState,
  wanted: () => number,
): AsyncGenerator<Batch> {
  const { checker, graph, services } = state;
  const later = graph.nodes.filter((node) => checker.relationsOf(node.id).upstream.has(id));
  const needsAll =
    later.some((node) => checker.prepared.get(node.id)?.plan.kind === 'whole') ||
    graph.nodes.some((node) => checker.relationsOf(node.id).waitsFor.has(id));
  if (needsAll) return yield* batches;
  for await (const batch of batches) {
    for (let start = 0; start < batch.length;) {
      do await sleep(1, undefined, { signal: services.setting.signal });
      while (!later.every((node) => state.runOf(node.id).inbox.isIdle));
      yield sliceRows(batch, start, (start += wanted()));
    }
  }
}

export function runContextOf(prepared: PreparedNode, wanted: Demand, state: RunState): RunContext {
  const { id, plan, spec } = prepared;
  const demand = state.trails.demandOf(id, wanted);
  const { node } = spec;
  const { now, secrets } = state.services.setting;
  const { onEvent, watch } = state.listeners;
  const run = state.runOf(id);
  const world = state.worldOf(id);
  const completed = (result: StepResult): StepResult =>
    state.completed(prepared, leavingRows(prepared, demand, result), state.labels.addedTo(id));
  let emitted = Promise.resolve();
  return {
    ...world,
    node: id,
    now,
    demand,
    state: world.files.state,
    async *input(name = node.inputs[0]?.name) {
      if (name === undefined) return;
      const batches = run.inbox.read(name);
      if (run.isFedByStage) return yield* batches;
      const feed = feedOf(prepared);
      const work = feed && startFeed(prepared, feed, demand);
      const given = plan.kind === 'calls' && watch?.wanted ? rationed(batches, id, state, watch.wanted) : batches;
      for await (const batch of given) {
        state.labels.takes(id, takenLabelsOf(batch));
        if (!work) yield enteringRows(prepared, demand, name, batch);
        else {
          const { fed, rest } = takeFed(completed(work(batch)), feed);
          await run.take(rest);
          if (fed) yield fed;
        }
      }
    },
    // One at a time and in order, even if the action does not wait for each.
    emit(outcome) {
      emitted = emitted.then(() => {
        world.signal.throwIfAborted();
        const checked = checkedOutcome(prepared, outcome, 'emit was given');
        const result = resultOf(state.withColumns(prepared, checked.out?.schema), checked);
        return run.take(completed(result));
      });
      // The runner's own last emit throws it, if the action does not wait.
      emitted.catch(() => {});
      return emitted;
    },
    offer: (relation) => offerRelation(prepared, relation, state),
    relation: (name, database) => run.inbox.relation(name, (offered) => offered.open(database)),
    count: (name, amount) => run.count(name, amount),
    publish({ variables, ...rest }) {
      run.publication = { ...run.publication, ...rest, variables: { ...run.publication.variables, ...variables } };
    },
    stream(other) {
      const { stream } = state.runOf(node.document.prefix + other).publication;
      if (!stream) throw new Failure('not-a-stream', `node "${other}" opened no stream`);
      state.labels.writesToStream(id, node.document.prefix + other);
      return stream;
    },
    lineKeeper: (path, firstLine) => state.trails.lineKeeper(id, path, firstLine),
    hasTakenMarkedRows: () => state.labels.takenBy(id) !== '',
    warn: (code, message) =>
      void state.warnings.push({ ...diagnose(spec, new Failure(code, message)), severity: 'warning' }),
    print: (text) => onEvent?.({ type: 'print', node: id, text: secrets.mask(text) }),
    progress: (done, total) => void (run.progress = { done, total }),
    atFinishLine: (check) => void state.finishLineChecks.push(() => asNode(node, check)),
  };
}
