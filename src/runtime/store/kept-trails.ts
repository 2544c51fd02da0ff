import type { Batch } from '../../core/batch/batch.js';
import { maskedTrail, marksOf, trailOf } from '../../core/batch/trails.js';
import type { Recipe } from '../../objects/provenance/recipe.js';

interface Keeping {
  readonly mask: (text: string) => string;
  /** A reply may show what the marking of its row covered, so it does not outlast that. */
  readonly declassify: boolean;
}

/** Gives the function that makes origins fit to store: without secrets, and without replies that no property needs. */
export function originKeeperOf(recipe: Recipe | undefined, { mask, declassify }: Keeping): (batch: Batch) => Batch {
  const needed = new Set(declassify ? [] : recipe?.steps.flatMap(({ node, source }) => (source ? node : [])));
  const withoutBody = (_: string, value: unknown): unknown =>
    Array.isArray(value) && value[1] === 'reply' && !needed.has(value[0] as string) ? value.with(3, null) : value;
  const keptTrail = (trail: string): string =>
    maskedTrail(trail.includes('"reply"') ? trailOf(marksOf(trail), withoutBody) : trail, mask);
  const each = (texts: string | readonly string[], change: (text: string) => string): string | string[] =>
    typeof texts === 'string' ? change(texts) : texts.map(change);
  return (batch) => {
    const { file, trails = '' } = batch.origins;
    return { ...batch, origins: { ...batch.origins, file: each(file, mask), trails: each(trails, keptTrail) } };
  };
}
