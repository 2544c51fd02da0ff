import { Failure, quote } from '../../../core/diagnostics/problems.js';
import { STRING } from '../../../core/values/types.js';
import { findOntology, type Ontology, type Property } from '../../ontology/ontology.js';
import { hasValueRules, ruleOf } from '../../ontology/rules.js';
import { applyRule } from '../../ontology/validate.js';
import type { Catalog } from '../../store/catalog.js';
import { type Clearance, clearedSql, combinedSql, isCleared } from '../../store/clearance.js';
import { fromColumn } from '../../store/format.js';
import {
  columnsSql,
  hierarchiesOf,
  type Hierarchy,
  isMemberSql,
  keyTextSql,
  latestSql,
  type PropertyColumn,
} from '../../store/hierarchy.js';
import { countOf, type Session } from '../../store/session.js';
import { type CountedChangeSet, isNewVersion, newVersionsSql, outcomeSql } from '../plan/change-set.js';
import { claimColumn } from '../plan/resolve.js';
import { danglingSql, type Link, linksOf } from './links.js';

// What must hold of the store as a whole once a run is applied. Messages quote only objects within the clearance.

/** The store as a run would leave it. */
export interface Outcome {
  readonly catalog: Catalog;
  readonly sets: readonly CountedChangeSet[];
  readonly clearance: Clearance;
}

const objectsOf = (count: number, ontology: string): string =>
  `${count} ${count === 1 ? 'object' : 'objects'} of ${ontology}`;

async function checkLink(
  { database }: Session,
  hierarchy: Hierarchy,
  link: Link,
  { sets, clearance }: Outcome,
  objects = outcomeSql(hierarchy, sets),
): Promise<void> {
  const [[count, example]] = await database.rows(`
    SELECT count(DISTINCT (${columnsSql(hierarchy.key)})),
      min(concat(${keyTextSql(hierarchy)}, ' → ', target)) FILTER (${clearedSql(clearance)})
    FROM ${danglingSql(hierarchy, objects, link, sets)}`);
  if (count === 0) return;
  const sample = example === null ? '' : `, such as ${quote(example as string)}`;
  throw new Failure(
    'broken-link',
    `${objectsOf(count as number, link.declaredBy)} would link by "${link.name}" to a ${link.link} that is not there${sample}`,
    { hint: `keep that ${link.link}, or first change or remove the objects of ${link.declaredBy} that link to it` },
  );
}

/** How the objects of a relation break the rules of a property, if they do. */
async function breachOf(
  { database }: Session,
  hierarchy: Hierarchy,
  property: PropertyColumn,
  relation: string,
  clearance: Clearance,
): Promise<string | undefined> {
  const rule = ruleOf(property);
  if (!rule) return undefined;
  const query = `SELECT ${property.column}, ${keyTextSql(hierarchy)}, marking FROM ${relation}
    WHERE ${isMemberSql(hierarchy, property.declaredBy)}`;
  const schema = [property, { name: 'key', type: STRING }, { name: 'marking', type: STRING }];
  let [count, example] = [0, ''];
  for await (const { columns } of database.batches(query, { schema })) {
    const bad = new Map<number, string>();
    applyRule(rule, '', columns[0], bad);
    count += bad.size;
    const shown = example ? undefined : [...bad].find(([row]) => isCleared(columns[2][row] as string, clearance));
    if (shown) example = `; in ${quote(columns[1][shown[0]] as string)}${shown[1]}`;
  }
  return count > 0
    ? `${objectsOf(count, property.declaredBy)} would break the rules of "${property.name}"${example}`
    : undefined;
}

const rulesOf = ({ required, enum: allowed, pattern, min, max, link }: Partial<Property> = {}): string =>
  JSON.stringify([required ?? false, allowed, pattern, min, max, link]);

/** Whether some stored ontology has the property for the first time, or with other rules. */
function hasNewRules(hierarchy: Hierarchy, property: PropertyColumn, stored: Catalog): boolean {
  return hierarchy.members.some(({ name, ancestry }) => {
    const before = ancestry.includes(property.declaredBy) ? findOntology(stored.ontologies, name) : undefined;
    return before && rulesOf(before.properties.find((old) => old.name === property.name)) !== rulesOf(property);
  });
}

