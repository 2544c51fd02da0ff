import { setMaxListeners } from 'node:events';
import { labelOf } from '../core/diagnostics/file-label.js';
import type { Diagnostic } from '../core/diagnostics/problems.js';
import type { Release } from '../core/disk/lock-file.js';
import { inFileOrder } from '../graph/check/findings.js';
import { type Graph, holdsError } from '../graph/graph.js';
import type { Mode } from '../sdk/action/run-context.js';
import { masked } from './check.js';
import type { Dispatcher } from './workers/dispatcher.js';
import type { StagedOutput } from './files/index.js';
import { finish, pendingAppends, recover } from './commit/index.js';
import type { Outcome, Report } from './report.js';
import { labelsOfFailure } from './report-labels.js';
import { markStarted } from './killed-runs.js';
import { basisOf } from './run-basis.js';
import { logRun } from './run-log.js';
import { type Listeners, RunState } from './schedule/run-state.js';
import { runNodes } from './schedule/scheduler.js';
import type { Setting } from './services/service.js';
import { connectorLoader } from './services/connectors.js';
import { homeOf, openServices, type WorldOptions } from './services/services.js';
import { Stopped, stoppedBy } from './stopped.js';
import { defaultThreads } from './workers/threads/default-threads.js';
import { threadDispatcher } from './workers/threads/dispatcher.js';
import { awaitErasure } from './erase/index.js';

export interface RunOptions extends WorldOptions, Listeners {
  /** Does all the work and reports the counts, but commits nothing. */
  readonly dryRun?: boolean;
  /** The Redis URL of a cluster, whose workers then take the pure stages. */
  readonly queue?: string;
  /** With `queue`: the folder through which rows travel. By default, `cluster` in the home folder. */
  readonly shared?: string;
  /** With `queue`: how many seconds to wait for Redis or for a worker. 15 by default. */
  readonly wait?: number;
  /** Stops the run, which then commits nothing, unless its commit has begun. */
  readonly signal?: AbortSignal;
  /** The last check, once every count is final. If it throws, the run fails and commits nothing. */
  beforeCommit?(outcome: Outcome): void | Promise<void>;
}

/** What previews and graph tests add. */
export interface ExecuteOptions extends RunOptions {
  readonly mode: Mode;
  /** Ends a preview early, as a success. */
  readonly enough?: AbortSignal;
  /** Gets the files of a run that commits nothing, before they are removed. */
  inspectOutputs?(outputs: readonly StagedOutput[]): Promise<void>;
  /** Before any node starts, gets the report of a run that would end there. */
  beforeNodes?(report: Report): Promise<void>;
  /** Gets the state of a run once it has ended. */
  inspectState?(state: RunState): void;
}

const PROGRESS_MILLISECONDS = 100;

const cancelled = (): Stopped =>
  new Stopped({ severity: 'error', code: 'cancelled', message: 'the run was cancelled' });

async function dispatcherFor(setting: Setting, { queue, shared, wait, threads }: RunOptions): Promise<Dispatcher> {
  if (queue === undefined) return threadDispatcher(threads ?? defaultThreads(), setting.signal);
  const { clusterDispatcher } = await import('./workers/cluster/dispatcher.js');
  return clusterDispatcher(setting, { queue, shared, wait });
}

