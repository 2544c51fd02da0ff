import type { z } from 'zod';
import { NAME, type Query, type QuerySyntax } from '../../sdk/databases.js';
import { type CheckContext, type Code, Mistake, param, type Variable } from '../../sdk/index.js';

const WORD = String.raw`[\p{L}\p{N}_][\p{L}\p{N}_$]*`;
// One that is never closed runs to the end, where the database reports it.
const QUOTED = [`'[^']*'?`, `"[^"]*"?`];

const READING = /^(?:select|with|values|table|from|pivot|unpivot|describe|summarize|show|\()$/i;

export const queryParams = (description: string): Record<'query' | 'file', z.ZodOptional<z.ZodString>> => ({
  query: param.code('sql').optional().describe(description),
  file: param.path().optional().describe('A file that holds the query, in place of `query`.'),
});

/** Places the mistakes that `work` finds in the query, which name the parameter `query` or none, where its text stands. */
export async function inQuery<Result>(code: Code, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Mistake && (error.details.param?.[0] ?? 'query') === 'query') code.fail(error);
    throw error;
  }
}

export interface Token {
  readonly text: string;
  readonly start: number;
  readonly kind: 'variable' | 'placeholder' | 'other';
}

function endOfComment(text: string, start: number, nests: boolean): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start + 2;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

export function* tokensOf(text: string, syntax: QuerySyntax): Generator<Token> {
  const { quotes = [], placeholder = String.raw`\?`, lineComment = '--', nestsComments = false } = syntax;
  const comment = String.raw`(?<comment>(?:${lineComment})[^\r\n]*)|/\*`;
  const variable = String.raw`(?<variable>\$${NAME}(?:\.${NAME})*)`;
  const kinds = [comment, ...quotes, ...QUOTED, variable, `(?<placeholder>${placeholder})`, WORD];
  const pattern = new RegExp(`${kinds.join('|')}|\\S`, 'gsu');
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const kind = match.groups?.variable ? 'variable' : match.groups?.placeholder ? 'placeholder' : 'other';
    if (match[0] === '/*') pattern.lastIndex = endOfComment(text, match.index, nestsComments);
    else if (!match.groups?.comment) yield { text: match[0], start: match.index, kind };
  }
}

export interface CompiledQuery {
  /** For the check: what other nodes publish is still NULL in it. */
  readonly preliminary: Query;
  /** Whether it uses what other nodes publish. */
  readonly waitsForValues: boolean;
  /** For the run. */
  bound(): Query;
}

/** Finds the variables of one statement that reads. */
export function compileQuery({ text }: Code, context: CheckContext, syntax: QuerySyntax = {}): CompiledQuery {
  const mistake = (message: string, hint: string | undefined, { start, text }: Omit<Token, 'kind'>): Mistake =>
    new Mistake('invalid-query', message, { hint, offset: start, length: text.length });
  const tokens = [...tokensOf(text, syntax)];
  while (tokens.at(-1)?.text === ';') tokens.pop();
  const [first = { start: 0, text: '' }] = tokens;
  if (!READING.test(first.text)) throw mistake('a query must read rows', 'start it with SELECT or WITH', first);

  const scope = context.scope([]);
  for (const { 0: pasted, 1: name, index } of text.matchAll(/\$\{([^{}]*)\}/g)) {
    if (!scope.variableNames.includes(name)) continue;
    const hint = `write $${name}, without quotes, which is bound as a value`;
    throw mistake(`${pasted} is not replaced in a query`, hint, { start: index, text: pasted });
  }
  const variables = new Map<string, Variable & { used: number }>();
  const slots: Query['slots'][number][] = [];
  for (const token of tokens) {
    if (token.text === ';') throw mistake('a query is one statement', 'give each a node of its own', token);
    if (token.kind === 'placeholder') {
      throw mistake(`nothing gives ${token.text} a value`, 'declare a variable, and write it as $name', token);
    }
    if (token.kind !== 'variable') continue;
    const path = token.text.slice(1).split('.');
    try {
      variables.set(token.text, scope.variable(path));
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      throw new Mistake(error.code, error.message, {
        ...error.details,
        param: ['query'],
        offset: token.start,
        length: token.text.length,
      });
    }
    if (variables.get(token.text)?.used !== path.length) {
      throw mistake('a query cannot read a field of a variable', 'publish the field with SetVariables', token);
    }
    const index = [...variables.keys()].indexOf(token.text);
    slots.push({ start: token.start, end: token.start + token.text.length, index });
  }

  const last = tokens[tokens.length - 1];
  const queryOf = (isRunning: boolean): Query => ({
    text: text.slice(0, last.start + last.text.length),
    slots,
    values: [...variables.values()].map(({ type, used, read }) => ({
      type,
      value: isRunning || used === 1 ? read() : null,
    })),
  });
  const waitsForValues = [...variables.values()].some(({ used }) => used > 1);
  return { preliminary: queryOf(false), waitsForValues, bound: () => queryOf(true) };
}
