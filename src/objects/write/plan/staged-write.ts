import { sqlType } from '../../../engine/index.js';
import type { Ontology } from '../../ontology/ontology.js';
import { type Hierarchy, propertiesOf } from '../../store/hierarchy.js';
import type { Staged } from '../stage/staged.js';

export type WriteMode = 'upsert' | 'merge' | 'replace' | 'remove';

/** The rows that one node brings for one ontology. */
export interface StagedWrite {
  readonly id: number;
  readonly node: string;
  readonly ontology: Ontology;
  readonly source: string;
  readonly staged: Staged;
  readonly mode: WriteMode;
  readonly declassify: boolean;
  /** How the node's values came about, as JSON. */
  readonly provenance?: string;
}

/** The staged rows, with their columns named as in the hierarchy. */
export function incomingSql(hierarchy: Hierarchy, { ontology, staged }: StagedWrite): string {
  const values = propertiesOf(hierarchy, ontology).map(
    ({ column, type }, index) => `p${index}::${sqlType(type)} AS ${column}`,
  );
  return `(SELECT ordinal, file, line, ${staged.trail ?? 'NULL::VARCHAR'} AS trail, marking, ${values.join(', ')} FROM ${staged.sql})`;
}

export const writesTo = (hierarchy: Hierarchy, writes: readonly StagedWrite[]): StagedWrite[] =>
  writes.filter(({ ontology }) => ontology.ancestry.includes(hierarchy.root));

/** Leaves out the rows that are in the table `rejections` whenever the SQL runs, so later rejections count too. */
export const acceptedSql = (relation: string, { id }: StagedWrite): string =>
  `(FROM ${relation} ANTI JOIN (SELECT ordinal FROM rejections WHERE write_id = ${id}) USING (ordinal))`;
