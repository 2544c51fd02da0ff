import { setMaxListeners } from 'node:events';
import path from 'node:path';
import type { SentRequests } from '../../core/diagnostics/sent-requests.js';
import type { Setting } from '../services/service.js';
import type { Cache } from './cache.js';
import { mockTransport } from './mocking/mocks.js';
import type { Authorizer } from './oauth.js';
import type { HttpOptions } from './options.js';
import { createLanes, type Lane } from './pacing.js';
import { createRecent, type Recent } from './recent.js';
import { openRecorder, readRecording, type Recorder } from './mocking/recording.js';
import type { Transport } from './transport.js';

type HttpSetting = Pick<Setting, 'mode' | 'graph' | 'home' | 'cwd' | 'signal' | 'secrets'>;

export interface Wire {
  readonly transport: Transport;
  laneOf(url: string): Lane;
}

/** What the clients of one run share. Each part is loaded when it is first needed. */
export interface HttpSession {
  readonly setting: HttpSetting;
  readonly options: HttpOptions;
  readonly isMocked: boolean;
  readonly started: number;
  readonly signal: AbortSignal;
  readonly recent: Recent;
  /** The ids of the series that the cache holds only a part of. */
  readonly unfinishedSeries: Set<string>;
  /** The origins to which the run has sent a call that is not read-only, as `reply-cache.ts` names them. */
  readonly changedOrigins: Set<string>;
  /** By the credentials that they use. */
  readonly authorizers: Map<string, Authorizer>;
  /** Counts requests that left the process; -1 takes back one that reached no server. */
  countSent(requests: SentRequests): void;
  sent(): SentRequests[];
  cache(): Promise<Cache>;
  wire(): Promise<Wire>;
  recorder(): Promise<Recorder | undefined>;
  close(committed: boolean): Promise<void>;
}

/** The name under which the cache keeps the replies that previews of a graph got. */
export const previewOwnerOf = (graphFile: string): string => `preview of ${graphFile}`;

interface Lazy<Made> {
  get(): Promise<Made>;
  /** Nothing if it was never asked for, or could not be made. */
  made(): Promise<Made | undefined>;
}

function lazy<Made>(make: () => Promise<Made>): Lazy<Made> {
  let part: Promise<Made> | undefined;
  return { get: () => (part ??= make()), made: async () => part?.catch(() => undefined) };
}

export function createHttpSession(setting: HttpSetting, options: HttpOptions): HttpSession {
  const { secrets } = setting;
  const { record, replay, mocks } = options;
  const isMocked = mocks !== undefined || replay !== undefined;
  const closing = new AbortController();
  const signal = AbortSignal.any([setting.signal, closing.signal]);
  setMaxListeners(0, signal);

  const unfinishedSeries = new Set<string>();
  const sent = new Map<string, SentRequests>();

  const cache = lazy(async () => (await import('./cache.js')).openCache(setting.home));
  const wire = lazy(async () => {
    const recorded = replay === undefined ? [] : await readRecording(path.resolve(setting.cwd, replay), secrets);
    const transport = isMocked
      ? mockTransport([...(mocks ?? []), ...recorded], secrets)
      : (await import('./network/network.js')).networkTransport(signal);
    return { transport, laneOf: createLanes(transport) };
  });
  const recorder = lazy(async () => {
    if (record === undefined) return undefined;
    // The file to replay is read first, since it may be the same one.
    if (isMocked) await wire.get();
    return openRecorder(path.resolve(setting.cwd, record), secrets);
  });

  return {
    setting,
    options,
    isMocked,
    started: Date.now(),
    signal,
    recent: createRecent(),
    unfinishedSeries,
    changedOrigins: new Set(),
    authorizers: new Map(),
    countSent({ method, readOnly, count }) {
      const kind = `${method} ${readOnly}`;
      if (!isMocked) sent.set(kind, { method, readOnly, count: count + (sent.get(kind)?.count ?? 0) });
    },
    sent: () => [...sent.values()].filter(({ count }) => count > 0),
    cache: cache.get,
    wire: wire.get,
    recorder: recorder.get,
    async close(committed) {
      closing.abort();
      (await wire.made())?.transport.close();
      const openCache = await cache.made();
      const { file } = setting.graph;
      if (committed) for (const owner of [file, previewOwnerOf(file)]) openCache?.removeOwnedBy(owner);
      for (const id of unfinishedSeries) openCache?.removeUnder(id);
      openCache?.close();
      // A run that needed no request leaves an empty recording, and not that of an earlier run.
      await (await (committed ? recorder.get() : recorder.made()))?.close();
    },
  };
}
