import { Mistake, quote } from '../../core/diagnostics/problems.js';
import type { Node } from './ast.js';
import { parse } from './expression.grammar.js';

interface GrammarError extends Error {
  readonly expected: readonly { readonly text?: string; readonly description?: string }[] | null;
  readonly location: { readonly start: { readonly offset: number } };
}

const hints: readonly (readonly [RegExp, string])[] = [
  [/^&&/, 'write AND'],
  [/^\$?\{/, 'an expression reads a variable as $name'],
  [/^[‘’“”]/, "text stands in straight quotes, as in 'Paris'"],
  [/^OVER ?\(/i, 'there is no OVER: a Window node takes "by" and "order" as parameters'],
  [/^\[/, 'an array is written as array(1, 2)'],
  [/^[\p{L}\p{N}:]/u, 'a name with spaces or signs stands in backticks, as in `postal code`'],
];

function mistakeOf({ expected, location, message }: GrammarError, text: string): Mistake {
  const { offset } = location.start;
  if (!expected) return new Mistake('syntax', message, { offset, length: 1 });
  const names = new Set(
    expected.flatMap(({ text: token, description }) => (token ? quote(token) : (description ?? []))),
  );
  const wanted = [...names].filter((name) => name !== 'white space');
  const rest = text.slice(offset, offset + 40);
  const found = /^(?:[\p{L}\p{M}\p{N}_]+|.)/su.exec(rest)?.[0];
  const list = wanted.length > 1 ? `${wanted.slice(0, -1).join(', ')} or ${wanted.at(-1)}` : (wanted[0] ?? 'the end');
  const hint = hints.find(([start]) => start.test(rest))?.[1];
  return new Mistake('syntax', `expected ${list} but found ${found ? quote(found) : 'the end'}`, {
    offset,
    length: found?.length ?? 1,
    hint,
  });
}

/** Runs a generated parser, and turns what it throws into a Mistake with an offset. */
export function runParser<Result>(parser: (text: string) => unknown, text: string): Result {
  try {
    return parser(text) as Result;
  } catch (error) {
    if (error instanceof RangeError) throw new Mistake('limit', 'this is nested too deeply', { offset: 0, length: 1 });
    throw error instanceof Error && 'location' in error ? mistakeOf(error as GrammarError, text) : error;
  }
}

export const parseExpression = (text: string): Node => runParser<Node>(parse, text);
