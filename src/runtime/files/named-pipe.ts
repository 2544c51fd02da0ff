import { constants } from 'node:fs';
import fs from 'node:fs/promises';
import type { Readable, Writable } from 'node:stream';

/**
 * Opening a named pipe waits for its other end, cannot be cancelled, and would keep the process from ending. So if the
 * run stops first, it plays the other end for a moment.
 */
export function unblockedOnAbort<Stream extends Readable | Writable>(
  stream: Stream,
  file: string,
  signal: AbortSignal,
): Stream {
  async function unblock(): Promise<void> {
    if ((await fs.stat(file)).isFIFO()) await (await fs.open(file, constants.O_RDWR | constants.O_NONBLOCK)).close();
  }
  const onAbort = (): void => void unblock().catch(() => undefined);
  const forget = (): void => signal.removeEventListener('abort', onAbort);
  signal.addEventListener('abort', onAbort);
  stream.once('open', forget).once('close', forget);
  return stream;
}
