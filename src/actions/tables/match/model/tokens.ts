import { hashOf, mix, withRoom } from './arrays.js';
import type { ColumnValues } from './column-values.js';
import { type Dictionary, isIdeograph } from './dictionary.js';
import type { Records } from './records.js';
import { MOST_CHARACTERS } from './text-similarity.js';

const CELL_METRES = [150, 1500, 15_000];
/** Two near points that one grid parts share a cell of another. */
const GRID_SHIFTS = [0, 1 / 3, 2 / 3];
const EARTH_RADIUS_METRES = 6_371_000;
const PIECE = 4;
const AFFIX = 3;
/** A record with no more words than this has too few to lose one to a typo. */
const FEW_WORDS = 3;

/** The word of a token that is too weak, or too like others, to be half of a pair of tokens. */
export const NO_WORD = -1;

/** Hashes of the things by which one record can be found: words, whole values, pieces of words, and places. */
export class Tokens {
  size = 0;
  hashes = new Int32Array(256);
  /** Less for the tokens of a value that has many, so that a long text does not outvote the other columns. */
  weights = new Float32Array(256);
  /** Which of the record's words each comes from. */
  words = new Int32Array(256);
  #wordCount = 0;
  #group = 0;

  constructor(
    private readonly columns: readonly ColumnValues[],
    private readonly records: Records,
    private readonly groupHashes: Int32Array | undefined,
    /** For each column, whether its values are also found by any few characters of theirs. */
    private readonly takesPieces: readonly boolean[],
  ) {}

  /** Tokens do not say which column they are from, so a surname that was typed as the given name is still found. */
  read(record: number): void {
    const { columns, records } = this;
    this.size = this.#wordCount = 0;
    if (records.groups[record] < 0) return;
    this.#group = this.groupHashes?.[records.groups[record]] ?? 0;
    let whole = 1;
    for (let index = 0; index < columns.length; index++) {
      const [column, value, first] = [columns[index], records.values[index][record], this.size];
      if (value < 0) continue;
      whole = mix(whole, column.dictionary.hashes[value]);
      if (column.comparison === 'point') this.#addCells(column.positions[value], column.longitudes[value]);
      else this.#addWords(column.dictionary, value, this.takesPieces[index]);
      this.weights.fill(1 / Math.sqrt(this.size - first), first, this.size);
    }
    if (this.size > 0) this.#add(whole, NO_WORD, 1);
    if (this.#wordCount > FEW_WORDS || this.takesPieces.includes(true)) return;
    const isOneWord = this.#wordCount === 1;
    this.#wordCount = 0;
    columns.forEach(({ comparison, dictionary }, index) => {
      const value = records.values[index][record];
      if (value < 0) return;
      if (comparison === 'point') this.#wordCount++;
      else this.#addAffixes(dictionary, value, isOneWord);
    });
  }

  #add(hash: number, word: number, weight = 0.3): void {
    if (this.size === this.hashes.length) {
      this.hashes = withRoom(this.hashes, this.size + 1);
      this.weights = withRoom(this.weights, this.size + 1);
      this.words = withRoom(this.words, this.size + 1);
    }
    this.hashes[this.size] = hash ^ this.#group;
    this.weights[this.size] = weight;
    this.words[this.size++] = word;
  }

  #addWords(dictionary: Dictionary, value: number, takesPieces: boolean): void {
    const { characters, bounds } = dictionary;
    const [start, first] = [bounds[value], this.size];
    const end = Math.min(bounds[value + 1], start + MOST_CHARACTERS);
    for (let at = start, stop; at < end; at = stop) {
      stop = dictionary.wordEnd(at, end);
      // Such scripts put no spaces between words.
      if (isIdeograph(characters[at]) && stop - at > 2) {
        for (; at + 2 <= stop; at++) this.#add(hashOf(characters, at, at + 2), this.#wordCount++);
      } else this.#add(hashOf(characters, at, stop), this.#wordCount++);
    }
    if (this.size > first + 1) this.#add(dictionary.hashes[value], NO_WORD);
    if (!takesPieces) return;
    const length = Math.min(end - start < 8 ? PIECE - 1 : PIECE, isIdeograph(characters[start]) ? 1 : PIECE);
    for (let at = start; at + length <= end; at++) this.#add(~hashOf(characters, at, at + length), NO_WORD);
    if (end - start >= 6 && end - start < 10) {
      // A typo may take the value across the length at which its pieces grow.
      const other = 2 * PIECE - 1 - Math.max(length, PIECE - 1);
      for (let at = start; at + other <= end; at++) this.#add(~hashOf(characters, at, at + other), NO_WORD);
    }
  }

  /** One typo leaves the start or the end of a word as it was. */
  #addAffixes(dictionary: Dictionary, value: number, isOneWord: boolean): void {
    const { characters, bounds } = dictionary;
    const end = Math.min(bounds[value + 1], bounds[value] + MOST_CHARACTERS);
    for (let at = bounds[value], stop; at < end; at = stop, this.#wordCount++) {
      stop = dictionary.wordEnd(at, end);
      for (let length = AFFIX; length <= (isOneWord ? 2 * AFFIX : AFFIX) && length < stop - at; length++) {
        this.#add(mix(1, hashOf(characters, at, at + length)), this.#wordCount);
        this.#add(mix(2, hashOf(characters, stop - length, stop)), this.#wordCount);
      }
    }
  }

  /** Cubes in space, which need no care at the poles or the date line. */
  #addCells(latitude: number, longitude: number): void {
    const [north, east] = [(latitude * Math.PI) / 180, (longitude * Math.PI) / 180];
    const [x, y, z] = [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)];
    for (const metres of CELL_METRES) {
      const scale = EARTH_RADIUS_METRES / metres;
      for (const shift of GRID_SHIFTS) {
        const cell = mix(
          mix(Math.floor(x * scale + shift), Math.floor(y * scale + shift)),
          Math.floor(z * scale + shift),
        );
        this.#add(mix(cell, metres + shift * 3), shift === 0 ? this.#wordCount : NO_WORD);
      }
    }
    this.#wordCount++;
  }
}
