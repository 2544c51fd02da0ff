import { findField } from '../../core/diagnostics/names.js';
import { arrayOf, BOOLEAN, INT, STRING, TIMESTAMP } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { type Ontology, requireStored } from '../ontology/ontology.js';
import { EDIT_SOURCE, trustOrderOf } from '../ontology/sources.js';
import { type Clearance, isCleared } from '../store/clearance.js';
import { fromColumn } from '../store/format.js';
import {
  columnsSql,
  type Hierarchy,
  hierarchyOf,
  propertiesOf,
  type PropertyColumn,
  rowsSql,
} from '../store/hierarchy.js';
import { type ReadSession, rowsOf } from '../store/session.js';
import { keyFilterOf } from './key-filter.js';
import { unknownProperty } from './unknown-property.js';

/** A version, a claim or both, as `store/format.ts` describes them. */
export interface StoredRow {
  readonly ontology: string;
  readonly since: number;
  readonly until: number | null;
  readonly removed: boolean;
  readonly marking: string;
  readonly file: string | null;
  readonly line: number | null;
  readonly source: string | null;
  readonly withdrawn: number | null;
  readonly written: number | null;
  readonly node: string | null;
  readonly trail: string | null;
  /** Both in the order of the hierarchy's properties. */
  readonly values: readonly Value[];
  readonly from: readonly (number | null)[];
}

const HEAD = Object.entries({
  ...{ ontology: STRING, since: INT, until: INT, removed: BOOLEAN, marking: STRING, file: STRING, line: INT },
  ...{ source: STRING, withdrawn: INT, written: INT, node: STRING, trail: STRING },
}).map(([name, type]) => ({ name, type }));

/** All that is stored under one key, oldest first, whatever its marking. */
export async function storedRowsOf(
  { database }: ReadSession,
  hierarchy: Hierarchy,
  key: readonly string[],
): Promise<StoredRow[]> {
  const { properties } = hierarchy;
  const { sql, parameters } = keyFilterOf(hierarchy, key);
  const head = HEAD.map(({ name, type }) => (type === INT ? `${name}::BIGINT` : name));
  const from = properties.map(({ column }) => `${fromColumn(column)}::BIGINT`);
  const query = `SELECT ${head.join(', ')}, ${columnsSql(properties)}, ${from.join(', ')} FROM ${rowsSql(hierarchy)} WHERE ${sql} ORDER BY since`;
  const schema = [...HEAD, ...properties, ...properties.map(() => ({ name: 'from', type: INT }))];
  return (await rowsOf(database.batches(query, { parameters, schema }))).map(
    (row) =>
      ({
        ...Object.fromEntries(HEAD.map(({ name }, index) => [name, row[index]])),
        values: row.slice(HEAD.length, -properties.length),
        from: row.slice(-properties.length),
      }) as unknown as StoredRow,
  );
}

/**
 * Of claims that stand together, those that say something about the property at `index`, if only NULL. The edit comes
 * first, and then the sources in the order of trust.
 */
export function rankedClaims<Row extends Pick<StoredRow, 'source' | 'from'>>(
  claims: readonly Row[],
  ontology: Ontology,
  property: PropertyColumn,
  index: number,
): Row[] {
  return [EDIT_SOURCE, ...trustOrderOf(ontology, property)].flatMap((source) =>
    claims.filter((claim) => claim.source === source && (source !== EDIT_SOURCE || claim.from[index] !== null)),
  );
}

/** The claims that stood after the run of this number. */
export const standingAfter = (rows: readonly StoredRow[], number = Infinity): StoredRow[] =>
  rows.filter(
    ({ source, since, withdrawn }) => source !== null && since <= number && (withdrawn === null || withdrawn > number),
  );

/** The first of ranked claims that decides. */
export const winnerOf = <Row extends Pick<StoredRow, 'source' | 'values'>>(
  ranked: readonly Row[],
  index: number,
): Row | undefined => ranked.find(({ source, values }) => source === EDIT_SOURCE || values[index] !== null);

