import { type Comparisons, EQUAL, MISSING } from './comparer.js';

/** Similarities are counted by tenths, and equality is a level of its own. */
export const LEVELS = 11;
export const EQUAL_LEVEL = LEVELS - 1;
export const levelOf = (similarity: number): number => (similarity / (EQUAL / EQUAL_LEVEL)) | 0;

export const sumOf = (numbers: readonly number[]): number => numbers.reduce((sum, number) => sum + number, 0);

/** How many pairs have each column at each level. */
export class Tally {
  pairs = 0;
  readonly #counts: Float64Array;

  constructor(private readonly columns: number) {
    this.#counts = new Float64Array(columns * LEVELS);
  }

  add(comparisons: Comparisons, pair: number, amount: number): void {
    this.pairs += amount;
    for (let column = 0; column < this.columns; column++) {
      const similarity = comparisons[2 * (pair * this.columns + column)];
      if (similarity !== MISSING) this.#counts[column * LEVELS + levelOf(similarity)] += amount;
    }
  }

  addAll(other: Tally, factor: number): void {
    this.pairs += factor * other.pairs;
    other.#counts.forEach((count, at) => (this.#counts[at] += factor * count));
  }

  of(column: number): number[] {
    return [...this.#counts.subarray(column * LEVELS, (column + 1) * LEVELS)];
  }
}
