import { jsonOf } from '../../data/json.js';
import { scalarParserOf } from '../../data/scalar-parse.js';
import { type DataType, isNumeric } from '../../data/types.js';
import { elementOf, MARKING_COLUMN, type Ontology, type Property } from '../../ontology/ontology.js';
import { portablePattern } from './portable-pattern.js';

interface JsonSchema {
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
  properties: Object.fromEntries(properties),
  required,
  additionalProperties: false,
});

function schemaOfType(type: DataType): JsonSchema {
  switch (type.kind) {
    case 'INT':
      return { type: 'integer' };
    case 'DOUBLE':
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

function schemaOfProperty({ type, description, required, enum: allowed, pattern, min, max }: Property): JsonSchema {
  const element = elementOf(type);
  const json = (text: string): unknown => JSON.parse(jsonOf(element)(scalarParserOf(element)(text)));
  const bound = (text?: string): unknown => (text !== undefined && isNumeric(element) ? json(text) : undefined);
  const rules = {
    enum: allowed?.map(json),
    pattern: portablePattern(pattern),
    minimum: bound(min),
    maximum: bound(max),
  };
  const one = { ...schemaOfType(element), ...rules };
  const whole = { description, ...(type.kind === 'ARRAY' ? { type: 'array', items: orNull(one) } : one) };
  return required ? whole : orNull(whole);
}

/** The JSON Schema of one line of the ontology's export as JSON Lines. */
export function jsonSchemaOf({ name, declaration, properties }: Ontology): string {
  const schema = objectOf(
    [
      ...properties.map((property) => [property.name, schemaOfProperty(property)] as const),
      [MARKING_COLUMN, { type: ['string', 'null'] }],
    ],
    properties.filter(({ required }) => required).map((property) => property.name),
  );
  const head = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: name,
    description: declaration.description,
  };
  return `${JSON.stringify({ ...head, ...schema }, null, 2)}\n`;
}
