import { DataFactory, type NamedNode, type Quad_Object, type Writer } from 'n3';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { elementOf, type Ontologies, type Ontology, type Property, requireStored } from '../ontology/ontology.js';
import { neededBy, NOTE_PREDICATE, ontologyNote, propertyNote } from './notes.js';
import { portablePattern } from './portable-pattern.js';
import { classOf, objectModel, objectPrefixOf, ontologyIri, type RdfColumn } from './rdf-model.js';
import { RDF, RDFS, SHACL, XSD } from './rdf-terms.js';
import { nodeOf, turtleWriter } from './turtle.js';

const { literal, namedNode } = DataFactory;

/** By their names in SHACL, but for `note`. */
type Constraints = Readonly<Record<string, Quad_Object | false | undefined>>;

const text = (value?: string): Quad_Object | undefined => (value === undefined ? undefined : literal(value));
const integer = (value: number): Quad_Object => literal(String(value), namedNode(`${XSD}integer`));
const listOf = (writer: Writer, items: Quad_Object[]): Quad_Object => writer.list(items) as unknown as Quad_Object;

const shapeOf = (writer: Writer, constraints: Constraints): Quad_Object =>
  writer.blank(
    Object.entries(constraints).flatMap(([name, object]) =>
      object ? [{ predicate: namedNode(name === 'note' ? NOTE_PREDICATE : SHACL + name), object }] : [],
    ),
  );

function literalConstraints(
  writer: Writer,
  column: RdfColumn,
  { type, enum: allowed, pattern, min, max }: Property,
): Constraints {
  const parse = scalarParserOf(elementOf(type));
  const node = (value: string): Quad_Object => nodeOf(column.term(parse(value)));
  const either = [`${XSD}double`, `${XSD}decimal`].map((datatype) =>
    shapeOf(writer, { datatype: namedNode(datatype) }),
  );
  return {
    ...(column.datatype === `${XSD}double` ? { or: listOf(writer, either) } : { datatype: namedNode(column.datatype) }),
    in: allowed && listOf(writer, allowed.map(node)),
    pattern: text(portablePattern(pattern)),
    minInclusive: min !== undefined && node(min),
    maxInclusive: max !== undefined && node(max),
  };
}

const PLAIN_KINDS = ['STRING', 'INT', 'DOUBLE', 'BOOLEAN', 'DATE', 'TIMESTAMP', 'BINARY', 'GEOPOINT', 'JSON'];

const shapeNode = (base: string, { name }: Ontology): NamedNode => namedNode(`${ontologyIri(base, name)}/shape`);

function addShape(writer: Writer, ontology: Ontology, ontologies: Ontologies, base: string): void {
  const shape = shapeNode(base, ontology);
  const { columns } = objectModel(ontology, ontologies, base);
  const comment = text(ontology.declaration.description);
  writer.addQuad(shape, namedNode(`${RDF}type`), namedNode(`${SHACL}NodeShape`));
  if (comment) writer.addQuad(shape, namedNode(`${RDFS}comment`), comment);
  writer.addQuad(shape, namedNode(NOTE_PREDICATE), literal(ontologyNote(ontology)));
  for (const [index, column] of columns.entries()) {
    const property: Property = ontology.properties[index] ?? { ...column.field, required: true };
    const { name, description, type, required, link } = property;
    // An export need not hold the linked object, so a link is known by its IRI and not by its class.
    const prefix = link && objectPrefixOf(base, requireStored(ontologies, link)).replace(/[.*+?^$()[\]]/g, '\\$&');
    const values = prefix
      ? { nodeKind: namedNode(`${SHACL}IRI`), pattern: text(`^${prefix}`) }
      : literalConstraints(writer, column, property);
    const isShared = columns.some((other) => other !== column && other.predicate === column.predicate);
    const hasRules = !isShared && !prefix;
    const note = propertyNote(ontology, name, {
      type: hasRules && PLAIN_KINDS.includes(elementOf(type).kind),
      required: type.kind !== 'ARRAY',
      enum: hasRules,
      pattern: hasRules && portablePattern(property.pattern) !== undefined,
      min: hasRules,
      max: hasRules,
    });
    const constraints: Constraints = {
      path: namedNode(column.predicate),
      name: text(name),
      description: text(description),
      order: literal(String(index), namedNode(`${XSD}decimal`)),
      minCount: required && type.kind !== 'ARRAY' && integer(1),
      ...(!isShared && { maxCount: type.kind !== 'ARRAY' && integer(1), ...values }),
      note: text(note),
    };
    writer.addQuad(shape, namedNode(`${SHACL}property`), shapeOf(writer, constraints));
  }
}

/**
 * The ontology as a SHACL shape in Turtle, which its exports with the same `base` conform to. The ontologies that it
 * needs follow as shapes without a target, which validate nothing.
 */
export function shaclOf(ontology: Ontology, ontologies: Ontologies, base: string): string {
  const { writer, take } = turtleWriter({ sh: SHACL, rdfs: RDFS });
  writer.addQuad(shapeNode(base, ontology), namedNode(`${SHACL}targetClass`), namedNode(classOf(base, ontology)));
  for (const each of [ontology, ...neededBy(ontology, ontologies)]) addShape(writer, each, ontologies, base);
  writer.end();
  return take();
}