async function checkKeysApart(session: Session, hierarchy: Hierarchy): Promise<void> {
  const shared = `(SELECT ${columnsSql(hierarchy.key)} FROM ${latestSql(hierarchy)} GROUP BY ALL HAVING count(*) > 1)`;
  const count = await countOf(session, shared);
  if (count === 0) return;
  const message = `the ontologies that would extend ${hierarchy.root} have ${count} keys in common, which must be unique among them`;
  throw new Failure('ontology-change', message, { hint: 'keep them apart, without "extends"' });
}

/** Throws a Failure for a link that the run breaks, and for stored objects that its definitions do not allow. */
export async function checkIntegrity(session: Session, outcome: Outcome): Promise<void> {
  const { catalog, sets, clearance } = outcome;
  const hasMoved = ({ name, ancestry }: Ontology): boolean =>
    (findOntology(session.catalog.ontologies, name)?.ancestry ?? ancestry).join() !== ancestry.join();
  const isRearranged = catalog.ontologies.some(hasMoved);
  const ancestryOf = (name: string | null): readonly string[] =>
    findOntology(catalog.ontologies, name ?? '')?.ancestry ?? [];
  const losesObjects = (target: string): boolean =>
    sets
      .flatMap(({ groups }) => groups.filter(isNewVersion))
      .some(
        ({ change, ontology, oldOntology }) =>
          ancestryOf(oldOntology).includes(target) && (change === 'removed' || !ancestryOf(ontology).includes(target)),
      );
  for (const hierarchy of hierarchiesOf(catalog)) {
    if (hierarchy.members.some(hasMoved)) await checkKeysApart(session, hierarchy);
    const renewed = hierarchy.properties.filter((property) => hasNewRules(hierarchy, property, session.catalog));
    for (const property of renewed) {
      const breach = await breachOf(session, hierarchy, property, outcomeSql(hierarchy, sets), clearance);
      const hint =
        'write those objects with values that fit in the same run, or leave the rule out until they have them';
      if (breach) throw new Failure('ontology-change', breach, { hint });
    }
    for (const link of linksOf(hierarchy.properties)) {
      const isAtRisk = isRearranged || renewed.includes(link) || losesObjects(link.link);
      if (isAtRisk) await checkLink(session, hierarchy, link, outcome);
    }
  }
}

/** The objects that a set adds or changes. Each has the labels that it had before too, for the sake of messages. */
const changedObjectsSql = (set: CountedChangeSet): string =>
  `(SELECT * REPLACE (${combinedSql('[marking, old_marking]')} AS marking)
    FROM ${newVersionsSql(set)} WHERE change <> 'removed')`;

/** How the objects of a set break a rule, if they do. A claim that was outranked may be older than the rule. */
export async function breachIn(
  session: Session,
  set: CountedChangeSet,
  clearance: Clearance,
  isChecked: (property: PropertyColumn) => string = () => 'false',
): Promise<string | undefined> {
  const { hierarchy, groups } = set;
  for (const property of groups.some(isNewVersion) ? hierarchy.properties : []) {
    if (hierarchy.key.includes(property) && !hasValueRules(property)) continue;
    const unchecked = `(FROM ${changedObjectsSql(set)} WHERE (${isChecked(property)}) IS NOT TRUE)`;
    const breach = await breachOf(session, hierarchy, property, unchecked, clearance);
    if (breach) return breach;
  }
  return undefined;
}

/** For objects that did not pass `rejectConflicts`, such as those of a rollback. */
export async function checkLinksIn(session: Session, set: CountedChangeSet, outcome: Outcome): Promise<void> {
  for (const link of set.groups.some(isNewVersion) ? linksOf(set.hierarchy.properties) : []) {
    await checkLink(session, set.hierarchy, link, outcome, changedObjectsSql(set));
  }
}

/** A value that the run's own row brought has met the rules as it was staged, and `required` in `rejectConflicts`. */
const isStagedValueSql = ({ column }: PropertyColumn): string =>
  `${column} = ${claimColumn(column)} AND ${fromColumn(column)} IS NULL`;

/** Where a claim goes or loses, those that then count must make a valid object. */
export async function checkMixedSets(session: Session, outcome: Outcome): Promise<void> {
  for (const set of outcome.sets.filter(({ isMixed }) => isMixed)) {
    const breach = await breachIn(session, set, outcome.clearance, isStagedValueSql);
    const hint =
      'the claims that would then count do not make a valid object; load that source again, or correct it with `store edit`';
    if (breach) throw new Failure('broken-rule', breach, { hint });
    await checkLinksIn(session, set, outcome);
  }
}
