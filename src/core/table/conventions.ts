import { Mistake, quote } from '../diagnostics/problems.js';
import { parseWholeNumber } from '../values/scalar-parse.js';
import { type Field, isNumeric } from '../values/types.js';
import { type DateOrder, plainDate } from './dates.js';
import { type DecimalMark, isPointFraction, plainNumber } from './numbers.js';
import { amountIn, isMoney } from './units.js';

/** How a column spells what could be read in two ways. */
export type Convention = DecimalMark | DateOrder;

/** Two ways to read a kind of value, and the parameter that decides between them. */
export interface Choice {
  readonly param: 'decimal' | 'dateFormat';
  readonly conventions: readonly [Convention, Convention];
  readonly hint: string;
  plain(text: string, convention: Convention): string | undefined;
}

const numbers: Choice = {
  param: 'decimal',
  conventions: ['.', ','],
  hint: 'set "decimal" to "." or to ",", whichever stands before the fraction',
  plain: plainNumber,
};

const dates: Choice = {
  param: 'dateFormat',
  conventions: ['day-first', 'month-first'],
  hint: 'set "dateFormat", such as "dd/MM/yyyy" or "MM/dd/yyyy"',
  plain: plainDate,
};

export const choiceOf = ({ type }: Field): Choice | undefined =>
  isNumeric(type) ? numbers : type.kind === 'DATE' || type.kind === 'TIMESTAMP' ? dates : undefined;

export const describeConvention = (convention: Convention): string =>
  ({ '.': 'a decimal point', ',': 'a decimal comma', 'day-first': 'the day first', 'month-first': 'the month first' })[
    convention
  ];

/** `spelling` where the text can be read in one way only, `type` where only one way gives a value of the type. */
type Ground = 'spelling' | 'type';

export type Verdict = { readonly convention: Convention; readonly ground: Ground } | 'either' | 'ambiguous';

/** What one value says about its column's convention. */
export function judge(text: string, { type }: Field, { plain, conventions }: Choice, prefersPoint = false): Verdict {
  const [first, second] = conventions.map((convention) => plain(text, convention));
  if (first === second) return 'either';
  if (first === undefined || second === undefined) {
    return { convention: conventions[first === undefined ? 1 : 0], ground: 'spelling' };
  }
  // Both fit only where one mark stands before three digits, so these are short.
  const whole = [first, second].map((number) => type.kind !== 'INT' || parseWholeNumber(number) !== undefined);
  // Between commas, `2.125` is as likely a fraction that does not belong in an INT as it is thousands.
  if (whole[1] && prefersPoint) return 'ambiguous';
  return whole[0] === whole[1] ? 'ambiguous' : { convention: conventions[whole.indexOf(true)], ground: 'type' };
}

/** Settles a value that fits both ways, where nothing else does. */
export const isPlainFraction = (text: string, { type }: Field, prefersPoint = false): boolean =>
  prefersPoint && type.kind !== 'INT' && isNumeric(type) && !text.includes(',');

interface Sighting {
  readonly text: string;
  readonly line: number;
}

/** What the values of one column have shown so far. */
export class Evidence {
  readonly seen: Record<Ground, Map<Convention, Sighting>> = { spelling: new Map(), type: new Map() };
  ambiguous?: Sighting & { readonly bare: string };

  constructor(
    readonly field: Field,
    readonly choice: Choice,
    private readonly prefersPoint?: boolean,
  ) {}

  add(text: string, line: number): void {
    if (this.seen.spelling.has('.') && isPointFraction(text)) return;
    const amount = this.choice === numbers ? amountIn(text) : undefined;
    const bare = amount?.number ?? text;
    const prefersPoint = this.prefersPoint && !isMoney(amount);
    const verdict = judge(bare, this.field, this.choice, prefersPoint);
    if (verdict === 'either') return;
    if (verdict === 'ambiguous') {
      if (!isPlainFraction(bare, this.field, prefersPoint)) this.ambiguous ??= { text, bare, line };
    } else if (!this.seen[verdict.ground].has(verdict.convention)) {
      this.seen[verdict.ground].set(verdict.convention, { text, line });
    }
  }

  /** The column's own values count first, then what the file's other columns agree on. Undefined if it is all one. */
  decide(columns: readonly Evidence[], label: string): Convention | undefined {
    const { field, choice } = this;
    const show = ({ text, line }: Sighting): string => `${quote(text)} at ${label}:${line}`;
    const refuse = (code: string, message: string): Mistake =>
      new Mistake(code, `in column "${field.name}", ${message}`, { param: ['columns', field.name], hint: choice.hint });
    for (const ground of ['spelling', 'type'] as const) {
      const own = [...this.seen[ground]];
      if (own.length > 1) {
        const both = own.map(([convention, sighting]) => `${show(sighting)} has ${describeConvention(convention)}`);
        throw refuse('mixed-spellings', `${both.join(' but ')}; "${choice.param}" decides`);
      }
      if (own.length === 1) return own[0][0];
      const others = choice.conventions.filter((each) => columns.some(({ seen }) => seen[ground].has(each)));
      if (others.length === 1) return others[0];
    }
    if (!this.ambiguous) return undefined;
    const readings = choice.conventions.map((each) => choice.plain(this.ambiguous?.bare ?? '', each)).join(' or ');
    throw refuse('ambiguous-spelling', `${show(this.ambiguous)} could be ${readings}; "${choice.param}" decides`);
  }
}
