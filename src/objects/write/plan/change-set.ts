import type { Connection } from '../../../engine/index.js';
import { columnsSql, currentSql, type Hierarchy, sameKeySql, unionSql } from '../../store/hierarchy.js';
import type { Change } from '../../store/plan.js';

/** Changed claims, each with what its object then is. */
export interface ChangeSet {
  readonly hierarchy: Hierarchy;
  /** The ontology under which they are counted. */
  readonly ontology: string;
  /**
   * A subquery with a row for each claim. Of the claim it has the columns that `claims.ts` describes, with `claim_` before
   * `ontology`, `marking` and the properties. Of the object it has `ontology`, `marking` and the properties, `change`, which
   * may be `unchanged`, and the `old_ontology` and `old_marking` of the version before. `is_repeat` marks an object that
   * an earlier row of the run has too, and `is_version` a claim that is just what its object becomes.
   */
  readonly sql: string;
  /** Its objects may rest on other claims than these, and so hold values that no row of the run has brought. */
  readonly isMixed: boolean;
}

/** The rows of a set that make a new version. No key is among those of two sets of one run. */
export const newVersionsSql = ({ sql }: Pick<ChangeSet, 'sql'>): string =>
  `(FROM ${sql} WHERE change <> 'unchanged' AND NOT is_repeat)`;

/** The number of rows in a change set that are alike in all this. */
export interface ChangeGroup {
  readonly change: Change | 'unchanged';
  readonly ontology: string;
  readonly marking: string;
  readonly oldOntology: string | null;
  readonly oldMarking: string | null;
  /** The ontologies of the new claim and of the one that it ends, where there are such. */
  readonly claim: string | null;
  readonly oldClaim: string | null;
  readonly isRepeat: boolean;
  readonly isVersion: boolean;
  readonly objects: number;
}

export interface CountedChangeSet extends ChangeSet {
  readonly groups: readonly ChangeGroup[];
}

export async function countChanges<Set extends ChangeSet>(
  database: Connection,
  set: Set,
): Promise<Set & CountedChangeSet> {
  const rows = await database.rows(`
    SELECT change, ontology, marking, old_ontology, old_marking, claim_ontology, old_claim, is_repeat, is_version, count(*)
    FROM ${set.sql} GROUP BY ALL ORDER BY ALL`);
  const groups = rows.map(
    ([change, ontology, marking, oldOntology, oldMarking, claim, oldClaim, isRepeat, isVersion, objects]) =>
      ({
        change,
        ontology,
        marking,
        oldOntology,
        oldMarking,
        claim,
        oldClaim,
        isRepeat,
        isVersion,
        objects,
      }) as ChangeGroup,
  );
  return { ...set, groups };
}

export const isNewVersion = ({ change, isRepeat }: ChangeGroup): boolean => change !== 'unchanged' && !isRepeat;

export const sumOf = (groups: readonly ChangeGroup[], change?: ChangeGroup['change']): number =>
  groups.reduce((sum, group) => sum + (change === undefined || group.change === change ? group.objects : 0), 0);

/** The hierarchy's objects once the sets are applied: `ontology`, `marking`, `file`, `line` and the properties. */
export function outcomeSql(hierarchy: Hierarchy, sets: readonly ChangeSet[]): string {
  const columns = `ontology, marking, file, line, ${columnsSql(hierarchy.properties)}`;
  const own = sets.filter((set) => set.hierarchy.root === hierarchy.root);
  if (own.length === 0) return `(SELECT ${columns} FROM ${currentSql(hierarchy)})`;
  const changes = unionSql(own.map((set) => `SELECT change, ${columns} FROM ${newVersionsSql(set)}`));
  return `(
    SELECT ${columns} FROM ${currentSql(hierarchy)} stored ANTI JOIN ${changes} next ON ${sameKeySql(hierarchy, 'stored', 'next')}
    UNION ALL SELECT ${columns} FROM ${changes} WHERE change <> 'removed')`;
}
