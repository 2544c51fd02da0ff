import { Failure, Mistake, quote } from '../diagnostics/problems.js';
import { amountIn } from '../table/units.js';
import type { DataType, UndeclaredText } from './types.js';

// As text, 9 follows 100. A column that nobody declared may be meant either way, so it has an order only where the two
// agree. The check asks that of the values that the reader sampled, and the run of all that it orders.

const NUMERAL = /^\s*[-+]?(?:\d[\d.,' \u00A0\u202F]*|\.\d+)(?:[eE][-+]\d+|(?<=\.\d+)[eE]\d+)?\s*$/;

/** As in `03/02/2026`, `3 févr. 2026` or `Feb 3, 2026`. */
const YEAR_LAST =
  /^(?:\d\d?\/\d\d?\/\d\d|(?:\d\d?[/.-] ?\d\d?[/.-] ?|\d\d?(?:er|\.| de)?[ -]\p{L}{3,}\.?(?: de)?[ -]|\p{L}{3,9}\.? \d\d?, )(?:19|20)\d\d)(?:$|,? \d\d?:| г)/u;
const AMOUNT = /\p{Sc}|%$|^\(|^[A-Z]{3} .?\d| [A-Z]{3}$/u;

/** What such a date counts as. No two of them are sure to have the order of their texts. */
const A_DATE = -Infinity;

const [NINE, SPACE, COMMA] = ['9', ' ', ','].map((character) => character.charCodeAt(0));

/** Whether it is plainly no number, amount or date, by its first, its fourth and its sixth last character or byte. */
export const isPlainWord = (first: number, fourth: number, sixthLast: number): boolean =>
  first > NINE && first < 0x80 && fourth !== SPACE && sixthLast !== COMMA;

/** The number that a text looks like, as in `9`, `-1.5`, `12,5`, `1,200` or `(€5)`. NaN for a word. */
export function apparentNumber(text: string): number {
  if (text.length > 64 || isPlainWord(text.charCodeAt(0), text.charCodeAt(3), text.charCodeAt(text.length - 6)))
    return NaN;
  const number = NUMERAL.test(text) ? numberOf(text) : NaN;
  if (!Number.isNaN(number)) return number;
  if (YEAR_LAST.test(text)) return A_DATE;
  if (!AMOUNT.test(text)) return NaN;
  const digits = (amountIn(text)?.number ?? text).replace(/^\((.*)\)$/, '-$1');
  return NUMERAL.test(digits) ? numberOf(digits) : NaN;
}

function numberOf(text: string): number {
  const plain = Number(text);
  if (!Number.isNaN(plain)) return plain;
  const groups = /(?<=^\s*[-+]?[1-9]\d{0,2}(?:\D\d{3})*)[,' \u00A0\u202F](?=\d{3}(?!\d))|\.(?=.*,)/g;
  return Number(text.replace(groups, '').replace(',', '.'));
}

function ordersDiffer(left: string, right: string): boolean {
  const [first, second] = [apparentNumber(left), apparentNumber(right)];
  if (first === A_DATE || second === A_DATE) return first === second && left !== right;
  const difference = first - second;
  // Long codes of one width may be the same double.
  if (Number.isNaN(difference) || (difference === 0 && left.length === right.length)) return false;
  return difference === 0 || difference < 0 !== left < right;
}

const findDisagreement = (texts: readonly string[]): string[] | undefined => {
  const sorted = texts.toSorted();
  const at = sorted.findIndex((text, index) => index > 0 && ordersDiffer(sorted[index - 1], text));
  return at < 0 ? undefined : sorted.slice(at - 1, at + 1);
};

/** Keeps the few of many numerals that show whether their orders differ: the first and the last of each magnitude. */
export class Numerals {
  readonly #ranges = new Map<number, { first: string; last: string }>();

  /** Says whether the text is a numeral. */
  add(text: string): boolean {
    const number = apparentNumber(text);
    if (Number.isNaN(number)) return false;
    const magnitude = Number.isFinite(number) && number !== 0 ? Math.floor(Math.log10(Math.abs(number))) : 0;
    const shape = number === A_DATE ? A_DATE : (magnitude * 128 + text.search(/[1-9]/) + 1) * 2 + Number(number < 0);
    const range = this.#ranges.get(shape);
    if (!range) this.#ranges.set(shape, { first: text, last: text });
    else if (text < range.first) range.first = text;
    else if (text > range.last) range.last = text;
    return true;
  }

  /** Two whose orders differ, or else the least and the greatest. */
  telling(): string[] {
    return tellingOf(this.kept());
  }

  /** Adding these to others tells as much as adding all the numerals would. */
  kept(): string[] {
    return [...this.#ranges.values()].flatMap(({ first, last }) => [first, last]);
  }
}

function tellingOf(numerals: readonly string[]): string[] {
  const sorted = numerals.toSorted();
  return findDisagreement(sorted) ?? sorted.filter((_, index) => index === 0 || index === sorted.length - 1);
}

export const undeclaredOf = (type: DataType): UndeclaredText | undefined =>
  type.kind === 'STRING' ? type.undeclared : undefined;

/** The type of text that comes from either side. */
export function commonText(left: DataType, right: DataType): DataType {
  const [first, second] = [undeclaredOf(left), undeclaredOf(right)];
  if (!first || !second) return second ? right : left;
  const columns = [...new Set([...first.columns, ...second.columns])];
  return { kind: 'STRING', undeclared: { columns, numerals: tellingOf([...first.numerals, ...second.numerals]) } };
}

function refusal(kind: typeof Mistake, { columns }: UndeclaredText, pair: readonly string[]): Error {
  const [names, values] = [columns, pair].map((texts) => texts.map(quote).join(' and '));
  const subject = `no type is declared for ${names}`;
  const isDate = apparentNumber(pair[0]) === A_DATE;
  const reason = isDate
    ? 'look like dates, which as text do not follow the calendar'
    : 'have one order as text and another as numbers';
  return new kind('undeclared-order', `${subject}, and ${values} ${reason}`, {
    hint: `declare it in the reader's "columns", as in {${quote(columns[0])}: "${isDate ? 'DATE' : 'INT'}"}, or CAST it; STRING orders as text`,
  });
}

/** For the check. `others` are texts that the values will be compared with. */
export function checkOrderOf(type: DataType, others: readonly string[] = []): void {
  if (type.kind === 'ARRAY') checkOrderOf(type.element);
  if (type.kind === 'STRUCT') for (const field of type.fields) checkOrderOf(field.type);
  const undeclared = undeclaredOf(type);
  const pair = undeclared && findDisagreement([...undeclared.numerals, ...others]);
  if (pair) throw refusal(Mistake, undeclared, pair);
}

/** For the run. It is no bad row, since neither of the two is at fault. */
export function requireOneOrder(undeclared: UndeclaredText, left: string, right: string): void {
  if (ordersDiffer(left, right)) throw refusal(Failure, undeclared, [left, right]);
}

/** For a run that orders without a comparator. Gives the function that takes each batch's values of that type. */
export function orderWatcher(type: DataType): (values: readonly unknown[]) => void {
  const [undeclared, numerals] = [undeclaredOf(type), new Numerals()];
  return (values) => {
    if (!undeclared) return;
    for (const value of values) if (typeof value === 'string') numerals.add(value);
    const pair = findDisagreement(numerals.telling());
    if (pair) throw refusal(Failure, undeclared, pair);
  };
}
