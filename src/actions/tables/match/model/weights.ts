import { type Comparisons, EQUAL, MISSING, RARITY_STEPS } from './comparer.js';
import { EQUAL_LEVEL, LEVELS, sumOf } from './tally.js';

/** How often a column is at each level, in pairs that are the same thing and in pairs that are not. */
export interface Shares {
  readonly same: readonly number[];
  readonly different: readonly number[];
}

/** The log of each level's likelihood ratio. Levels are pooled where need be, so that more alike never weighs less. */
function risingWeights({ same, different }: Shares): number[] {
  const pools: { same: number; different: number; levels: number }[] = [];
  for (let level = 0; level < LEVELS; level++) {
    const pool = { same: same[level], different: different[level], levels: 1 };
    for (let last; (last = pools.at(-1)) && last.same / last.different > pool.same / pool.different; pools.pop()) {
      pool.same += last.same;
      pool.different += last.different;
      pool.levels += last.levels;
    }
    pools.push(pool);
  }
  return pools.flatMap((pool) => new Array<number>(pool.levels).fill(Math.log(pool.same / pool.different)));
}

/** Lets the more alike of two pairs win where their levels weigh the same. */
const SLOPE = 0.3;

/** What each column's comparison says for or against a pair, as the natural log of a likelihood ratio. */
export class Weights {
  /** For each column, by similarity. */
  readonly #bySimilarity: Float32Array;
  /** For each column, what agreeing on a value that every record has would weigh. Rarity adds to that. */
  readonly #ofCommonest: Float32Array;

  /** Each column's weight before what other columns have already said is taken off. */
  readonly #alone: Float64Array;
  /** The weights of the pair that was last weighed. */
  readonly ofColumns: Float64Array;

  constructor(
    readonly shares: readonly Shares[],
    readonly overlaps: Float32Array,
  ) {
    this.#alone = new Float64Array(shares.length);
    this.ofColumns = new Float64Array(shares.length);
    this.#bySimilarity = new Float32Array(256 * shares.length);
    this.#ofCommonest = Float32Array.from(shares, ({ same }) => Math.log(sumOf(same.slice(5))));
    shares.forEach((column, index) => {
      const weights = risingWeights(column);
      for (let similarity = 0; similarity < EQUAL; similarity++) {
        // Between the middles of two levels.
        const place = Math.max(0, Math.min(EQUAL_LEVEL - 1, (similarity - 4.5) / 10));
        const [level, part] = [Math.floor(place), place % 1];
        const weight = (1 - part) * weights[level] + part * weights[level + 1];
        this.#bySimilarity[256 * index + similarity] = weight + SLOPE * (similarity / EQUAL) ** 2;
      }
      this.#bySimilarity[256 * index + EQUAL] = weights[EQUAL_LEVEL] + SLOPE;
    });
  }

  ofPair(comparisons: Comparisons, pair = 0): number {
    const [alone, columns] = [this.#alone, this.shares.length];
    for (let column = 0; column < columns; column++) {
      alone[column] = this.#ofColumn(column, comparisons, 2 * (pair * columns + column));
    }
    let sum = 0;
    for (let column = 0; column < columns; column++) {
      const weight = alone[column];
      let repeated = 0;
      for (let other = 0; weight > 0 && other < columns; other++) {
        const isStronger = alone[other] > weight || (alone[other] === weight && other < column);
        if (isStronger) repeated = Math.max(repeated, this.overlaps[column * columns + other]);
      }
      sum += this.ofColumns[column] = weight * (1 - repeated);
    }
    return sum;
  }

  #ofColumn(column: number, comparisons: Comparisons, at: number): number {
    const similarity = comparisons[at];
    if (similarity === MISSING) return 0;
    const usual = this.#bySimilarity[256 * column + similarity];
    if (usual <= 0) return usual;
    const byRarity = Math.max(0, this.#ofCommonest[column] + comparisons[at + 1] / RARITY_STEPS);
    // The pairs that agree by chance are mostly those with common values, so a rare one says more than is usual.
    if (similarity === EQUAL) return Math.min(usual + 3, byRarity + SLOPE);
    return Math.min(usual, byRarity + (SLOPE * similarity) / EQUAL);
  }
}
