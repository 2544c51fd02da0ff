import type { Courier } from './courier.js';
import type { Delivery } from './delivery.js';
import { segmentOf } from './layout.js';
import type { Entry, Progress, RequestState } from './progress.js';
import { prune, readSegment, type RequestContent, type StoredRequest } from './segments.js';

export interface Sending {
  /** The requests in these states are sent. */
  readonly states: readonly RequestState[];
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
 * It starts no more once one has failed, and waits for those that are under way before it returns or throws.
 */
export async function sendRequests(
  { folder, manifest }: Delivery,
  progress: Progress,
  sending: Sending,
): Promise<void> {
  const underWay = new Map<number, string | undefined>();
  const errors: unknown[] = [];
  let courier: Courier | undefined;
  let hasFailed = false;
  let onRoom = (): void => {};
  const isStopped = (): boolean => hasFailed || errors.length > 0;
  const keep = (error: unknown): void => void errors.push(error);

  async function send(request: StoredRequest, by: Courier): Promise<void> {
    try {
      const entry = await by.send(request);
      progress.record(entry);
      sending.onEntry(entry);
      hasFailed ||= entry.state === 'failed';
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
      while (underWay.size >= concurrency || (resource && [...underWay.values()].includes(resource))) {
        await new Promise<void>((resolve) => (onRoom = resolve));
      }
      if (isStopped()) return;
      underWay.set(request.number, resource);
      sent.push(send(request, courier));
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
}
