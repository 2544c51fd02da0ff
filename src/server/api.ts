import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Context, Hono } from 'hono';
import { cors } from 'hono/cors';
import { quote } from '../core/diagnostics/problems.js';
import { changesSince } from '../objects/read/changes-since.js';
import type { LiveStore } from '../objects/store/live-store.js';
import { encodeFile, findFormat } from '../sdk/format/use-format.js';
import type { FormatDefinition } from '../sdk/index.js';
import { objectEditor } from './edits.js';
import { jsonResponse } from './headers.js';
import { readBelowObjects } from './objects.js';
import { openApiOf } from './openapi.js';
import { changesRequestOf, nextUrlOf } from './parameters.js';
import { unknownPath } from './paths.js';
import { problemOf, Refusal } from './problems.js';
import { changeJson, type CsvEncoder, jsonWith } from './representations.js';
import { type Token, tokenFinder } from './tokens.js';

export interface ApiOptions {
  readonly formats: Parameters<typeof findFormat>[0];
  /** The origins whose pages may call it. */
  readonly cors?: readonly string[];
  /** Takes the errors that are not a caller's doing. */
  report(error: unknown): void;
}

interface Api {
  Variables: { token: Token };
}

function csvEncoder(formats: ApiOptions['formats']): CsvEncoder {
  const csv = findFormat(formats, 'csv') as FormatDefinition;
  const run = { node: 'serve', signal: new AbortController().signal, scratch: async () => tmpdir() };
  return (schema, batch) => buffer(encodeFile(csv, schema, Readable.from([batch]), run));
}

function authenticator(home: string): (header?: string) => Token {
  const find = tokenFinder(home);
  return (header = '') => {
    const secret = /^Bearer +(\S+)$/i.exec(header)?.[1];
    if (secret === undefined) {
      const hint = 'send the header "Authorization: Bearer TOKEN"';
      throw new Refusal('no-token', 'the request has no token', { 'www-authenticate': 'Bearer' }, hint);
    }
    const token = find(secret);
    if (token) return token;
    throw new Refusal('unknown-token', 'the token is unknown or revoked', {
      'www-authenticate': 'Bearer error="invalid_token"',
    });
  };
}

const allowing =
  (allow: string) =>
  (context: Context): never => {
    throw new Refusal('wrong-method', `the method ${quote(context.req.method)} is not for this path`, { allow });
  };

export function createApi(store: LiveStore, options: ApiOptions): Hono<Api> {
  const authenticate = authenticator(store.home);
  const encodeCsv = csvEncoder(options.formats);
  const edit = objectEditor(store);
  const api = new Hono<Api>({ strict: false });
  if (options.cors) {
    const exposeHeaders = ['ETag', 'Link', 'X-Total-Count'];
    api.use(cors({ origin: [...options.cors], allowMethods: ['GET', 'PATCH'], exposeHeaders }));
  }
  return api
    .use((context, next) => {
      context.set('token', authenticate(context.req.header('authorization')));
      return next();
    })
    .get('/openapi.json', async () =>
      jsonResponse(await store.read(async ({ catalog }) => openApiOf(catalog.ontologies))),
    )
    .get('/changes', async (context) => {
      const url = new URL(context.req.url);
      const request = changesRequestOf(url);
      const { changes, next } = await store.read((session) =>
        changesSince(session, request, context.get('token').clearance),
      );
      return jsonResponse(jsonWith({ next: nextUrlOf(url, next) }, { changes: `[${changes.map(changeJson).join()}]` }));
    })
    .get('/objects/*', (context) =>
      store.read((session) =>
        readBelowObjects(session, {
          url: new URL(context.req.url),
          clearance: context.get('token').clearance,
          header: (name) => context.req.header(name),
          encodeCsv,
        }),
      ),
    )
    .patch('/objects/*', (context) => edit(context.req.raw, context.get('token')))
    .all('/objects/*', allowing('GET, HEAD, PATCH'))
    .all('/changes', allowing('GET, HEAD'))
    .all('/openapi.json', allowing('GET, HEAD'))
    .notFound((context) =>
      problemOf(unknownPath(new URL(context.req.url), 'GET /openapi.json lists the paths'), options.report),
    )
    .onError((error) => problemOf(error, options.report));
}
