import { mix } from './arrays.js';
import type { Pace } from './pace.js';
import type { Pairs, Records } from './records.js';

export const RANDOM_PAIRS = 30_000;

/** The number of pairs that could be made. Those are within a group, if the records have groups. */
export function countAllPairs({ size, leftEnd, isOneList, groups }: Records): number {
  const lefts = new Int32Array(groups.reduce((most, group) => Math.max(most, group), 0) + 1);
  let pairs = 0;
  for (let record = 0; record < size; record++) {
    if (groups[record] < 0) continue;
    if (isOneList || record >= leftEnd) pairs += lefts[groups[record]];
    if (record < leftEnd) lefts[groups[record]]++;
  }
  return pairs;
}

/** A sample of the pairs that are not candidates, which shows what chance looks like. It is the same on every run. */
export async function sampleStrangers(records: Records, candidates: Pairs, pace: Pace): Promise<Pairs> {
  const { size, leftEnd, rightStart } = records;
  const keyOf = (left: number, right: number): number => Math.min(left, right) * size + Math.max(left, right);
  const [sample, isSampled] = [new Set<number>(), new Uint8Array(size)];
  const draws = Math.min(
    RANDOM_PAIRS,
    4 * ((leftEnd * (size - rightStart)) / (records.isOneList ? 2 : 1) - candidates.size),
  );
  for (let draw = 0; draw < draws; draw++) {
    const [left, right] = [(mix(draw, 1) >>> 0) % leftEnd, rightStart + ((mix(draw, 2) >>> 0) % (size - rightStart))];
    if (left !== right) sample.add(keyOf(left, right));
    isSampled[left] = isSampled[right] = 1;
  }
  const { lefts, rights } = candidates;
  await pace.each(candidates.size, 0, (pair) => {
    if (isSampled[lefts[pair]] & isSampled[rights[pair]]) sample.delete(keyOf(lefts[pair], rights[pair]));
  });
  return {
    size: sample.size,
    lefts: Int32Array.from(sample, (key) => Math.floor(key / size)),
    rights: Int32Array.from(sample, (key) => key % size),
  };
}
