import { amountIn } from '../units.js';

/** What a cell looks like, before any column has a type. `none` is empty, or a marker such as `NA`. */
export type CellKind = 'none' | 'number' | 'date' | 'time' | 'flag' | 'address' | 'uuid' | 'text';

/** Anything longer is text, which also keeps the patterns quick. */
const LONGEST_VALUE = 300;

const month = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const day = `(?:19|20)\\d\\d-[01]\\d|\\d{1,4}([-/.])\\d\\d?\\1\\d{2,4}|\\d\\d?[ -]${month}[ -]\\d{2,4}|${month} \\d\\d?, \\d{4}`;

const patterns: readonly (readonly [CellKind, RegExp])[] = [
  ['none', /^(?:[-–.?:*]*|n\/?a|n\.a\.|nan|null|none|nil|unknown|missing|\\N|#[a-z/0]+[!?]?)$/i],
  ['date', new RegExp(`^(?:${day})(?:[ T]\\d\\d?:.*)?$`, 'i')],
  ['time', /^\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?$/i],
  ['number', /^[-+−(]?(?:\p{Sc} ?-?)?[.,]?\d[\d\s.,'’]*(?:e[-+]?\d+)?(?:%|\p{Sc})?[-)]?$/iu],
  ['flag', /^(?:true|false)$/i],
  ['uuid', /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i],
  ['address', /^(?:https?:\/\/\S+|[^\s@]+@[^\s@]+\.\w+)$/i],
];

/** With a fraction or a space in it, since `EUR 2024` is as likely a column's name. */
const isAmount = (text: string): boolean =>
  /\d[.,'’\s]\d/.test(text) && /^[-−(]?[\d\s.,'’]+[-)]?$/.test(amountIn(text)?.number ?? '');

export function kindOf(cell = ''): CellKind {
  if (cell.length > LONGEST_VALUE) return 'text';
  const text = cell.trim();
  return patterns.find(([, pattern]) => pattern.test(text))?.[0] ?? (isAmount(text) ? 'number' : 'text');
}

/** A kind that names are not written in, unless they are years or the like. */
export const isValueKind = (kind: CellKind): boolean => kind !== 'none' && kind !== 'text';

/** The kind of most of a column's values. */
export function columnKind(rows: readonly (readonly string[])[], column: number): CellKind {
  const kinds = rows.map((cells) => kindOf(cells[column])).filter((kind) => kind !== 'none');
  if (kinds.length === 0) return 'none';
  const isMost = (kind: CellKind): boolean => 2 * kinds.filter((other) => other === kind).length > kinds.length;
  return [...new Set(kinds)].find(isMost) ?? 'text';
}

export const isYear = (cell: string): boolean => /^\s*(?:1[89]|20)\d\d\s*$/.test(cell);

const usualNames = new Set(
  `id key code name title label description text note notes comment type kind category group status value amount price
  cost qty quantity count number unit date day month year time item product sku customer company user email phone url
  address street city town place state region country zip postcode age gender department team
  nom prénom ville pays prix montant libellé vorname ort stadt datum betrag preis menge nombre fecha ciudad precio`.split(
    /\s+/,
  ),
);

/** A word that columns are often called and values seldom are, such as `price` or `Customer ID`. */
export const isUsualName = (cell: string): boolean =>
  cell.length <= LONGEST_VALUE &&
  (usualNames.has(cell.trim().toLowerCase()) || /[ _](?:id|name|code|date)\s*$/i.test(cell));

export const wordCount = (cell: string): number => cell.slice(0, LONGEST_VALUE).trim().split(/\s+/).length;
