import { PassThrough, Readable } from 'node:stream';
import { once } from 'node:events';
import { z } from 'zod';
import { readStore } from '../../../objects/read/index.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import type { Session } from '../../../objects/store/session.js';
import { newRunId } from '../../../runtime/services/services.js';
import { editObject, userName } from '../../../runtime/store/edit.js';
import { rollBack } from '../../../runtime/store/rollback.js';
import type { StoreCalls } from '../../store-protocol.js';
import { type Handler, nothing, parsed, taking, text, upTo } from '../handler.js';
import type { StudioOptions } from '../settings.js';
import { download } from './download.js';
import { conflicts, objects, ontologies, points } from './listings.js';
import { links, object } from './object.js';
import { changes, storeRuns } from './runs.js';
import { why } from './why.js';

const filter = z.object({
  property: text,
  test: z.enum(['eq', 'neq', 'gt', 'gte', 'lt', 'lte', 'has', 'empty', 'filled']),
  value: text,
});
const selection = z.object({
  ontology: text,
  search: text.optional(),
  filters: z.array(filter).optional(),
  bounds: z.object({ south: z.number(), west: z.number(), north: z.number(), east: z.number() }).optional(),
  sortBy: text.optional(),
  descending: z.boolean().optional(),
});
const paging = { offset: z.int().min(0).optional(), limit: upTo(1000).optional() };
const named = z.object({ ontology: text, key: z.array(text) });
const link = z.object({ direction: z.enum(['out', 'in']), property: text, ontology: text });
const correction = named.extend({ property: text, text: text.nullish(), reason: text, version: z.int() });

export function storeHandlers({ home, clearance = [] }: StudioOptions): Record<keyof StoreCalls, Handler> {
  const reading = <Body>(
    schema: z.ZodType<Body>,
    read: (session: Session, clearance: Clearance, request: Body) => Promise<unknown>,
  ): Handler =>
    taking(schema, (request, signal) => readStore(home, (session) => read(session, clearance, request), signal));

  return {
    ontologies: reading(nothing, ontologies),
    objects: reading(selection.extend(paging), objects),
    points: reading(selection.extend({ limit: upTo(20_000).optional() }), points),
    object: reading(named, object),
    links: reading(named.extend({ link, ...paging }), links),
    why: reading(named.extend({ property: text }), why),
    conflicts: reading(z.object({ ontology: text, property: text.optional(), ...paging }), conflicts),
    storeRuns: reading(nothing, storeRuns),
    changes: reading(z.object({ run: text, ...paging }), changes),
    correct: taking(correction, async ({ ontology, key, property, text: value, reason, version }) => {
      const edit =
        value === undefined
          ? { unset: [property] }
          : value === null
            ? { set: { [property]: null } }
            : { setTexts: { [property]: value } };
      await editObject(ontology, key, { ...edit, home, clearance, editor: userName(), reason, version });
    }),
    rollBack: taking(z.object({ run: text, isDry: z.boolean() }), async ({ run: undoes, isDry: dryRun }) => {
      const run = newRunId();
      return { run, plans: await rollBack(undoes, { home, clearance, run, dryRun }) };
    }),
  };
}

/** What fails before the first piece is thrown. What fails later breaks the download off, so that no part passes for all. */
export async function downloadResponse(
  { home, clearance = [] }: StudioOptions,
  json: string,
  signal: AbortSignal,
): Promise<Response> {
  const request = parsed(selection.extend({ format: z.enum(['csv', 'jsonl', 'geojson']) }), JSON.parse(json));
  const body = new PassThrough();
  const write = async (piece: string | Uint8Array): Promise<unknown> =>
    body.write(piece) || once(body, 'drain', { signal });
  download(request, { home, clearance, signal }, write).then(
    () => body.end(),
    (error: Error) => body.destroy(error),
  );
  await once(body, 'readable');
  const headers = { 'content-type': 'application/octet-stream', 'content-disposition': 'attachment' };
  return new Response(Readable.toWeb(body) as ReadableStream, { headers });
}
