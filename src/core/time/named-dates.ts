import { makeDate } from './calendar.js';
import { meaningsOfWeekday, type MonthLanguage, monthNamed } from './month-names.js';

/** A date whose month is a word, as it was written. */
export interface NamedDate {
  readonly year: string;
  readonly name: string;
  readonly day: string;
  readonly weekday?: string;
  readonly time?: string;
}

/** Anything longer is no date, which also keeps the patterns quick. */
const LONGEST_DATE = 100;

const weekday = String.raw`(?:(?<weekday>\p{L}[\p{L}\p{M}.'’ -]*?),? (?:den |le |el |dnia )?)??`;
const day = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.)?`;
const name = String.raw`(?<name>\p{L}[\p{L}\p{M}.'’׳॰: -]*?(?: \d\d?(?=,))?)`;
const word = String.raw`(?<name>\p{L}[\p{L}\p{M}]*\.?)`;
const year = String.raw`(?:del? )?(?<year>\d{4})(?:\.| ?(?:года|року|[гржr]\.?|թ\.))?`;
const time = String.raw`(?:(?:,? +|T)(?:(?:at|à|um|om|a las?|alle(?: ore)?|às|kl\.?|klo|[ovв]) )?(?<time>\d.*))?$`;

let spellings: readonly RegExp[] | undefined;

const compileSpellings = (): RegExp[] =>
  [
    String.raw`^${weekday}${day}[- /]?(?:of |de )?${name},?[- /]?${year}`,
    String.raw`^${weekday}${word}[- /]${day},?[- /]${year}`,
    String.raw`^(?<year>\d{4})(?:\. gada| m\.|\.)?[- /]${name}[- /]${day}(?: d\.)?`,
    String.raw`^(?<year>\d{4})\. g(?:ada|\.) ${day} ${name}`,
  ].map((date) => new RegExp(date + time, 'iu'));

export function namedDateIn(text: string, language?: string): NamedDate | undefined {
  if (text.length > LONGEST_DATE || /^\s*\d+(?:[-/.] ?\d|$)/.test(text)) return undefined;
  const trimmed = text.replace(/\s+/g, ' ').trim();
  for (const spelling of (spellings ??= compileSpellings())) {
    const date = spelling.exec(trimmed)?.groups as NamedDate | undefined;
    if (date && (date.weekday === undefined || meaningsOfWeekday(date.weekday, language).size > 0)) return date;
  }
  return undefined;
}

const twentyFourHours = (written: string): string =>
  written.replace(
    /^(0?[1-9]|1[0-2])(:[\d:.]+)? ?([ap])\.?m\.?/i,
    (_, hour: string, rest: string | undefined, half: string) =>
      `${(Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0)}${rest ?? ':00'}`,
  );

/** In ISO order, if there is such a day. */
export function isoDate(parts: Pick<NamedDate, 'year' | 'day' | 'time'>, month: number): string | undefined {
  const date = makeDate(Number(parts.year), month, Number(parts.day));
  return date && (parts.time === undefined ? date : `${date} ${twentyFourHours(parts.time)}`);
}

/** A date with a month's name, and perhaps a time, in ISO order. Throws BadValue where the name may be two months. */
export function plainNamedDate(text: string, known: MonthLanguage): string | undefined {
  const date = namedDateIn(text, known.language);
  const month = date && monthNamed(date.name, known);
  return date && month ? isoDate(date, month) : undefined;
}
