import { channel } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';

/** Carries `{ file }` whenever a lock on that file has held the process up for a while. */
export const WAITING_CHANNEL = 'finishline:waiting';

const QUIET_MILLISECONDS = 2000;
const LONGEST_PAUSE_MILLISECONDS = 64;

export interface LockWait {
  /** In milliseconds. */
  readonly patience: number;
  readonly signal?: AbortSignal;
  /** Between attempts, in milliseconds. */
  readonly longestPause?: number;
  /** Whether an attempt failed only because somebody holds the lock. */
  isBusy(error: unknown): boolean;
  /** What to throw when patience runs out. By default the last attempt's error. */
  giveUp?(error: unknown): unknown;
}

/** Repeats `attempt` for as long as somebody else holds the lock on `file`. A long wait is announced once. */
export async function waitForLock<Result>(
  file: string,
  wait: LockWait,
  attempt: () => Result | Promise<Result>,
): Promise<Result> {
  const start = performance.now();
  let isAnnounced = false;
  for (let pause = 2; ; pause = Math.min(pause * 2, wait.longestPause ?? LONGEST_PAUSE_MILLISECONDS)) {
    wait.signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (!wait.isBusy(error)) throw error;
      if (performance.now() - start > wait.patience) throw wait.giveUp?.(error) ?? error;
    }
    if (!isAnnounced && performance.now() - start > QUIET_MILLISECONDS) {
      isAnnounced = true;
      channel(WAITING_CHANNEL).publish({ file });
    }
    // At random, so that those who wait do not all try again together.
    await sleep(pause * (0.5 + Math.random()));
  }
}
