import { escapeRegExp } from '../../core/text/regexp.js';

/** A shorter text, or a short number, turns up by chance. */
export const isTelling = (text: string): boolean => text.length >= (/\p{L}/u.test(text) ? 4 : 7);

/** Messages cut a long value short. */
const START_CHARACTERS = 60;

/** As it is, and as JSON, CSV, SQL and URLs spell it. */
const spellingsOf = (text: string): string[] => [
  text,
  JSON.stringify(text).slice(1, -1),
  text.replace(/["']/g, '$&$&'),
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  encodeURIComponent(text),
  encodeURIComponent(text).replaceAll('%20', '+'),
];

function asWords(text: string): string {
  const start = [...text].slice(0, START_CHARACTERS).join('');
  // Some scripts put no space between words, and the letter of an escape such as \n is not part of one.
  const [before, after] = ['(?<!(?<!\\\\)[A-Za-z0-9])', start === text ? '(?![A-Za-z0-9])' : ''];
  return `${before}(?:${[...new Set(spellingsOf(start))].map(escapeRegExp).join('|')})${after}`;
}

const asField = (text: string): string => `(?<=^|[,;|\\t"'])\\s?${escapeRegExp(text)}(?=$|[,;|\\t"'\\r\\n])`;

const anyOf = (patterns: readonly string[]): RegExp => new RegExp(patterns.join('|') || '(?!)', 'iu');

/** Recognises one object in text that has no columns: a message, a reply, a broken line. */
export class Mentions {
  private readonly telling: RegExp;
  private readonly keyParts: readonly RegExp[];

  /** `values` are texts that no other object of its kind has. */
  constructor(
    readonly key: readonly string[],
    readonly values: readonly string[],
  ) {
    this.telling = anyOf([key.join(', '), ...values].filter(isTelling).map(asWords));
    this.keyParts = key.map((part) => anyOf([isTelling(part) ? asWords(part) : asField(part)]));
  }

  /** Whether the text has a key or a value that can hardly be another's. */
  surelyIn(text: string): boolean {
    return this.telling.test(text);
  }

  /** Also where a short key stands alone, in quotes or between delimiters. */
  perhapsIn(text: string): boolean {
    return this.surelyIn(text) || this.keyParts.every((part) => part.test(text));
  }
}

/** Stands where a text has been erased. */
export const FORGOTTEN = '[forgotten]';
