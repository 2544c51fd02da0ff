import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { type AddressInfo, BlockList, isIP, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { messageOf, Mistake, quote } from '../core/diagnostics/problems.js';
import { onDisk } from '../core/disk/operations.js';
import { LiveStore } from '../objects/store/live-store.js';
import { type ApiOptions, createApi } from './api.js';
import { MOST_HEADER_BYTES, REQUEST_SECONDS } from './limits.js';

export interface ServerOptions extends ApiOptions {
  readonly home: string;
  readonly host: string;
  readonly port: number;
  /** Files in PEM. */
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  /** A proxy in front provides TLS. */
  readonly behindProxy?: boolean;
  readonly querySeconds?: number;
}

export interface Server {
  readonly url: string;
  /** Answers the requests that have come, unless `impatience` is aborted. */
  close(impatience?: AbortSignal): Promise<void>;
}

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return isIP(host) > 0 && loopback.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

/** The address to listen on. Throws where tokens and objects would cross a network in the clear. */
export function addressOf({
  host,
  tlsCert,
  tlsKey,
  behindProxy,
}: Omit<ServerOptions, keyof ApiOptions | 'home' | 'port'>): string {
  if ((tlsCert === undefined) !== (tlsKey === undefined)) {
    throw new Mistake('bad-option', 'TLS needs both --tls-cert and --tls-key');
  }
  // Not left to a resolver, which might answer with any address.
  const address = host.toLowerCase() === 'localhost' ? '127.0.0.1' : host;
  if (isLoopback(address) || tlsCert !== undefined || behindProxy) return address;
  throw new Mistake(
    'needs-tls',
    `${quote(host)} is not a loopback address, so tokens would cross the network unencrypted`,
    {
      hint: 'give --tls-cert and --tls-key, or --behind-proxy if a proxy in front provides TLS',
    },
  );
}

async function createServer({ tlsCert, tlsKey }: ServerOptions): Promise<http.Server> {
  const limits = {
    maxHeaderSize: MOST_HEADER_BYTES,
    requestTimeout: REQUEST_SECONDS * 1000,
    headersTimeout: REQUEST_SECONDS * 1000,
  };
  if (tlsCert === undefined || tlsKey === undefined) return http.createServer(limits);
  const [cert, key] = await Promise.all([tlsCert, tlsKey].map((file) => onDisk('read', file, () => fs.readFile(file))));
  try {
    return https.createServer({ ...limits, cert, key });
  } catch (error) {
    throw new Mistake(
      'bad-option',
      `${tlsCert} and ${tlsKey} are not a certificate and its key in PEM: ${messageOf(error)}`,
    );
  }
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { home, host, port, querySeconds } = options;
  const address = addressOf(options);
  const server = await createServer(options);
  const store = new LiveStore(home, querySeconds);
  // A store that cannot be read is better told now than to each caller.
  await store.read(async () => undefined);
  const answer = getRequestListener(createApi(store, options).fetch);
  server.on('request', (request, response) => {
    // Or a client that keeps asking would keep a closed server alive.
    response.on('finish', () => server.listening || request.socket.end());
    void answer(request, response);
  });
  await once(server.listen(port, address), 'listening').catch((error: unknown) => {
    throw new Mistake('bad-option', `cannot listen on ${host}, port ${port}: ${messageOf(error)}`, {
      hint: 'give another --port or --host',
    });
  });
  const scheme = server instanceof https.Server ? 'https' : 'http';
  return {
    url: `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(impatience) {
      impatience?.addEventListener('abort', () => server.closeAllConnections());
      await once(server.close(), 'close');
      await store.close();
    },
  };
}
