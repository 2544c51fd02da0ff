// Turns what a program passes to `openStore`'s methods into the read layer's requests.
import { z } from 'zod';
import { nameHint, namesOf } from '../core/diagnostics/names.js';
import { Mistake, quote } from '../core/diagnostics/problems.js';
import { bufferOf } from '../core/values/scalar-text.js';
import type { Ontology } from '../objects/ontology/ontology.js';
import { type Condition, LIST_OPERATORS, type Operator, OPERATORS } from '../objects/read/conditions.js';
import { type PageRequest, parseOrder } from '../objects/read/index.js';

const text = z.string();
const degrees = z.number();
const paging = { limit: z.number().optional(), cursor: text.nullish().transform((cursor) => cursor ?? undefined) };

const objectQuery = z.strictObject({
  where: z.unknown().optional(),
  search: text.optional(),
  bbox: z.tuple([degrees, degrees, degrees, degrees]).optional(),
  geometry: text.optional(),
  order: z.union([text, z.array(text)]).default([]),
  ...paging,
});

export const changesQuery = z.strictObject({ since: text.optional(), ontology: text.optional(), ...paging });

export function checked<Shape extends z.ZodType>(shape: Shape, given: unknown, subject: string): z.output<Shape> {
  const { data, error } = shape.safeParse(given);
  if (error) throw new Mistake('bad-request', `${subject}: ${z.prettifyError(error).replaceAll('✖ ', '')}`);
  return data;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' &&
  value !== null &&
  !Array.isArray(value) &&
  !(value instanceof Date || value instanceof Uint8Array || value instanceof Map);

function textOfPlain(value: unknown, code: string, subject: string): string {
  if (['string', 'number', 'bigint', 'boolean'].includes(typeof value)) return String(value);
  if (value instanceof Date) return String(value.toJSON());
  if (value instanceof Uint8Array) return bufferOf(value).toString('base64');
  throw new Mistake(
    code,
    `${subject} must be a single value, not ${value === null || value === undefined ? value : 'a list or an object'}`,
  );
}

/** `steps` are the property and the fields on the way to the value. */
function filterOf(steps: readonly string[], filter: unknown): Condition {
  const [property, ...path] = steps;
  const subject = `the filter on ${quote(steps.join('->'))}`;
  if (!isRecord(filter)) return filterOf(steps, filter === null ? { is: null } : { eq: filter });
  const conditions = Object.entries(filter).map(([name, value]): Condition => {
    if (name === 'not') return { not: filterOf(steps, value) };
    if (name === 'fields') return conditionOf(value, steps);
    const operator = name as Operator;
    if (!OPERATORS.includes(operator)) {
      const hint = nameHint(name, [...OPERATORS, 'not', 'fields'], 'operators');
      throw new Mistake('bad-filter', `${subject}: there is no operator ${quote(name)}`, { hint });
    }
    if (operator === 'is') return { property, path, operator, values: [String(value)] };
    const isList = LIST_OPERATORS.includes(operator);
    if (isList && !Array.isArray(value)) throw new Mistake('bad-filter', `${subject}: "${operator}" takes an array`);
    const values = (isList ? (value as unknown[]) : [value]).map((each) => textOfPlain(each, 'bad-filter', subject));
    return { property, path, operator, values };
  });
  return { all: conditions };
}

function conditionOf(where: unknown, steps: readonly string[] = []): Condition {
  if (Array.isArray(where)) return { any: where.map((each) => conditionOf(each, steps)) };
  if (!isRecord(where)) throw new Mistake('bad-filter', '"where" is an object of filters, or an array of such objects');
  return { all: Object.entries(where).map(([name, filter]) => filterOf([...steps, name], filter)) };
}

export function pageRequestOf({ properties }: Ontology, query: unknown = {}): PageRequest {
  const { where = {}, bbox, order, ...rest } = checked(objectQuery, query, 'the query');
  return {
    ...rest,
    where: conditionOf(where),
    bounds: bbox && { west: bbox[0], south: bbox[1], east: bbox[2], north: bbox[3] },
    order: [order].flat().flatMap((term) => parseOrder(term, namesOf(properties))),
  };
}

/** A key is its value, or an object with its properties. */
export function keyTextsOf({ name, key: parts }: Ontology, key: unknown): string[] {
  if (!isRecord(key) && parts.length > 1) {
    throw new Mistake('bad-key', `the key of ${name} is an object with ${parts.map(quote).join(' and ')}`);
  }
  return parts.map((part) => textOfPlain(isRecord(key) ? key[part] : key, 'bad-key', `the key ${quote(part)}`));
}
