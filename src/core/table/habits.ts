import { Mistake, quote } from '../diagnostics/problems.js';
import { describeMeanings, type Meanings, meaningsOfMonth, monthsAmong } from '../time/month-names.js';
import { namedDateIn } from '../time/named-dates.js';
import { type Field, isNumeric } from '../values/types.js';
import { amountIn, PERCENT, type Percent } from './units.js';

/** What the user says about the signs and the words among numbers and dates. */
export interface Wording {
  /** As `unitOf` spells it. */
  readonly currency?: string;
  readonly percent?: Percent;
  readonly language?: string;
}

/** What the first rows of one column show of them. Plain data. */
export interface Habits {
  /** The sign of a currency, or of percent. */
  readonly unit?: string;
  /** The languages that have all its months' names. */
  readonly languages?: readonly string[];
}

export const PERCENT_HINT = 'set "percent" to "number" to read 12.5% as 12.5, or to "fraction" to read it as 0.125';
export const CURRENCY_HINT =
  'amounts in two currencies do not add up: read the column as text and use to_number with \'any\', or set "currency" to make the others bad rows';

/** Where a value stood. */
interface Sighting {
  readonly text: string;
  readonly line: number;
}

/** Collects the signs of a column of numbers, or the months' names of a column of dates. */
export class HabitSurvey {
  private readonly units = new Map<string, Sighting>();
  private readonly months = new Map<string, Sighting & { readonly meanings: Meanings }>();

  constructor(
    private readonly field: Field,
    private readonly wording: Wording,
  ) {}

  add(text: string, line: number): void {
    if (isNumeric(this.field.type)) {
      const { unit, number = '' } = amountIn(text) ?? {};
      if (unit !== undefined && !this.units.has(unit) && !/\p{L}{2}/u.test(number))
        this.units.set(unit, { text, line });
    } else if (this.wording.language === undefined) {
      const name = namedDateIn(text)?.name;
      if (name !== undefined && !this.months.has(name))
        this.months.set(name, { text, line, meanings: meaningsOfMonth(name) });
    }
  }

  /** Throws a Mistake where the values leave a question open. */
  decide(label: string): Habits {
    const { name } = this.field;
    const show = ({ text, line }: Sighting): string => `${quote(text)} at ${label}:${line}`;
    const refuse = (code: string, message: string, hint: string): Mistake =>
      new Mistake(code, `in column "${name}", ${message}`, { param: ['columns', name], hint });

    const { currency, percent } = this.wording;
    const units = [...this.units].filter(([unit]) => unit === PERCENT || unit === (currency ?? unit));
    if (units.length > 1) {
      const both = units.slice(0, 2).map(([, sighting]) => show(sighting));
      const hint = this.units.has(PERCENT) ? 'read the column as text and use to_number' : CURRENCY_HINT;
      throw refuse('mixed-spellings', `${both.join(' and ')} have different signs`, hint);
    }
    const [unit, sighting] = units.at(0) ?? [];
    if (unit === PERCENT && sighting && percent === undefined) {
      throw refuse('ambiguous-spelling', `${show(sighting)} has a percent sign; "percent" decides`, PERCENT_HINT);
    }

    const languages = this.sharedLanguages();
    for (const [month, seen] of this.months) {
      if (monthsAmong(seen.meanings, languages).length <= 1) continue;
      const message = `${show(seen)} could be two dates: ${describeMeanings(month, seen.meanings)}; "language" decides`;
      throw refuse('ambiguous-spelling', message, 'set "language" to one of these codes');
    }
    return { unit, languages };
  }

  /** A name that English has too is known as English only, and so rules nothing out. */
  private sharedLanguages(): string[] | undefined {
    const speakers = [...this.months.values()]
      .map(({ meanings }) => [...meanings.values()].flatMap((languages) => [...languages]))
      .filter((languages) => languages.length > 0 && !languages.includes('en'));
    return speakers.at(0)?.filter((language) => speakers.every((others) => others.includes(language)));
  }
}
