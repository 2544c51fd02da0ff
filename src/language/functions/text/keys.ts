import { BadValue, quote } from '../../../core/diagnostics/problems.js';
import { damerauLevenshtein, hamming, jaccard, jaro, jaroWinkler, levenshtein } from '../../../core/text/distances.js';
import { foldText, unaccent } from '../../../core/text/fold.js';
import { preparing } from '../../operators/text.js';
import { defineFunction, type FunctionDefinition, simple } from '../define-function.js';
import { checkCharacters } from '../size-limits.js';

function formNamed(name: string): string {
  if (/^NFK?[CD]$/i.test(name)) return name.toUpperCase();
  throw new BadValue(`${quote(name)} is not one of Unicode's forms NFC, NFD, NFKC and NFKD`);
}

/** One character may become eighteen. */
const withinLimit = (text: string): string => (checkCharacters(text.length), text);

/** The digit of each letter from A to Z. Vowels part two equal digits, and H and W do not. */
const SOUNDEX_DIGITS = '0123012-02245501262301-202';

function soundex(text: string): string {
  if (!/^[a-z]/i.test(text)) return text;
  const digitOf = (letter: string): string => SOUNDEX_DIGITS[(letter.charCodeAt(0) | 0x20) - 0x61] ?? '0';
  let [code, last] = [text[0].toUpperCase(), digitOf(text[0])];
  for (let at = 1; at < text.length && code.length < 4; at++) {
    const digit = digitOf(text[at]);
    if (digit === '-') continue;
    if (digit !== '0' && digit !== last) code += digit;
    last = digit;
  }
  return code.padEnd(4, '0');
}

const comparing = (
  name: string,
  returns: 'INT' | 'DOUBLE',
  run: (left: string, right: string) => number,
  summary: string,
  [expression, result]: readonly [string, string],
): FunctionDefinition =>
  defineFunction({
    signature: `${name}(left, right)`,
    summary,
    examples: [{ expression, result }],
    parameters: ['STRING', 'STRING'],
    returns,
    run,
  });

export const keyFunctions = [
  defineFunction({
    signature: 'normalize(text, [form])',
    aliases: ['nfc_normalize'],
    summary: "The text in one of Unicode's forms: NFC, which is the default, NFD, NFKC or NFKD.",
    examples: [
      { expression: "length(normalize('é', 'NFD'))", result: '2' },
      { expression: "normalize('ﬁn Ｎ°２', 'NFKC')", result: 'fin N°2' },
    ],
    compile(call) {
      const formOf = preparing(call, 1, formNamed);
      return simple(['STRING', 'STRING'], 'STRING', (text, form = 'NFC') => withinLimit(text.normalize(formOf(form))))(
        call,
      );
    },
  }),
  defineFunction({
    signature: 'unaccent(text)',
    aliases: ['strip_accents'],
    summary:
      'The text without its accents, strokes and vowel points, and with ß, æ and œ as two letters. Marks that make ' +
      'another letter stay, as in й, in kana and in Indic scripts.',
    examples: [{ expression: "unaccent('Besançon, Łódź, Tromsø')", result: 'Besancon, Lodz, Tromso' }],
    parameters: ['STRING'],
    returns: 'STRING',
    run: unaccent,
  }),
  defineFunction({
    signature: 'fold_text(text)',
    summary: 'A key that is the same for texts that differ only in case, accents, width or invisible characters.',
    examples: [{ expression: "fold_text('Große ÉCOLE')", result: 'grosse ecole' }],
    parameters: ['STRING'],
    returns: 'STRING',
    run: (text) => withinLimit(foldText(text)),
  }),
  defineFunction({
    signature: 'squish(text)',
    summary: 'The text without white space at its ends, and with one plain space for each run of it inside.',
    examples: [{ expression: "squish('  Le   Grand Rex ')", result: 'Le Grand Rex' }],
    parameters: ['STRING'],
    returns: 'STRING',
    run: (text) => text.replace(/\s+/g, ' ').trim(),
  }),
  defineFunction({
    signature: 'soundex(text)',
    summary: 'A letter and three digits for how an English name sounds. Text that starts with no such letter stays.',
    examples: [{ expression: "soundex('Robert') || ' ' || soundex('Rupert')", result: 'R163 R163' }],
    parameters: ['STRING'],
    returns: 'STRING',
    run: soundex,
  }),
  defineFunction({
    signature: 'levenshtein(left, right, [most])',
    summary: 'How many characters must be added, removed or changed to make one text the other; -1 past `most`.',
    examples: [{ expression: "levenshtein('Gaumont', 'Gaumond')", result: '1' }],
    parameters: ['STRING', 'STRING', 'INT32'],
    returns: 'INT',
    run(left, right, most = Infinity) {
      const edits = levenshtein(left, right);
      return edits > most ? -1 : edits;
    },
  }),
  comparing(
    'damerau_levenshtein',
    'INT',
    damerauLevenshtein,
    'As levenshtein, where swapping two neighbours is one edit.',
    ["damerau_levenshtein('Gaumont', 'Guamont')", '1'],
  ),
  comparing('hamming', 'INT', hamming, 'At how many places two texts of one length differ.', [
    "hamming('75011', '75012')",
    '1',
  ]),
  comparing(
    'jaro_similarity',
    'DOUBLE',
    jaro,
    'From 0 to 1, by the characters that both have at about the same place.',
    ["round(jaro_similarity('Martha', 'Marhta'), 3)", '0.944'],
  ),
  comparing(
    'jaro_winkler_similarity',
    'DOUBLE',
    jaroWinkler,
    'As jaro_similarity, and higher where they start alike.',
    ["round(jaro_winkler_similarity('Martha', 'Marhta'), 3)", '0.961'],
  ),
  comparing('jaccard', 'DOUBLE', jaccard, 'The share of all their different characters that both texts have.', [
    "jaccard('rex', 'lex')",
    '0.5',
  ]),
];
