// Search finds what `foldText` would: a word is in a text if its folded form is in the text's. DuckDB has no such
// function, so each word becomes a regular expression for all the spellings that fold to it.
import { Mistake } from '../../core/diagnostics/problems.js';
import { foldText } from '../../core/text/fold.js';
import type { DataType } from '../../core/values/types.js';
import { distinctNames, sqlName, sqlText } from '../../engine/index.js';
import type { View } from './view.js';

export const MOST_SEARCH_CHARACTERS = 200;
const MOST_WORDS = 16;

/** The characters that folding may change. */
const FOLDABLE = /[\p{Changes_When_NFKC_Casefolded}\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}]/u;
const LAST_FOLDABLE = 0x1ffff;

/** For each folded text, the other characters that fold to it. */
type Spellings = ReadonlyMap<string, readonly string[]>;

let spellings: Spellings | undefined;

function findSpellings(): Spellings {
  const found = new Map<string, string[]>();
  for (let code = 0; code <= LAST_FOLDABLE; code++) {
    const character = String.fromCodePoint(code);
    const folded = FOLDABLE.test(character) ? foldText(character) : character;
    if (folded === character) continue;
    if (!found.has(folded)) found.set(folded, []);
    found.get(folded)?.push(character);
  }
  return found;
}

const escaped = (characters: readonly string[]): string =>
  characters.map((character) => `\\x{${character.codePointAt(0)?.toString(16)}}`).join('');

function wordRegex(word: string, known: Spellings): string {
  const anySpelling = (folded: string): string => `[${escaped([folded, ...(known.get(folded) ?? [])])}]`;
  const invisible = escaped(known.get('') ?? []);
  const characters = [...word];
  const parts = characters.map((character, index) => {
    const pieces = [...character.normalize('NFD')];
    const whole = anySpelling(character);
    const spelt = pieces.length > 1 ? `(?:${whole}|${pieces.map(anySpelling).join('')})` : whole;
    const dropsMarks = foldText(`${character}\u0323`) === character;
    return index === characters.length - 1 ? spelt : `${spelt}[${invisible}${dropsMarks ? '\\p{Mn}' : ''}]*`;
  });
  return parts.join('');
}

/** Whether the two can share some characters of a text in which both stand. */
function overlaps(left: string, right: string): boolean {
  const endsInStart = (first: string, second: string): boolean =>
    first.split('').some((_, at) => second.startsWith(first.slice(at)));
  return left.includes(right) || right.includes(left) || endsInStart(left, right) || endsInStart(right, left);
}

/** Writes out the characters that fold to several, such as `ß`, where they could be part of the word. */
function expandedSql(text: string, word: string, known: Spellings): { holdsAny: string; expanded: string } | undefined {
  const long = [...known].filter(([folded]) => [...folded].length > 1 && overlaps(folded, word));
  const pairs = long.flatMap(([folded, characters]) =>
    characters.map((one) => `[${sqlText(one)}, ${sqlText(folded)}]`),
  );
  if (pairs.length === 0) return undefined;
  const any = sqlText(`[${escaped(long.flatMap(([, characters]) => characters))}]`);
  const foldOf = `list_filter([${pairs.join(', ')}], lambda pair: pair[1] = found)[1][2]`;
  return {
    holdsAny: `regexp_matches(${text}, ${any})`,
    expanded: `list_reduce(regexp_extract_all(${text}, ${any}), lambda so_far, found: replace(so_far, found, ${foldOf}), ${text})`,
  };
}

/** The values inside a value, one to a line. Undefined where there is nothing to search. */
function textSql(sql: string, type: DataType, withNumbers: boolean, depth = 0): string | undefined {
  const item = `item_${depth}`;
  const eachOf = (list: string, element: DataType): string | undefined => {
    const text = textSql(item, element, withNumbers, depth + 1);
    return text && `array_to_string(list_transform(${list}, lambda ${item}: ${text}), chr(10))`;
  };
  switch (type.kind) {
    case 'STRING':
      return sql;
    case 'INT':
    case 'DOUBLE':
    case 'DECIMAL':
    case 'DATE':
      return withNumbers ? `${sql}::VARCHAR` : undefined;
    case 'TIMESTAMP':
      // As JSON shows it. With a space for the T it is two words, which are found too.
      return withNumbers ? `(replace(${sql}::VARCHAR, ' ', 'T') || 'Z')` : undefined;
    case 'ARRAY':
      return eachOf(sql, type.element);
    case 'MAP':
      return eachOf(`map_values(${sql})`, type.value);
    case 'STRUCT': {
      const names = distinctNames(type.fields.map(({ name }) => name));
      return linesSql(
        type.fields.map((field, at) => textSql(`(${sql}).${sqlName(names[at])}`, field.type, withNumbers, depth)),
      );
    }
    case 'JSON': {
      const isValue = `json_type(${item}) NOT IN ('OBJECT', 'ARRAY', 'BOOLEAN')`;
      const parts = `list_append(json_extract(${sql}, '$..*'), ${sql})`;
      return `array_to_string(list_transform(${parts}, lambda ${item}: CASE WHEN ${isValue} THEN json_extract_string(${item}, '$') END), chr(10))`;
    }
    default:
      return undefined;
  }
}

function linesSql(texts: readonly (string | undefined)[]): string | undefined {
  const present = texts.filter((text) => text !== undefined);
  return present.length > 0 ? `concat_ws(chr(10), ${present.join(', ')})` : undefined;
}

/** The rows of a relation of the view's objects in which each word is part of some value. */
export function searchedSql(view: View, relation: string, search = ''): string {
  const words = [...new Set(foldText(search.slice(0, MOST_SEARCH_CHARACTERS)).split(/\s+/).filter(Boolean))];
  if (search.length > MOST_SEARCH_CHARACTERS || words.length > MOST_WORDS) {
    throw new Mistake(
      'bad-search',
      `a search has at most ${MOST_SEARCH_CHARACTERS} characters and ${MOST_WORDS} words`,
    );
  }
  if (words.length === 0) return relation;
  const known = (spellings ??= findSpellings());
  const withNumbers = words.some((word) => /\d/.test(word));
  const properties = view.columns.slice(0, -1);
  const text = linesSql(properties.map(({ sql, type }) => textSql(sql, type, withNumbers))) ?? "''";
  const holds = words.map((word) => {
    const long = expandedSql('searched', word, known);
    const subject = long ? `CASE WHEN ${long.holdsAny} THEN ${long.expanded} ELSE searched END` : 'searched';
    return `regexp_matches(${subject}, ${sqlText(wordRegex(word, known))})`;
  });
  return `(FROM (SELECT *, nfc_normalize(${text}) AS searched FROM ${relation}) WHERE ${holds.join(' AND ')})`;
}
