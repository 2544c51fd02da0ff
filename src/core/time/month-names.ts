import { BadValue, quote } from '../diagnostics/problems.js';
import { foldText } from '../text/fold.js';
import { DAY_NAMES, MONTH_NAMES } from './date-pattern.js';

/** For each number that a name stands for, the languages in which it does. */
export type Meanings = ReadonlyMap<number, ReadonlySet<string>>;

type Names = Map<string, Map<number, Set<string>>>;

/** Beside the languages with a code of two letters: those whose names are written another way in some country. */
const FURTHER_LOCALES = 'fil de-AT fr-CA es-PE pt-PT sr-Latn bs-Cyrl uz-Cyrl az-Cyrl ar-SY ar-DZ ar-MA'.split(' ');

function commonLocales(): string[] {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  return Intl.DateTimeFormat.supportedLocalesOf([...codes, ...FURTHER_LOCALES]);
}

const keyOfName = (name: string): string => foldText(name).replace(/[.\s]/g, '').replaceAll('’', "'");

function addName(names: Names, name: string, number: number, locale: string): void {
  const key = keyOfName(name);
  if (!/\p{L}/u.test(key)) return;
  const meanings = names.get(key) ?? new Map<number, Set<string>>();
  names.set(key, meanings.set(number, (meanings.get(number) ?? new Set<string>()).add(locale.split('-')[0])));
}

const formatOf = (locale: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(locale, { ...options, calendar: 'gregory', numberingSystem: 'latn', timeZone: 'UTC' });

/** Long and short, alone and beside a day, where many languages have another form or put a word before it. */
function monthNamesIn(locales: readonly string[]): Names {
  const names: Names = new Map();
  for (const locale of locales) {
    for (const month of ['long', 'short'] as const) {
      for (const format of [formatOf(locale, { month }), formatOf(locale, { month, day: 'numeric' })]) {
        for (let number = 1; number <= 12; number++) {
          const parts = format.formatToParts(Date.UTC(2001, number - 1, 3));
          const at = parts.findIndex(({ type }) => type === 'month');
          addName(names, parts[at].value, number, locale);
          if (at === 2) addName(names, parts[1].value + parts[at].value, number, locale);
        }
      }
    }
  }
  // As Windows and its spreadsheets shorten März.
  if (locales.some((locale) => /^de\b/.test(locale))) addName(names, 'Mrz', 3, 'de');
  return names;
}

function dayNamesIn(locales: readonly string[]): Names {
  const names: Names = new Map();
  for (const locale of locales) {
    for (const format of [formatOf(locale, { weekday: 'long' }), formatOf(locale, { weekday: 'short' })]) {
      // 2001 began on a Monday.
      for (let number = 1; number <= 7; number++)
        addName(names, format.format(Date.UTC(2001, 0, number)), number, locale);
    }
  }
  return names;
}

/** Gives the function that looks a name up. Asking Intl for every language is slow, so English is tried without it. */
function dictionary(english: readonly string[], namesIn: typeof monthNamesIn) {
  const byLanguage = new Map<string | undefined, Names>();
  const inEnglish: Names = new Map();
  return (name: string, language?: string): Meanings => {
    if (inEnglish.size === 0)
      addBeginnings(
        inEnglish,
        english.map((full, at) => [full, at + 1]),
        'en',
      );
    const key = keyOfName(name);
    if (language === undefined && inEnglish.has(key)) return inEnglish.get(key) as Meanings;
    let names = byLanguage.get(language);
    if (!names) {
      byLanguage.set(language, (names = namesIn(language === undefined ? commonLocales() : [language])));
      const whole = [...names].flatMap(([full, meanings]) =>
        [...meanings.keys()].map((number) => [full, number] as const),
      );
      if (language !== undefined) addBeginnings(names, whole, language);
    }
    return names.get(key) ?? inEnglish.get(key) ?? new Map();
  };
}

/** People shorten a name where they like. A beginning that is a name already keeps its meaning. */
function addBeginnings(names: Names, whole: readonly (readonly [string, number])[], locale: string): void {
  const taken = new Set(names.keys());
  for (const [name, number] of whole) {
    for (let length = 3; length <= name.length; length++) {
      if (!taken.has(name.slice(0, length))) addName(names, name.slice(0, length), number, locale);
    }
  }
}

/** What a month's name may mean, in one language or in any. Case, accents and dots do not count. */
export const meaningsOfMonth = dictionary(MONTH_NAMES, monthNamesIn);

/** As `meaningsOfMonth`. Monday is 1. */
export const meaningsOfWeekday = dictionary(DAY_NAMES, dayNamesIn);

/** The months that it can be in one of `languages`, or in any language if it is a name in none of those. */
export function monthsAmong(meanings: Meanings, languages: readonly string[] = []): number[] {
  const fitting = [...meanings].filter(([, speakers]) => languages.some((language) => speakers.has(language)));
  return (fitting.length > 0 ? fitting : [...meanings]).map(([month]) => month);
}

/** `"listopada" is October in hr and November in pl` */
export const describeMeanings = (name: string, meanings: Meanings): string =>
  `${quote(name)} is ${[...meanings].map(([month, speakers]) => `${MONTH_NAMES[month - 1]} in ${[...speakers].join(', ')}`).join(' and ')}`;

/** What is known of the language of some dates. */
export interface MonthLanguage {
  /** The one that the user named. */
  readonly language?: string;
  /** Those that fit the other names of the column. */
  readonly likely?: readonly string[];
}

/** Undefined for a word that is no month. Throws BadValue for one that may be two. */
export function monthNamed(name: string, { language, likely }: MonthLanguage): number | undefined {
  const meanings = meaningsOfMonth(name, language);
  const months = monthsAmong(meanings, likely);
  if (months.length <= 1) return months.at(0);
  throw new BadValue(`${describeMeanings(name, meanings)}${language === undefined ? '; "language" decides' : ''}`);
}

/** Throws BadValue unless Intl knows it. */
export function checkLanguage(language: string): void {
  const isCode = /^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2})?$/i.test(language);
  if (isCode && Intl.DateTimeFormat.supportedLocalesOf(language).length > 0) return;
  throw new BadValue(`${quote(language)} is not the code of a known language, such as fr, pl or de-AT`);
}
