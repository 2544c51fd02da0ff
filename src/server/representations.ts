// The bodies of answers. They are put together as text, since JSON.stringify would round long numbers.
import { createHash } from 'node:crypto';
import { type Batch, batchOfRows, consecutiveOrigins } from '../core/batch/batch.js';
import { Mistake, quote } from '../core/diagnostics/problems.js';
import { featureWriterOf } from '../core/json/geojson.js';
import { jsonOf, jsonString } from '../core/json/index.js';
import { formatIsoTimestamp } from '../core/time/calendar.js';
import { bufferOf } from '../core/values/scalar-text.js';
import { type Schema, STRING, structOf } from '../core/values/types.js';
import type { Value } from '../core/values/values.js';
import { geometryIndex } from '../objects/export/geojson.js';
import { objectSchema } from '../objects/ontology/ontology.js';
import type { ChangedObject } from '../objects/read/changes-since.js';
import { keyValueOf } from '../objects/read/find.js';
import type { FoundObject, Page, Version } from '../objects/read/index.js';
import { versionFactsOf } from '../objects/read/visible-history.js';
import { COMMON_HEADERS } from './headers.js';

export const MEDIA_TYPES = { json: 'application/json', csv: 'text/csv', geojson: 'application/geo+json' };
export type Format = keyof typeof MEDIA_TYPES;
export type CsvEncoder = (schema: Schema, batch: Batch) => Promise<Buffer>;

const FORMATS = Object.keys(MEDIA_TYPES) as Format[];

/** How much the header wants a type, by the range that names it most closely. Earlier and closer ranges win a tie. */
function preferenceOf(accept: string, type: string): number {
  const ranges = accept
    .toLowerCase()
    .split(',')
    .map((range) => range.split(';').map((part) => part.trim()));
  for (const [distance, name] of [type, type.replace(/\/.*/, '/*'), '*/*'].entries()) {
    const place = ranges.findIndex(([range]) => range === name);
    if (place < 0) continue;
    const quality = Number(ranges[place].find((part) => part.startsWith('q='))?.slice(2) ?? 1);
    return quality > 0 ? quality * 1e9 - distance * 1e5 - place : 0;
  }
  return 0;
}

/** The parameter is for programs that cannot set the header. */
export function formatOf(parameter: string | undefined, accept: string | undefined): Format {
  if (parameter !== undefined) {
    if (FORMATS.includes(parameter as Format)) return parameter as Format;
    throw new Mistake('bad-parameter', `"format" takes ${FORMATS.join(', ')}, not ${quote(parameter)}`);
  }
  if (!accept || accept === '*/*') return 'json';
  const preference = (format: Format): number => preferenceOf(accept, MEDIA_TYPES[format]);
  const [best] = FORMATS.toSorted((left, right) => preference(right) - preference(left));
  if (preference(best) > 0) return best;
  throw new Mistake('not-acceptable', `there is no answer of the type ${quote(accept)}`, {
    hint: `accept ${Object.values(MEDIA_TYPES).join(', ')}`,
  });
}

/** As `store export` writes it. */
export const objectJson = (schema: Schema, values: readonly Value[]): string => jsonOf(structOf(schema))(values);

/** Also of the body, which changes without a new version when a link's target is marked or a property is renamed. */
export const entityTagOf = ({ version }: FoundObject, json: string): string =>
  `"${createHash('sha256').update(`${version} ${json}`).digest('base64url').slice(0, 22)}"`;

/** Adds members whose values are JSON already. */
export const jsonWith = (plain: object, members: Readonly<Record<string, string>>): string =>
  `{${[JSON.stringify(plain).slice(1, -1), ...Object.entries(members).map(([name, json]) => `${jsonString(name)}:${json}`)].filter(Boolean).join()}}`;

export const versionJson = (version: Version): string =>
  jsonWith(versionFactsOf(version), {
    object: version.change === 'removed' ? 'null' : objectJson(version.schema, version.values),
  });

export function changeJson({ change, run, time, ontology, object: { values } }: ChangedObject): string {
  const key = keyValueOf(ontology, values);
  return jsonWith(
    { change, run, time: formatIsoTimestamp(time), ontology: ontology.name },
    {
      key: jsonOf(key.type)(key.value),
      object: change === 'removed' ? 'null' : objectJson(objectSchema(ontology), values),
    },
  );
}

export interface Presentation {
  readonly format: Format;
  readonly geometry?: string;
  readonly encodeCsv: CsvEncoder;
}

const batchOf = (schema: Schema, objects: readonly Pick<FoundObject, 'values'>[]): Batch =>
  batchOfRows(
    schema,
    objects.map(({ values }) => values),
    consecutiveOrigins('objects', 1, objects.length),
  );

/** Bytes are base64, as in JSON, since CSV would take only those that are text. */
function csvOf(schema: Schema, objects: readonly FoundObject[], encodeCsv: CsvEncoder): Promise<Buffer> {
  const isBytes = schema.map(({ type }) => type.kind === 'BINARY');
  const fields = schema.map((field, index) => (isBytes[index] ? { ...field, type: STRING } : field));
  const cellOf = (value: Value, index: number): Value =>
    isBytes[index] && value !== null ? bufferOf(value as Uint8Array).toString('base64') : value;
  return encodeCsv(
    fields,
    batchOf(
      fields,
      objects.map(({ values }) => ({ values: values.map(cellOf) })),
    ),
  );
}

const featuresOf = (schema: Schema, objects: readonly FoundObject[], geometry?: string): string[] =>
  featureWriterOf(schema, geometryIndex(schema, geometry))(batchOf(schema, objects));

function respond(body: string | Buffer, format: Format, headers: Readonly<Record<string, string>>): Response {
  const type = format === 'csv' ? `${MEDIA_TYPES.csv}; charset=utf-8` : MEDIA_TYPES[format];
  return new Response(body, { headers: { ...COMMON_HEADERS, 'content-type': type, vary: 'Accept', ...headers } });
}

export async function objectResponse(
  schema: Schema,
  object: FoundObject,
  { format, geometry, encodeCsv }: Presentation,
): Promise<Response> {
  if (format === 'csv') return respond(await csvOf(schema, [object], encodeCsv), format, {});
  if (format === 'geojson') return respond(featuresOf(schema, [object], geometry)[0], format, {});
  const json = objectJson(schema, object.values);
  return respond(json, format, { etag: entityTagOf(object, json) });
}

export async function pageResponse(
  { schema, objects, total }: Page,
  next: string | null,
  { format, geometry, encodeCsv }: Presentation,
): Promise<Response> {
  const headers = {
    ...(next !== null && { link: `<${next}>; rel="next"` }),
    ...(total !== undefined && { 'x-total-count': String(total) }),
  };
  if (format === 'csv') return respond(await csvOf(schema, objects, encodeCsv), format, headers);
  const write = jsonOf(structOf(schema));
  const start =
    format === 'json'
      ? `"objects":[${objects.map(({ values }) => write(values)).join()}]`
      : `"type":"FeatureCollection","features":[${featuresOf(schema, objects, geometry).join()}]`;
  return respond(`{${start},${JSON.stringify({ next, total }).slice(1)}`, format, headers);
}
