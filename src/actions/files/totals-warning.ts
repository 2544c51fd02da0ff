import type { RunContext } from '../../plugin/index.js';

const note = /^[\s",;|]*(?:(?:sources?|notes?|quellen?|fuente|fonte)\s*:|\(c\)|\xc2?©)/i;
const total = /^[\s",;|]*(?:grand total|totals?|totaux|sum|summe|gesamt)\s*(?:[\t",:;|]|$)/i;

/** A row of totals, or a footnote padded with separators, fits its columns as any other does, and only the user knows whether it is wanted. */
export function warnOfTotals(run: RunContext, file: string, lastRow: string): void {
  const what = total.test(lastRow) ? 'a row of totals' : note.test(lastRow) ? 'a footnote' : undefined;
  if (!what) return;
  run.warn('totals-row', `the last row of ${file} looks like ${what}, and was read as data; a Filter can remove it`);
}

/** The last line of some CSV that holds more than separators. */
export const lastLineOf = (text: string): string =>
  text.split(/[\r\n]/).findLast((line) => /[^\s,;|]/.test(line)) ?? '';
