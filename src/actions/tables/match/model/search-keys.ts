import { maskFor, mix, withRoom } from './arrays.js';
import type { Pace } from './pace.js';
import type { Lists, Records } from './records.js';
import { sumOf } from './tally.js';
import { MOST_CHARACTERS } from './text-similarity.js';
import { NO_WORD, Tokens } from './tokens.js';

/** Columns are also searched by pieces of words, while they have no more characters than this between them. */
const CHARACTERS_IN_PIECES = 1_500_000;
/** Beyond this many records, that is only done if it can be for all columns. */
const MANY_RECORDS = 30_000;
/** Each record is searched by its share of about this many rare tokens, within the bounds below. */
const RARE_TOKENS = 3_000_000;
const [FEWEST_RARE_TOKENS, MOST_RARE_TOKENS] = [14, 300];
const MOST_COMMON_TOKENS = 5;

// A slot of `counts` has a bit for each list in which the token occurs, and above those the number of times.
const [IN_LEFT, IN_RIGHT, ONCE, MOST_COUNT] = [1, 2, 4, 0xfff8];

/** Keeps the `most` smallest numbers that it is given, in order. Gives the new size. */
function keepSmallest(kept: Float64Array, size: number, most: number, number: number): number {
  if (size === most && number >= kept[most - 1]) return size;
  let at = Math.min(size, most - 1);
  for (; at > 0 && kept[at - 1] > number; at--) kept[at] = kept[at - 1];
  kept[at] = number;
  return Math.min(size + 1, most);
}

const TOKEN_RANGE = 2 ** 24;

/**
 * What a record is indexed and looked up by: its rare tokens, and pairs of its common ones. `Anna` and `Berg` may each
 * be in thousands of rows, and both together in three.
 */
export class SearchKeys {
  size = 0;
  hashes = new Int32Array(64);
  weights = new Float32Array(64);
  /** A token is rare if at most this many records have it. */
  readonly rare: number;
  readonly #tokens: Tokens;
  readonly #counts: Uint16Array;
  readonly #rarest: Float64Array;
  readonly #common = new Float64Array(MOST_COMMON_TOKENS + 2);

  constructor(
    { columns, group }: Lists,
    private readonly records: Records,
    /** A sample is searched no more thoroughly than all the records are. */
    allRecords: number,
  ) {
    const sizes = columns.map(({ dictionary: { bounds } }, index) =>
      records.values[index].reduce(
        (sum, value) => sum + (value < 0 ? 0 : Math.min(MOST_CHARACTERS, bounds[value + 1] - bounds[value])),
        0,
      ),
    );
    const takesPieces = columns.map(({ comparison }, index) => {
      const counted = allRecords > MANY_RECORDS ? sizes : sizes.filter((size) => size <= sizes[index]);
      return comparison === 'text' && sumOf(counted) * (allRecords / records.size) <= CHARACTERS_IN_PIECES;
    });
    const share = Math.floor(RARE_TOKENS / allRecords);
    this.#rarest = new Float64Array(Math.max(FEWEST_RARE_TOKENS, Math.min(MOST_RARE_TOKENS, share)));
    this.rare = Math.max(40, Math.min(400, Math.floor(share / 3)));
    this.#tokens = new Tokens(columns, records, group?.dictionary.hashes, takesPieces);
    this.#counts = new Uint16Array(maskFor((takesPieces.includes(true) ? 8 : 1) * sumOf(sizes), 25) + 1);
  }

  async countTokens(pace: Pace, share: number): Promise<void> {
    const [tokens, counts, { size, leftEnd, isOneList }] = [this.#tokens, this.#counts, this.records];
    await pace.each(size, share, (record) => {
      tokens.read(record);
      for (let at = 0; at < tokens.size; at++) {
        const slot = tokens.hashes[at] & (counts.length - 1);
        const isRight = isOneList ? counts[slot] > 0 : record >= leftEnd;
        counts[slot] = (counts[slot] | (isRight ? IN_RIGHT : IN_LEFT)) + (counts[slot] < MOST_COUNT ? ONCE : 0);
      }
    });
  }

  read(record: number): void {
    const [tokens, counts, rarest, common] = [this.#tokens, this.#counts, this.#rarest, this.#common];
    tokens.read(record);
    const { hashes, weights, words } = tokens;
    const mostCommon = tokens.size < 12 ? common.length : MOST_COMMON_TOKENS;
    let [rareSize, commonSize] = [0, 0];
    this.size = 0;
    for (let at = 0; at < tokens.size; at++) {
      const slot = counts[hashes[at] & (counts.length - 1)];
      if ((slot & (IN_LEFT | IN_RIGHT)) !== (IN_LEFT | IN_RIGHT)) continue;
      const count = slot >> 2;
      if (count > this.rare) {
        if (words[at] !== NO_WORD) commonSize = keepSmallest(common, commonSize, mostCommon, count * TOKEN_RANGE + at);
      } else if (tokens.size <= rarest.length) this.#add(hashes[at], weights[at]);
      else {
        // The many rare words of a description must not crowd out the few of a name.
        const rank = Math.round(count / weights[at] ** 2);
        rareSize = keepSmallest(rarest, rareSize, rarest.length, rank * TOKEN_RANGE + at);
      }
    }
    for (let at = 0; at < rareSize; at++)
      this.#add(hashes[rarest[at] % TOKEN_RANGE], weights[rarest[at] % TOKEN_RANGE]);
    for (let at = 1; at < commonSize; at++) {
      const one = common[at] % TOKEN_RANGE;
      for (let before = 0; before < at; before++) {
        const other = common[before] % TOKEN_RANGE;
        if (words[one] === words[other]) continue;
        const hash = mix(Math.min(hashes[one], hashes[other]), Math.max(hashes[one], hashes[other]));
        this.#add(hash, Math.sqrt((weights[one] * weights[other]) / 2));
      }
    }
  }

  #add(hash: number, weight: number): void {
    this.hashes = withRoom(this.hashes, this.size + 1);
    this.weights = withRoom(this.weights, this.size + 1);
    this.hashes[this.size] = hash;
    this.weights[this.size++] = weight;
  }
}
