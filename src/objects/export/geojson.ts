import type { Batch } from '../../core/batch/batch.js';
import { featureWriterOf } from '../../core/json/geojson.js';
import { findField, nameHint, namesOf } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import type { Schema } from '../../core/values/types.js';
import { documentOfRows } from './json-array.js';

/** The GEOPOINT of that name, or else the first, or else -1. */
export function geometryIndex(schema: Schema, name?: string): number {
  const points = schema.filter(({ type }) => type.kind === 'GEOPOINT');
  const chosen = points[name === undefined ? 0 : findField(points, name)];
  if (chosen) return schema.indexOf(chosen);
  if (name === undefined) return -1;
  throw new Mistake('no-geometry', `there is no GEOPOINT "${name}"`, {
    hint: nameHint(name, namesOf(points), 'points'),
  });
}

/** The geometry is the GEOPOINT of that name, or else the first, or else null. The other columns are the properties. */
export function geoJsonOf(schema: Schema, batches: AsyncIterable<Batch>, geometry?: string): AsyncIterable<string> {
  const featuresOf = featureWriterOf(schema, geometryIndex(schema, geometry));
  return documentOfRows('{"type":"FeatureCollection","features":', batches, featuresOf);
}
