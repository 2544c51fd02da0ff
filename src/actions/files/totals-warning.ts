import type { RunContext } from '../../plugin/index.js';

const label = /^[\s",;|]*(?:grand total|totals?|totaux|sum|summe|gesamt)\s*(?:[\t",:;|]|$)/i;

/** A row of totals fits its columns as any other does, and only the user knows whether it is wanted. */
export function warnOfTotals(run: RunContext, file: string, lastRow: string): void {
  if (!label.test(lastRow)) return;
  run.warn(
    'totals-row',
    `the last row of ${file} looks like a row of totals, and was read as data; a Filter can remove it`,
  );
}

/** The last line of some CSV that holds more than separators. */
export const lastLineOf = (text: string): string =>
  text.split(/[\r\n]/).findLast((line) => /[^\s,;|]/.test(line)) ?? '';
