// What the readers of JSON Schema, SHACL and RDFS have in common.
import type { DataType } from '../../core/values/types.js';
import type { Property } from '../ontology/ontology.js';

/** Parts of an ontology file that one of our own exports carries. They win over what the keywords say. */
export type Note = Readonly<Record<string, unknown>>;

/** In a link, the element's type gives way to that of the target's key. */
export interface SourceProperty extends Omit<Property, 'link'> {
  /** The id of a chosen class. */
  readonly target?: string;
  readonly note?: Note;
}

export interface SourceClass {
  /** Unique in its file: an IRI, or a JSON pointer. */
  readonly id: string;
  readonly name: string;
  readonly iri?: string;
  readonly description?: string;
  readonly note?: Note;
  /** The ids of all the classes that it is a kind of, the nearest first. */
  ancestors(): readonly string[];
  /** The names of the properties that the file states to be its key. */
  key(): readonly string[] | undefined;
  /** Those that it inherits too. `chosen` holds the ids of the classes that are drafted. */
  properties(chosen: ReadonlySet<string>, remark: Remark): SourceProperty[];
}

export interface Source {
  readonly language: 'JSON Schema' | 'SHACL' | 'RDFS or OWL';
  readonly classes: readonly SourceClass[];
  /** Those that are drafted without `--class`. */
  readonly usual: readonly SourceClass[];
  /** What is left out of the file as a whole, or holds for all its drafts. */
  readonly remarks: readonly string[];
}

/** Tells what is left out of a property, or of the class itself, and why. */
export type Remark = (property: string | undefined, text: string) => void;

/** Undefined for a text that is no note. */
export function parseNote(text: string | undefined): Note | undefined {
  try {
    const note: unknown = JSON.parse(text ?? 'null');
    return typeof note === 'object' && note !== null && !Array.isArray(note) ? (note as Note) : undefined;
  } catch {
    return undefined;
  }
}

export const NO_SUCH_RULE = 'an ontology has no such rule';

/** An ontology's bounds are inclusive. `step` is 1 for a lower bound and -1 for an upper one. */
export function inclusiveBound(text: string, step: 1 | -1, type: DataType, remark: (text: string) => void): string {
  if (type.kind === 'INT' && /^[+-]?\d+(\.0*)?$/.test(text)) return String(BigInt(text.split('.')[0]) + BigInt(step));
  remark(`that ${text} itself is excluded is left out: bounds are inclusive`);
  return text;
}