/** Never throws for what goes wrong in the run: the report says it. */
export async function execute(graph: Graph, options: ExecuteOptions): Promise<Report> {
  const { mode, onEvent } = options;
  const started = new Date();
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  const cancel = (): void => controller.abort(cancelled());
  if (options.signal?.aborted) cancel();
  for (const stopper of [options.signal, options.enough]) stopper?.addEventListener('abort', cancel);

  const services = openServices(graph, { mode, signal }, options);
  const { setting, participants } = services;
  const state = new RunState(graph, services, options);
  const load = connectorLoader(graph.registry);
  const onNote = (text: string): void => onEvent?.({ type: 'recovered', text });
  const showProgress = (): void =>
    onEvent?.({ type: 'progress', nodes: state.nodeReports(), fraction: state.fractionRead() });
  let dispatcher: Dispatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  const errors: Diagnostic[] = [];
  const heading = (): Omit<Report, 'status' | 'nodes' | 'files' | 'store' | 'diagnostics'> => ({
    run: setting.run,
    graph: graph.name,
    ...basisOf(graph, state.checker, services),
    mode,
    started: started.toISOString(),
    seconds: (Date.now() - started.getTime()) / 1000,
    threads: dispatcher?.threads ?? 1,
  });

  try {
    const interrupted = await pendingAppends(setting.home);
    (await recover(setting.home, load)).forEach(onNote);
    await services.outbox.sendEarlier();
    await state.checker.checkAll();
    signal.throwIfAborted();
    if (!holdsError(state.checker.diagnostics)) {
      await options.beforeNodes?.({ ...heading(), status: 'failed', nodes: {}, files: [], store: [], diagnostics: [] });
      await awaitErasure(setting.home, signal);
      dispatcher = await dispatcherFor(setting, options);
      onEvent?.({ type: 'started', run: setting.run });
      timer = setInterval(showProgress, PROGRESS_MILLISECONDS);
      await runNodes(state, dispatcher, controller);
      signal.throwIfAborted();
      showProgress();
      if (mode !== 'preview') {
        onEvent?.({ type: 'finishing' });
        const checks = async (): Promise<void> => {
          for (const check of state.finishLineChecks) await check();
          await options.beforeCommit?.({ nodes: state.nodeReports(), store: services.storePlan() });
        };
        await finish({ setting, participants, checks, commit: mode === 'run', load, interrupted, onNote });
        await options.inspectOutputs?.(services.outputs());
        await services.outbox.sendOwn();
      }
    }
  } catch (error) {
    const isPending = stoppedBy(error).diagnostic.code === 'commit-pending';
    if (!options.enough?.aborted)
      errors.push(stoppedBy(signal.aborted && !isPending ? signal.reason : error).diagnostic);
  } finally {
    clearInterval(timer);
    for (const stopper of [options.signal, options.enough]) stopper?.removeEventListener('abort', cancel);
  }

  // What a check finds while it is being cancelled is only that.
  const found = errors[0]?.code === 'cancelled' ? [] : inFileOrder(state.checker);
  const hasFailed = errors.length > 0 || holdsError(found);
  const rejects = hasFailed ? await state.rejects.keep().catch(() => undefined) : undefined;
  const files = services.outputs().map(({ path }) => labelOf(path, graph.cwd));
  const store = services.storePlan();
  const closing = [
    ...((await dispatcher?.close(!hasFailed).then(
      () => [],
      (error: unknown) => [error],
    )) ?? []),
    ...(await services.close(!hasFailed && mode === 'run')),
  ].map((error): Diagnostic => ({ ...stoppedBy(error).diagnostic, severity: 'warning' }));

  const { deliveries, diagnostics: undelivered } = services.outbox.outcome();
  const isUndelivered = holdsError(undelivered);
  for (const { id } of graph.nodes) {
    const run = state.runOf(id);
    if (errors.some(({ node }) => node === id)) run.status = 'failed';
    else if (run.status === 'running') run.status = 'stopped';
  }
  options.inspectState?.(state);
  const failure = errors[0]?.code === 'cancelled' ? 'cancelled' : 'run';
  const sent = services.sentRequests();
  const report: Report = {
    ...heading(),
    status: hasFailed || isUndelivered ? 'failed' : 'succeeded',
    cause: !hasFailed ? (isUndelivered ? 'delivery' : undefined) : state.checker.hasMistake ? 'graph' : failure,
    nodes: state.nodeReports(),
    files: hasFailed ? [] : [...new Set(files)].map(setting.secrets.mask),
    store,
    sent: sent.length > 0 ? sent : undefined,
    deliveries: deliveries.length > 0 ? deliveries : undefined,
    ...((hasFailed || isUndelivered) && labelsOfFailure(state)),
    rejects: rejects && labelOf(rejects, graph.cwd),
    diagnostics: [...new Set([...found, ...state.warnings, ...errors, ...undelivered, ...closing])].map((one) =>
      masked(one, setting.secrets),
    ),
  };
  onEvent?.({ type: 'finished', report });
  return report;
}

/** Checks the graph, runs it, and commits at the finish line. What goes wrong is in the report, and is not thrown. */
export async function run(graph: Graph, options: RunOptions = {}): Promise<Report> {
  const home = homeOf(graph.cwd, options.home);
  let unmark: Release | undefined;
  const report = await execute(graph, {
    ...options,
    mode: options.dryRun ? 'dry-run' : 'run',
    beforeNodes: async (begun) => void (unmark = await markStarted(home, { file: graph.file, report: begun })),
  });
  await unmark?.();
  await logRun(home, { file: graph.file, report }, options.clearance ?? []);
  return report;
}
