import { namesOf } from '../../core/diagnostics/names.js';
import type { DataType } from '../../core/values/types.js';
import { elementOf, MARKING_COLUMN, type Ontologies, type Ontology, type Property } from '../ontology/ontology.js';
import { linkEndsOf, linkLabelOf } from '../read/links.js';
import { typeNamesOf } from './type-names.js';

/** The names that the declarations use besides. */
const TAKEN = ['Array', 'Map', 'Uint8Array', 'Ontologies', 'StoredOntologies', 'Pick', 'Record'];

const member = (name: string): string => (/^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name));

const comment = (text: string | undefined, margin: string): string[] =>
  text ? [`${margin}/** ${text.replaceAll('*/', '*\\/').replace(/\s+/g, ' ')} */`] : [];

/** As `toPlain` gives it. */
function typeText(type: DataType): string {
  switch (type.kind) {
    case 'INT':
      return 'number | bigint';
    case 'DOUBLE':
      return 'number';
    case 'BOOLEAN':
      return 'boolean';
    case 'BINARY':
      return 'Uint8Array';
    case 'GEOPOINT':
      return '{ lat: number; lon: number }';
    case 'JSON':
      return 'unknown';
    case 'ARRAY':
      return `Array<${typeText(type.element)} | null>`;
    case 'MAP':
      return `Map<${typeText(type.key)}, ${typeText(type.value)} | null>`;
    case 'STRUCT':
      return `{ ${type.fields.map((field) => `${member(field.name)}: ${typeText(field.type)} | null`).join('; ')} }`;
    default:
      return 'string';
  }
}

/** The type of the value, or of each element, narrowed by the rules. */
function elementText({ type, enum: allowed, min, max, link }: Property): string {
  const element = elementOf(type);
  const areSafe = (texts: readonly (string | undefined)[]): boolean =>
    texts.every((text) => Number.isSafeInteger(Number(text)));
  if (element.kind === 'STRING' && allowed) return allowed.map((text) => JSON.stringify(text)).join(' | ');
  if (element.kind === 'INT' && areSafe(allowed ?? [min, max])) return allowed?.join(' | ') ?? 'number';
  if (element.kind === 'STRUCT' && link !== undefined) {
    return `{ ${element.fields.map((field) => `${member(field.name)}: ${typeText(field.type)}`).join('; ')} }`;
  }
  return typeText(element);
}

function propertyText(property: Property, { key }: Ontology): string {
  const isArray = property.type.kind === 'ARRAY';
  // A link to an object beyond the clearance reads as null.
  const mayBeHidden = property.link !== undefined && !isArray && !key.includes(property.name);
  const text = isArray ? `Array<${elementText(property)} | null>` : elementText(property);
  return property.required && !mayBeHidden ? text : `${text} | null`;
}

function interfaceLines(ontology: Ontology, typeName: string): string[] {
  return [
    ...comment(ontology.declaration.description, ''),
    `export interface ${typeName} {`,
    ...ontology.properties.flatMap((property) => [
      ...comment(property.description, '  '),
      `  ${member(property.name)}: ${propertyText(property, ontology)};`,
    ]),
    `  ${MARKING_COLUMN}: string;`,
    '}',
    '',
  ];
}

function entryLines(ontology: Ontology, ontologies: Ontologies, typeName: string): string[] {
  const { name, key } = ontology;
  const parts = key.map((part) => JSON.stringify(part)).join(' | ');
  const links = linkEndsOf(ontologies, ontology).map(
    (end) => `${member(linkLabelOf(end))}: ${JSON.stringify(end.ontology)}`,
  );
  return [
    `  ${member(name)}: {`,
    `    object: ${typeName};`,
    `    key: ${key.length > 1 ? `Pick<${typeName}, ${parts}>` : `${typeName}[${parts}]`};`,
    `    keyProperties: ${parts};`,
    `    links: ${links.length > 0 ? `{ ${links.join('; ')} }` : 'Record<never, never>'};`,
    '  };',
  ];
}

/** The declarations that type `openStore` for these ontologies. */
export function typeScriptOf(ontologies: Ontologies): string {
  const names = typeNamesOf(namesOf(ontologies), TAKEN);
  return [
    '// Written by "finishline store types". Write it again when an ontology changes.',
    "import 'finishline';",
    '',
    ...ontologies.flatMap((ontology, index) => interfaceLines(ontology, names[index])),
    'export interface Ontologies {',
    ...ontologies.flatMap((ontology, index) => entryLines(ontology, ontologies, names[index])),
    '}',
    '',
    "declare module 'finishline' {",
    '  interface StoredOntologies extends Ontologies {}',
    '}',
    '',
  ].join('\n');
}
