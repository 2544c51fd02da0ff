import { geoDistance } from '../../../../sdk/values.js';
import type { ColumnValues } from './column-values.js';
import type { Pace } from './pace.js';
import { type Similarity, textSimilarity } from './text-similarity.js';
import { typoSimilarity } from './typos.js';

/** Falls by a quarter for each tenfold distance: 0.75 at 90 m, 0.5 at 1 km, 0 from 100 km on. */
const pointSimilarity =
  ({ positions, longitudes }: ColumnValues): Similarity =>
  (first, second) => {
    const from = { lat: positions[first], lon: longitudes[first] };
    const metres = geoDistance(from, { lat: positions[second], lon: longitudes[second] });
    return Math.max(0, Math.min(0.99, 1 - Math.log10(1 + metres / 10) / 4));
  };

/** By the share of the column's values that lie between the two, so that no unit or scale matters. */
function rankSimilarity({ positions, dictionary: { size } }: ColumnValues): Similarity {
  const sorted = positions
    .subarray(0, size)
    .filter((position) => !Number.isNaN(position))
    .sort();
  const ranks = positions.subarray(0, size).map((position) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle] < position) low = middle + 1;
      else high = middle;
    }
    return Number.isNaN(position) ? NaN : low;
  });
  return (first, second) => {
    const between = Math.abs(ranks[first] - ranks[second]) / sorted.length;
    return between >= 0 ? Math.min(0.9, -Math.log10(between) / 3) : 0;
  };
}

/** For dates, which the dictionary has as `yyyymmdd`. */
function hasDayForMonth({ dictionary: { characters, bounds } }: ColumnValues, first: number, second: number): boolean {
  return [0, 1, 2, 3, 6, 7, 4, 5].every(
    (other, at) => characters[bounds[first] + at] === characters[bounds[second] + other],
  );
}

/** How alike two different values of the column are, from 0 to 1. It is 1 only if they differ in spacing alone. */
export async function similarityOf(column: ColumnValues, pace: Pace, share: number): Promise<Similarity> {
  const { comparison, dictionary, positions } = column;
  if (comparison === 'text') return textSimilarity(dictionary, pace, share);
  if (comparison === 'point') return pointSimilarity(column);
  if (comparison === 'exact') return () => 0;
  const byRank = rankSimilarity(column);
  if (comparison === 'number') {
    return (first, second) => {
      const [one, other] = [positions[first], positions[second]];
      const gap = Math.abs(one - other) / (Math.abs(one) + Math.abs(other));
      // A short list has few values between any two, so its ranks cannot say that two are close.
      return Math.max(byRank(first, second), dictionary.size < 200 && gap < 0.02 ? 0.6 : 0);
    };
  }
  return (first, second) =>
    comparison === 'date' && hasDayForMonth(column, first, second)
      ? 0.8
      : Math.max(0.6 * byRank(first, second), typoSimilarity(dictionary, first, second));
}
