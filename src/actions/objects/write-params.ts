import { z } from 'zod';
import { replaceParams } from '../../sdk/actions.js';
import type { CheckContext, ProblemDetails } from '../../sdk/index.js';
import { findOntology, type Ontology, requireOntology } from '../../sdk/objects.js';

export const GROUP = 'Objects';

export const MODES_HELP =
  '`upsert` writes whole objects. `merge` leaves a stored value where the new one is NULL. `replace` also removes ' +
  'the objects of exactly this ontology that the run did not bring.';

/** What `writeObjects` and `ingestAndStoreFiles` share. */
export const writeParams = {
  source: z
    .string()
    .min(1)
    .optional()
    .describe("Which of the ontology's `sources` says this. Every mode touches only that source's claims."),
  mode: z.enum(['upsert', 'merge', 'replace']).default('upsert').describe(MODES_HELP),
  ...replaceParams,
  declassify: z
    .boolean()
    .default(false)
    .describe('Lets a row be stored without labels that it, or the stored object, has.'),
  otherColumns: z
    .enum(['fail', 'ignore'])
    .default('fail')
    .describe('What to do about a column that is neither a property nor `_marking`.'),
};

export const writeCounts = {
  added: 'new objects',
  changed: 'objects that get a new version',
  unchanged: 'objects that are stored already as they are',
  removed: 'objects that are removed',
  withdrawn: 'claims that are taken back from objects which another source still has',
};

/** The graph's own definition or else, so that a graph can write back what it read, the stored one. */
export async function writtenOntology(
  context: CheckContext,
  name: string,
  details?: ProblemDetails,
): Promise<Ontology> {
  const defined = await context.ontologies();
  const known = findOntology(defined, name) ? [] : await context.store.ontologies();
  return requireOntology([...defined, ...known.filter((stored) => !findOntology(defined, stored.name))], name, details);
}

/** For the examples. */
export const townFiles = {
  'ontologies/town.json': {
    name: 'TOWN',
    key: 'code',
    properties: { code: { type: 'STRING' }, name: { type: 'STRING', required: true }, people: { type: 'INT', min: 0 } },
  },
};
