import type { Node } from 'jsonc-parser';
import type { JsonSchema } from '../../protocol.js';

/** Which control a parameter gets. */
export type FieldShape = 'choice' | 'scalar' | 'expression' | 'code' | 'list' | 'record' | 'group' | 'json';

export const asSchema = (schema: unknown): JsonSchema =>
  typeof schema === 'object' && schema ? (schema as JsonSchema) : {};

export const variantsOf = (schema: JsonSchema): JsonSchema[] =>
  (schema.anyOf ?? schema.oneOf ?? [schema]).map(asSchema).filter(({ type }) => type !== 'null');

export function shapeOf(schema: JsonSchema): FieldShape {
  if (schema.enum || schema.type === 'boolean') return 'choice';
  if (schema.role === 'expression' || schema.role === 'code') return schema.role;
  if (schema.type === 'array') return isEntry(asSchema(schema.items)) ? 'list' : 'json';
  if (schema.properties) return 'group';
  if (schema.type === 'object') return isEntry(asSchema(schema.additionalProperties)) ? 'record' : 'json';
  return schema.type === undefined ? 'json' : 'scalar';
}

const isEntry = (schema: JsonSchema): boolean =>
  ['choice', 'scalar', 'expression', 'group'].includes(shapeOf(variantsOf(schema)[0] ?? {}));

export function fits(shape: FieldShape, { type }: Node): boolean {
  if (shape === 'json') return true;
  if (type === 'array' || type === 'object')
    return type === 'array' ? shape === 'list' : shape === 'record' || shape === 'group';
  return (
    shape === 'scalar' || shape === 'choice' || (type === 'string' && (shape === 'expression' || shape === 'code'))
  );
}

/** The schema of a member of a list or an object. */
export const memberSchemaOf = (schema: JsonSchema, key: string | number): JsonSchema =>
  asSchema(typeof key === 'number' ? schema.items : (schema.properties?.[key] ?? schema.additionalProperties));

/** The variant that a written value is of. */
export const variantFor = (schema: JsonSchema, node: Node): JsonSchema =>
  variantsOf(schema).find((variant) => fits(shapeOf(variant), node)) ?? {};

export const isJsonNumber = (text: string): boolean => /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text);

const typesOf = (schema: JsonSchema): string[] => variantsOf(schema).flatMap(({ type }) => type ?? []);

/** Whether the parameter takes what was typed as a number or a truth value. */
export const isLiteral = (typed: string, schema: JsonSchema): boolean =>
  typesOf(schema).some((type) =>
    type === 'boolean'
      ? /^(true|false)$/.test(typed)
      : (type === 'number' || type === 'integer') && isJsonNumber(typed),
  );

/** The parameter would also take it as text, with another meaning: the sheet `2024`, or the sheet named "2024". */
export const isAmbiguous = (typed: string, schema: JsonSchema): boolean =>
  isLiteral(typed, schema) &&
  variantsOf(schema).some(
    ({ type, pattern }) =>
      [type].flat().includes('string') && (pattern === undefined || new RegExp(pattern).test(typed)),
  );
