import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { reportKilledRuns } from '../../runtime/killed-runs.js';
import { readReports } from '../../runtime/run-log.js';
import { stoppedBy } from '../../runtime/stopped.js';
import { projectNameOf } from '../project-name.js';
import type { Calls, Draft, GraphCalls } from '../protocol.js';
import { decider } from './decisions.js';
import type { Engines } from './engines.js';
import type { Events } from './events.js';
import { type Handler, nothing, taking, text, upTo } from './handler.js';
import type { LiveRuns } from './live-runs.js';
import { checkOntology, ontologySchema } from './ontologies.js';
import { createGraph, projectPathOf, readProjectFile, saveProjectFile } from './project-files.js';
import type { StudioOptions } from './settings.js';
import { downloadResponse, storeHandlers } from './store/index.js';

const MOST_BODY_BYTES = 16 * 1024 * 1024;

const statuses: Readonly<Record<string, 403 | 404 | 409>> = {
  'outside-project': 403,
  'missing-file': 404,
  'changed-on-disk': 409,
};

export interface ApiServices {
  readonly engines: Engines;
  readonly runs: LiveRuns;
  readonly events: Events;
}

const file = z.object({ file: text });
const texts = z.record(text, text).default({});
const draft = file.extend({ text, variables: texts, codeTexts: texts });
const pair = z.object({ left: text, right: text, same: z.enum(['yes', 'no', '']) });

function handlersOf(options: StudioOptions, parts: ApiServices): Record<keyof Calls, Handler> {
  const { folder, home } = options;
  const { engines, runs } = parts;
  const inProject = <Body extends Draft>(request: Body): Body => {
    for (const named of [request.file, ...Object.keys(request.codeTexts)]) projectPathOf(folder, named);
    return request;
  };
  const ofEngine = (name: keyof GraphCalls, schema: z.ZodType<Draft>): Handler =>
    taking(schema, (request, signal) => engines.ask(name, inProject(request), signal));

  return {
    read: taking(file, (request) => readProjectFile(folder, request.file)),
    save: taking(file.extend({ text, version: text.optional() }), (request) =>
      saveProjectFile(folder, request.file, request),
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
    closeCalls: ofEngine('closeCalls', draft.extend({ node: text })),
    decide: taking(file.extend({ pair: pair.optional(), isOneList: z.boolean() }), decider(folder)),
    ...storeHandlers(options),
  };
}

export function apiRoutes(options: StudioOptions, parts: ApiServices): Hono {
  const routes = new Hono()
    .onError((error, context) => {
      const { diagnostic } = stoppedBy(error);
      return context.json(diagnostic, statuses[diagnostic.code] ?? 400);
    })
    .get('/events', parts.events.stream)
    .get('/download', async (context) => {
      const { body, headers } = await downloadResponse(
        options,
        context.req.query('request') ?? '{}',
        context.req.raw.signal,
      );
      return context.newResponse(body, { headers });
    })
    .use(bodyLimit({ maxSize: MOST_BODY_BYTES, onError: (context) => context.text('The request is too large.', 413) }));
  for (const [name, handler] of Object.entries(handlersOf(options, parts))) {
    routes.post(`/${name}`, async (context) => {
      const body: unknown = await context.req.json().catch(() => undefined);
      return context.json((await handler(body, context.req.raw.signal)) ?? null);
    });
  }
  return routes;
}
