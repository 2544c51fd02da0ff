import { hashOf, maskFor } from './arrays.js';
import { type Dictionary, isDigit, isIdeograph } from './dictionary.js';
import type { Pace } from './pace.js';
import { typoSimilarity } from './typos.js';

/** Of a longer text only the start is compared. */
export const MOST_CHARACTERS = 400;
/** At 1, a text that the other contains would be as good as equal. */
const CONTAINMENT = 0.3;
/** A code is a word with a digit that is at least this long, and that at most this many values have. */
const [SHORTEST_CODE, RARE_CODE] = [5, 3];

export type Similarity = (first: number, second: number) => number;

/** Puts a hash of each of the value's trigrams in `grams`, and gives their number. Ideographs go in ones and twos. */
function gramsOf(
  { characters, startsWord, bounds }: Dictionary,
  value: number,
  mask: number,
  grams: Int32Array,
): number {
  const start = bounds[value];
  const end = Math.min(bounds[value + 1], start + MOST_CHARACTERS);
  let count = 0;
  const hash = (first: number, second: number, third: number): number =>
    (Math.imul(Math.imul(first, 0x3d4d51cb) + Math.imul(second, 0x10dcd) + third, 0x9e3779b1) >>> 12) & mask;
  for (let at = start; at < end; at++) {
    const code = characters[at];
    const before = startsWord[at] === 1 ? 0 : characters[at - 1];
    const after = at + 1 === end || startsWord[at + 1] === 1 ? 0 : characters[at + 1];
    if (code > 0x1000 && isIdeograph(code)) {
      grams[count++] = hash(1, code, 1);
      if (after !== 0) grams[count++] = hash(1, code, after);
    } else grams[count++] = hash(before, code, after);
  }
  return count;
}

/** Puts a hash of each run of digits in `numbers`, and gives their number; none for a value that is all digits. */
function numbersOf({ characters, startsWord, bounds }: Dictionary, value: number, numbers: Int32Array): number {
  const end = Math.min(bounds[value + 1], bounds[value] + MOST_CHARACTERS);
  let [count, hasLetters] = [0, false];
  for (let at = bounds[value]; at < end;) {
    if (!isDigit(characters[at])) {
      hasLetters = true;
      at++;
      continue;
    }
    let number = 0;
    do number = (Math.imul(number, 10) + characters[at++] - 48) | 0;
    while (at < end && startsWord[at] === 0 && isDigit(characters[at]));
    // House 12b is another than house 12.
    const hasSuffix = at < end && startsWord[at] === 0 && (at + 1 === end || startsWord[at + 1] === 1);
    numbers[count++] = hasSuffix ? number ^ (characters[at] << 16) : number;
  }
  return hasLetters ? count : 0;
}

function hasOneMore(own: Int32Array, ownCount: number, others: Int32Array, otherCount: number): boolean {
  for (let at = 0; at < ownCount; at++) {
    let other = 0;
    while (other < otherCount && others[other] !== own[at]) other++;
    if (other === otherCount) return true;
  }
  return false;
}

/** Calls `see` for each long word with a digit, such as a model number, until it gives true. */
function someCode(dictionary: Dictionary, value: number, see: (start: number, end: number) => boolean): boolean {
  const { characters, bounds } = dictionary;
  const end = Math.min(bounds[value + 1], bounds[value] + MOST_CHARACTERS);
  for (let start = bounds[value], stop; start < end; start = stop) {
    stop = dictionary.wordEnd(start, end);
    if (stop - start < SHORTEST_CODE) continue;
    let at = start;
    while (at < stop && !isDigit(characters[at])) at++;
    if (at < stop && see(start, stop)) return true;
  }
  return false;
}

/** Whether the value has these characters from the start of one of its words on, whatever stands between them. */
function spells({ characters, startsWord, bounds }: Dictionary, value: number, start: number, end: number): boolean {
  const last = Math.min(bounds[value + 1], bounds[value] + MOST_CHARACTERS) - (end - start);
  for (let at = bounds[value]; at <= last; at++) {
    if (startsWord[at] === 0) continue;
    let same = 0;
    while (start + same < end && characters[at + same] === characters[start + same]) same++;
    if (start + same === end) return true;
  }
  return false;
}

