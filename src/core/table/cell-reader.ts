import { dateOfTimestamp, timestampOfDate } from '../time/calendar.js';
import { plainNamedDate } from '../time/named-dates.js';
import { isNested } from '../values/cast.js';
import { decimalDigits } from '../values/decimal.js';
import { fromJson, parseJson } from '../json/index.js';
import { BadValue, quote } from '../diagnostics/problems.js';
import { scalarParserOf } from '../values/scalar-parse.js';
import { type DataType, type Field, isNumeric, TIMESTAMP } from '../values/types.js';
import type { Value } from '../values/values.js';
import { type Choice, choiceOf, type Convention, describeConvention, isPlainFraction, judge } from './conventions.js';
import { type Cell, isFilled, type TypedCell } from './grid.js';
import { CURRENCY_HINT, type Habits, PERCENT_HINT, type Wording } from './habits.js';
import { type DecimalMark, isPointFraction, isShortened, smallInteger } from './numbers.js';
import { type Amount, amountIn, hundredthOf, isMoney, PERCENT } from './units.js';

/** What the user, or the kind of file, says about how values are spelled. */
export interface Spelling extends Wording {
  readonly decimal?: DecimalMark;
  /** Reads a date or a time by the user's pattern, and throws BadValue where it does not fit. */
  readonly readDate?: (text: string) => bigint;
  /** Texts that mean NULL. */
  readonly nulls?: readonly string[];
  /** `1.234` is a fraction unless other values say otherwise, as it is where commas separate the cells. */
  readonly prefersPoint?: boolean;
}

type Parser = (text: string) => Value;

const booleanWords = new Map<string, boolean>([
  ...'on oui vrai ja wahr si sí sì sim verdadero'.split(' ').map((word) => [word, true] as const),
  ...'off non faux nein nee falsch não falso'.split(' ').map((word) => [word, false] as const),
]);

/** Reads a cell that is not empty as a value of a type other than STRING. Throws BadValue. */
export function cellReader(
  field: Field,
  convention: Convention | null,
  habits: Habits,
  spelling: Spelling,
): (cell: Cell) => Value {
  const { type } = field;
  const parse = plainParser(type);
  const choice = choiceOf(field);
  const parseSpelled = choice ? spelledParser(field, choice, convention, habits, spelling) : parse;
  const takesInteger = type.kind === 'INT' || type.kind === 'DOUBLE';
  return (cell) => {
    if (typeof cell !== 'string') return readTyped(cell, type, parse);
    return (takesInteger ? smallInteger(cell) : undefined) ?? (isFilled(cell) ? parseSpelled(cell) : null);
  };
}

/** Reads a spreadsheet's cell into a STRING column. Only one that is declared keeps an error such as `#N/A` as text. */
export function textReader({ decimal }: Spelling, isDeclared: boolean): (cell: Cell) => string {
  return (cell) => {
    if (typeof cell === 'string') return cell;
    if (cell.kind === 'error' && (!isDeclared || cell.fault !== undefined)) throw errorIn(cell);
    // As the numbers that were typed in as text are spelled.
    return cell.kind === 'number' && decimal === ',' ? cell.text.replace('.', ',') : cell.text;
  };
}

const errorIn = ({ text, fault }: TypedCell): BadValue => new BadValue(fault ?? `the cell holds the error ${text}`);

function readTyped(cell: TypedCell, type: DataType, parse: Parser): Value {
  const { kind, text } = cell;
  if (kind === 'error') throw errorIn(cell);
  if (kind !== 'number') return parse(text);
  if (type.kind === 'DATE' || type.kind === 'TIMESTAMP') throw notADate(text, type);
  return parse(type.kind === 'DECIMAL' && /[.e]/.test(text) ? decimalDigits(Number(text), type.scale) : text);
}

/** For the spelling that this project writes. */
export function plainParser(type: DataType): Parser {
  if (type.kind === 'JSON') return (text) => parseJson(text);
  if (isNested(type)) {
    const read = fromJson(type, true);
    return (text) => read(parseJson(text));
  }
  const parse = scalarParserOf(type, true);
  if (type.kind === 'BOOLEAN') return (text) => booleanWords.get(text.trim().toLowerCase()) ?? parse(text);
  if (type.kind !== 'DATE') return parse;
  const parseInstant = scalarParserOf(TIMESTAMP);
  return (text) => (text.length <= 10 ? parse(text) : wholeDay(parseInstant(text) as bigint, text));
}

