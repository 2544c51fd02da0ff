import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { BadValue, Failure, Mistake, quote } from '../../core/diagnostics/problems.js';
import { fromJson } from '../../core/json/index.js';
import { plainParser } from '../../core/table/cell-reader.js';
import type { Json, Value } from '../../core/values/values.js';
import { sqlText, sqlType, type TypedValue } from '../../engine/index.js';
import { membersOf, type Ontology, requireStored } from '../ontology/ontology.js';
import { ruleOf } from '../ontology/rules.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import { noSuchObject } from '../read/find.js';
import { keyFilterOf } from '../read/key-filter.js';
import { type Clearance, clearedSql, sqlList } from '../store/clearance.js';
import { fromColumn } from '../store/format.js';
import {
  type Hierarchy,
  hierarchyOf,
  isMemberSql,
  latestSql,
  propertiesOf,
  type PropertyColumn,
  sameKeySql,
  standingSql,
} from '../store/hierarchy.js';
import type { StorePlan } from '../store/plan.js';
import type { Session } from '../store/session.js';
import { breachIn } from './check/integrity.js';
import { danglingSql, linksOf } from './check/links.js';
import { type Commit, commitOf, type RunRecord } from './commit.js';
import { countChanges, type CountedChangeSet, isNewVersion } from './plan/change-set.js';
import { claimColumnsSql } from './plan/claims.js';
import { describeChanges } from './plan/describe.js';
import { resolvedSql } from './plan/resolve.js';

export interface Edit {
  readonly clearance: Clearance;
  /** Values as `store export` writes them. */
  readonly set?: Readonly<Record<string, Json>>;
  /** Values as a CSV file holds them. */
  readonly setTexts?: Readonly<Record<string, string>>;
  /** The properties whose edits are taken back. */
  readonly unset?: readonly string[];
  /** The version of the object that the editor saw. */
  readonly version?: number;
  /** The caller has checked the editor's links, and added to them those that the editor cannot see. */
  readonly keepsHiddenLinks?: boolean;
}

/** The new value of each property that is named, or undefined where its edit is taken back. */
type Values = ReadonlyMap<PropertyColumn, Value | undefined>;

const badEdit = (message: string, hint?: string): Mistake => new Mistake('bad-edit', message, { hint });

/** `editedAs` is what the object was when it was edited. Such edits can be taken back, though it has lost those properties. */
function valuesOf(hierarchy: Hierarchy, ontology: Ontology, editedAs: Ontology, edit: Edit): Values {
  const { set = {}, setTexts = {}, unset = [] } = edit;
  const own = propertiesOf(hierarchy, ontology);
  const values = new Map<PropertyColumn, Value | undefined>();
  function add(name: string, read?: (property: PropertyColumn) => Value): void {
    const properties = read ? own : [...new Set([...own, ...propertiesOf(hierarchy, editedAs)])];
    const property = properties[findField(properties, name)];
    if (!property) {
      const hint = nameHint(name, namesOf(properties), 'properties');
      throw new Mistake('unknown-property', `${ontology.name} has no property ${quote(name)}`, { hint });
    }
    const subject = `property "${property.name}" of ${ontology.name}`;
    if (hierarchy.key.includes(property)) throw badEdit(`${subject} is part of the key, which cannot be edited`);
    if (values.has(property)) throw badEdit(`${subject} is named twice`);
    try {
      const value = read?.(property);
      if (value !== undefined) ruleOf(property)?.(value);
      values.set(property, value);
    } catch (error) {
      throw error instanceof BadValue ? badEdit(`${subject}: ${error.message}`) : error;
    }
  }
  for (const [name, json] of Object.entries(set))
    add(name, ({ type }) => (json === null ? null : fromJson(type, true)(json)));
  for (const [name, text] of Object.entries(setTexts)) add(name, ({ type }) => plainParser(type)(text));
  for (const name of unset) add(name);
  if (values.size === 0) throw badEdit('the edit names no property');
  return values;
}

/** Joins the object `given` with its edits so far, as `old`. */
const withEditsSql = (hierarchy: Hierarchy): string =>
  `LEFT JOIN (FROM ${standingSql(hierarchy)} WHERE source = '${EDIT_SOURCE}') old ON ${sameKeySql(hierarchy, 'given', 'old')}`;

