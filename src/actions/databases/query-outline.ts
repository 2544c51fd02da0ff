// What the words of a query tell without a database.
import type { QuerySyntax, TableName } from '../../sdk/databases.js';
import { type Token, tokensOf } from './query.js';

export interface Word extends Token {
  /** How many parentheses are open around it. */
  readonly depth: number;
}

export function wordsOf(text: string, syntax: QuerySyntax = {}): Word[] {
  let depth = 0;
  return [...tokensOf(text, syntax)].map((token) => {
    if (token.text === ')') depth--;
    return { ...token, depth: token.text === '(' ? depth++ : depth };
  });
}

const is = (word: Word | undefined, pattern: RegExp): boolean => word !== undefined && pattern.test(word.text);

const isName = (word: Word | undefined): boolean => is(word, /^[\p{L}_"`[]/u);

export const nameOf = ({ text }: Token): string => (/^["`[]./.test(text) ? text.slice(1, -1) : text);

const AFTER_FROM = /^(?:select|where|group|having|window|qualify|order|limit|union|intersect|except)$/i;

/** The names after FROM and JOIN, less those that WITH defines. Some may be no tables. */
export function tablesNamedIn(words: readonly Word[]): TableName[] {
  const defines = (at: number): boolean =>
    is(words[at - 1], /^(?:with|recursive|,)$/i) &&
    is(words[at + 1], /^as$/i) &&
    is(words[at + 2], /^(?:\(|materialized|not)$/i);
  const own = words.filter((_, at) => defines(at)).map((word) => nameOf(word).toLowerCase());
  const tables: TableName[] = [];
  const inFrom = new Set<number>();
  words.forEach((word, at) => {
    const opensList = word.text === '(' && inFrom.has(word.depth) && is(words[at - 1], /^(?:from|join|,|\()$/i);
    if (is(word, /^(?:from|table)$/i) && !is(words[at - 1], /^distinct$/i)) inFrom.add(word.depth);
    else if (opensList) inFrom.add(word.depth + 1);
    else if (is(word, AFTER_FROM)) inFrom.delete(word.depth);
    else if (word.text === ')') inFrom.delete(word.depth + 1);
    if (!opensList && !(inFrom.has(word.depth) && is(word, /^(?:from|table|join|only|,)$/i))) return;
    if (!isName(words[at + 1]) || is(words[at + 1], AFTER_FROM)) return;
    const parts = [nameOf(words[at + 1])];
    for (let next = at + 2; words[next]?.text === '.' && isName(words[next + 1]); next += 2)
      parts.push(nameOf(words[next + 1]));
    const [name, schema] = parts.reverse();
    // `WITH orders AS (SELECT … FROM orders)` reads the table.
    const definition = words.findIndex(
      (one, place) => defines(place) && nameOf(one).toLowerCase() === name.toLowerCase(),
    );
    const end = words.findIndex(
      (one, place) => place > definition && one.text === ')' && one.depth === words[definition]?.depth,
    );
    if (schema !== undefined || !own.includes(name.toLowerCase()) || at < end) tables.push({ schema, name });
  });
  return tables;
}

/** The LIMIT, or its like, that cuts the whole result. */
export const limitIn = (words: readonly Word[]): Word | undefined =>
  words.find(
    (word, at) =>
      word.depth === 0 && is(word, /^(?:limit|offset|fetch)$/i) && is(words[at + 1], /^(?:[\d$(]|first$|next$)/i),
  );

/** The words between the commas of one clause. */
function itemsOf(words: readonly Word[]): Word[][] {
  const items: Word[][] = [[]];
  for (const word of words) {
    if (word.depth === 0 && word.text === ',') items.push([]);
    else items[items.length - 1].push(word);
  }
  return items;
}

const placeOf = (words: readonly Word[], pattern: RegExp): number =>
  words.findIndex((word) => word.depth === 0 && is(word, pattern));

/** The terms of the ORDER BY that sorts the whole result. */
export function orderTermsIn(words: readonly Word[]): Word[][] {
  const order = placeOf(words, /^order$/i);
  return order < 0 ? [] : itemsOf(words.slice(order + 2));
}

/** The query less what has no say in which rows it gives, or in their `column`: layout, other columns, the order. */
export function selectionOf(words: readonly Word[], column: string): string {
  const [select, from, order] = [/^select$/i, /^from$/i, /^order$/i].map((pattern) => placeOf(words, pattern));
  const body = order < 0 ? words : words.slice(0, order);
  const computesColumn = (item: readonly Word[]): boolean =>
    item.length > 1 && nameOf(item[item.length - 1]).toLowerCase() === column.toLowerCase();
  const items = itemsOf(body.slice(select + 1, from)).filter(computesColumn);
  const kept = select < 0 || from < select ? body : [...body.slice(0, select), ...items.flat(), ...body.slice(from)];
  const isKeyword = /^(?:select|from|where|and|or|not|is|null|in|join|left|inner|on|as|with|group|by|union|all)$/i;
  return kept.map(({ text }) => (isKeyword.test(text) ? text.toLowerCase() : text)).join(' ');
}
