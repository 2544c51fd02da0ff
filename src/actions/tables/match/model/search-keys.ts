import { maskFor, mix, withRoom } from './arrays.js';
import type { Pace } from './pace.js';
import type { Lists, Records } from './records.js';
import { NO_WORD, Tokens } from './tokens.js';

/** Lists with no more characters than this are also searched by pieces of words, and by all their rare tokens. */
const SMALL_CHARACTERS = 1_500_000;
const MOST_RARE_TOKENS = 14;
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
  readonly #isSmall: boolean;
  readonly #counts: Uint16Array;
  readonly #rarest = new Float64Array(MOST_RARE_TOKENS);
  readonly #common = new Float64Array(MOST_COMMON_TOKENS + 2);

  constructor(
    { columns, group }: Lists,
    private readonly records: Records,
  ) {
    let characters = 0;
    columns.forEach(({ dictionary: { bounds } }, index) => {
      for (const value of records.values[index]) if (value >= 0) characters += bounds[value + 1] - bounds[value];
    });
    this.#isSmall = characters <= SMALL_CHARACTERS;
    this.rare = Math.max(40, Math.min(400, Math.floor(1e6 / records.size)));
    this.#tokens = new Tokens(columns, records, group?.dictionary.hashes, this.#isSmall);
    this.#counts = new Uint16Array(maskFor(this.#isSmall ? 8 * characters : characters, 25) + 1);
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
      } else if (this.#isSmall) this.#add(hashes[at], weights[at]);
      else rareSize = keepSmallest(rarest, rareSize, rarest.length, count * TOKEN_RANGE + at);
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
