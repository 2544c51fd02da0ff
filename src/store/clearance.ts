import { sqlText } from '../formats/duckdb/index.js';
import { PUBLIC } from '../ontology/ontology.js';

/** The labels that may leave the store, beside PUBLIC. */
export type Clearance = readonly string[];

export const isCleared = (marking: string, clearance: Clearance): boolean =>
  marking === PUBLIC || clearance.includes(marking);

export const sqlList = (texts: readonly string[]): string => `(${texts.map(sqlText).join(', ')})`;

export const clearedSql = (clearance: Clearance, marking = 'marking'): string =>
  `${marking} IN ${sqlList([PUBLIC, ...clearance])}`;
