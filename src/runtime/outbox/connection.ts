import type { SentRequests } from '../../core/diagnostics/sent-requests.js';
import type { Graph } from '../../graph/graph.js';
import { createClient } from '../http/client.js';
import { createHttpSession } from '../http/session.js';
import { secretsOf } from '../services/secrets.js';
import type { Connection } from './courier.js';
import { graphFileOf, type Manifest } from './delivery.js';
import { secretsOfDelivery } from './stored-secrets.js';

export interface ConnectionOptions {
  readonly home: string;
  readonly signal: AbortSignal;
  /** The delivery's, where it is loaded. */
  readonly graph?: Graph;
  onSent?(requests: SentRequests): void;
}

/** For the delivery of an earlier run, which has secrets of its own and is no part of this run's recording. */
export function connectionFor(manifest: Manifest, options: ConnectionOptions): Connection {
  const { home, signal } = options;
  const values = secretsOfDelivery(manifest, options.graph);
  const secrets = secretsOf(values);
  const graph = { name: manifest.graph.name, file: graphFileOf(manifest, home) };
  const session = createHttpSession({ mode: 'run', graph, home, cwd: home, signal, secrets }, {});
  return {
    http: { client: (clientOptions) => createClient(session, clientOptions, { id: manifest.node, count() {} }) },
    secrets,
    values,
    async close() {
      for (const requests of session.sent()) options.onSent?.(requests);
      await session.close(false);
    },
  };
}
