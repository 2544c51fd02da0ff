import type { Courier } from './courier.js';
import type { Delivery } from './delivery.js';
import { type Doubt, Doubts, setAside } from './doubts.js';
import { segmentOf } from './layout.js';
import type { Entry, Progress, RequestState } from './progress.js';
import { prune, readSegment, type RequestContent, type StoredRequest } from './segments.js';

export interface Sending {
  /** The requests in these states are sent. */
  readonly states: readonly RequestState[];
  /** It goes past an earlier delivery, whose last requests are in doubt. */
  readonly followsDoubts: boolean;
  /** Not called unless there is something to send. */
  courier(): Courier;
  onEntry(entry: Entry): void;
}

/** Two requests about one resource, such as PUTs of the same key, must not overtake each other. */
function resourceOf({ content }: StoredRequest): string | undefined {
  const { path } = content as RequestContent;
  return path && JSON.stringify(path);
}

/**
 * Sends a delivery's requests in order, a few at a time, and records each reply before another request takes its place.
 * It starts no more once one has failed beyond doubt, and waits for those that are under way before it returns or throws.
 * Tells whether requests are left in doubt, with nothing after them to settle it.
 */
export async function sendRequests(
  { folder, manifest }: Delivery,
  progress: Progress,
  sending: Sending,
): Promise<boolean> {
  const doubts = new Doubts(sending.followsDoubts);
  const underWay = new Map<number, string | undefined>();
  const errors: unknown[] = [];
  let courier: Courier | undefined;
  let hasFailed = false;
  let wasRetrying = false;
  let onRoom = (): void => {};
  const isStopped = (): boolean => hasFailed || errors.length > 0;
  const keep = (error: unknown): void => void errors.push(error);

  function record(entry: Entry): void {
    const since = entry.state === 'failed' ? (progress.failingSince(entry.request) ?? Date.now()) : undefined;
    progress.record({ ...entry, since });
    sending.onEntry(entry);
  }

  /** The server has accepted a later request. Unless order forbids it, this one gets a last try. */
  async function settle({ request, entry }: Doubt, by: Courier): Promise<void> {
    const last = by.concurrency === 1 || resourceOf(request) ? entry : await by.send(request);
    const isAsBefore = last.doubt === 'likely' || last.doubt === entry.doubt;
    record(isAsBefore ? setAside(last) : last);
    if (last.state === 'accepted') doubts.relax();
    hasFailed ||= last.state === 'failed' && !isAsBefore;
  }

  async function send(request: StoredRequest, by: Courier, since: number | undefined): Promise<void> {
    try {
      const earlier = doubts.all;
      const entry = await by.send(request);
      record(entry);
      if (entry.state === 'failed' && !doubts.admit({ request, entry }, since)) hasFailed = true;
      if (entry.state === 'accepted') for (const doubt of doubts.take(earlier)) await settle(doubt, by);
    } catch (error) {
      keep(error);
    }
    underWay.delete(request.number);
    onRoom();
  }

  async function start(requests: readonly StoredRequest[], sent: Promise<void>[]): Promise<void> {
    for (const request of requests.filter(({ number }) => sending.states.includes(progress.stateOf(number)))) {
      const { concurrency } = (courier ??= sending.courier());
      const resource = resourceOf(request);
      const since = progress.failingSince(request.number);
      const hadFailed = since !== undefined;
      // What becomes of the requests that have failed before decides how the others' failures are taken.
      const room = wasRetrying && !hadFailed ? 1 : concurrency;
      while (underWay.size >= room || (resource && [...underWay.values()].includes(resource))) {
        await new Promise<void>((resolve) => (onRoom = resolve));
      }
      if (isStopped()) return;
      wasRetrying = hadFailed;
      underWay.set(request.number, resource);
      sent.push(send(request, courier, since));
    }
  }

  const prunings: Promise<void>[] = [];
  for (let number = 0; number < manifest.segments && !isStopped(); number++) {
    const file = segmentOf(folder, number);
    const sent: Promise<void>[] = [];
    const requests = (await readSegment(file).catch(keep)) ?? [];
    await start(requests, sent).catch(keep);
    const pruning = Promise.all(sent)
      .then(() => prune(file, requests, progress))
      .catch(keep);
    prunings.push(pruning);
    // With nothing to wait for, segments would pile up in memory.
    if (sent.length === 0) await pruning;
  }
  await Promise.all(prunings);
  if (errors.length > 0) throw errors[0];
  return !hasFailed && doubts.all.length > 0;
}
