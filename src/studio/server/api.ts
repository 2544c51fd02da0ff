import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { Mistake } from '../../core/diagnostics/problems.js';
import { reportKilledRuns } from '../../runtime/killed-runs.js';
import { readReports } from '../../runtime/run-log.js';
import { stoppedBy } from '../../runtime/stopped.js';
import type { Clearance } from '../../objects/store/clearance.js';
import { readStore } from '../../objects/read/index.js';
import type { Session } from '../../objects/store/session.js';
import { projectNameOf } from '../project-name.js';
import type { Calls, Draft, GraphCalls } from '../protocol.js';
import type { Engines } from './engines.js';
import type { Events } from './events.js';
import type { LiveRuns } from './live-runs.js';
import * as store from './objects.js';
import { checkOntology, ontologySchema } from './ontologies.js';
import { createGraph, projectPathOf, readProjectFile, saveProjectFile } from './project-files.js';
import type { StudioOptions } from './settings.js';

const MOST_BODY_BYTES = 16 * 1024 * 1024;

const statuses: Readonly<Record<string, 403 | 404 | 409>> = {
  'outside-project': 403,
  'missing-file': 404,
  'changed-on-disk': 409,
};

type Handler = (body: unknown, signal: AbortSignal) => unknown;

export interface ApiServices {
  readonly engines: Engines;
  readonly runs: LiveRuns;
  readonly events: Events;
}

const text = z.string();
const nothing = z.object({});
const file = z.object({ file: text });
const texts = z.record(text, text).default({});
const draft = file.extend({ text, variables: texts, codeTexts: texts });
const search = z.object({ ontology: text, search: text.max(1000).optional() });
const bounds = z.object({ south: z.number(), west: z.number(), north: z.number(), east: z.number() });
const upTo = (most: number): z.ZodInt => z.int().min(1).max(most);

const taking =
  <Body>(schema: z.ZodType<Body>, answer: (request: Body, signal: AbortSignal) => unknown): Handler =>
  (body, signal) => {
    const { data, error } = schema.safeParse(body);
    if (error) throw new Mistake('bad-request', z.prettifyError(error));
    return answer(data, signal);
  };

function handlersOf({ folder, home, clearance = [] }: StudioOptions, parts: ApiServices): Record<keyof Calls, Handler> {
  const { engines, runs } = parts;
  const inProject = <Body extends Draft>(request: Body): Body => {
    for (const named of [request.file, ...Object.keys(request.codeTexts)]) projectPathOf(folder, named);
    return request;
  };
  const ofEngine = (name: keyof GraphCalls, schema: z.ZodType<Draft>): Handler =>
    taking(schema, (request, signal) => engines.ask(name, inProject(request), signal));
  const ofStore = <Body>(
    schema: z.ZodType<Body>,
    read: (session: Session, clearance: Clearance, request: Body) => Promise<unknown>,
  ): Handler =>
    taking(schema, (request, signal) => readStore(home, (session) => read(session, clearance, request), signal));

  return {
    read: taking(file, (request) => readProjectFile(folder, request.file)),
    save: taking(file.extend({ text, version: text.optional() }), (request) =>
      saveProjectFile(folder, request.file, request.text, request.version),
    ),
    create: taking(z.object({ name: text, copy: z.object({ text, beside: text }).optional() }), ({ name, copy }) => ({
      file: createGraph(folder, name, copy),
    })),
    ontologySchema: taking(nothing, ontologySchema),
    checkOntology: taking(file.extend({ text }), (request) => checkOntology(folder, request.file, request.text)),
    renew: taking(nothing, engines.renew),
    catalog: ofEngine('catalog', draft),
    analyse: ofEngine('analyse', draft),
    lineage: ofEngine('lineage', draft.extend({ port: text, column: text })),
    rows: ofEngine('rows', draft.extend({ port: text, limit: upTo(1000), refresh: z.boolean().optional() })),
    profile: ofEngine('profile', draft.extend({ port: text })),
    draftOntology: ofEngine(
      'draftOntology',
      draft.extend({ name: text, port: text.optional(), keepsNames: z.boolean() }),
    ),
    samples: ofEngine('samples', draft.extend({ node: text, param: z.array(z.union([text, z.int()])) })),
    run: taking(draft.extend({ isDry: z.boolean(), plan: text.optional() }), (request) =>
      runs.start(inProject(request)),
    ),
    cancel: taking(file, (request) => runs.cancel(request.file)),
    runs: taking(nothing, async () => {
      await reportKilledRuns(home);
      return (await readReports(home)).map(({ file, report }) => ({ file: projectNameOf(file, folder), report }));
    }),
    ontologies: ofStore(nothing, store.ontologies),
    objects: ofStore(
      search.extend({
        sortBy: text.optional(),
        descending: z.boolean().optional(),
        offset: z.int().min(0).optional(),
        limit: upTo(1000).optional(),
      }),
      store.objects,
    ),
    points: ofStore(search.extend({ bounds: bounds.optional(), limit: upTo(20_000).optional() }), store.points),
    object: ofStore(z.object({ ontology: text, key: z.array(text) }), store.object),
  };
}

export function apiRoutes(options: StudioOptions, parts: ApiServices): Hono {
  const routes = new Hono().get('/events', parts.events.stream).use(bodyLimit({ maxSize: MOST_BODY_BYTES }));
  for (const [name, handler] of Object.entries(handlersOf(options, parts))) {
    routes.post(`/${name}`, async (context) => {
      try {
        const body: unknown = await context.req.json().catch(() => undefined);
        return context.json((await handler(body, context.req.raw.signal)) ?? null);
      } catch (error) {
        const { diagnostic } = stoppedBy(error);
        return context.json(diagnostic, statuses[diagnostic.code] ?? 400);
      }
    });
  }
  return routes;
}
