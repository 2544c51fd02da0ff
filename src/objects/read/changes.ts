import { rowOf } from '../../core/batch/batch.js';
import { arrayOf, type DataType, STRING } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { MARKING_COLUMN, requireStored } from '../ontology/ontology.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import {
  columnsSql,
  hasTables,
  hierarchiesOf,
  type Hierarchy,
  isMemberSql,
  latestSql,
  rowsSql,
  sameKeySql,
  versionsSql,
} from '../store/hierarchy.js';
import type { Change } from '../store/plan.js';
import { countOf, type ReadSession } from '../store/session.js';
import { shownText } from '../store/shown-text.js';
import { type ObjectName, objectNameOf } from './object-name.js';
import { requireRun } from './runs.js';
import { refusePruned } from './erasures.js';

export interface ObjectChange extends ObjectName {
  /** `unchanged` where only a claim that does not count has changed. */
  readonly change: Change | 'unchanged';
  readonly marking: string;
  /** Those whose claims the run brought or took back. */
  readonly sources: readonly string[];
  /** For an object that is added or removed, every value that it has or had. */
  readonly differences: readonly {
    readonly property: string;
    readonly type: DataType;
    readonly before: Value;
    readonly after: Value;
  }[];
}

export interface ChangesRequest {
  readonly ontology?: string;
  readonly offset?: number;
  readonly limit?: number;
}

/** A row for each object that the run touched, with what it was before and after. */
function touchedSql(hierarchy: Hierarchy, number: number, clearance: Clearance): string {
  const { key, properties } = hierarchy;
  const after = (run: number): string =>
    `(FROM ${versionsSql(hierarchy)} WHERE since <= ${run} AND (until IS NULL OR until > ${run}))`;
  const values = (alias: string): string =>
    properties.map(({ column }) => `${alias}.${column} AS ${alias}_${column}`).join(', ');
  const markings = ['after.marking', 'coalesce(before.marking, after.marking)', 'latest.marking'];
  return `
    SELECT CASE WHEN after.since < ${number} THEN 'unchanged' WHEN after.removed THEN 'removed'
        WHEN NOT before.removed THEN 'changed' ELSE 'added' END AS change,
      after.ontology, after.marking, before.marking AS old_marking, sources, ${values('before')}, ${values('after')},
      ${markings.map((marking) => clearedSql(clearance, marking)).join(' AND ')} AS is_shown
    FROM (
      SELECT ${columnsSql(key)}, coalesce(list_sort(list_distinct(list(source))), []) AS sources FROM ${rowsSql(hierarchy)}
      WHERE since = ${number} OR withdrawn = ${number} GROUP BY ALL) touched
    JOIN ${after(number)} after ON ${sameKeySql(hierarchy, 'touched', 'after')}
    LEFT JOIN ${after(number - 1)} before ON ${sameKeySql(hierarchy, 'touched', 'before')}
    JOIN ${latestSql(hierarchy)} latest ON ${sameKeySql(hierarchy, 'touched', 'latest')}`;
}

function changeOf(hierarchy: Hierarchy, row: readonly Value[]): ObjectChange {
  const { properties, key, members } = hierarchy;
  const [change, ontology, marking, oldMarking, sources, ...values] = row as [
    ObjectChange['change'],
    string,
    string,
    string | null,
    string[],
    ...Value[],
  ];
  const [before, after] = [values.slice(0, properties.length), values.slice(properties.length)];
  const differences = properties
    .map(({ name, type }, index) => ({ property: name, type, before: before[index], after: after[index] }))
    .filter(
      (one, index) =>
        !key.includes(properties[index]) && shownText(one.type, one.before) !== shownText(one.type, one.after),
    );
  if (oldMarking !== null && oldMarking !== marking)
    differences.push({ property: MARKING_COLUMN, type: STRING, before: oldMarking, after: marking });
  const name = objectNameOf(hierarchy, requireStored(members, ontology), change === 'removed' ? before : after);
  return { ...name, change, marking, sources, differences };
}

/** What one run did to each object, by ontology and key. The list can be read after the store is detached. */
export async function changesOf(
  session: ReadSession,
  run: string,
  clearance: Clearance,
  { ontology: name, offset = 0, limit = Infinity }: ChangesRequest = {},
): Promise<{ changes: AsyncIterable<ObjectChange>; withheld: number }> {
  const { database, catalog } = session;
  const { number } = await requireRun(session, run);
  refusePruned(catalog, number - 1, `what run ${run} changed`);
  const only = name === undefined ? undefined : requireStored(catalog.ontologies, name);
  const hierarchies = hierarchiesOf(catalog)
    .filter((hierarchy) => hasTables(hierarchy) && (only?.ancestry.includes(hierarchy.root) ?? true))
    .sort((left, right) => (left.root < right.root ? -1 : 1));
  const parts: { hierarchy: Hierarchy; query: string }[] = [];
  let [withheld, passed] = [0, 0];
  for (const [index, hierarchy] of hierarchies.entries()) {
    const table = `touched_${index}`;
    const isWanted = isMemberSql(hierarchy, only?.name ?? hierarchy.root);
    await database.run(
      `CREATE OR REPLACE TEMP TABLE ${table} AS FROM (${touchedSql(hierarchy, number, clearance)}) WHERE ${isWanted}`,
    );
    const shown = await countOf(session, `${table} WHERE is_shown`);
    withheld += (await countOf(session, table)) - shown;
    const [first, end] = [Math.max(0, offset - passed), Math.min(shown, offset + limit - passed)];
    passed += shown;
    if (first >= end) continue;
    const order = hierarchy.key.map(({ column }) => `after_${column}`).join(', ');
    const query = `SELECT * EXCLUDE (is_shown) FROM ${table} WHERE is_shown ORDER BY ${order} LIMIT ${end - first} OFFSET ${first}`;
    parts.push({ hierarchy, query });
  }
  async function* changes(): AsyncGenerator<ObjectChange> {
    const head = [STRING, STRING, STRING, STRING, arrayOf(STRING)].map((type) => ({ name: 'head', type }));
    for (const { hierarchy, query } of parts) {
      const schema = [...head, ...hierarchy.properties, ...hierarchy.properties];
      for await (const batch of database.batches(query, { schema })) {
        for (let row = 0; row < batch.length; row++) yield changeOf(hierarchy, rowOf(batch, row));
      }
    }
  }
  return { changes: changes(), withheld };
}
