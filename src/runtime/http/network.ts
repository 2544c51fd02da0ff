import http from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import axios, { type AxiosResponse } from 'axios';
import { formatMegabytes, limits } from '../../data/limits.js';
import { errorCode, messageOf } from '../../data/problems.js';
import type { HttpReply, HttpRequest } from '../../plugin/http.js';
import { methodOf, NoReply, type Transport } from './transport.js';

// Idle connections are dropped before the five seconds after which many servers drop them, perhaps in mid-request.
const agentOptions = { keepAlive: true, timeout: 4000 };

const isLoopback = ({ hostname }: URL): boolean => /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export function networkTransport(signal: AbortSignal): Transport {
  const httpAgent = new http.Agent(agentOptions);
  const httpsAgent = new https.Agent(agentOptions);
  const client = axios.create({
    adapter: 'http',
    httpAgent,
    httpsAgent,
    maxRedirects: 0,
    // Counted after unpacking, so it also stops a decompression bomb.
    maxContentLength: limits.replyBytes,
    responseType: 'arraybuffer',
    transformRequest: [],
    transformResponse: [],
    validateStatus: null,
  });

  return {
    async send(request, { timeout, userAgent }) {
      signal.throwIfAborted();
      // The time-out of axios would let a reply trickle in for ever.
      const attempt = new AbortController();
      const giveUp = (): void => attempt.abort();
      const timer = setTimeout(giveUp, timeout * 1000);
      signal.addEventListener('abort', giveUp);
      try {
        const response = await client.request<Buffer>({
          url: request.url,
          method: methodOf(request),
          headers: { 'content-type': false, ...asBytes({ 'user-agent': userAgent, ...request.headers }) },
          data: request.body === undefined ? undefined : Buffer.from(request.body),
          proxy: isLoopback(new URL(request.url)) ? false : undefined,
          signal: attempt.signal,
        });
        return replyOf(request, response);
      } catch (error) {
        signal.throwIfAborted();
        throw attempt.signal.aborted ? new NoReply('timeout', `timed out after ${timeout} s`) : explain(error);
      } finally {
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
      }
    },
    wait: (milliseconds) => sleep(Math.ceil(milliseconds), undefined, { signal }),
    now: () => performance.now(),
    close() {
      httpAgent.destroy();
      httpsAgent.destroy();
    },
  };
}

/** Node writes a header's characters as bytes, and axios drops those that are none. */
const asBytes = (headers: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, Buffer.from(value).toString('latin1')]));

const unkeptHeaders = new Set(['set-cookie', 'connection', 'keep-alive', 'transfer-encoding']);

function replyOf({ url }: HttpRequest, { status, data, ...response }: AxiosResponse<Buffer>): HttpReply {
  const kept = Object.entries(response.headers).filter(([name]) => !unkeptHeaders.has(name));
  const headers = Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
  // An error page is only quoted, and its status must get through whatever its bytes are.
  if (status >= 300) return { url, status, headers, body: data.toString() };
  const charset = /charset="?([\w-]+)/i.exec(headers['content-type'] ?? '')?.[1] ?? 'utf-8';
  try {
    return { url, status, headers, body: new TextDecoder(charset, { fatal: true }).decode(data) };
  } catch {
    throw new NoReply('unusable', `sent a reply that is not ${charset} text`);
  }
}

function explain(error: unknown): NoReply {
  if (error instanceof NoReply) return error;
  const code = errorCode(error) ?? '';
  const message = messageOf(error);
  if (message.startsWith('maxContentLength')) {
    return new NoReply('unusable', `sent a reply past the limit of ${formatMegabytes(limits.replyBytes)}`);
  }
  if (code === 'ECONNREFUSED') return new NoReply('refused', 'refused the connection (ECONNREFUSED)');
  if (code === 'EPROTO')
    return new NoReply('refused', 'does not take a secure connection; its URL may start with http://');
  if (/^(ENOTFOUND|EAI_|E(HOST|NET)UNREACH)|CERT|TLS|SSL|SIGNATURE/.test(code)) {
    return new NoReply('refused', `cannot be reached: ${message.trim() || code}`);
  }
  if (code === 'ETIMEDOUT') return new NoReply('timeout', 'timed out while connecting');
  return new NoReply('reset', `broke off the exchange: ${message || code}`);
}
