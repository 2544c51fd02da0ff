import type { GeoPoint } from '../../core/values/values.js';
import type { Clearance } from '../store/clearance.js';
import { columnsSql, nullSql } from '../store/hierarchy.js';
import type { ReadSession } from '../store/session.js';
import { Bindings } from './bindings.js';
import { type Bounds, requirePoint } from './bounds.js';
import { type Criteria, matchesSql, readObjects } from './find.js';
import { objectsSql, type View, viewOf } from './view.js';

export interface PointsRequest extends Criteria {
  readonly limit?: number;
}

export interface Points {
  /** An even sample where there are more than the limit. */
  readonly points: readonly (GeoPoint & { readonly key: readonly string[]; readonly title: string })[];
  readonly matches: number;
  /** The box around all that match, if any do. */
  readonly extent?: Bounds;
}

/** The view with NULL for the properties that a map does not show, which saves reading them. */
function narrowed(view: View, point: string): View {
  const { key, title } = view.ontology;
  const isShown = (name: string): boolean => name === point || name === title || key.includes(name);
  const columns = view.columns.map((each) => (isShown(each.name) ? each : { ...each, column: nullSql(each.type) }));
  return { ...view, columns };
}

/** The objects' places on a map. */
export async function pointsOf(
  session: ReadSession,
  name: string,
  request: PointsRequest,
  clearance: Clearance,
): Promise<Points> {
  const view = await viewOf(session, name, clearance);
  if (!view.schema.some(({ type }) => type.kind === 'GEOPOINT')) return { points: [], matches: 0 };
  const point = requirePoint(view, request.geometry);
  const { column } = point;
  const bindings = new Bindings();
  const placed = `(FROM ${objectsSql(view)} WHERE ${column} IS NOT NULL)`;
  const relation = await matchesSql(session, view, placed, request, bindings);
  const [[matches, south, west, north, east]] = (await session.database.rows(
    `SELECT count(*), min(${column}.lat), min(${column}.lon), max(${column}.lat), max(${column}.lon) FROM ${relation}`,
    bindings.values,
  )) as number[][];
  if (matches === 0) return { points: [], matches };
  const rest = `ORDER BY hash(${columnsSql(view.hierarchy.key)}) LIMIT ${Math.max(0, Math.trunc(request.limit ?? 5000))}`;
  const found = await readObjects(session, narrowed(view, point.name), { relation, rest }, bindings.values);
  const index = view.columns.indexOf(point);
  const points = found.map(({ object: { key, title, values } }) => ({ key, title, ...(values[index] as GeoPoint) }));
  return { points, matches, extent: { south, west, north, east } };
}
