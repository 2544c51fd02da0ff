import { checkHeaders } from '../../../sdk/actions.js';
import {
  type BadRows,
  type CheckContext,
  computeColumn,
  type PurePlan,
  type Schema,
  sift,
  storedColumns,
  UNREAD,
  type Value,
  withColumns,
} from '../../../sdk/index.js';
import { geoDistance, markText, withMarks } from '../../../sdk/values.js';
import { type AddressBook, checkAddressFiles, loadAddresses, TEXTS_EACH } from './address-book.js';
import { type Coordinates, countMatches, matchOf, pointsOver, toCentimetres } from './places.js';

/** The geocoder over an address file. The check reads only its header. */
export async function embeddedPlan(
  params: { readonly service: string; readonly maxDistance: number; readonly headers?: Record<string, string> },
  coordinates: Coordinates,
  schema: Schema,
  context: CheckContext,
): Promise<PurePlan<AddressBook>> {
  const { service, maxDistance } = params;
  const headers = checkHeaders(params.headers);
  await context.remember('addresses', async () =>
    checkAddressFiles(await context.files.list(service, { headers }), context.formats),
  );
  const first = context.input.length;
  return {
    kind: 'pure',
    tracksOrigins: true,
    trace: 'rows',
    schema,
    share: async (run) => loadAddresses(await run.files.list(service, { headers }), context.formats, run),
    async start(demand, { tree, points, cells, texts, origins }) {
      const { nearestIn } = await import('./nearest.js');
      const nearest = nearestIn(tree, maxDistance);
      const textOf = (id: number, part: number): string | null =>
        id < 0 ? null : texts[cells[id * TEXTS_EACH + part]];
      function markOf(id: number): string {
        const file = id < 0 ? undefined : origins?.files.find(({ end }) => id < end);
        return file && origins ? markText([context.node, 'line', file.label, origins.lines[id]]) : '';
      }
      return (batch) => {
        const pointOf = pointsOver(batch, coordinates);
        const distances = new Array<Value>(batch.length).fill(null);
        const bad: BadRows = new Map();
        const idOf = (row: number): number => {
          const point = pointOf(row);
          const id = point ? nearest(point.lon, point.lat) : -1;
          if (point && id >= 0) {
            distances[row] = toCentimetres(geoDistance(point, { lat: points[2 * id + 1], lon: points[2 * id] }));
          }
          return id;
        };
        const ids = computeColumn(batch.length, idOf, bad).map((id) => (id ?? -1) as number);
        const parts = Array.from({ length: TEXTS_EACH }, (_, part) =>
          demand.columns[first + part] ? ids.map((id) => textOf(id, part)) : UNREAD,
        );
        const matches = ids.map((id) => (id < 0 ? 'none' : matchOf(textOf(id, 0), textOf(id, 1))));
        const answered = { ...batch, origins: withMarks(batch.origins, (row) => markOf(ids[row])) };
        const outcome = sift(
          batch,
          withColumns(answered, schema, [...storedColumns(batch), ...parts, distances, matches]),
          bad,
        );
        return { ...outcome, counts: countMatches(outcome.out?.columns.at(-1) ?? []) };
      };
    },
  };
}
