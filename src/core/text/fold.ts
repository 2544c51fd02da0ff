const ASCII = /^[^\u0080-\uFFFF]*$/;

/** Letters whose stroke, hook or ligature Unicode does not take apart, as they are typed without it. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ĳ: 'ij', þ: 'th', ð: 'd', đ: 'd', ɖ: 'd', ɗ: 'd', ɓ: 'b', ƀ: 'b', ƒ: 'f', ǥ: 'g' },
  ...{ ħ: 'h', ı: 'i', ɨ: 'i', ȷ: 'j', ƙ: 'k', ł: 'l', ŀ: 'l', ŋ: 'n', ø: 'o', ŧ: 't', ʉ: 'u', ƴ: 'y', ƶ: 'z' },
};
const UNDIVIDED = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
const UNDIVIDED_CAPITAL = new RegExp(
  `[ẞ${Object.keys(PLAIN_LETTERS)
    .map((letter) => letter.toUpperCase())
    .filter((capital) => !ASCII.test(capital))
    .join('')}]`,
  'g',
);

/**
 * The marks that writers leave out: all those on Latin and Greek letters, and the vowel points of Hebrew, Arabic and
 * Syriac. The vowel signs of Indic scripts and Thai and the voicing marks of kana make other words, and stay.
 */
const ACCENTED = /([\p{sc=Latin}\p{sc=Greek}\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\u0640])\p{Mn}+/gu;

/** Stress marks and the dots of ё are optional in Cyrillic, while й, ў, ї, ѓ and ќ are letters of their own. */
const CYRILLIC_ACCENTED = /([иуИУ]\u0306|[іІ]\u0308|[гкГК]\u0301|\p{sc=Cyrillic})\p{Mn}*/gu;

const withoutMarks = (decomposed: string): string =>
  decomposed.replace(ACCENTED, '$1').replace(CYRILLIC_ACCENTED, '$1');

const plainLetter = (letter: string): string => PLAIN_LETTERS[letter];

/** The text without its accents, in the case that it has: `Łódź` is `Lodz`. */
export function unaccent(text: string): string {
  if (ASCII.test(text)) return text;
  return withoutMarks(text.normalize('NFD'))
    .replace(UNDIVIDED, plainLetter)
    .replace(UNDIVIDED_CAPITAL, (capital) => plainLetter(capital.toLowerCase()).toUpperCase())
    .normalize('NFC');
}

/** Soft hyphens, joiners, marks of direction, and the stroke that stretches an Arabic word. */
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\u0640]/gu;

const foldAnyScript = (text: string): string =>
  withoutMarks(text.normalize('NFKD').replace(INVISIBLE, ''))
    // By way of capitals, since some have two small forms.
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replace(UNDIVIDED, plainLetter)
    .normalize('NFC');

/** Below this code no character combines with its neighbour, so each is folded once and remembered. */
const FIRST_COMBINING = 0x2b0;
const foldedCharacters = new Array<string | undefined>(FIRST_COMBINING).fill(undefined);

/**
 * A form in which texts are equal if they differ only in case, accents, width or ligatures: `Straße`, `STRASSE` and
 * `ｓｔｒａｓｓｅ`. It is for comparing, not for showing. Spaces and punctuation stay, and the length may change.
 */
export function foldText(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  let folded = '';
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 0x80) continue;
    if (code >= FIRST_COMBINING) return foldAnyScript(text);
    folded += text.slice(start, at) + (foldedCharacters[code] ??= foldAnyScript(text[at]));
    start = at + 1;
  }
  return (folded + text.slice(start)).toLowerCase();
}
