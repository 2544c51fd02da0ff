import { hashOf, withRoom } from './arrays.js';

const [SEPARATOR, LETTER, IDEOGRAPH] = [1, 2, 3];
const kinds = new Uint8Array(0x10000);

function kindOf(code: number): number {
  const character = String.fromCharCode(code);
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u.test(character)) return IDEOGRAPH;
  return /[\p{L}\p{M}\p{N}\p{Cs}]/u.test(character) ? LETTER : SEPARATOR;
}

/** Whether the character stands for a syllable or more, so that two of them say as much as a short word. */
export const isIdeograph = (code: number): boolean => kinds[code] === IDEOGRAPH;

export const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** The different values of a column, numbered from 0. Each is held as its words, with nothing between them. */
export class Dictionary {
  size = 0;
  characters = new Uint16Array(256);
  /** 1 for each character that starts a word. */
  startsWord = new Uint8Array(256);
  /** Value `n` has the characters from `bounds[n]` up to `bounds[n + 1]`. */
  bounds = new Int32Array(64);
  /** Of the characters alone, so `O'Brien` and `OBrien` have one hash. */
  hashes = new Int32Array(64);
  #slots = new Int32Array(64);

  /** The number of the text, or -1 if it has no word. With `isOneWord`, punctuation is kept. */
  add(text: string, isOneWord: boolean): number {
    const start = this.bounds[this.size];
    const characters = (this.characters = withRoom(this.characters, start + text.length));
    const startsWord = (this.startsWord = withRoom(this.startsWord, start + text.length));
    let [end, previous] = [start, SEPARATOR];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const kind = isOneWord ? LETTER : (kinds[code] ||= kindOf(code));
      if (kind !== SEPARATOR) {
        startsWord[end] = Number(kind !== previous);
        characters[end++] = code;
      }
      previous = kind;
    }
    return end === start ? -1 : this.#numberOf(start, end);
  }

  /** Where the word that starts at `start` ends, in a value that ends at `end`. */
  wordEnd(start: number, end: number): number {
    let at = start + 1;
    while (at < end && this.startsWord[at] === 0) at++;
    return at;
  }

  #numberOf(start: number, end: number): number {
    const hash = hashOf(this.characters, start, end);
    const mask = this.#slots.length - 1;
    let slot = hash & mask;
    for (; this.#slots[slot] > 0; slot = (slot + 1) & mask) {
      const value = this.#slots[slot] - 1;
      if (this.hashes[value] === hash && this.#holds(value, start, end)) return value;
    }
    this.bounds = withRoom(this.bounds, this.size + 2);
    this.hashes = withRoom(this.hashes, this.size + 1);
    this.hashes[this.size] = hash;
    this.#slots[slot] = ++this.size;
    this.bounds[this.size] = end;
    if (2 * this.size > mask) this.#grow();
    return this.size - 1;
  }

  #holds(value: number, start: number, end: number): boolean {
    const { characters, startsWord, bounds } = this;
    if (bounds[value + 1] - bounds[value] !== end - start) return false;
    for (let at = start, own = bounds[value]; at < end; at++, own++) {
      if (characters[at] !== characters[own] || startsWord[at] !== startsWord[own]) return false;
    }
    return true;
  }

  #grow(): void {
    const slots = (this.#slots = new Int32Array(2 * this.#slots.length));
    for (let value = 0; value < this.size; value++) {
      let slot = this.hashes[value] & (slots.length - 1);
      while (slots[slot] > 0) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = value + 1;
    }
  }
}
