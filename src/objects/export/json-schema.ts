import { jsonOf } from '../../core/json/index.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { type DataType, isNumeric } from '../../core/values/types.js';
import { elementOf, MARKING_COLUMN, type Ontologies, type Ontology, type Property } from '../ontology/ontology.js';
import { neededBy, NOTE_PREFIX, ontologyNote, propertyNote } from './notes.js';
import { portablePattern } from './portable-pattern.js';

export interface JsonSchema {
  readonly type?: string | readonly string[];
  readonly enum?: readonly unknown[];
  readonly [keyword: string]: unknown;
}

const orNull = (schema: JsonSchema): JsonSchema => ({
  ...schema,
  type: schema.type && [...[schema.type].flat(), 'null'],
  enum: schema.enum && [...schema.enum, null],
});

const objectOf = (
  properties: readonly (readonly [string, JsonSchema])[],
  required?: readonly string[],
): JsonSchema => ({
  type: 'object',
  // An object would put names that are numbers first.
  properties: new Map(properties),
  required,
  additionalProperties: false,
});

/** JSON has no numbers for these, so an export has them as text. */
const NOT_FINITE = ['NaN', 'Infinity', '-Infinity'];

const numberOr = (texts: readonly string[]): JsonSchema =>
  texts.length === 0 ? { type: 'number' } : { type: ['number', 'string'], pattern: `^(${texts.join('|')})$` };

/** A value as the export writes it. JSON.stringify would round a long number. */
class JsonText {
  constructor(readonly text: string) {}
}

export function indented(json: unknown, margin = ''): string {
  if (json instanceof JsonText) return json.text;
  if (typeof json !== 'object' || json === null) return JSON.stringify(json);
  const isList = Array.isArray(json);
  const lines = (json instanceof Map ? [...(json as Map<string, unknown>)] : Object.entries(json))
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `\n${margin}  ${isList ? '' : `${JSON.stringify(key)}: `}${indented(value, `${margin}  `)}`);
  const inside = lines.length > 0 ? `${lines.join()}\n${margin}` : '';
  return isList ? `[${inside}]` : `{${inside}}`;
}

function schemaOfType(type: DataType): JsonSchema {
  switch (type.kind) {
    case 'INT':
      return { type: 'integer' };
    case 'DOUBLE':
      return numberOr(NOT_FINITE);
    case 'DECIMAL':
      return { type: 'number' };
    case 'BOOLEAN':
      return { type: 'boolean' };
    case 'DATE':
      return { type: 'string', format: 'date' };
    case 'TIMESTAMP':
      return { type: 'string', format: 'date-time' };
    case 'BINARY':
      return { type: 'string', contentEncoding: 'base64' };
    case 'GEOPOINT': {
      const degrees = (limit: number): JsonSchema => ({ type: 'number', minimum: -limit, maximum: limit });
      return objectOf(Object.entries({ lat: degrees(90), lon: degrees(180) }), ['lat', 'lon']);
    }
    case 'ARRAY':
      return { type: 'array', items: orNull(schemaOfType(type.element)) };
    case 'MAP':
      return { type: 'object', additionalProperties: orNull(schemaOfType(type.value)) };
    case 'STRUCT':
      return objectOf(type.fields.map((field) => [field.name, orNull(schemaOfType(field.type))]));
    case 'JSON':
      return {};
    default:
      return { type: 'string' };
  }
}

/** Which of NaN and the infinities the rules of a DOUBLE allow. */
function notFiniteIn({ enum: allowed, min, max }: Property): string[] {
  const isBounded = min !== undefined || max !== undefined;
  const fits = (value: number): boolean => value >= Number(min ?? -Infinity) && value <= Number(max ?? Infinity);
  return NOT_FINITE.filter((text) => (allowed?.includes(text) ?? true) && (!isBounded || fits(Number(text))));
}

const PLAIN_KINDS = ['STRING', 'INT', 'DOUBLE', 'BOOLEAN', 'DATE', 'TIMESTAMP', 'BINARY'];

export function schemaOfProperty(ontology: Ontology, property: Property): JsonSchema {
  const { type, description, required, enum: allowed, pattern, min, max } = property;
  const element = elementOf(type);
  const json = (text: string): JsonText => new JsonText(jsonOf(element)(scalarParserOf(element)(text)));
  const bound = (text?: string): JsonText | undefined =>
    text !== undefined && isNumeric(element) && Number.isFinite(Number(text)) ? json(text) : undefined;
  const one = {
    ...(element.kind === 'DOUBLE' ? numberOr(notFiniteIn(property)) : schemaOfType(element)),
    ...(pattern !== undefined && { pattern: portablePattern(pattern) }),
    enum: allowed?.map(json),
    minimum: bound(min),
    maximum: bound(max),
  };
  const whole = { description, ...(type.kind === 'ARRAY' ? { type: 'array', items: orNull(one) } : one) };
  const note = propertyNote(ontology, property.name, {
    type: PLAIN_KINDS.includes(element.kind),
    required: true,
    enum: true,
    pattern: portablePattern(pattern) !== undefined,
    min: one.minimum !== undefined,
    max: one.maximum !== undefined,
  });
  return { ...(required ? whole : orNull(whole)), $comment: note && NOTE_PREFIX + note };
}

function schemaOfOntology(ontology: Ontology): JsonSchema {
  const { name, declaration, properties } = ontology;
  const schema = objectOf(
    [
      ...properties.map((property) => [property.name, schemaOfProperty(ontology, property)] as const),
      [MARKING_COLUMN, { type: ['string', 'null'] }],
    ],
    properties.filter(({ required }) => required).map((property) => property.name),
  );
  return {
    title: name,
    description: declaration.description,
    $comment: NOTE_PREFIX + ontologyNote(ontology),
    ...schema,
  };
}

/** The JSON Schema of one line of the ontology's export as JSON Lines. The ontologies that it needs are its `$defs`. */
export function jsonSchemaOf(ontology: Ontology, ontologies: Ontologies): string {
  const needed = neededBy(ontology, ontologies).map((other) => [other.name, schemaOfOntology(other)] as const);
  const schema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    ...schemaOfOntology(ontology),
    $defs: needed.length > 0 ? new Map(needed) : undefined,
  };
  return `${indented(schema)}\n`;
}
