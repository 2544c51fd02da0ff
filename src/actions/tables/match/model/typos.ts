import type { Dictionary } from './dictionary.js';

/** The fewest insertions, deletions, replacements and swaps between two stretches, or `most + 1` if that is more. */
function edits(text: Uint16Array, at: number, end: number, other: number, otherEnd: number, most: number): number {
  for (; at < end && other < otherEnd && text[at] === text[other]; at++) other++;
  const gap = Math.abs(end - at - (otherEnd - other));
  if (at === end || other === otherEnd || gap > most) return Math.min(gap, most + 1);
  if (most === 0) return 1;
  const isSwap = at + 1 < end && other + 1 < otherEnd && text[at] === text[other + 1] && text[at + 1] === text[other];
  return (
    1 +
    Math.min(
      edits(text, at + 1, end, other + 1, otherEnd, most - 1),
      edits(text, at + 1, end, other, otherEnd, most - 1),
      edits(text, at, end, other + 1, otherEnd, most - 1),
      isSwap ? edits(text, at + 2, end, other + 2, otherEnd, most - 1) : most,
    )
  );
}

/** 1 for the same characters, less for a slip or two of the hand, and 0 beyond that. */
export function typoSimilarity({ characters, bounds }: Dictionary, first: number, second: number): number {
  const length = Math.max(bounds[first + 1] - bounds[first], bounds[second + 1] - bounds[second]);
  const most = length < 3 ? 0 : length < 6 ? 1 : 2;
  const slips = edits(characters, bounds[first], bounds[first + 1], bounds[second], bounds[second + 1], most);
  return slips > most ? 0 : 1 - (1.5 * slips) / Math.min(length, 30);
}