/** One source's value, and the run and row that brought it. That may be an earlier one than the claim's own. */
export interface Claim extends Pick<StoredRow, 'ontology' | 'marking' | 'file' | 'line' | 'node' | 'trail'> {
  readonly source: string;
  readonly value: Value;
  readonly number: number;
  readonly run: string;
  readonly time: bigint;
  readonly graph: string | null;
  readonly provenance: string | null;
  readonly editor?: string;
  readonly reason?: string;
}

export interface PropertyClaims {
  /** The object's own. */
  readonly ontology: Ontology;
  readonly property: PropertyColumn;
  readonly value: Value;
  /** That of the claim which won. */
  readonly source: string | null;
  readonly claims: readonly Claim[];
}

type RunRow = [
  run: string,
  time: bigint,
  graph: string | null,
  editor: string | null,
  reason: string | null,
  provenance: string | null,
];

const RUN = [STRING, TIMESTAMP, STRING, STRING, STRING, STRING].map((type) => ({ name: 'run', type }));

/** What one claim says about the property at `index`. `rows` are all of its object. */
export async function claimOf(
  { database, catalog }: ReadSession,
  rows: readonly StoredRow[],
  claim: StoredRow,
  index: number,
): Promise<Claim> {
  const number = claim.from[index] ?? (claim.written as number);
  const origin = rows.find(({ source, written }) => source === claim.source && written === number);
  const { file = null, line = null, node = null, trail = null } = origin ?? {};
  const { ancestry } = requireStored(catalog.ontologies, origin?.ontology ?? claim.ontology);
  // A node may have written several ontologies of one family, of which the nearest is the claim's.
  const query = `
    SELECT run, time, graph, editor, reason, (
      SELECT arg_min(provenance, list_position($2::VARCHAR[], ontology)) FROM store.writes WHERE number = ${number} AND node = $1)
    FROM store.runs LEFT JOIN store.edits USING (number) WHERE number = ${number}`;
  const parameters = [
    { type: STRING, value: node },
    { type: arrayOf(STRING), value: ancestry },
  ];
  const [[run, time, graph, editor, reason, provenance]] = (await rowsOf(
    database.batches(query, { parameters, schema: RUN }),
  )) as RunRow[];
  const { ontology, marking, values } = claim;
  return {
    ...{ source: claim.source as string, value: values[index], ontology, marking, number, run, time, graph },
    ...{ file, line, node, trail, provenance },
    ...(editor !== null && { editor, reason: reason ?? '' }),
  };
}

/** Undefined alike where there is no such object and where it is beyond the clearance, whose labels cover all claims. */
export async function claimsOf(
  session: ReadSession,
  name: string,
  key: readonly string[],
  propertyName: string,
  clearance: Clearance,
): Promise<PropertyClaims | undefined> {
  const { ontologies } = session.catalog;
  const asked = requireStored(ontologies, name);
  const hierarchy = hierarchyOf(session.catalog, asked);
  const rows = await storedRowsOf(session, hierarchy, key);
  const latest = rows.find(
    ({ until, removed, marking }) => until === null && !removed && isCleared(marking, clearance),
  );
  const own = latest && requireStored(ontologies, latest.ontology);
  const ontology = own?.ancestry.includes(asked.name) ? own : undefined;
  const properties = propertiesOf(hierarchy, ontology ?? asked);
  const property = properties[findField(properties, propertyName)];
  if (!property) throw unknownProperty((ontology ?? asked).name, propertyName, properties);
  if (!latest || !ontology) return undefined;
  const index = hierarchy.properties.indexOf(property);
  const ranked = rankedClaims(standingAfter(rows), ontology, property, index);
  const claims: Claim[] = [];
  // A value may have come with an earlier row, whose reply its labels still cover.
  const cleared = rows.filter(({ marking }) => isCleared(marking, clearance));
  for (const claim of ranked) claims.push(await claimOf(session, cleared, claim, index));
  return { ontology, property, value: latest.values[index], source: winnerOf(ranked, index)?.source ?? null, claims };
}
