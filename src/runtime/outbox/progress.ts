// What has become of a delivery's requests, as a log to which lines are only added.
import { writeFileSync } from 'node:fs';
import fs, { type FileHandle } from 'node:fs/promises';
import { flush, ifMissing } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { tryParseJson } from '../../core/json/try-parse.js';
import { type Delivery, replaceFile } from './delivery.js';
import { progressOf } from './layout.js';
import type { DoubtKind } from './verdict.js';

const FLUSH_MILLISECONDS = 100;

/** A request that has `failed` is still waiting, and is one at which the delivery stopped. */
const STATES = ['unsent', 'failed', 'refused', 'accepted', 'given-up'] as const;
export type RequestState = (typeof STATES)[number];

export interface Entry {
  readonly request: number;
  readonly state: RequestState;
  readonly rows: number;
  readonly lines?: string;
  readonly reason?: string;
  /** For a failure that may be about this request alone. */
  readonly doubt?: DoubtKind;
  /** For a failure: when the request first failed, in milliseconds since 1970. */
  readonly since?: number;
}

export async function* entriesIn(folder: string): AsyncGenerator<Entry> {
  const handle = await fs.open(progressOf(folder), 'r').catch(ifMissing);
  try {
    for await (const line of handle?.readLines() ?? []) {
      // A line that a full disk or a power cut left unfinished counts for nothing, so its request is sent again.
      const entry = line === '' ? undefined : (tryParseJson(line) as Entry | undefined);
      if (entry) yield entry;
    }
  } finally {
    await handle?.close();
  }
}

/** The line break comes first, to end whatever an earlier process left unfinished. */
const lineOf = (entry: Entry): string => `\n${JSON.stringify(entry)}`;

/** For an erasure, which holds the delivery's lock. */
export function replaceEntries(folder: string, entries: readonly Entry[]): Promise<void> {
  return replaceFile(progressOf(folder), entries.map(lineOf).join(''));
}

/** It takes five bytes of memory for a request. Only the holder of the delivery's lock may `record`. */
export class Progress {
  /** The rows in each state. */
  readonly rows: Record<RequestState, number>;
  private readonly states: Uint8Array;
  /** For each request, which entry of the log is its last. */
  private readonly lastEntries: Uint32Array;
  private readonly failures = new Map<number, number>();
  private entries = 0;
  private log: FileHandle | undefined;
  private flushTimer: NodeJS.Timeout | undefined;

  private constructor(private readonly delivery: Delivery) {
    const { rows, requests } = delivery.manifest;
    this.rows = { unsent: rows, failed: 0, refused: 0, accepted: 0, 'given-up': 0 };
    this.states = new Uint8Array(requests);
    this.lastEntries = new Uint32Array(requests);
  }

  static async read(delivery: Delivery): Promise<Progress> {
    const progress = new Progress(delivery);
    for await (const entry of entriesIn(delivery.folder)) progress.take(entry);
    return progress;
  }

  get waiting(): number {
    return this.rows.unsent + this.rows.failed;
  }

  stateOf(request: number): RequestState {
    return STATES[this.states[request]];
  }

  /** Undefined unless its state is `failed`. */
  failingSince(request: number): number | undefined {
    return this.failures.get(request);
  }

  isSettled(request: number): boolean {
    return ['accepted', 'given-up'].includes(this.stateOf(request));
  }

  /** The last entry of each request that is in this state. */
  async *entriesOf(state: RequestState): AsyncGenerator<Entry> {
    if (this.rows[state] === 0) return;
    let number = 0;
    for await (const entry of entriesIn(this.delivery.folder)) {
      if (this.lastEntries[entry.request] === ++number && entry.state === state) yield entry;
    }
  }

  async open(): Promise<void> {
    this.log = await fs.open(progressOf(this.delivery.folder), 'a', PRIVATE_FILE);
    if (this.entries === 0) await flush(this.delivery.folder);
  }

  /** Once it returns, no kill can undo it. The flush against a power cut follows shortly, and holds no request back. */
  record(entry: Entry): void {
    const log = this.log as FileHandle;
    writeFileSync(log.fd, lineOf(entry));
    this.take(entry);
    this.flushTimer ??= setTimeout(() => {
      this.flushTimer = undefined;
      // A disk that fails is reported by the flush that comes before any request is deleted.
      this.flush().catch(() => undefined);
    }, FLUSH_MILLISECONDS);
  }

  /** For a delivery that has been removed, and so has no log. */
  giveUpAll(): void {
    const { unsent, failed, refused } = this.rows;
    this.rows['given-up'] += unsent + failed + refused;
    Object.assign(this.rows, { unsent: 0, failed: 0, refused: 0 });
  }

  async flush(): Promise<void> {
    await this.log?.datasync();
  }

  async close(): Promise<void> {
    clearTimeout(this.flushTimer);
    await this.flush().catch(() => undefined);
    await this.log?.close();
    this.log = undefined;
  }

  private take({ request, state, rows, since = Date.now() }: Entry): void {
    if (state === 'failed') this.failures.set(request, since);
    else this.failures.delete(request);
    this.rows[this.stateOf(request)] -= rows;
    this.rows[state] += rows;
    this.states[request] = STATES.indexOf(state);
    this.lastEntries[request] = ++this.entries;
  }
}
