import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { SentRequests } from '../../core/diagnostics/sent-requests.js';
import type { Graph } from '../../graph/graph.js';
import { objectWritersOf } from '../../graph/plan/slice.js';
import type { Commit } from '../../sdk/commit/define-commit-part.js';
import type { Databases } from '../../sdk/services/databases.js';
import type { Http } from '../../sdk/services/http.js';
import type { Outbox } from '../../sdk/services/outbox.js';
import type { Store } from '../../sdk/services/store.js';
import { createDatabases } from '../databases/index.js';
import { openCommit } from '../commit/joining.js';
import { createFiles, type FileOptions, type FileService, type NodeFiles } from '../files/index.js';
import { openRunFolder } from '../commit/run-folder.js';
import { createHttp, type HttpOptions } from '../http/index.js';
import { createOutbox, type OutboxService } from '../outbox/index.js';
import { connectorLoader, withRunnersParts } from './connectors.js';
import { secretsOf } from './secrets.js';
import type { NodeView, Participant, Setting } from './service.js';
import { createStore, type StorePlan } from '../store/index.js';
import { defaultThreads } from '../workers/threads/default-threads.js';

export interface WorldOptions extends FileOptions, HttpOptions {
  /** Where the store and the caches live. By default `FINISHLINE_HOME`, else `.finishline` in the current folder. */
  readonly home?: string;
  /** The markings that may be read from the store, beside PUBLIC. */
  readonly clearance?: readonly string[];
  /** Fixes the run's clock. */
  readonly now?: Date;
  /** The most threads to use. By default one for each core, up to eight. */
  readonly threads?: number;
}

export interface NodeWorld {
  readonly files: NodeFiles;
  readonly http: Http;
  readonly outbox: Outbox;
  readonly databases: Databases;
  readonly store: Store;
  readonly commit: Commit;
  readonly threads: number;
}

/** The outside world of one check or run. */
export interface Services {
  readonly setting: Setting;
  /** The services, and then the nodes that have joined the commit so far. */
  readonly participants: readonly Participant[];
  forNode(node: NodeView): NodeWorld;
  outputs: FileService['outputs'];
  filesRead: FileService['filesRead'];
  lacksState: FileService['lacksState'];
  wouldRead: FileService['wouldRead'];
  anyExists: FileService['anyExists'];
  storePlan(): readonly StorePlan[];
  readonly outbox: OutboxService;
  sentRequests(): readonly SentRequests[];
  /** Closes all of them, and gives what went wrong in doing so. */
  close(committed: boolean): Promise<unknown[]>;
}

export const homeOf = (cwd: string, home?: string): string =>
  path.resolve(cwd, home ?? (process.env.FINISHLINE_HOME || '.finishline'));

/** Such as `20240229-130509-3fa85f`, which sorts by time. */
export const newRunId = (): string =>
  `${new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${randomBytes(3).toString('hex')}`;

/** `workHome` takes the run's own folder in place of the home, which a run that commits nothing need not create. */
export function openServices(
  graph: Graph,
  { mode, signal, workHome }: Pick<Setting, 'mode' | 'signal'> & { readonly workHome?: string },
  options: WorldOptions,
): Services {
  const home = homeOf(graph.cwd, options.home);
  const run = newRunId();
  const runFolder = openRunFolder(workHome ?? home, run, connectorLoader(graph.registry));
  const setting: Setting = {
    run,
    graph: { name: graph.name, file: graph.file },
    mode,
    home,
    cwd: graph.cwd,
    now: BigInt((options.now ?? new Date()).getTime()) * 1000n,
    signal,
    secrets: secretsOf(graph.secrets),
    connectors: withRunnersParts(graph.registry),
    clearance: options.clearance ?? [],
    folder: runFolder.folder,
  };
  const files = createFiles(setting, options);
  const http = createHttp(setting, options);
  const databases = createDatabases(setting);
  const store = createStore(setting, objectWritersOf(graph));
  const outbox = createOutbox({ setting, graph, http });
  const all = [files, http, outbox, databases, store];
  const participants = all.flatMap(({ participant }) => participant ?? []);
  const commit = openCommit(setting, participants);
  return {
    setting,
    participants,
    forNode: (node) => ({
      files: files.forNode(node),
      http: http.forNode(node),
      outbox: outbox.forNode(node),
      databases: databases.forNode(node),
      store: store.forNode(node),
      commit,
      threads: options.threads ?? defaultThreads(),
    }),
    outputs: files.outputs,
    filesRead: files.filesRead,
    lacksState: files.lacksState,
    wouldRead: files.wouldRead,
    anyExists: files.anyExists,
    storePlan: () => store.plan(),
    outbox,
    sentRequests: http.sent,
    async close(committed) {
      const closed = await Promise.allSettled(all.map((service) => service.close(committed)));
      await runFolder.close();
      return closed.flatMap((result) => (result.status === 'rejected' ? [result.reason as unknown] : []));
    },
  };
}
