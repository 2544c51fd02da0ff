import { type Mistake, quote } from '../../core/diagnostics/problems.js';
import { escapeRegExp } from '../../core/text/regexp.js';
import { arrayOf, type DataType, formatType, STRING } from '../../core/values/types.js';
import type { Bindings } from './bindings.js';
import { badFilter, type Operand, type OperandName, requireOperand, valueOf } from './operand.js';
import { collated } from './order.js';
import type { View } from './view.js';

/** PostgREST's names. `cs`, `cd` and `ov` are for arrays: contains, is contained in, overlaps. */
export const OPERATORS = [
  ...(['eq', 'neq', 'gt', 'gte', 'lt', 'lte', 'in', 'is', 'isdistinct'] as const),
  ...(['like', 'ilike', 'match', 'imatch', 'cs', 'cd', 'ov'] as const),
];
export type Operator = (typeof OPERATORS)[number];

export const LIST_OPERATORS: readonly Operator[] = ['in', 'cs', 'cd', 'ov'];

export interface Comparison extends OperandName {
  readonly operator: Operator;
  /** As text. One, unless the operator takes a list. `is` takes `null`, `not_null`, `true` or `false`. */
  readonly values: readonly string[];
}

/** As in SQL, a comparison with a NULL holds neither way. */
export type Condition =
  | Comparison
  | { readonly all: readonly Condition[] }
  | { readonly any: readonly Condition[] }
  | { readonly not: Condition };

export const MOST_COMPARISONS = 200;

const SIGNS = { eq: '=', neq: '<>', isdistinct: 'IS DISTINCT FROM', gt: '>', gte: '>=', lt: '<', lte: '<=' };

const isSingle = ({ kind }: DataType): boolean => !['ARRAY', 'MAP', 'STRUCT', 'JSON'].includes(kind);

/** `*` and `%` stand for any text and `_` for one character, unless a backslash is before them. */
function regexOfLike(pattern: string): string {
  const wildcards: Record<string, string | undefined> = { '*': '.*', '%': '.*', _: '.' };
  return `(?s)^${pattern.replace(/\\(.)|./gsu, (part, escaped?: string) => wildcards[part] ?? escapeRegExp(escaped ?? part))}$`;
}

function isSql(operand: Operand, word: string): string {
  if (word === 'null' || word === 'unknown') return `${operand.sql} IS NULL`;
  if (word === 'not_null') return `${operand.sql} IS NOT NULL`;
  if (operand.type.kind === 'BOOLEAN' && (word === 'true' || word === 'false')) return `${operand.sql} IS ${word}`;
  throw badFilter(
    operand,
    `"is" does not take ${quote(word)}`,
    'it takes null, not_null, and for a BOOLEAN true or false',
  );
}

function comparisonSql(view: View, comparison: Comparison, bindings: Bindings): string {
  const { operator, values } = comparison;
  const operand = requireOperand(view, comparison, bindings);
  const { type, sql } = operand;
  const misfit = (hint: string): Mistake => badFilter(operand, `"${operator}" is not for ${formatType(type)}`, hint);
  const nested = type.kind === 'ARRAY' ? 'use cs, cd or ov, as in cs.{a,b}' : 'use "is", or name a part with ->';
  const listOf = (element: DataType): string =>
    bindings.add(
      arrayOf(element),
      values.map((text) => valueOf(operand, element, text)),
    );
  if (!LIST_OPERATORS.includes(operator) && values.length !== 1)
    throw badFilter(operand, `"${operator}" takes one value`);
  switch (operator) {
    case 'is':
      return isSql(operand, values[0].toLowerCase());
    case 'in':
      if (!isSingle(type)) throw misfit(nested);
      return values.length === 0 ? 'false' : `${sql} IN (SELECT unnest(${listOf(type)}))`;
    case 'cs':
    case 'cd':
    case 'ov': {
      if (type.kind !== 'ARRAY' || !isSingle(type.element)) throw misfit('it is for an ARRAY of single values');
      const list = listOf(type.element);
      return operator === 'cd'
        ? `list_has_all(${list}, ${sql})`
        : `list_has_${operator === 'cs' ? 'all' : 'any'}(${sql}, ${list})`;
    }
    case 'like':
    case 'ilike':
    case 'match':
    case 'imatch': {
      if (type.kind !== 'STRING') throw misfit('it is for a STRING');
      const regex = operator.endsWith('like') ? regexOfLike(values[0]) : values[0];
      return `regexp_matches(${sql}, ${bindings.add(STRING, regex)}, '${operator.startsWith('i') ? 'i' : 'c'}')`;
    }
    default: {
      if (!isSingle(type)) throw misfit(nested);
      const orders = /^[gl]te?$/.test(operator);
      if (orders && type.kind === 'GEOPOINT') throw misfit('use bbox, or compare its ->lat or ->lon');
      const left = orders && type.kind === 'STRING' ? collated(sql) : sql;
      return `${left} ${SIGNS[operator]} ${bindings.add(type, valueOf(operand, type, values[0]))}`;
    }
  }
}

export function comparisonsOf(condition: Condition): Comparison[] {
  if ('operator' in condition) return [condition];
  return ('not' in condition ? [condition.not] : 'all' in condition ? condition.all : condition.any).flatMap(
    comparisonsOf,
  );
}

/** No stored value can make it fail, so that no error can quote a hidden one. */
export function conditionSql(view: View, condition: Condition, bindings: Bindings): string {
  const inner = (part: Condition): string => conditionSql(view, part, bindings);
  if ('operator' in condition) return `(${comparisonSql(view, condition, bindings)})`;
  if ('not' in condition) return `(NOT ${inner(condition.not)})`;
  if ('all' in condition) return `(${condition.all.map(inner).join(' AND ') || 'true'})`;
  return `(${condition.any.map(inner).join(' OR ') || 'false'})`;
}
