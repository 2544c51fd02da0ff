import { excerptsOf } from '../../excerpts.js';
import type { Difference } from '../../store-protocol.js';

/** Cut here to where they differ, since the page is not sent the whole of a long value. */
export function shownDifference(property: string, before: string | null, after: string | null): Difference[] {
  if (before === after) return [];
  const [old, fresh] = excerptsOf(before ?? '', after ?? '');
  return [{ property, before: before && old, after: after && fresh }];
}
