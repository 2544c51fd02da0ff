import {
  BINARY,
  BOOLEAN,
  type DataType,
  DATE,
  decimalOf,
  DOUBLE,
  GEOPOINT,
  INT,
  isNumeric,
  JSON_TYPE,
  STRING,
  TIMESTAMP,
} from '../../core/values/types.js';
import { PREFIXES, RDF, RDFS, XSD } from '../export/rdf-terms.js';
import type { SourceProperty } from './source.js';
import { localName } from './triples.js';

export const OWL = 'http://www.w3.org/2002/07/owl#';
/** Both spellings are in use. */
export const inSchemaOrg = (name: string): string[] => [`https://schema.org/${name}`, `http://schema.org/${name}`];

export type Values = Pick<SourceProperty, 'type' | 'enum' | 'pattern' | 'min' | 'max' | 'target'>;

const xsd = (names: string): string[] => names.split(' ').map((name) => XSD + name);
const schemaOrg = (names: string): string[] => names.split(' ').flatMap(inSchemaOrg);

const DATATYPES: readonly (readonly [Values, readonly string[]])[] = [
  [{ type: STRING }, [`${RDFS}Literal`, `${RDF}langString`, `${RDF}PlainLiteral`, `${RDF}HTML`, `${RDF}XMLLiteral`]],
  [{ type: STRING }, schemaOrg('Text URL Time Duration CssSelectorType XPathType PronounceableText')],
  [{ type: INT }, [...xsd('integer long int short byte'), ...schemaOrg('Integer')]],
  [{ type: INT, min: '0' }, xsd('nonNegativeInteger unsignedLong unsignedInt unsignedShort unsignedByte')],
  [{ type: INT, min: '1' }, xsd('positiveInteger')],
  [{ type: INT, max: '0' }, xsd('nonPositiveInteger')],
  [{ type: INT, max: '-1' }, xsd('negativeInteger')],
  [{ type: DOUBLE }, [...xsd('double float'), `${OWL}real`, ...schemaOrg('Number Float')]],
  [{ type: decimalOf(38, 9) }, xsd('decimal')],
  [{ type: BOOLEAN }, [...xsd('boolean'), ...schemaOrg('Boolean')]],
  [{ type: DATE }, [...xsd('date'), ...schemaOrg('Date')]],
  [{ type: TIMESTAMP }, [...xsd('dateTime dateTimeStamp'), ...schemaOrg('DateTime')]],
  [{ type: BINARY }, xsd('base64Binary')],
  [{ type: JSON_TYPE }, [`${RDF}JSON`]],
  [{ type: GEOPOINT }, [`${PREFIXES.geo}wktLiteral`, ...schemaOrg('GeoCoordinates')]],
];

/** Undefined for an IRI that is no datatype. Those of XML Schema that have no type here are text. */
export const valuesOfDatatype = (iri: string): Values | undefined =>
  DATATYPES.find(([, iris]) => iris.includes(iri))?.[0] ?? (iri.startsWith(XSD) ? { type: STRING } : undefined);

/** The type that holds the values of all these datatypes. */
export function valuesOfDatatypes(iris: readonly string[], say: (text: string) => void): Values {
  const all = iris.map((iri) => valuesOfDatatype(iri) ?? { type: STRING });
  const { type } = all[0];
  const isOneType = all.every((values) => values.type === type);
  if (isOneType && type.kind === 'DECIMAL') say('taken as DECIMAL(38,9): the file does not give its digits');
  if (isOneType && type === GEOPOINT && iris[0].endsWith('wktLiteral'))
    say('taken as GEOPOINT, which holds only points');
  if (isOneType) return all.length === 1 ? all[0] : { type };
  const types: DataType[] = all.map((values) => values.type);
  if (types.every(isNumeric)) return { type: DOUBLE };
  say(`taken as STRING: it may be ${iris.map(localName).join(' or ')}`);
  return { type: STRING };
}
