import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { messageOf, Mistake } from '../../core/diagnostics/problems.js';
import { apiRoutes } from './api.js';
import { createEngines } from './engines.js';
import { createEvents, type Events } from './events.js';
import { guard } from './guard.js';
import { createLiveRuns } from './live-runs.js';
import { pageRoutes } from './page.js';
import { projectScanner } from './project-scan.js';
import type { StudioOptions } from './settings.js';

export { requirePage } from './page.js';

export interface Studio {
  /** With its token. */
  readonly url: string;
  /** Cancels the runs, and waits until they have cleaned up or `impatience` is aborted. */
  close(impatience?: AbortSignal): Promise<void>;
}

export async function startStudio(given: StudioOptions): Promise<Studio> {
  const options = { ...given, folder: await fs.realpath(given.folder) };
  const { folder, home, clearance = [], variables = {}, port = 0, tiles } = options;
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: unknown) => {
    throw new Mistake('bad-option', `the studio cannot listen on port ${port}: ${messageOf(error)}`, {
      hint: 'give another --port, or none',
    });
  });

  const engines = createEngines(folder, { home, clearance, variables });
  const scan = projectScanner(options);
  let modules: string | undefined;
  const events: Events = createEvents(async () => {
    const project = await scan();
    if (project.stamps.modules !== modules) engines.renew();
    modules = project.stamps.modules;
    await runs.lookForChanges();
    return project;
  });
  const runs = createLiveRuns(options, engines, (run) => events.publish({ type: 'run', run }));

  const token = randomBytes(24).toString('hex');
  const app = new Hono<{ Bindings: HttpBindings }>()
    .use(guard(token))
    .route('/', pageRoutes(token, tiles))
    .route(`/${token}/api`, apiRoutes(options, { engines, runs, events }));
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => void answer(request, response));

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close(impatience) {
      impatience?.addEventListener('abort', engines.kill);
      server.close();
      // The open pages hear how their runs ended before they lose the connection.
      await runs.close();
      await events.flush();
      server.closeAllConnections();
      await engines.close();
    },
  };
}