/** The object's edits with these among them, unless that is what they are already. They carry the object's labels. */
function editedSql(hierarchy: Hierarchy, ontology: Ontology, values: Values): string {
  const run = hierarchy.catalog.last + 1;
  const isSet = (property: PropertyColumn): boolean => values.get(property) !== undefined;
  const isSame = ({ column }: PropertyColumn): string =>
    `old.${fromColumn(column)} IS NOT NULL AND old.${column} IS NOT DISTINCT FROM given.${column}`;
  const from = (property: PropertyColumn): string => {
    const kept = `old.${fromColumn(property.column)}`;
    if (!values.has(property)) return kept;
    return isSet(property) ? `if(${isSame(property)}, ${kept}, ${run})` : 'NULL';
  };
  const kin = sqlList(membersOf(hierarchy.members, ontology.name).map(({ name }) => name));
  const hasEdits = hierarchy.properties.map((property) => `${from(property)} IS NOT NULL`).join(' OR ');
  const columns = claimColumnsSql(hierarchy, {
    source: sqlText(EDIT_SOURCE),
    ontology: `CASE WHEN ${hasEdits} THEN if(old.ontology IN ${kin}, old.ontology, given.ontology) END`,
    marking: 'given.marking',
    oldClaim: 'old.ontology',
    oldMarking: 'old.marking',
    keyOf: 'given',
    value: (property) =>
      values.has(property) ? `if(${isSet(property)}, given.${property.column}, NULL)` : `old.${property.column}`,
    from,
  });
  const differences = [...values.keys()].map(
    (property) => `${from(property)} IS DISTINCT FROM old.${fromColumn(property.column)}`,
  );
  return `
    SELECT ${columns} FROM edited given ${withEditsSql(hierarchy)}
    WHERE ${differences.join(' OR ')}`;
}

/** A target beyond the clearance gets the same words as one that is not there. */
async function refuseBrokenLinks(
  { database }: Session,
  set: CountedChangeSet,
  values: Values,
  { clearance, keepsHiddenLinks }: Edit,
): Promise<void> {
  for (const link of linksOf([...values.keys()])) {
    // What a source says may link to any object, but an editor only to those that they can see.
    const within = values.get(link) === undefined || keepsHiddenLinks ? undefined : clearance;
    const dangling = await database.rows(
      `SELECT target::VARCHAR FROM ${danglingSql(set.hierarchy, set.sql, link, [set], within)} LIMIT 1`,
    );
    for (const [target] of dangling as [string][]) {
      throw badEdit(
        `property "${link.name}" of ${set.ontology}: it would link to ${quote(target)}, and no ${link.link} has that key`,
      );
    }
  }
}

type Found = [ontology: string, version: number, isRemoved: boolean, editedAs: string | null];

export interface PlannedEdit {
  /** Absent where the object's edits are like that already. */
  readonly commit?: Commit;
  readonly plans: readonly StorePlan[];
  /** The object's, afterwards. */
  readonly version: number;
}

/** Changes nothing. `folder` is the workspace's. */
export async function planEdit(
  session: Session,
  { name, key }: { readonly name: string; readonly key: readonly string[] },
  edit: Edit,
  { record, folder }: { readonly record: RunRecord; readonly folder: string },
): Promise<PlannedEdit> {
  const { catalog, database } = session;
  const { clearance } = edit;
  const asked = requireStored(catalog.ontologies, name);
  const hierarchy = hierarchyOf(catalog, asked);
  const filter = keyFilterOf(hierarchy, key);
  await database.run(
    `CREATE OR REPLACE TEMP TABLE edited AS FROM ${latestSql(hierarchy)}
      WHERE ${filter.sql} AND ${isMemberSql(hierarchy, asked.name)} AND ${clearedSql(clearance)}`,
    filter.parameters,
  );
  const [found] = (await database.rows(`
    SELECT given.ontology, given.since, given.removed, old.ontology FROM edited given ${withEditsSql(hierarchy)}`)) as Found[];
  if (!found) throw noSuchObject(asked, key);
  const [stored, version, isRemoved, editedAs] = found;
  // The edits of a removed object can be taken back, or one that no longer fits would bar its return.
  const setsValues = Object.keys({ ...edit.set, ...edit.setTexts }).length > 0;
  if (isRemoved && (editedAs === null || setsValues)) throw noSuchObject(asked, key);
  const ontology = requireStored(catalog.ontologies, stored);
  if (edit.version !== undefined && edit.version !== version) {
    throw new Failure('version-mismatch', 'the object has changed since it was read', { hint: 'look at it again' });
  }
  const values = valuesOf(hierarchy, ontology, requireStored(catalog.ontologies, editedAs ?? stored), edit);
  for (const [{ column, type }, value = null] of values) {
    const parameter: TypedValue = { type, value };
    await database.run(`UPDATE edited SET ${column} = $1::${sqlType(type)}`, [parameter]);
  }
  const sql = await resolvedSql(session, hierarchy, editedSql(hierarchy, ontology, values));
  if (sql === undefined) return { plans: [], version };
  const set = await countChanges(database, { hierarchy, ontology: ontology.name, sql, isMixed: true });
  const breach = await breachIn(session, set, clearance);
  if (breach) throw badEdit(breach, 'set a value that keeps them');
  await refuseBrokenLinks(session, set, values, edit);
  const plans = [await describeChanges(database, ontology.name, [set], { clearance })];
  const migration = { catalog, statements: [] };
  return {
    commit: commitOf({ record, migration, sets: [set], plans, files: [], folder }),
    plans,
    version: set.groups.some(isNewVersion) ? catalog.last + 1 : version,
  };
}
