import type { Leads } from './leads.js';
import type { Records } from './records.js';

/** A record counts as crowded if its second best candidate is better than that of this share of its list. */
const USUAL = 0.7;
/** Of the difference to the usual second best, this much counts for each record of a pair, and at most this much. */
const [SHARE, MOST] = [0.4, 1.5];
/** Controls already count close strangers against a pair, so where there are any, a record loses at most this much. */
const MOST_BESIDE_CONTROLS = 0.75;

/**
 * The weights are averages over all pairs, but records differ. A camera that comes in six colours has close strangers,
 * and a garden hose has none. A record's second best candidate shows which kind it is.
 */
export class Crowding {
  /** What each record adds to the weight of its pairs. */
  readonly #weights: Float32Array;

  constructor({ leftEnd }: Records, leads: Leads, hasControls: boolean) {
    const mostLost = hasControls ? MOST_BESIDE_CONTROLS : MOST;
    this.#weights = leads.seconds.slice();
    for (const seconds of [this.#weights.subarray(0, leftEnd), this.#weights.subarray(leftEnd)]) {
      // Records are in the order of their hashes, so the first of them are a fair sample.
      const sample = seconds.slice(0, 20_000).sort();
      const usual = sample[Math.floor(sample.length * USUAL)];
      for (let at = 0; at < seconds.length; at++) {
        seconds[at] = Math.max(-mostLost, Math.min(MOST, SHARE * (usual - seconds[at])));
      }
    }
  }

  weightOf(first: number, second: number): number {
    return this.#weights[first] + this.#weights[second];
  }
}
