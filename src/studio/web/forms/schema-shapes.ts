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
  if (schema.type === 'array') return isSimple(asSchema(schema.items)) ? 'list' : 'json';
  if (schema.properties) return 'group';
  if (schema.type === 'object') return isSimple(asSchema(schema.additionalProperties)) ? 'record' : 'json';
  return schema.type === undefined ? 'json' : 'scalar';
}

/** It fits on one row. */
const isSimple = (schema: JsonSchema): boolean =>
  ['choice', 'scalar', 'expression'].includes(shapeOf(variantsOf(schema)[0] ?? {}));

export function fits(shape: FieldShape, { type }: Node): boolean {
  if (shape === 'json') return true;
  if (type === 'array' || type === 'object')
    return type === 'array' ? shape === 'list' : shape === 'record' || shape === 'group';
  return (
    shape === 'scalar' || shape === 'choice' || (type === 'string' && (shape === 'expression' || shape === 'code'))
  );
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** What was typed, as a number or a truth value where the parameter takes one, else as text such as `${limit}`. */
export function scalarJson(typed: string, schema: JsonSchema, before?: Node): string {
  const types = variantsOf(schema).flatMap(({ type }) => type ?? []);
  // A code that the file has as text, such as "75", stays text.
  const isCode = types.includes('string') && before?.type === 'string' && JSON_NUMBER.test(before.value as string);
  if (isCode) return JSON.stringify(typed);
  const isNumber = JSON_NUMBER.test(typed) && (types.includes('number') || types.includes('integer'));
  return isNumber || (types.includes('boolean') && /^(true|false)$/.test(typed)) ? typed : JSON.stringify(typed);
}
