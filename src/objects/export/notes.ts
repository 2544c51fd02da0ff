// What JSON Schema and SHACL have no words for travels in notes, so that `store import` gives a definition back whole.
// A note is JSON with the keys of an ontology file, and holds nothing that the standard keywords beside it say.
import { formatType } from '../../core/values/types.js';
import { DEFAULT_BASE } from './formats.js';
import { type Ontologies, type Ontology, type Property, requireStored } from '../ontology/ontology.js';

/** A note is a `$comment` that starts so, because strict validators refuse a keyword of our own. */
export const NOTE_PREFIX = 'finishline ';
export const NOTE_PREDICATE = `${DEFAULT_BASE}note`;

export const ontologyNote = ({ declaration }: Ontology): string =>
  JSON.stringify({ ...declaration, description: undefined, properties: undefined });

/** `said` tells which parts the standard keywords hold. An inherited property has its note where it is declared. */
export function propertyNote(
  { declaration, key }: Ontology,
  name: string,
  said: Partial<Record<keyof Property, boolean>>,
): string | undefined {
  const property = declaration.properties.find((own) => own.name === name);
  if (!property) return undefined;
  // The keywords call a key required whether or not its file does.
  const isSaid = { ...said, name: true, description: true, required: said.required && !key.includes(name) };
  const unsaid = Object.entries({ ...property, type: formatType(property.type) }).filter(
    ([part, value]) => value !== undefined && !isSaid[part as keyof Property],
  );
  return unsaid.length > 0 ? JSON.stringify(Object.fromEntries(unsaid)) : undefined;
}

/** The other ontologies without which this one does not load: those that it extends or links to, and theirs. */
export function neededBy(ontology: Ontology, ontologies: Ontologies): Ontology[] {
  const needed = new Set([ontology]);
  for (const { ancestry, properties } of needed) {
    for (const name of [...ancestry, ...properties.flatMap(({ link }) => link ?? [])]) {
      needed.add(requireStored(ontologies, name));
    }
  }
  return [...needed].slice(1);
}
