// A claim's trail mostly ends in the lines of its partners: "0 517". As text, those take twice the room that they take as
// numbers. So a table has them in a list of their own, unless it was made without that column.
import type { Layout } from './catalog.js';

export const TRAIL_NUMBERS_COLUMN = 'trail_numbers BIGINT[]';

/** The trail of a row of the table. */
export const wholeTrailSql = ({ hasTrailNumbers }: Layout): string =>
  hasTrailNumbers ? `trail || coalesce(' ' || list_aggregate(trail_numbers, 'string_agg', ' '), '')` : 'trail';

/** The table's columns for a row that has a whole `trail`. One that is spelt out ends in a bracket, and stays whole. */
export function trailColumnsSql({ hasTrailNumbers }: Layout): string {
  if (!hasTrailNumbers) return 'trail';
  const start = `regexp_replace(trail, '( [0-9]+)+$', '')`;
  return `${start} AS trail, string_split(nullif(substr(trail, length(${start}) + 2), ''), ' ')::BIGINT[] AS trail_numbers`;
}
