import { sqlText } from '../../engine/index.js';
import { PUBLIC } from '../ontology/ontology.js';

/** The labels that may leave the store, beside PUBLIC. */
export type Clearance = readonly string[];

/** A marking of several labels needs them all. */
export const isCleared = (marking: string, clearance: Clearance): boolean =>
  marking === PUBLIC || marking.split(',').every((label) => clearance.includes(label));

export const sqlList = (texts: readonly string[]): string => `(${texts.map(sqlText).join(', ')})`;

/** The marking that has every label of a list of markings. */
export function combinedSql(markings: string): string {
  const labels = `list_filter(string_split(array_to_string(${markings}, ','), ','), lambda label: label <> '${PUBLIC}')`;
  return `coalesce(nullif(array_to_string(list_sort(list_distinct(${labels})), ','), ''), '${PUBLIC}')`;
}

/** Whether the marking `held` has every label of the marking `needed`. */
export const coversSql = (held: string, needed: string): string =>
  `CASE WHEN ${needed} = '${PUBLIC}' THEN true ELSE list_has_all(string_split(${held}, ','), string_split(${needed}, ',')) END`;

/** Whether the marking `after` has only some of the labels of `before`, or none. */
export const isLowerSql = (after: string, before: string): string =>
  `(${after} <> ${before} AND ${coversSql(before, after)})`;

export function clearedSql(clearance: Clearance, marking = 'marking'): string {
  const labels = [PUBLIC, ...clearance];
  if (clearance.length < 2) return `${marking} IN ${sqlList(labels)}`;
  return `(${coversSql(sqlText(labels.join()), marking)})`;
}
