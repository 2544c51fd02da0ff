import { findCandidates } from './candidates.js';
import type { Comparer, Comparisons } from './comparer.js';
import type { Pace } from './pace.js';
import type { Lists, Pairs, Records } from './records.js';
import { countAllPairs } from './strangers.js';

/** Of a longer list, this many records are searched, or this share if that is more. */
const [RECORDS, SHARE] = [15_000, 0.2];
/** Enough to show a record's nearest and whether another comes close. */
const CANDIDATES_EACH = 4;

/** The closest pairs within one of two lists. Unless it has duplicates, they show how alike different things get. */
export interface Control {
  readonly pairs: Pairs;
  readonly comparisons: Comparisons;
  /** The number of pairs among which these were found. */
  readonly allPairs: number;
  /** How many of those are of rows that are equal throughout. They are one record, so `pairs` lacks them. */
  readonly repeats: number;
}

export async function findControl(
  side: 'left' | 'right',
  lists: Lists,
  records: Records,
  comparer: Comparer,
  pace: Pace,
): Promise<Control> {
  const [start, end] = side === 'left' ? [0, records.leftEnd] : [records.leftEnd, records.size];
  const size = Math.min(end - start, Math.max(RECORDS, Math.floor(SHARE * (end - start))));
  // Records are in the order of their hashes, so the first of them are a fair sample.
  const sampleOf = (all: Int32Array): Int32Array => all.subarray(start, start + size);
  const sample: Records = {
    ...records,
    size,
    isOneList: true,
    leftEnd: size,
    rightStart: 0,
    values: records.values.map(sampleOf),
    groups: sampleOf(records.groups),
  };
  const found = await findCandidates(lists, sample, true, pace.aside(), {
    mostEach: CANDIDATES_EACH,
    allRecords: records.size,
  });
  const [lefts, rights] = [found.lefts, found.rights].map((places) => places.map((place) => start + place));
  const pairs = { size: found.size, lefts, rights };
  const repeated = sampleOf(records.firsts).filter((first, place) => records.firsts[start + place + 1] > first + 1);
  return {
    pairs,
    comparisons: await comparer.compareAll(pairs, pace, 0),
    allPairs: countAllPairs(sample),
    repeats: (repeated.length * size) / Math.max(1, end - start),
  };
}
