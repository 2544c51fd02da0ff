export const APOSTROPHE = 0x27;
const EQUALS = 0x3d;
const PLUS = 0x2b;
const MINUS = 0x2d;
const AT = 0x40;

// Text that already has apostrophes gets one more, so that taking one off is always right.
const formula = /^'*(?:=|[-+@].*?(?:[|!]|\p{L}\())/su;

const SIGNS_OF_FORMULA = new Uint8Array(256).map((_, byte) => Number('=|!('.includes(String.fromCharCode(byte))));

export function mayStartFormula(code: number): boolean {
  return code === EQUALS || code === PLUS || code === MINUS || code === AT || code === APOSTROPHE;
}

/** Puts `'` before text that a spreadsheet would execute. */
export const guardFormula = (text: string): string =>
  mayStartFormula(text.charCodeAt(0)) && formula.test(text) ? `'${text}` : text;

/** The same test on UTF-8. A negative number has none of the signs that every formula has, and needs no string. */
export function isFormulaAt(bytes: Buffer, start: number, end: number): boolean {
  let at = start;
  while (at < end && SIGNS_OF_FORMULA[bytes[at]] === 0) at++;
  return at < end && formula.test(bytes.toString('utf8', start, end));
}

/** For text that starts with an apostrophe. */
export const unguardFormula = (text: string): string => (formula.test(text) ? text.slice(1) : text);
