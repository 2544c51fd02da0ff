import { dateOfDays, dayOfYear, daysOfParts, makeDate, makeTimestamp, partsOfDate, weekdayOf } from './calendar.js';
import { DAY_NAMES, MONTH_NAMES, isField, parseDatePattern } from './date-pattern.js';
import type { DateField, DateLetter, DatePart } from './date-pattern.js';
import { quotePattern, compilePattern } from '../pattern/index.js';
import { BadValue, quote } from '../diagnostics/problems.js';
import { meaningsOfWeekday, monthNamed } from './month-names.js';
import { instantWrittenIn } from './time-zones.js';

type Fields = Partial<Record<DateLetter, number>> & { zone?: string };

const namesOf = (names: readonly string[], count: number): string[] =>
  names.map((name) => (count === 4 ? name : name.slice(0, 3)).toLowerCase());

const offsets = [
  '[+-]\\d\\d(?:\\d\\d)?',
  '[+-]\\d{4}',
  '[+-]\\d\\d:\\d\\d',
  '[+-]\\d{4}(?:\\d\\d)?',
  '[+-]\\d\\d:\\d\\d(?::\\d\\d)?',
];

/** The words that a field takes, in the order of their numbers, if it is not written in digits. */
function wordsOf({ letter, count }: DateField): string[] | undefined {
  if ((letter === 'M' || letter === 'L') && count >= 3) return namesOf(MONTH_NAMES, count);
  if (letter === 'E') return namesOf(DAY_NAMES, count);
  return letter === 'a' ? ['am', 'pm'] : letter === 'G' ? ['ad'] : undefined;
}

const isZone = ({ letter }: DateField): boolean => 'XxZzOV'.includes(letter);

function syntaxOf(field: DateField): string {
  const { letter, count } = field;
  if (letter === 'X' || letter === 'x') return `${letter === 'X' ? 'Z|' : ''}${offsets[count - 1]}`;
  if (letter === 'Z' && count < 4) return offsets[1];
  if (isZone(field)) return '[A-Za-z][\\w/]*(?:-[A-Za-z]+)*(?:[+-][\\d:]+)?|[+-][\\d:]+';
  if (letter === 'S') return `\\d{1,${count}}`;
  if (letter === 'y') return count === 2 || count > 3 ? `\\d{${count}}` : `\\d{${count},4}`;
  return wordsOf(field)?.join('|') ?? `\\d{${count},${letter === 'D' ? 3 : 2}}`;
}

function numberOf(field: DateField, text: string): number {
  const words = wordsOf(field);
  if (words) return words.indexOf(text.toLowerCase()) + 1;
  if (field.letter === 'S') return Number(text.padEnd(6, '0').slice(0, 6));
  return Number(text) + (field.letter === 'y' && field.count === 2 ? 2000 : 0);
}

function dateOf({ y: year = 1970, M, L, d: day, D: ordinal, E: weekday }: Fields): string | undefined {
  const month = M ?? L;
  const counted = ordinal && year > 0 && year < 9999 ? dateOfDays(daysOfParts(year, 1, ordinal)) : undefined;
  const [, countedMonth, countedDay] = counted ? partsOfDate(counted) : [];
  const date = makeDate(year, month ?? countedMonth ?? 1, day ?? countedDay ?? 1);
  if (!date || (ordinal !== undefined && dayOfYear(date) !== ordinal)) return undefined;
  return weekday === undefined || weekdayOf(date) + 1 === weekday ? date : undefined;
}

function hourOf({ H, k, h, K, a: half }: Fields): number {
  const ofDay = H ?? (k === undefined ? undefined : k >= 1 && k <= 24 ? k % 24 : -1);
  if (ofDay !== undefined) return half === undefined || ofDay >= 12 === (half === 2) ? ofDay : -1;
  const ofHalf = K ?? (h === undefined ? 0 : h === 12 ? 0 : h || -1);
  return ofHalf < 0 || ofHalf > 11 ? -1 : ofHalf + (half === 2 ? 12 : 0);
}

function timestampOf(fields: Fields): bigint | undefined {
  const date = dateOf(fields);
  const time = { hour: hourOf(fields), minute: fields.m ?? 0, second: fields.s ?? 0, micro: fields.S ?? 0 };
  const local = date === undefined ? undefined : makeTimestamp(date, time);
  if (local === undefined || fields.zone === undefined) return local;
  return instantWrittenIn(local, fields.zone);
}

const isName = ({ letter, count }: DateField): boolean => letter === 'E' || ('ML'.includes(letter) && count >= 3);

/** Whatever a month or a weekday may be called, in any language. */
const ANY_NAME = '\\D{1,30}?';

/** Gives the fields that a text has, each with what it says there. */
function matcherOf(pattern: string, takesAnyName: boolean): (text: string) => [DateField, string][] | undefined {
  const groups: DateField[] = [];
  const sourceOf = (part: DatePart): string => {
    if (typeof part === 'string') return quotePattern(part);
    if (!isField(part)) return `(?:${part.map(sourceOf).join('')})?`;
    if ('QqF'.includes(part.letter))
      throw new BadValue(`${part.letter} in ${quote(pattern)} can be written but not read`);
    groups.push(part);
    return `(${takesAnyName && isName(part) ? ANY_NAME : syntaxOf(part)})`;
  };
  const syntax = compilePattern(`(?i)^${parseDatePattern(pattern).map(sourceOf).join('')}\\z`);
  return (text) => {
    const [match] = syntax.findAll(text, 1);
    if (!match) return undefined;
    const found: [DateField, string][] = [];
    groups.forEach((field, index) => {
      const written = match.groups[index + 1];
      if (written !== undefined) found.push([field, written]);
    });
    return found;
  };
}

/**
 * Reads a TIMESTAMP by a pattern such as `dd/MM/yyyy`. Names may be in any language, unless one is given. Throws
 * BadValue for a pattern that is none, and so does the result.
 */
export function dateParserOf(pattern: string, language?: string): (text: string) => bigint {
  const inEnglish = matcherOf(pattern, false);
  let inAnyLanguage: typeof inEnglish | undefined;
  const hasNames = /MMM|LLL|E/.test(pattern);

  function timestampIn(found: [DateField, string][] | undefined, isEnglish: boolean): bigint | undefined {
    if (!found) return undefined;
    const fields: Fields = {};
    let weekdays: (number | undefined)[] = [undefined];
    for (const [field, written] of found) {
      if (isZone(field)) fields.zone = written;
      else if (isEnglish || !isName(field)) fields[field.letter] = numberOf(field, written);
      else if (field.letter === 'E') weekdays = [...meaningsOfWeekday(written, language).keys()];
      else fields[field.letter] = monthNamed(written, { language }) ?? 0;
    }
    for (const weekday of weekdays) {
      const timestamp = timestampOf(weekday === undefined ? fields : { ...fields, E: weekday });
      if (timestamp !== undefined) return timestamp;
    }
    return undefined;
  }

  return (text) => {
    let timestamp = hasNames && language !== undefined ? undefined : timestampIn(inEnglish(text), true);
    if (hasNames) timestamp ??= timestampIn((inAnyLanguage ??= matcherOf(pattern, true))(text), false);
    if (timestamp === undefined) throw new BadValue(`${quote(text)} is not a date of the form ${pattern}`);
    return timestamp;
  };
}
