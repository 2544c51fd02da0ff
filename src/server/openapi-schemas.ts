import { type JsonSchema, schemaOfProperty } from '../objects/export/json-schema.js';
import { MARKING_COLUMN, type Ontology, type Property } from '../objects/ontology/ontology.js';

export const TEXT = { type: 'string' };
const INTEGER = { type: 'integer' };
const TEXT_OR_NULL = { type: ['string', 'null'] };
const NEXT = {
  ...TEXT_OR_NULL,
  format: 'uri-reference',
  description: 'The URL of the next page, or null after the last.',
};

/** Each ontology has a schema with its name, and one with each of these after it. */
export const SUFFIXES = ['Page', 'Edit'];

export const ref = (name: string): object => ({ $ref: `#/components/schemas/${name}` });

const listOf = (items: object): object => ({ type: 'array', items });

const record = (
  required: Readonly<Record<string, object>>,
  optional: Readonly<Record<string, object>> = {},
): object => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

export function keySchemaOf({ properties }: Ontology, part: string): JsonSchema {
  const { type } = properties.find(({ name }) => name === part) as Property;
  return type.kind === 'INT' ? { ...INTEGER, format: 'int64' } : TEXT;
}

/** Generators make 32 bits of an integer that has no format. */
function schemaOf(ontology: Ontology, property: Property): JsonSchema {
  const { $comment, ...schema } = schemaOfProperty(ontology, property);
  return property.type.kind === 'INT' ? { ...schema, format: 'int64' } : schema;
}

export function schemasOf(ontology: Ontology, typeName: string): Record<string, object> {
  const { key, properties, declaration } = ontology;
  const editable = properties.filter(({ name }) => !key.includes(name));
  // A link to an object beyond the clearance reads as null.
  const asShown = (property: Property): Property =>
    property.link !== undefined && !key.includes(property.name) ? { ...property, required: false } : property;
  const shown = properties.map((property) => [property.name, schemaOf(ontology, asShown(property))] as const);
  const set = Object.fromEntries(editable.map((property) => [property.name, schemaOf(ontology, property)]));
  const unset = listOf(editable.length > 0 ? { ...TEXT, enum: editable.map(({ name }) => name) } : TEXT);
  return {
    [typeName]: {
      description: declaration.description,
      ...record({ ...Object.fromEntries(shown), [MARKING_COLUMN]: TEXT }),
    },
    [`${typeName}Page`]: record({ objects: listOf(ref(typeName)), next: NEXT }, { total: INTEGER }),
    [`${typeName}Edit`]: {
      ...record({ reason: TEXT }, { set: { type: 'object', properties: set, additionalProperties: false }, unset }),
      additionalProperties: false,
    },
  };
}

export function commonSchemasOf(typeNames: readonly string[]): Record<string, object> {
  const happening = {
    change: {
      ...TEXT,
      enum: ['added', 'changed', 'removed', 'written'],
      description: 'Only the first version of a pruned history is `written`.',
    },
    run: TEXT,
    time: { ...TEXT, format: 'date-time' },
    ontology: TEXT,
    object: {
      description: 'Of that ontology, or null for a removal.',
      anyOf: [...typeNames.map(ref), { type: 'null' }],
    },
  };
  const link = {
    direction: { ...TEXT, enum: ['out', 'in'] },
    property: TEXT,
    ontology: TEXT,
    total: INTEGER,
    url: TEXT,
  };
  const claim = record(
    { source: TEXT, value: {}, run: TEXT, origins: listOf(record({ file: TEXT, line: INTEGER })) },
    { editor: TEXT, reason: TEXT, steps: listOf({ type: 'object' }) },
  );
  const ontology = record(
    { name: TEXT, key: listOf(TEXT), total: INTEGER, url: TEXT },
    { description: TEXT, extends: TEXT, title: TEXT },
  );
  return {
    Problem: record({ type: TEXT, title: TEXT, status: INTEGER, detail: TEXT, code: TEXT }, { hint: TEXT }),
    Ontologies: record({ ontologies: listOf(ontology) }),
    History: record({
      versions: listOf(record({ ...happening, source: TEXT_OR_NULL }, { undoes: TEXT, editor: TEXT, reason: TEXT })),
    }),
    ChangePage: record({ changes: listOf(record({ ...happening, key: {} })), next: NEXT }),
    Links: record({ links: listOf(record({ ...link, objects: listOf(record({ title: TEXT, url: TEXT })) })) }),
    Why: record({ value: {}, source: TEXT_OR_NULL, claims: listOf(claim) }),
  };
}
