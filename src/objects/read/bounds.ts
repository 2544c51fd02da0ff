import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { DOUBLE } from '../../core/values/types.js';
import type { Bindings } from './bindings.js';
import type { View, ViewColumn } from './view.js';

/** In degrees, edges included. A box whose west is greater than its east lies across the antimeridian. */
export interface Bounds {
  readonly south: number;
  readonly west: number;
  readonly north: number;
  readonly east: number;
}

/** The GEOPOINT of that name, or else the first. */
export function requirePoint({ ontology, columns }: View, name?: string): ViewColumn {
  const points = columns.filter(({ type }) => type.kind === 'GEOPOINT');
  const point = points[name === undefined ? 0 : findField(points, name)];
  if (point) return point;
  throw new Mistake('no-geometry', `${ontology.name} has no GEOPOINT${name === undefined ? '' : ` ${quote(name)}`}`, {
    hint: name === undefined ? undefined : nameHint(name, namesOf(points), 'points'),
  });
}

export function boundsSql(view: View, bounds: Bounds, geometry: string | undefined, bindings: Bindings): string {
  const { south, west, north, east } = bounds;
  if (!(Math.abs(west) <= 180 && Math.abs(east) <= 180 && -90 <= south && south <= north && north <= 90)) {
    throw new Mistake(
      'bad-bbox',
      `the bbox ${[west, south, east, north].join()} is not west,south,east,north in degrees`,
      {
        hint: 'longitudes are from -180 to 180, and latitudes from -90 to 90 with the southern one first',
      },
    );
  }
  const { column } = requirePoint(view, geometry);
  const degrees = (value: number): string => bindings.add(DOUBLE, value);
  const between = `${column}.lon >= ${degrees(west)} ${west <= east ? 'AND' : 'OR'} ${column}.lon <= ${degrees(east)}`;
  // 180 and -180 are one meridian.
  const onEdge = west === -180 || east === 180 ? ` OR abs(${column}.lon) = 180` : '';
  return `${column}.lat BETWEEN ${degrees(south)} AND ${degrees(north)} AND (${between}${onEdge})`;
}
