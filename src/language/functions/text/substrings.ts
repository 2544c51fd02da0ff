import { BadValue } from '../../../core/diagnostics/problems.js';
import { defineFunction, simple } from '../define-function.js';
import { countCharacters, offsetAfter, positionOf, sliceCharacters } from './characters.js';

function substring(text: string, position: number, length = Infinity): string {
  const start = position > 0 ? position - 1 : position < 0 ? countCharacters(text) + position : 0;
  return sliceCharacters(text, Math.max(0, start), start + length);
}

function substringIndex(text: string, delimiter: string, count: number): string {
  if (delimiter === '' || count === 0) return '';
  let at = count > 0 ? -1 : text.length - delimiter.length + 1;
  for (let left = Math.abs(count); left > 0; left--) {
    at = count > 0 ? text.indexOf(delimiter, at + 1) : at > 0 ? text.lastIndexOf(delimiter, at - 1) : -1;
    if (at < 0) return text;
  }
  return count > 0 ? text.slice(0, at) : text.slice(at + delimiter.length);
}

function locate(search: string, text: string, start = 1): number {
  if (start < 1) return 0;
  return search === '' ? 1 : positionOf(text, text.indexOf(search, offsetAfter(text, start - 1)));
}

export const substringFunctions = [
  defineFunction({
    signature: 'substring(text, start, [length])',
    aliases: ['substr'],
    summary: 'Part of a text. The first character is 1, and a negative start counts from the end.',
    examples: [
      { expression: "substring('75011', 1, 2)", result: '75' },
      { expression: "substring('report.csv' FROM -3)", result: 'csv' },
    ],
    parameters: ['STRING', 'INT32', 'INT32'],
    returns: 'STRING',
    run: substring,
  }),
  defineFunction({
    signature: 'left(text, length)',
    summary: 'The first characters.',
    examples: [{ expression: "left('69003', 2)", result: '69' }],
    parameters: ['STRING', 'INT32'],
    returns: 'STRING',
    run: (text, length) => substring(text, 1, length),
  }),
  defineFunction({
    signature: 'right(text, length)',
    summary: 'The last characters.',
    examples: [{ expression: "right('69003', 3)", result: '003' }],
    parameters: ['STRING', 'INT32'],
    returns: 'STRING',
    run: (text, length) => (length > 0 ? substring(text, -length) : ''),
  }),
  defineFunction({
    signature: 'substring_index(text, delimiter, count)',
    summary: 'What stands before the nth delimiter, or after the nth from the end if the count is negative.',
    examples: [{ expression: "substring_index('data/2024/may.csv', '/', -1)", result: 'may.csv' }],
    parameters: ['STRING', 'STRING', 'INT32'],
    returns: 'STRING',
    run: substringIndex,
  }),
  defineFunction({
    signature: 'split_part(text, delimiter, number)',
    summary:
      'One of the parts between plain delimiters, counted from 1, or from the end if negative. Empty if there is none.',
    examples: [{ expression: "split_part('node/4021', '/', 2)", result: '4021' }],
    parameters: ['STRING', 'STRING', 'INT32'],
    returns: 'STRING',
    run(text, delimiter, number) {
      if (number === 0) throw new BadValue('split_part has no part 0; the first is 1 and the last is -1');
      return (delimiter === '' ? [text] : text.split(delimiter)).at(number > 0 ? number - 1 : number) ?? '';
    },
  }),
  defineFunction({
    signature: 'overlay(text, replacement, start, [length])',
    summary: "Writes over part of a text, by default over the replacement's own length.",
    examples: [{ expression: "overlay('0612345678', '****', 3)", result: '06****5678' }],
    parameters: ['STRING', 'STRING', 'INT32', 'INT32'],
    returns: 'STRING',
    run: (text, replacement, start, length = -1) =>
      substring(text, 1, start - 1) +
      replacement +
      substring(text, start + (length < 0 ? countCharacters(replacement) : length)),
  }),
  defineFunction({
    signature: 'instr(text, search)',
    summary: 'Where the search text first stands, from 1, or 0.',
    examples: [{ expression: "instr('key=value', '=')", result: '4' }],
    parameters: ['STRING', 'STRING'],
    returns: 'INT',
    run: (text, search) => locate(search, text),
  }),
  defineFunction({
    signature: 'locate(search, text, [start])',
    aliases: ['position'],
    summary: 'As instr, with the search text first and a place to start at.',
    examples: [{ expression: "locate('-', '2024-05-17', 6)", result: '8' }],
    compile(call) {
      const find = simple(['STRING', 'STRING', 'INT32'], 'INT', locate);
      if (call.count < 3) return find(call);
      return call.holding(2, () => {
        const [{ type, evaluate }, start] = [find(call), call.argument(2).evaluate];
        return { type, evaluate: (frame) => (start(frame) === null ? 0 : evaluate(frame)) };
      });
    },
  }),
  defineFunction({
    signature: 'contains(text, search)',
    summary: 'Whether the search text stands anywhere in the text.',
    examples: [{ expression: "contains('Bar, Pizzeria', 'Pizz')", result: 'true' }],
    parameters: ['STRING', 'STRING'],
    returns: 'BOOLEAN',
    run: (text, search) => text.includes(search),
  }),
  defineFunction({
    signature: 'startswith(text, prefix)',
    summary: 'Whether the text starts with the prefix.',
    examples: [{ expression: "startswith('https://example.org', 'https:')", result: 'true' }],
    parameters: ['STRING', 'STRING'],
    returns: 'BOOLEAN',
    run: (text, prefix) => text.startsWith(prefix),
  }),
  defineFunction({
    signature: 'endswith(text, suffix)',
    summary: 'Whether the text ends with the suffix.',
    examples: [{ expression: "endswith('may.csv', '.json')", result: 'false' }],
    parameters: ['STRING', 'STRING'],
    returns: 'BOOLEAN',
    run: (text, suffix) => text.endsWith(suffix),
  }),
];
