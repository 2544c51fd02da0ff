import { BOOLEAN, type Field, INT, type Schema, STRING, TIMESTAMP } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { membersOf, requireStored } from '../ontology/ontology.js';
import { type Origin, originText, type Provenance } from '../provenance/follow.js';
import { currentColumn } from '../store/catalog.js';
import { type Clearance, isCleared } from '../store/clearance.js';
import { columnsSql, type Hierarchy, hierarchyOf, propertiesOf, versionsSql } from '../store/hierarchy.js';
import type { Change } from '../store/plan.js';
import { rowsOf, type ReadSession } from '../store/session.js';
import { storedRowsOf } from './claims.js';
import { type KeyFilter, keyFilterOf } from './key-filter.js';
import { versionOriginsOf } from './value-origins.js';

export interface Version {
  readonly run: string;
  readonly time: bigint;
  /** `written` is added or changed: any version before it has been pruned. */
  readonly change: Change | 'written';
  readonly ontology: string;
  readonly marking: string;
  /**
   * The input lines of what its run brought, each as `file:line`. A removal has none, and a rollback has those of the
   * version which it restores.
   */
  readonly source: string | null;
  /** The input lines of each value that is not NULL, by property, whichever run brought it. */
  readonly origins: Readonly<Record<string, readonly Origin[]>>;
  /** The run that it rolls back, or who made it by hand and why. */
  readonly undoes?: string;
  readonly editor?: string;
  readonly reason?: string;
  /** The properties of its ontology, then those dropped since in which it has a value. Empty for a removal. */
  readonly schema: Schema;
  readonly values: readonly Value[];
}

export interface History {
  /** Oldest first. */
  readonly versions: readonly Version[];
  /** The number of versions outside the clearance. That is all of them if the object is outside it today. */
  readonly withheld: number;
}

/** The values that one version has in properties which were dropped since. */
async function retiredValues(
  { database, catalog }: ReadSession,
  hierarchy: Hierarchy,
  { ontology, since }: { ontology: string; since: number },
  { parameters }: KeyFilter,
): Promise<[Field, Value][]> {
  const layout = catalog.layouts.get(ontology);
  const retired = layout?.columns.filter((column) => column.retired) ?? [];
  if (!layout || retired.length === 0) return [];
  const isKey = hierarchy.key.map(({ name }, index) => `${currentColumn(layout, name)?.column} = $${index + 1}`);
  const schema = retired.map(({ property, type }) => ({ name: `${property} (dropped)`, type }));
  const query = `SELECT ${retired.map(({ column }) => column).join(', ')} FROM store.${layout.table}
    WHERE since = ${since} AND until IS DISTINCT FROM since AND ${isKey.join(' AND ')}`;
  const [values] = await rowsOf(database.batches(query, { parameters, schema }));
  return schema.map((field, index): [Field, Value] => [field, values[index]]).filter(([, value]) => value !== null);
}

/** The input lines and the sources that have none, and then the lines that the run wrote on the way. */
function sourceText(values: readonly Provenance[]): string | null {
  const steps = values.flatMap((value) => value.steps);
  const listed = (texts: readonly string[]): string => [...new Set(texts)].join(', ');
  const inputs = listed(
    steps.flatMap(({ origin, source, from }) =>
      origin ? originText(origin) : from.length === 0 ? (source ?? []) : [],
    ),
  );
  const written = listed(steps.flatMap(({ via }) => (via ? originText(via) : [])));
  return inputs && written ? `${inputs}, by way of ${written}` : inputs || written || null;
}

const HEAD: Schema = [INT, STRING, TIMESTAMP, BOOLEAN, STRING, STRING, STRING, STRING, STRING, STRING].map((type) => ({
  name: 'head',
  type,
}));
type Head = [
  since: number,
  run: string,
  time: bigint,
  removed: boolean,
  ontology: string,
  marking: string,
  ...(string | null)[],
];

/** Empty for a key that no object of the ontology ever had. */
export async function historyOf(
  session: ReadSession,
  name: string,
  key: readonly string[],
  clearance: Clearance,
): Promise<History> {
  const asked = requireStored(session.catalog.ontologies, name);
  const hierarchy = hierarchyOf(session.catalog, asked);
  const filter = keyFilterOf(hierarchy, key);
  const query = `
    SELECT since::BIGINT, run, time, removed, ontology, marking, file || ':' || line, undoes, editor, reason, ${columnsSql(hierarchy.properties)}
    FROM ${versionsSql(hierarchy)} JOIN store.runs ON number = since LEFT JOIN store.edits USING (number) WHERE ${filter.sql} ORDER BY since`;

  const schema = [...HEAD, ...hierarchy.properties];
  const rows = await rowsOf(session.database.batches(query, { parameters: filter.parameters, schema }));
  const stored = await storedRowsOf(session, hierarchy, key);
  const originsAt = await versionOriginsOf(
    session,
    hierarchy,
    stored.filter(({ marking }) => isCleared(marking, clearance)),
  );
  const versions: Version[] = [];
  for (const row of rows) {
    const [since, run, time, removed, ontology, marking, rowOrigin, undoes, editor, reason] = row as Head;
    const cause = { ...(undoes !== null && { undoes }), ...(editor !== null && { editor, reason: reason ?? '' }) };
    const member = requireStored(hierarchy.members, ontology);
    const own = propertiesOf(hierarchy, member);
    const { origins, brought } = removed ? { origins: {}, brought: [] } : await originsAt(member, since);
    const source = brought ? sourceText(brought) : rowOrigin;
    const current = own.map((property): [Field, Value] => [
      { name: property.name, type: property.type },
      row[schema.indexOf(property)],
    ]);
    const cells = removed
      ? []
      : [...current, ...(await retiredValues(session, hierarchy, { ontology, since }, filter))];
    const start = since > 1 && since <= (session.catalog.horizon?.number ?? 0) ? 'written' : 'added';
    const before = versions.at(-1)?.change;
    const change = removed ? 'removed' : before === undefined ? start : before === 'removed' ? 'added' : 'changed';
    const [fields, values] = [cells.map(([field]) => field), cells.map(([, value]) => value)];
    versions.push({ run, time, change, ontology, marking, source, origins, ...cause, schema: fields, values });
  }
  const members = membersOf(hierarchy.members, asked.name).map((member) => member.name);
  const latest = versions.at(-1);
  if (!latest || !versions.some(({ ontology }) => members.includes(ontology))) return { versions: [], withheld: 0 };
  const shown = versions.filter(({ marking }) => isCleared(marking, clearance) && isCleared(latest.marking, clearance));
  return { versions: shown, withheld: versions.length - shown.length };
}
