import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake, type ProblemDetails } from '../../core/diagnostics/problems.js';
import type { Ontology, Property } from './ontology.js';

/** The source of whatever is written to an ontology that lists none. */
export const DEFAULT_SOURCE = 'default';

/** The source of corrections by hand. */
export const EDIT_SOURCE = 'edit';

/** Every source that may have a claim on the ontology's objects, the most trusted for the property first. */
export const trustOrderOf = ({ sources = [] }: Ontology, property?: Pick<Property, 'sources'>): string[] => [
  ...new Set([...(property?.sources ?? []), ...sources, DEFAULT_SOURCE]),
];

/** The source that a node writes as. Throws a Mistake unless the ontology takes it. */
export function requireSource({ name, sources }: Ontology, source?: string, details?: ProblemDetails): string {
  if (source === undefined) {
    if (!sources) return DEFAULT_SOURCE;
    throw new Mistake('missing-source', `${name} has sources, so "source" must say which one these rows are from`, {
      hint: `its sources are ${sources.join(', ')}`,
    });
  }
  if ((sources ?? [DEFAULT_SOURCE]).includes(source)) return source;
  const hint =
    sources && source !== DEFAULT_SOURCE ? nameHint(source, sources, 'sources') : `list it in the "sources" of ${name}`;
  throw new Mistake('unknown-source', `${name} has no source "${source}"`, { hint, ...details });
}