/**
 * The cosine of two texts' trigrams, each weighted by its rarity, or their nearness as typos if that is greater. A rare
 * code that both have raises it, and numbers that differ lower it: house 12 is not house 14, however long the street.
 */
export async function textSimilarity(dictionary: Dictionary, pace: Pace, share: number): Promise<Similarity> {
  const { size, characters, bounds } = dictionary;
  const mask = maskFor(16 * bounds[size], 18);
  const grams = new Int32Array(2 * MOST_CHARACTERS);
  const [weights, seenIn] = [new Float32Array(mask + 1), new Int32Array(mask + 1).fill(-1)];
  const codeMask = maskFor(16 * size, 24);
  const codeCounts = new Uint8Array(codeMask + 1);
  await pace.each(size, share / 2, (value) => {
    for (let at = gramsOf(dictionary, value, mask, grams) - 1; at >= 0; at--) {
      if (seenIn[grams[at]] !== value) weights[grams[at]]++;
      seenIn[grams[at]] = value;
    }
    someCode(dictionary, value, (start, end) => {
      const slot = hashOf(characters, start, end) & codeMask;
      codeCounts[slot] = Math.min(255, codeCounts[slot] + 1);
      return false;
    });
  });
  weights.forEach((count, gram) => (weights[gram] = Math.log(1 + (size + 4) / (count + 1)) ** 2));

  /** `marks` has `mark` for the grams of the value last marked, and `counted` says which a sum already has. */
  const [marks, counted] = [seenIn.fill(0), new Int32Array(mask + 1)];
  let [mark, marked, sum] = [0, -1, 0];
  function markGrams(value: number): number {
    let total = 0;
    [marked, mark] = [value, mark + 1];
    for (let at = gramsOf(dictionary, value, mask, grams) - 1; at >= 0; at--) {
      if (marks[grams[at]] !== mark) total += weights[grams[at]];
      marks[grams[at]] = mark;
    }
    return total;
  }
  const norms = new Float32Array(size);
  await pace.each(size, share / 2, (value) => void (norms[value] = Math.sqrt(markGrams(value))));

  function cosine(first: number, second: number): number {
    if (second === marked && first !== marked) return cosine(second, first);
    if (first !== marked) markGrams(first);
    let shared = 0;
    sum++;
    for (let at = gramsOf(dictionary, second, mask, grams) - 1; at >= 0; at--) {
      const gram = grams[at];
      if (marks[gram] !== mark || counted[gram] === sum) continue;
      counted[gram] = sum;
      shared += weights[gram];
    }
    const [lesser, greater] = [Math.min(norms[first], norms[second]), Math.max(norms[first], norms[second])];
    return (shared / (lesser * greater)) * (greater / lesser) ** CONTAINMENT;
  }

  const sharesCode = (own: number, other: number): boolean =>
    someCode(
      dictionary,
      own,
      (start, end) =>
        codeCounts[hashOf(characters, start, end) & codeMask] <= RARE_CODE && spells(dictionary, other, start, end),
    );
  const [firstNumbers, secondNumbers] = [new Int32Array(MOST_CHARACTERS), new Int32Array(MOST_CHARACTERS)];

  return (first, second) => {
    const asTypo = typoSimilarity(dictionary, first, second);
    if (asTypo === 1) return 1;
    let similarity = Math.min(0.99, Math.max(asTypo, cosine(first, second)));
    if (similarity < 0.15) return similarity;
    const firsts = numbersOf(dictionary, first, firstNumbers);
    const seconds = firsts && numbersOf(dictionary, second, secondNumbers);
    if (seconds === 0) return similarity;
    if (sharesCode(first, second) || sharesCode(second, first)) similarity += (0.99 - similarity) / 2;
    const differ =
      hasOneMore(firstNumbers, firsts, secondNumbers, seconds) &&
      hasOneMore(secondNumbers, seconds, firstNumbers, firsts);
    if (!differ) return similarity;
    // Of several numbers, one may be a size or a year. A text's only number is what tells it from its neighbours.
    return (firsts === 1 && seconds === 1 ? 0.5 : 0.7) * similarity;
  };
}
