const WHOLE = 60;
const CONTEXT = 20;
const MOST_CHARACTERS = 300;

const isLowSurrogate = (text: string, index: number): boolean => /[\udc00-\udfff]/.test(text.charAt(index));

/** Two texts without what they share at either end, but for some context, so that what differs can be seen. */
export function excerptsOf(before: string, after: string): [before: string, after: string] {
  if (Math.max(before.length, after.length) <= WHOLE) return [before, after];
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  const excerpt = (text: string): string => {
    let from = Math.max(0, start - CONTEXT);
    let to = Math.min(text.length - Math.max(0, end - CONTEXT), from + MOST_CHARACTERS);
    if (isLowSurrogate(text, from)) from--;
    if (isLowSurrogate(text, to)) to++;
    return (from > 0 ? '…' : '') + text.slice(from, to) + (to < text.length ? '…' : '');
  };
  return [excerpt(before), excerpt(after)];
}
