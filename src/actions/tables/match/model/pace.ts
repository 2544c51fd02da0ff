import { setImmediate } from 'node:timers/promises';

const STEP = 1024;
const MILLISECONDS_AT_A_TIME = 40;

/** Runs long loops in slices, so that progress shows and Ctrl+C is heard. */
export class Pace {
  #rested = performance.now();
  #done = 0;

  constructor(
    private readonly signal?: AbortSignal,
    private readonly onProgress?: (fraction: number) => void,
  ) {}

  /** Calls `work` for each number below `count`. `share` is this loop's part of the whole job. */
  async each(count: number, share: number, work: (index: number) => void): Promise<void> {
    for (let start = 0; start < count; start += STEP) {
      const end = Math.min(count, start + STEP);
      for (let index = start; index < end; index++) work(index);
      this.onProgress?.(Math.min(1, this.#done + (share * end) / count));
      await this.rest();
    }
    this.#done += share;
  }

  /** For a short job that is not counted in the progress. */
  aside(): Pace {
    return new Pace(this.signal);
  }

  /** Lets other work go on, if it has waited long enough. */
  async rest(): Promise<void> {
    if (performance.now() - this.#rested < MILLISECONDS_AT_A_TIME) return;
    await setImmediate();
    this.signal?.throwIfAborted();
    this.#rested = performance.now();
  }
}
