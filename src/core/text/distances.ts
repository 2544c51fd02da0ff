import { distance } from 'fastest-levenshtein';
import { BadValue } from '../diagnostics/problems.js';

// All of these count characters, not UTF-16 units or bytes.

/** The library compares 32 pairs at a time. */
const MOST_PAIRS_FOR_LEVENSHTEIN = 1e10;
const MOST_PAIRS = 25e6;

/** Both texts with each character as one unit, numbered from 0, and how many different ones there are. */
function numbered(name: string, left: string, right: string, mostPairs: number): [number[], number[], number] {
  if (left.length * right.length > mostPairs) {
    throw new BadValue(`texts of ${left.length} and ${right.length} characters are past the limit for ${name}`);
  }
  const numbers = new Map<string, number>();
  const numberOf = (character: string): number =>
    numbers.get(character) ?? numbers.set(character, numbers.size).size - 1;
  return [Array.from(left, numberOf), Array.from(right, numberOf), numbers.size];
}

export function levenshtein(left: string, right: string): number {
  const [first, second] = numbered('levenshtein', left, right, MOST_PAIRS_FOR_LEVENSHTEIN);
  const textOf = (numbers: number[]): string => numbers.map((number) => String.fromCharCode(number)).join('');
  return distance(textOf(first), textOf(second));
}

/** Swapping two neighbours is one edit too, and they may be edited again: the method of Lowrance and Wagner. */
export function damerauLevenshtein(left: string, right: string): number {
  const [first, second, characters] = numbered('damerau_levenshtein', left, right, MOST_PAIRS);
  if (first.length === 0 || second.length === 0) return first.length + second.length;
  const width = second.length + 1;
  const edits = new Int32Array((first.length + 1) * width);
  for (let column = 0; column < width; column++) edits[column] = column;
  const lastRows = new Int32Array(characters);
  for (let row = 1; row <= first.length; row++) {
    edits[row * width] = row;
    let lastColumn = 0;
    for (let column = 1; column < width; column++) {
      const [at, lastRow] = [row * width + column, lastRows[second[column - 1]]];
      const isSame = first[row - 1] === second[column - 1];
      edits[at] = Math.min(edits[at - width - 1] + Number(!isSame), edits[at - 1] + 1, edits[at - width] + 1);
      if (lastRow > 0 && lastColumn > 0) {
        const swapped = edits[(lastRow - 1) * width + lastColumn - 1] + (row - lastRow) + (column - lastColumn) - 1;
        edits[at] = Math.min(edits[at], swapped);
      }
      if (isSame) lastColumn = column;
    }
    lastRows[first[row - 1]] = row;
  }
  return edits[edits.length - 1];
}

export function hamming(left: string, right: string): number {
  const [first, second] = [[...left], [...right]];
  if (first.length === second.length) return first.filter((character, at) => character !== second[at]).length;
  throw new BadValue(`hamming needs texts of one length, not of ${first.length} and ${second.length} characters`);
}

function jaroOf(first: readonly number[], second: readonly number[]): number {
  const reach = Math.max(0, (Math.max(first.length, second.length) >> 1) - 1);
  const isTaken = new Uint8Array(second.length);
  const matched = first.filter((character, at) => {
    for (let other = Math.max(0, at - reach); other <= at + reach && other < second.length; other++) {
      if (isTaken[other] === 0 && second[other] === character) return (isTaken[other] = 1);
    }
    return false;
  });
  const { length } = matched;
  if (length === 0) return 0;
  const displaced = second.filter((_, at) => isTaken[at]).filter((character, at) => character !== matched[at]).length;
  return (length / first.length + length / second.length + (length - (displaced >> 1)) / length) / 3;
}

/** From 0 to 1. An empty text is like no other. */
export function jaro(left: string, right: string): number {
  const [first, second] = numbered('jaro_similarity', left, right, MOST_PAIRS);
  return jaroOf(first, second);
}

/** As `jaro`. Above 0.7, each of up to four first characters that agree closes a tenth of the gap to 1. */
export function jaroWinkler(left: string, right: string): number {
  const [first, second] = numbered('jaro_winkler_similarity', left, right, MOST_PAIRS);
  const similarity = jaroOf(first, second);
  let prefix = 0;
  while (prefix < Math.min(4, first.length) && first[prefix] === second[prefix]) prefix++;
  return similarity > 0.7 ? similarity + prefix * 0.1 * (1 - similarity) : similarity;
}

/** The share of all their different characters that both have. */
export function jaccard(left: string, right: string): number {
  const [first, second] = [new Set(left), new Set(right)];
  const shared = [...first].filter((character) => second.has(character)).length;
  return shared === 0 ? 0 : shared / (first.size + second.size - shared);
}
