import { hashOf, maskFor } from './arrays.js';
import type { ColumnValues } from './column-values.js';
import type { Pace } from './pace.js';
import type { Pairs, Records } from './records.js';
import { similarityOf } from './similarity.js';
import type { Similarity } from './text-similarity.js';

/** A similarity is kept in hundredths. */
export const [EQUAL, MISSING] = [100, 255];
/** A rarity is minus the logarithm of the share of records that have a value, in these steps. */
export const RARITY_STEPS = 8;
/** That of two text columns whose values have changed places. */
const SWAPPED = 75;
/** Too few to show whether two lists use the same words. */
const FEW_VALUES = 30;

/** Two bytes for each column of each pair: the similarity, and the rarity of the commoner of the two values. */
export type Comparisons = Uint8Array;

export interface ColumnFacts {
  readonly isText: boolean;
  /** How often two records have the same value by chance. */
  readonly chanceOfEqual: number;
  /** Whether the same words are in use throughout, so that a difference is not one of language or format. */
  readonly sharesWords: boolean;
  /** The mean number of words in a text; 1 for other values. */
  readonly words: number;
}

interface Compared extends ColumnFacts {
  readonly values: Int32Array;
  readonly hashes: Int32Array;
  readonly rarities: Uint8Array;
  readonly similarity: Similarity;
}

function frequenciesOf(
  { dictionary }: ColumnValues,
  values: Int32Array,
  words: number,
): Pick<Compared, 'rarities' | 'chanceOfEqual'> {
  const counts = new Int32Array(dictionary.size);
  let [present, equalPairs, twice, thrice] = [0, 0, 0, 0];
  for (const value of values) if (value >= 0) [present, equalPairs] = [present + 1, equalPairs + counts[value]++];
  for (const count of counts) [twice, thrice] = [twice + Number(count === 2), thrice + Number(count === 3)];
  // The pair's own two records say nothing on how common their value is. For a value that no third record has, Good and
  // Turing's estimate tells how many would be expected to.
  // A short list cannot show that a single word is rare.
  const least = Math.max(0.02, 50 / (100 + present) / words ** 2);
  const unseen = Math.min(1, Math.max(least, (3 * thrice + 0.1) / (twice + 1)));
  const rarityOf = (count: number): number => -Math.log(Math.min(1, (Math.max(0, count - 2) + unseen) / present));
  return {
    rarities: Uint8Array.from(counts, (count) => Math.round(RARITY_STEPS * rarityOf(count))),
    chanceOfEqual: (2 * equalPairs) / Math.max(1, present * (present - 1)),
  };
}

function sharesWords({ dictionary, comparison }: ColumnValues, values: Int32Array, records: Records): boolean {
  if (comparison === 'number') return false;
  if (comparison === 'point') return true;
  const { characters, bounds } = dictionary;
  const mask = maskFor(16 * dictionary.size, 25);
  const seen = new Uint8Array(mask + 1);
  function someWord(value: number, see: (slot: number) => boolean): boolean {
    for (let at = bounds[value], end; at < bounds[value + 1]; at = end) {
      end = dictionary.wordEnd(at, bounds[value + 1]);
      if (see(hashOf(characters, at, end) & mask)) return true;
    }
    return false;
  }
  function mark(slot: number): boolean {
    seen[slot] = 1;
    return false;
  }
  // Records are in the order of their hashes, so any stretch of them is a fair sample.
  const middle = records.isOneList ? records.size >> 1 : records.leftEnd;
  const [shorter, longer] = [values.subarray(0, middle), values.subarray(middle)].sort((a, b) => a.length - b.length);
  for (const value of longer.subarray(0, 200_000)) if (value >= 0) someWord(value, mark);
  const sample = shorter.subarray(0, 2000).filter((value) => value >= 0);
  if (sample.length < FEW_VALUES) return true;
  return sample.filter((value) => someWord(value, (slot) => seen[slot] === 1)).length > 0.3 * sample.length;
}

function meanWords({ comparison, dictionary: { startsWord, bounds, size } }: ColumnValues): number {
  let words = 0;
  for (let at = 0; at < bounds[size]; at++) words += startsWord[at];
  return comparison === 'text' && size > 0 ? words / size : 1;
}

/** Compares records column by column. */
export class Comparer {
  private constructor(private readonly columns: readonly Compared[]) {}

  static async of(columns: readonly ColumnValues[], records: Records, pace: Pace): Promise<Comparer> {
    const compared: Compared[] = [];
    for (const [index, column] of columns.entries()) {
      const [values, words] = [records.values[index], meanWords(column)];
      compared.push({
        values,
        hashes: column.dictionary.hashes,
        isText: column.comparison === 'text',
        similarity: await similarityOf(column, pace, 0.08 / columns.length),
        sharesWords: sharesWords(column, values, records),
        words,
        ...frequenciesOf(column, values, words),
      });
    }
    return new Comparer(compared);
  }

  get facts(): readonly ColumnFacts[] {
    return this.columns;
  }

  compare(
    left: number,
    right: number,
    into: Comparisons = new Uint8Array(2 * this.columns.length),
    at = 0,
  ): Comparisons {
    for (const column of this.columns) {
      const [first, second] = [column.values[left], column.values[right]];
      if (first < 0 || second < 0) into[at] = MISSING;
      else {
        const similarity = first === second ? EQUAL : Math.floor(EQUAL * column.similarity(first, second));
        into[at] = similarity < SWAPPED && this.#isSwapped(column, left, right) ? SWAPPED : similarity;
        into[at + 1] = Math.min(column.rarities[first], column.rarities[second]);
      }
      at += 2;
    }
    return into;
  }

  async compareAll({ size, lefts, rights }: Pairs, pace: Pace, share: number): Promise<Comparisons> {
    const width = 2 * this.columns.length;
    const comparisons = new Uint8Array(size * width);
    await pace.each(size, share, (pair) => void this.compare(lefts[pair], rights[pair], comparisons, pair * width));
    return comparisons;
  }

  #isSwapped({ isText, hashes, values }: Compared, left: number, right: number): boolean {
    if (!isText) return false;
    for (const other of this.columns) {
      const [first, second] = [other.values[left], other.values[right]];
      if (!other.isText || first < 0 || second < 0) continue;
      if (other.hashes[first] === hashes[values[right]] && other.hashes[second] === hashes[values[left]]) return true;
    }
    return false;
  }
}
