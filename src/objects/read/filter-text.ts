// Filters and orders as PostgREST spells them in a URL.
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { type Comparison, type Condition, LIST_OPERATORS, type Operator, OPERATORS } from './conditions.js';
import type { OperandName } from './operand.js';
import type { Order } from './order.js';

const DEEPEST_GROUP = 16;
const QUOTED = /^"((?:[^"\\]|\\.)*)"$/s;

export const unquoted = (text: string): string => QUOTED.exec(text)?.[1].replace(/\\(.)/gs, '$1') ?? text;

/** Cuts at each separator that is outside double quotes and brackets. */
export function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let [start, depth, isQuoted] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    if (isQuoted && text[at] === '\\') at++;
    else if (text[at] === '"') isQuoted = !isQuoted;
    else if (isQuoted) continue;
    else if ('({'.includes(text[at])) depth++;
    else if (')}'.includes(text[at])) depth--;
    else if (depth === 0 && text.startsWith(separator, at)) {
      parts.push(text.slice(start, at));
      start = at + separator.length;
    }
  }
  if (!isQuoted && depth === 0) return [...parts, text.slice(start)];
  throw new Mistake('bad-filter', `${quote(text)} has a ${isQuoted ? 'quote' : 'bracket'} without its partner`, {
    hint: 'put a name or value that holds commas or brackets in double quotes, with a backslash before any quote in it',
  });
}

function itemsOf(name: string, text: string, [open, close]: string): string[] {
  if (!text.startsWith(open) || !text.endsWith(close)) {
    throw new Mistake('bad-filter', `the filter on ${quote(name)}: ${quote(text)} is not a list`, {
      hint: `write it as ${open}a,b${close}`,
    });
  }
  return text.length === 2 ? [] : splitOutside(text.slice(1, -1), ',');
}

/** A property's own name wins over what the name could also mean. */
function operandOf(name: string, properties: readonly string[]): OperandName {
  if (properties.includes(name)) return { property: name };
  const [property, ...path] = splitOutside(name, '->').map((step) => unquoted(step.replace(/^>/, '')));
  return { property, path };
}

const COMPARISON = /^(not\.)?([^.(]*)(?:\((any|all)\))?\.(.*)$/s;

const isOperator = (word?: string): word is Operator => OPERATORS.includes(word as Operator);

/** Whether a text starts as the right side of a filter does, such as `gt.5`. */
export const isComparisonText = (text: string): boolean => isOperator(COMPARISON.exec(text)?.[2]);

function comparisonOf(name: string, text: string, properties: readonly string[], isInGroup: boolean): Condition {
  const [, not, operator, quantifier, value] = (COMPARISON.exec(text) ?? []) as (string | undefined)[];
  if (!isOperator(operator) || value === undefined) {
    const fault = operator === undefined ? `${quote(text)} has no operator` : `there is no operator ${quote(operator)}`;
    const hint = operator === undefined ? `write it as eq.${text}` : nameHint(operator, OPERATORS, 'operators');
    throw new Mistake('bad-filter', `the filter on ${quote(name)}: ${fault}`, { hint });
  }
  const comparing = (...values: string[]): Comparison => ({ ...operandOf(name, properties), operator, values });
  const list = (brackets: string): string[] => itemsOf(name, value, brackets).map(unquoted);
  let condition: Condition;
  if (quantifier) {
    const each = list('{}').map((item) => comparing(item));
    condition = quantifier === 'any' ? { any: each } : { all: each };
  } else if (LIST_OPERATORS.includes(operator)) condition = comparing(...list(operator === 'in' ? '()' : '{}'));
  else condition = comparing(isInGroup ? unquoted(value) : value);
  return not ? { not: condition } : condition;
}

function groupOf(name: string, text: string, properties: readonly string[], depth: number): Condition {
  if (depth > DEEPEST_GROUP) throw new Mistake('bad-filter', `"and" and "or" nest at most ${DEEPEST_GROUP} deep`);
  const parts = itemsOf(name, text, '()').map((item) => {
    const group = /^\s*((?:not\.)?(?:and|or))(\(.*)$/s.exec(item);
    if (group) return groupOf(group[1], group[2], properties, depth + 1);
    const [operand, ...rest] = splitOutside(item.trimStart(), '.');
    return comparisonOf(operand, rest.join('.'), properties, true);
  });
  const condition = name.endsWith('or') ? { any: parts } : { all: parts };
  return name.startsWith('not.') ? { not: condition } : condition;
}

/** One parameter: `seats` and `gt.500`, or `or` and `(seats.gt.500,brand.eq.UGC)`. `properties` are the known names. */
export function parseFilter(name: string, text: string, properties: readonly string[]): Condition {
  const isGroup = /^(not\.)?(and|or)$/.test(name) && !(properties.includes(name) && isComparisonText(text));
  return isGroup ? groupOf(name, text, properties, 1) : comparisonOf(name, text, properties, false);
}

/** `seats.desc,name.asc.nullsfirst` */
export function parseOrder(text: string, properties: readonly string[]): Order[] {
  return (properties.includes(text) ? [text] : splitOutside(text, ',')).map((term) => {
    if (properties.includes(term)) return { property: term };
    const [, name, direction, nulls] = /^(.*?)(?:\.(asc|desc))?(?:\.nulls(first|last))?$/s.exec(
      term.trim(),
    ) as string[];
    return { ...operandOf(name, properties), descending: direction === 'desc', nullsFirst: nulls === 'first' };
  });
}
