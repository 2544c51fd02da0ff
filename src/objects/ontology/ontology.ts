import { MARKING_COLUMN } from '../../core/batch/labels.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake, type ProblemDetails } from '../../core/diagnostics/problems.js';
import { type DataType, type Schema, STRING } from '../../core/values/types.js';

export { ontologyFileSchema } from './file-schema.js';

export { MARKING_COLUMN, PUBLIC } from '../../core/batch/labels.js';

/** `enum`, `min` and `max` are held as text, so that a definition is plain JSON whatever its types. */
export interface Property {
  readonly name: string;
  readonly type: DataType;
  readonly description?: string;
  readonly required?: boolean;
  readonly enum?: readonly string[];
  readonly pattern?: string;
  readonly min?: string;
  readonly max?: string;
  readonly iri?: string;
  /** The ontology whose key it holds. */
  readonly link?: string;
  readonly renamedFrom?: readonly string[];
  /** The sources that are trusted first for it. */
  readonly sources?: readonly string[];
}

/** An ontology as its file states it, without what it inherits. */
export interface Declaration {
  readonly name: string;
  readonly description?: string;
  readonly extends?: string;
  readonly iri?: string;
  readonly marking?: string;
  readonly key?: readonly string[];
  readonly title?: string;
  readonly sources?: readonly string[];
  readonly properties: readonly Property[];
}

export interface Ontology {
  readonly name: string;
  /** Its own name, then its parent's, and so on up to the root. */
  readonly ancestry: readonly string[];
  readonly key: readonly string[];
  /** The marking of a new object whose row has none. */
  readonly marking: string;
  /** The property that stands for an object wherever people look at it. */
  readonly title?: string;
  /** In order of trust: its own, then those that it inherits. Undefined where there is only the default source. */
  readonly sources?: readonly string[];
  /** Inherited ones first. Those of the key are required. */
  readonly properties: readonly (Property & { readonly declaredBy: string })[];
  readonly declaration: Declaration;
}

/** Sorted by name. */
export type Ontologies = readonly Ontology[];

/** The rows that stand for objects: the properties in order, then the marking. */
export const objectSchema = ({ properties }: Ontology): Schema => [
  ...properties.map(({ name, type }) => ({ name, type })),
  { name: MARKING_COLUMN, type: STRING },
];

/** What `enum`, `pattern`, `min`, `max` and `link` apply to. */
export const elementOf = (type: DataType): DataType => (type.kind === 'ARRAY' ? type.element : type);

export const keyIndexes = ({ key, properties }: Ontology): number[] =>
  key.map((name) => properties.findIndex((property) => property.name === name));

export const rootOf = ({ ancestry }: Ontology): string => ancestry[ancestry.length - 1];

/** The ontology of this name and those that extend it. */
export const membersOf = (ontologies: Ontologies, name: string): Ontologies =>
  ontologies.filter(({ ancestry }) => ancestry.includes(name));

/** Names of ontologies never differ in case alone. */
export const findOntology = (ontologies: Ontologies, name: string): Ontology | undefined =>
  ontologies.find((ontology) => ontology.name.toLowerCase() === name.toLowerCase());

const requiring =
  (absence: string, plural: string, hintIfNone: string) =>
  (ontologies: Ontologies, name: string, details?: ProblemDetails): Ontology => {
    const ontology = findOntology(ontologies, name);
    if (ontology) return ontology;
    const names = ontologies.map((known) => known.name);
    const hint = names.length > 0 ? nameHint(name, names, plural) : hintIfNone;
    throw new Mistake('unknown-ontology', `${absence} "${name}"`, { hint, ...details });
  };

/** Among those of a graph's folder. */
export const requireOntology = requiring(
  'there is no ontology',
  'ontologies',
  'define it in a JSON file in ./ontologies or ../ontologies, or in the folder that the graph names as "ontologies"',
);

export const requireStored = requiring(
  'the store has no ontology',
  'stored ontologies',
  'the store is empty: run a graph that writes objects, or name another home folder with --home',
);
