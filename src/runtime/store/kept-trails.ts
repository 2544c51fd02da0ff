import type { Batch } from '../../core/batch/batch.js';
import { maskedTrail, marksOf, trailAt, trailOf } from '../../core/batch/trails.js';
import type { Recipe } from '../../objects/provenance/recipe.js';
import type { Shapes } from '../../objects/provenance/shapes.js';

interface Keeping {
  readonly mask: (text: string) => string;
  /** A reply may show what the marking of its row covered, so it does not outlast that. */
  readonly declassify: boolean;
  readonly shapes: Shapes;
}

/** One text for all rows is far cheaper to stage than one for each. */
const single = (texts: string | readonly string[]): string | readonly string[] =>
  typeof texts !== 'string' && texts.length > 0 && texts.every((text) => text === texts[0]) ? texts[0] : texts;

/** Gives the function that makes origins fit to store: short, without secrets, and without replies that no property needs. */
export function originKeeperOf(
  recipe: Recipe | undefined,
  { mask, declassify, shapes }: Keeping,
): (batch: Batch) => Batch {
  const needed = new Set(declassify ? [] : recipe?.steps.flatMap(({ node, source }) => (source ? node : [])));
  const withoutBody = (_: string, value: unknown): unknown =>
    Array.isArray(value) && value[1] === 'reply' && !needed.has(value[0] as string) ? value.with(3, null) : value;
  const keptTrail = (trail: string): string =>
    maskedTrail(trail.includes('"reply"') ? trailOf(marksOf(trail), withoutBody) : trail, mask);
  // Replies and the names of a pivot's cells are data, which must go when their object is forgotten.
  const holdsData = (trail: string): boolean => trail.includes('"reply"') || trail.includes('"cell"');
  const hasNoSecret = (trail: string): boolean => mask(trail) === trail;
  const storedTrail = (trail: string, line: number): string =>
    trail && ((holdsData(trail) ? undefined : shapes.shortened(trail, line, hasNoSecret)) ?? keptTrail(trail));
  return (batch) => {
    const { origins } = batch;
    const trails = origins.trails ? origins.lines.map((line, row) => storedTrail(trailAt(origins, row), line)) : [''];
    const file = single(origins.file);
    const files = typeof file === 'string' ? mask(file) : file.map(mask);
    return { ...batch, origins: { ...origins, file: files, trails: single(trails) } };
  };
}