function wholeDay(instant: bigint, text: string): string {
  const date = dateOfTimestamp(instant);
  if (timestampOfDate(date) === instant) return date;
  throw new BadValue(`${quote(text)} has a time of day, which a DATE would lose; declare the column as TIMESTAMP`);
}

function notADate(text: string, { kind }: DataType): BadValue {
  if (!/\d/.test(text)) return new BadValue(`${quote(text)} is not a ${kind}`);
  const advice = /^\d{5}(?:\.\d+)?$/.test(text)
    ? "it looks like a spreadsheet's serial number, so format the cells as dates and save the file again"
    : `if it is one, set "dateFormat"${/\p{L}{3}/u.test(text) ? ' or "language"' : ''}`;
  return new BadValue(`${quote(text)} is not a ${kind}; ${advice}`);
}

/** Throws unless the column's amounts may have this sign. */
function checkUnit(text: string, { unit }: Amount, habits: Habits, { currency, percent }: Spelling): void {
  const wanted = habits.unit ?? (unit === PERCENT ? unit : currency);
  if (wanted === undefined) {
    throw new BadValue(
      `${quote(text)} has a currency, and the column's first rows have none; set "currency" to allow it`,
    );
  }
  if (unit !== wanted) {
    const advice = currency === undefined && ![unit, wanted].includes(PERCENT) ? `; ${CURRENCY_HINT}` : '';
    throw new BadValue(`${quote(text)} does not fit this column, which is in ${wanted}${advice}`);
  }
  if (unit === PERCENT && percent === undefined)
    throw new BadValue(`${quote(text)} has a percent sign; ${PERCENT_HINT}`);
}

function spelledParser(
  field: Field,
  choice: Choice,
  known: Convention | null,
  habits: Habits,
  spelling: Spelling,
): Parser {
  const { type } = field;
  const parse = plainParser(type);
  const isNumber = isNumeric(type);
  const { readDate } = spelling;
  const months = { language: spelling.language, likely: habits.languages };

  function conventionOf(text: string, amount: Amount | undefined): Convention {
    const [bare, prefersPoint] = [amount?.number ?? text, spelling.prefersPoint && !isMoney(amount)];
    const verdict = judge(bare, field, choice, prefersPoint);
    if (typeof verdict === 'object') return verdict.convention;
    if (verdict === 'either' || isPlainFraction(bare, field, prefersPoint)) return choice.conventions[0];
    throw new BadValue(`${quote(text)} can be read in two ways; ${choice.hint}`);
  }

  function plainOf(text: string): string | undefined {
    const amount = isNumber ? amountIn(text) : undefined;
    const bare = amount?.number ?? text;
    const convention = known ?? conventionOf(text, amount);
    const plain = choice.plain(bare, convention);
    if (plain === undefined && choice.conventions.some((other) => choice.plain(bare, other) !== undefined)) {
      throw new BadValue(`${quote(text)} does not fit this column, which has ${describeConvention(convention)}`);
    }
    if (!amount || plain === undefined) return plain;
    checkUnit(text, amount, habits, spelling);
    return amount.unit === PERCENT && spelling.percent === 'fraction' ? hundredthOf(plain) : plain;
  }

  function readSpelled(text: string): Value {
    const plain = (isNumber ? undefined : plainNamedDate(text, months)) ?? plainOf(text);
    if (plain === undefined && !isNumber) throw notADate(text, type);
    if (type.kind === 'INT' && isShortened(plain ?? '')) {
      throw new BadValue(
        `${quote(text)} has lost digits, as a long number does in a spreadsheet; save the column as text`,
      );
    }
    try {
      return parse(plain ?? text);
    } catch (error) {
      if (!(error instanceof BadValue) || plain === undefined) throw error;
      throw new BadValue(error.message.replace(quote(plain), quote(text)));
    }
  }

  if (isNumber) return (text) => (known === '.' && isPointFraction(text) ? parse(text) : readSpelled(text));
  const isIso = (text: string): boolean => /^\d{4}-\d\d-\d\d(?:$|[ T]\d[\d:.]*Z?$)/.test(text);
  if (!readDate) return (text) => (isIso(text) ? parse(text) : readSpelled(text));
  return (text) => {
    let instant: bigint;
    try {
      instant = readDate(text.trim());
    } catch (error) {
      // One pattern serves all columns, so one that holds ISO dates or adds a time still reads.
      if (!(error instanceof BadValue)) throw error;
      if (choice.conventions.some((each) => choice.plain(text, each)) || plainNamedDate(text, months))
        return readSpelled(text);
      throw error;
    }
    return type.kind === 'DATE' ? wholeDay(instant, text) : instant;
  };
}
