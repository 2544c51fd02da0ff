import { type Comparisons, EQUAL, MISSING } from './comparer.js';

// Pairs are counted in cells: by the kind of their agreement in one telling column, and by their weight in steps.

/** Namesakes are equal in the telling column, but far apart in another. */
export const [SAME, NAMESAKES, ALIKE, UNLIKE, UNKNOWN] = [0, 1, 2, 3, 4];
const [LEAST_ALIKE, FAR_APART] = [70, 20];
export const [STEP, STEPS] = [0.5, 160];
export const CELLS = (UNKNOWN + 1) * STEPS;
/** A pair counts for the cells beside its own too: for about a third as much at this difference in weight. */
const SPREAD = 1.5;

const stepOf = (weight: number): number => Math.max(0, Math.min(STEPS - 1, Math.floor(weight / STEP)));

export const cellOf = (kind: number, weight: number): number => kind * STEPS + stepOf(weight);

export function kindOf(comparisons: Comparisons, pair: number, telling: number, columns: number): number {
  const similarity = comparisons[2 * (pair * columns + telling)];
  if (similarity === MISSING) return UNKNOWN;
  if (similarity < EQUAL) return similarity >= LEAST_ALIKE ? ALIKE : UNLIKE;
  for (let column = 0; column < columns; column++) {
    if (comparisons[2 * (pair * columns + column)] < FAR_APART) return NAMESAKES;
  }
  return SAME;
}

/** Adds to each cell a share of the other cells of its kind, since one alone has too few pairs to go by. */
export function spread(counts: Float64Array): Float64Array {
  const sums = new Float64Array(CELLS);
  counts.forEach((count, cell) => {
    const first = cell - (cell % STEPS);
    for (let other = first; count > 0 && other < first + STEPS; other++) {
      sums[other] += count * Math.exp((-Math.abs(other - cell) * STEP) / SPREAD);
    }
  });
  return sums;
}
