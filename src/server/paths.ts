import { nameHint, namesOf } from '../core/diagnostics/names.js';
import { Mistake, quote } from '../core/diagnostics/problems.js';
import { type Ontologies, type Ontology, requireStored } from '../objects/ontology/ontology.js';
import type { LinkEnd } from '../objects/read/index.js';

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new Mistake('bad-url', `${quote(text)} is not percent-encoded UTF-8`, { hint: 'write a "%" as %25' });
  }
}

/**
 * Takes the key off the front of a path's segments, which are still encoded. The parts of a composite key have a segment
 * each, or share one with commas between them; so a comma within such a part is encoded.
 */
export function splitKey({ key }: Ontology, segments: readonly string[]): { key: string[]; rest: string[] } {
  const sharesOne = key.length > 1 && segments[0].includes(',');
  const parts = sharesOne ? segments[0].split(',') : segments.slice(0, key.length);
  return { key: parts.map(decoded), rest: segments.slice(sharesOne ? 1 : key.length).map(decoded) };
}

export const pathOf = (...segments: readonly string[]): string => `/${segments.map(encodeURIComponent).join('/')}`;

/** What follows the path of an object. */
export const linkPathOf = ({ direction, ontology, property }: LinkEnd): string =>
  pathOf('links', ...(direction === 'in' ? [ontology] : []), property);

/** Those after `/objects`, still encoded. */
export const segmentsOf = ({ pathname }: URL): string[] => pathname.replace(/\/$/, '').split('/').slice(2);

export const unknownPath = ({ pathname }: URL, hint = 'a "/" within a key is written as %2F'): Mistake =>
  new Mistake('unknown-path', `there is nothing at ${quote(pathname)}`, { hint });

/** `requireStored` would give advice for the command line. */
export function ontologyIn(ontologies: Ontologies, segment: string): Ontology {
  const name = decoded(segment);
  return requireStored(ontologies, name, { hint: nameHint(name, namesOf(ontologies), 'ontologies') });
}
