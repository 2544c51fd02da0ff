import { z } from 'zod';

/** No comma and no space at either end, so that every label can be given to `--clearance`. */
export const LABEL = /^[^\s,](?:[^,\r\n]*[^\s,])?$/;

export const IRI_PATTERN = /^[a-zA-Z][a-zA-Z0-9+.-]*:[^\s<>"{}|^`\\]+$/;

const name = z.string().min(1);
const names = z.union([name, z.array(name).min(1)]);
const bound = z.union([z.number(), z.string()]);
const iri = z.string().regex(IRI_PATTERN, 'it must be an absolute IRI');
const sources = z
  .array(z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u, 'a source has only letters, digits, "_", "-" and "."'))
  .min(1);

const property = z.strictObject({
  type: name.describe('Its type, such as STRING, INT, DECIMAL(10,2), DATE, GEOPOINT or ARRAY<STRING>.'),
  description: z.string().optional().describe('What it means.'),
  required: z.boolean().optional().describe('It may not be NULL. The properties of the key always are required.'),
  enum: z
    .array(z.union([z.string(), z.number(), z.boolean()]))
    .min(1)
    .optional()
    .describe('The values that it, or each of its elements, may have.'),
  pattern: name.optional().describe('A regular expression found in its text. Use ^ and $ to match the whole text.'),
  min: bound.optional().describe('The least number, date or timestamp.'),
  max: bound.optional().describe('The greatest number, date or timestamp.'),
  iri: iri.optional().describe('Its predicate in JSON-LD, Turtle and SHACL.'),
  link: name.optional().describe('An ontology. The value, or each element, is the key of one of its objects.'),
  renamedFrom: names.optional().describe('Its earlier name or names, whose stored values it takes over.'),
  sources: sources.optional().describe("The sources that are trusted first for it. The ontology's others follow."),
});

export const ontologyFileSchema = z.strictObject({
  $schema: z.string().optional().describe('For editors.'),
  name: z
    .string()
    .regex(/^\p{L}[\p{L}\p{N}_.-]*$/u, 'it must start with a letter and hold only letters, digits, "_", "-" and "."')
    .describe('The name by which graphs and the store know it.'),
  description: z.string().optional().describe('What its objects are.'),
  extends: name.optional().describe('The ontology whose key, properties, marking, title and sources it inherits.'),
  iri: iri.optional().describe('Its class in JSON-LD, Turtle and SHACL.'),
  key: names.optional().describe('The property or properties that identify an object, the same in every run.'),
  title: name.optional().describe('The property that stands for an object wherever people look at it.'),
  sources: sources.optional().describe('The sources that may write its objects, the most trusted first.'),
  marking: z
    .string()
    .regex(LABEL, 'a marking has no comma and no space at either end')
    .optional()
    .describe('The marking of a new object whose row has none. By default, PUBLIC.'),
  properties: z.record(name, property).default({}).describe('The properties, by name, in the order of the columns.'),
});

export type OntologyFile = z.output<typeof ontologyFileSchema>;
