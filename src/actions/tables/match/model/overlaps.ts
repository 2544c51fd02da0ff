import { type Comparisons, MISSING } from './comparer.js';
import { levelOf, LEVELS } from './tally.js';

const CELLS = LEVELS * LEVELS;
/** Agreement that is commoner than this says too little to be measured. */
const COMMONEST = 0.35;
/** Fewer pairs than this, beyond the noise of counting, show nothing. */
const FEWEST_PAIRS = 6;
const MOST_OVERLAP = 0.9;

/**
 * Finds the columns that say the same thing twice, as a town and a position do. Strangers that agree on one of them then
 * agree on the other far more often than by chance, and the two must not both count in full.
 */
export class Overlaps {
  /** For each two columns, the number of strangers at each two levels. */
  readonly #counts: Float64Array;

  constructor(private readonly columns: number) {
    this.#counts = new Float64Array(columns * columns * CELLS);
  }

  /** Adds a pair that stands for `amount` pairs of strangers. */
  add(comparisons: Comparisons, pair: number, amount: number): void {
    const { columns } = this;
    for (let first = 1; first < columns; first++) {
      const one = comparisons[2 * (pair * columns + first)];
      if (one === MISSING) continue;
      for (let second = 0; second < first; second++) {
        const other = comparisons[2 * (pair * columns + second)];
        if (other === MISSING) continue;
        this.#counts[(first * columns + second) * CELLS + levelOf(one) * LEVELS + levelOf(other)] += amount;
      }
    }
  }

  /**
   * For each two columns, the share of the weaker one's evidence that the stronger has already given. `sampled` has
   * random pairs, of which each stands for `scale`.
   */
  sharesWith(sampled: Overlaps, scale: number): Float32Array {
    const { columns } = this;
    const shares = new Float32Array(columns * columns);
    for (let first = 1; first < columns; first++) {
      for (let second = 0; second < first; second++) {
        const [own, random] = [this.#atLeast(first, second), sampled.#atLeast(first, second)];
        const all = own.map((count, cell) => Math.max(0, count) + scale * random[cell]);
        let most = 0;
        for (let cell = 0; cell < CELLS; cell++) {
          const [one, other] = [all[cell - (cell % LEVELS)] / all[0], all[cell % LEVELS] / all[0]];
          if (Math.max(one, other) > COMMONEST) continue;
          const surely = (count: number): number => Math.max(0, count - 2 * Math.sqrt(Math.abs(count)) - FEWEST_PAIRS);
          const both = (surely(own[cell]) + scale * surely(random[cell])) / all[0];
          if (both > 0) most = Math.max(most, Math.log(both / (one * other)) / -Math.log(Math.max(one, other)));
        }
        shares[first * columns + second] = shares[second * columns + first] = Math.min(MOST_OVERLAP, most);
      }
    }
    return shares;
  }

  /** The counts of pairs at or above each two levels. */
  #atLeast(first: number, second: number): Float64Array {
    const start = (first * this.columns + second) * CELLS;
    const counts = this.#counts.slice(start, start + CELLS);
    for (let cell = CELLS - 1; cell > 0; cell--) if (cell % LEVELS > 0) counts[cell - 1] += counts[cell];
    for (let cell = CELLS - 1; cell >= LEVELS; cell--) counts[cell - LEVELS] += counts[cell];
    return counts;
  }
}
