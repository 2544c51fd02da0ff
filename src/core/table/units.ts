/** What `12.5%` is read as: 12.5, or 0.125. */
export type Percent = 'number' | 'fraction';

export const PERCENT = '%';

/** A number and the sign of a currency or of percent, which stood before or after it. */
export interface Amount {
  readonly number: string;
  readonly unit: string;
}

/** Those that are neither a symbol nor an ISO code. Their case counts: `ft` is a length. */
const CURRENCY_WORDS = new Set(
  'kr Kr zł Kč Ft lei Fr fr SFr Rs Rp RM TL din дин лв руб р грн euro Euro 円 元 원'.split(' '),
);

let currencyCodes: ReadonlySet<string> | undefined;

/** One spelling for each sign, or undefined for a text that is no sign. */
export function unitOf(sign: string): string | undefined {
  if (sign === '%' || sign === '％') return PERCENT;
  if (/^[A-Z]{0,3}\p{Sc}$|^\$ ?[A-Z]{2,3}$/u.test(sign)) return sign.normalize('NFKC');
  if (/^[A-Z]{3}$/.test(sign) && (currencyCodes ??= new Set(Intl.supportedValuesOf('currency'))).has(sign)) return sign;
  const word = sign.replace(/\.$|(?<=uro)s$/, '');
  return CURRENCY_WORDS.has(word) ? word.toLowerCase() : undefined;
}

/** Anything longer is no amount, which also keeps the patterns quick. */
const LONGEST_AMOUNT = 100;

const sign = String.raw`([%％]|[A-Z]{0,3}\p{Sc}(?: ?[A-Z]{2,3})?|\p{L}{1,5}\.?)`;
const before = new RegExp(String.raw`^([-+−–(]?) ?${sign} ?([-+−–(]?) ?([.,]?\p{Nd}.*)$`, 'u');
const after = new RegExp(String.raw`^(.*\p{Nd}[.,]?[-−–)]{0,2}) ?${sign} ?([-−)]?)$`, 'u');

/** Undefined for a text without such a sign. Its minus or its brackets may stand on either side of the sign. */
export function amountIn(text: string): Amount | undefined {
  if (text.length > LONGEST_AMOUNT || /^[-+\d\s.,']*$/.test(text)) return undefined;
  const spaced = text
    .replace(/[\u200E\u200F]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  const first = before.exec(spaced);
  const last = first ? null : after.exec(spaced);
  const unit = unitOf(first?.[2] ?? last?.[2] ?? '');
  if (unit === undefined) return undefined;
  return { unit, number: first ? first[1] + first[3] + first[4] : `${last?.[1]}${last?.[3]}` };
}

/** Money seldom has three decimals, so `1.234 €` is no plain fraction, even in a file that a program wrote. */
export const isMoney = (amount: Amount | undefined): boolean => amount !== undefined && amount.unit !== PERCENT;

/** A hundredth of a number in a program's spelling, with no digit changed. */
export function hundredthOf(plain: string): string {
  const [digits, exponent = '0'] = plain.split(/e/i);
  return `${digits}e${Number(exponent) - 2}`;
}
