export type DecimalMark = '.' | ',';

// Groups of three, or of two and then three as in India. A leading zero rules grouping out.
const spelled = (mark: string, group: string): RegExp =>
  new RegExp(
    `^(?=${mark}?\\d)(\\d*|[1-9]\\d{0,2}([${group} '’])(?:\\d{3}\\2)*\\d{3}|[1-9]\\d?(?:,\\d\\d)+,\\d{3}(?!,))` +
      `(?:${mark}(\\d*))?([eE][-+]?\\d+)?$`,
  );

const patterns: Readonly<Record<DecimalMark, RegExp>> = { '.': spelled('\\.', ','), ',': spelled(',', '.') };

/** A number as people spell it, in the spelling of a program, if it can be read with this decimal mark. */
export function plainNumber(text: string, mark: DecimalMark): string | undefined {
  // Turns full-width digits and no-break spaces into plain ones, but would also make 10² into 102.
  const normal = text.replace(/[\uFF08-\uFF19\u00A0\u2009\u202F]/g, (character) => character.normalize('NFKC'));
  // The dash of a price such as `5,-` stands for no cents, and is no minus.
  const plain = normal.trim().replace(/(?<=\d[.,])[-–—]{1,2}$/, '');
  const negative = /^[-−–](.*)$|^(.*)[-−]$|^\((.*)\)$/.exec(plain);
  const match = patterns[mark].exec(negative ? (negative[1] ?? negative[2] ?? negative[3]) : plain.replace(/^\+/, ''));
  if (!match || (mark === ',' && match[1].includes(','))) return undefined;
  const [, whole, , fraction, exponent = ''] = match;
  return `${negative ? '-' : ''}${whole.replace(/\D/g, '') || '0'}${fraction ? `.${fraction}` : ''}${exponent}`;
}

export const isPointFraction = (text: string): boolean => /^-?\d+\.\d+$/.test(text);

/** From twelve digits on, a spreadsheet saves a plain number as it shows it: `1.23457E+11`. */
export const isShortened = (plain: string): boolean => /^-?\d\.\d{1,5}E\+1[1-9]$/.test(plain);

/** The commonest case by far, without a pattern: up to 15 digits and nothing else. */
export function smallInteger(text: string): number | undefined {
  if (text.length > 15) return undefined;
  let value = 0;
  for (let at = 0; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 0x30;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  return value;
}
