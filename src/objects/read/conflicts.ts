import { rowOf } from '../../core/batch/batch.js';
import { findField } from '../../core/diagnostics/names.js';
import { arrayOf, BOOLEAN, type DataType, INT, STRING } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { requireStored } from '../ontology/ontology.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import { type Clearance, clearedSql } from '../store/clearance.js';
import { fromColumn } from '../store/format.js';
import {
  columnsSql,
  currentSql,
  type Hierarchy,
  hierarchyOf,
  isMemberSql,
  type PropertyColumn,
  sameKeySql,
  standingSql,
} from '../store/hierarchy.js';
import { countOf, type ReadSession } from '../store/session.js';
import { rankedClaims } from './claims.js';
import { type ObjectName, objectNameOf } from './object-name.js';
import { unknownProperty } from './unknown-property.js';

export interface Conflict extends ObjectName {
  readonly property: string;
  readonly type: DataType;
  /** Those that have a value, the winner first. */
  readonly claims: readonly { readonly source: string; readonly value: Value }[];
}

export interface ConflictsRequest {
  readonly property?: string;
  readonly offset?: number;
  readonly limit?: number;
}

interface ClaimRow {
  readonly source: string;
  readonly values: readonly Value[];
  readonly from: readonly (number | null)[];
}

function comparedProperties({ properties, key, members }: Hierarchy, name: string, wanted?: string): PropertyColumn[] {
  const family = members.filter(({ ancestry }) => ancestry.includes(name)).flatMap(({ ancestry }) => ancestry);
  const own = properties.filter(({ declaredBy }) => family.includes(declaredBy));
  if (wanted === undefined) return own.filter((property) => !key.includes(property));
  const found = own[findField(own, wanted)];
  if (found) return own.filter((property) => property.name === found.name);
  throw unknownProperty(name, wanted, own);
}

/** The table `conflicting` has an object's rows together: first the object, then its claims. */
async function* conflictsIn(
  { database }: ReadSession,
  hierarchy: Hierarchy,
  compared: readonly PropertyColumn[],
): AsyncGenerator<Conflict> {
  const { properties, members } = hierarchy;
  const head = [STRING, STRING, arrayOf(BOOLEAN), arrayOf(INT)].map((type) => ({ name: 'head', type }));
  let object: { name: ObjectName; disputed: readonly boolean[]; claims: ClaimRow[] } | undefined;
  function* ofObject(): Generator<Conflict> {
    for (const property of compared.filter((_, index) => object?.disputed[index])) {
      const { name, claims } = object as NonNullable<typeof object>;
      const index = properties.indexOf(property);
      const ranked = rankedClaims(claims, requireStored(members, name.ontology), property, index)
        .filter(({ source, values }) => source === EDIT_SOURCE || values[index] !== null)
        .map(({ source, values }) => ({ source, value: values[index] }));
      yield { ...name, property: property.name, type: property.type, claims: ranked };
    }
  }
  for await (const batch of database.batches('FROM conflicting', { schema: [...head, ...properties] })) {
    for (let row = 0; row < batch.length; row++) {
      const [source, ontology, disputed, from, ...values] = rowOf(batch, row) as [
        string | null,
        string,
        boolean[],
        number[],
        ...Value[],
      ];
      if (source !== null) object?.claims.push({ source, values, from });
      else {
        yield* ofObject();
        object = { name: objectNameOf(hierarchy, requireStored(members, ontology), values), disputed, claims: [] };
      }
    }
  }
  yield* ofObject();
}

async function* sliced<Item>(
  items: AsyncIterable<Item>,
  { offset = 0, limit = Infinity }: { offset?: number; limit?: number },
): AsyncGenerator<Item> {
  let index = 0;
  for await (const item of items) {
    if (index >= offset + limit) return;
    if (index++ >= offset) yield item;
  }
}

/**
 * The values on which sources disagree, by key and then property, and how many objects with such values are withheld.
 * NULL is no disagreement. The list can be read after the store is detached.
 */
export async function conflictsOf(
  session: ReadSession,
  name: string,
  clearance: Clearance,
  request: ConflictsRequest = {},
): Promise<{ conflicts: AsyncIterable<Conflict>; withheld: number }> {
  const { database, catalog } = session;
  const ontology = requireStored(catalog.ontologies, name);
  const hierarchy = hierarchyOf(catalog, ontology);
  const compared = comparedProperties(hierarchy, ontology.name, request.property);
  const [key, values] = [columnsSql(hierarchy.key), columnsSql(hierarchy.properties)];
  const claims = `(FROM ${standingSql(hierarchy)} WHERE source <> '${EDIT_SOURCE}')`;
  const contested = `(SELECT ${key} FROM ${claims} GROUP BY ALL HAVING count(*) > 1)`;
  const flags = compared
    .map(({ column, type }) => (type.kind === 'MAP' ? `list_sort(map_entries(${column}))` : column))
    .map((value) => `min(${value}) IS DISTINCT FROM max(${value})`);
  await database.run(`
    CREATE OR REPLACE TEMP TABLE disputed AS SELECT object.*, flags FROM ${currentSql(hierarchy)} object JOIN (
      SELECT ${key}, [${flags.join(', ')}]::BOOLEAN[] AS flags FROM ${claims} claim
      SEMI JOIN ${contested} contested ON ${sameKeySql(hierarchy, 'claim', 'contested')} GROUP BY ${key}
    ) judged ON ${sameKeySql(hierarchy, 'object', 'judged')}
    WHERE list_contains(flags, true) AND ${isMemberSql(hierarchy, ontology.name)}`);
  const withheld = await countOf(session, `disputed WHERE NOT ${clearedSql(clearance)}`);
  // Each object has at least one conflict.
  const limit = request.limit === undefined ? '' : `ORDER BY ${key} LIMIT ${(request.offset ?? 0) + request.limit}`;
  const from = hierarchy.properties.map(({ column }) => fromColumn(column)).join(', ');
  await database.run(`
    CREATE OR REPLACE TEMP TABLE conflicting AS WITH shown AS (FROM disputed WHERE ${clearedSql(clearance)} ${limit})
    FROM (
      SELECT NULL::VARCHAR AS source, ontology, flags, NULL::BIGINT[], ${values} FROM shown
      UNION ALL SELECT source, ontology, NULL, [${from}], ${values}
      FROM ${standingSql(hierarchy)} claim SEMI JOIN shown ON ${sameKeySql(hierarchy, 'claim', 'shown')})
    ORDER BY ${key}, source NULLS FIRST`);
  return { conflicts: sliced(conflictsIn(session, hierarchy, compared), request), withheld };
}
