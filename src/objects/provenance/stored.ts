import { marksOf } from '../../core/batch/trails.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import { follow, type Provenance } from './follow.js';
import type { Recipe } from './recipe.js';
import { wholeTrail } from './shapes.js';

/** What the store keeps of the row that brought a value. */
export interface StoredOrigin {
  readonly source: string | null;
  readonly file: string | null;
  readonly line: number | null;
  readonly trail: string | null;
  /** The recipe of its write, as JSON. */
  readonly provenance: string | null;
}

const NOTHING = { origins: [], steps: [] };

export interface StoredProvenance extends Provenance {
  readonly graphFile: string | null;
  /** Why it has no steps. */
  readonly cannotTell?: string;
}

export function provenanceOf(
  { source, file, line, trail, provenance }: StoredOrigin,
  property: string,
): StoredProvenance {
  if (source === EDIT_SOURCE) return { graphFile: null, isComplete: true, ...NOTHING };
  const recipe = provenance === null ? undefined : (JSON.parse(provenance) as Recipe);
  const graphFile = recipe?.file ?? null;
  if (!recipe || file === null || line === null) {
    const cannotTell = 'the store has no record of how this value was made';
    return { graphFile, isComplete: false, cannotTell, ...NOTHING };
  }
  const [, step] = recipe.properties.find(([name]) => name === property) ?? [];
  const isAbsent = recipe.absent?.some((one) => one.properties.includes(property) && one.files.includes(file));
  // The write had no column for it.
  if (step === undefined || isAbsent) return { graphFile, isComplete: true, ...NOTHING };
  return { graphFile, ...follow(recipe, step, [file, line, ...marksOf(wholeTrail(trail ?? '', line, recipe.shapes))]) };
}
