import { BadValue, Failure, quote } from '../../data/problems.js';
import type { httpCounts, HttpClient, HttpClientOptions, HttpReply, HttpRequest } from '../../plugin/http.js';
import { version } from '../../version.js';
import { digestOf, holdsSecret, mask, showUrl } from './privacy.js';
import { followRedirects } from './redirects.js';
import { isTransient, withRetries } from './retries.js';
import type { Session } from './session.js';
import { bodyTextOf, methodOf, NoReply } from './transport.js';

const hour = 3_600_000;

export type Count = (name: keyof typeof httpCounts) => void;

function checkHeaders({ headers = {} }: HttpRequest): void {
  for (const [name, value] of Object.entries(headers)) {
    if (/(?!\t)\p{Cc}/u.test(value)) throw new BadValue(`header "${name}" holds a line break or a control character`);
  }
}

export function createClient(session: Session, options: HttpClientOptions, count: Count): HttpClient {
  const { secrets, mode, graph } = session.setting;
  const { keep, rate, timeout } = options;
  const userAgent = `Finishline/${version}${options.contact ? ` (${options.contact})` : ''}`;
  const life =
    keep === 'until-success' ? { milliseconds: hour, owner: graph.file } : { milliseconds: keep.days * 24 * hour };
  const usesCache = !session.isMocked && life.milliseconds > 0;

  const isRepeatable = (method: string): boolean => options.idempotent ?? (method === 'GET' || method === 'HEAD');
  const sends = (method: string): boolean => mode === 'run' || session.isMocked || isRepeatable(method);
  const nameOf = (request: HttpRequest): string => `${methodOf(request)} ${showUrl(request, secrets)}`;

  /** A digest of all that is sent, so that two credentials never share a reply and neither is stored. */
  const keyOf = (request: HttpRequest): string =>
    digestOf(JSON.stringify([life.owner, methodOf(request), request.url, request.headers, bodyTextOf(request)]));

  async function ask(request: HttpRequest): Promise<HttpReply> {
    if (session.options.offline && !session.isMocked) {
      throw new Failure('offline', `the cache holds no reply to ${nameOf(request)}`, { hint: 'run without --offline' });
    }
    const { transport, laneOf } = await session.wire();
    const sendOnce = (hop: HttpRequest): Promise<HttpReply> => {
      const lane = laneOf(hop.url);
      if (rate !== undefined) lane.limitTo(rate);
      return lane.inTurn(() => {
        session.signal.throwIfAborted();
        count('requests');
        return transport.send(hop, { timeout, userAgent });
      });
    };
    return withRetries(() => followRedirects(request, sendOnce, secrets), {
      retries: isRepeatable(methodOf(request)) ? options.retries : 0,
      lane: laneOf(request.url),
      wait: transport.wait,
      onRetry: () => count('retries'),
    });
  }

  /** From the cache, else from the server. Only a reply that `accepts` is kept. */
  async function askOnce(
    request: HttpRequest,
    key: string,
    accepts: (reply: HttpReply) => boolean,
  ): Promise<HttpReply> {
    const cache = await session.cache();
    session.signal.throwIfAborted();
    const kept = cache.get(key, session.options.refresh ? session.started : Date.now() - life.milliseconds);
    if (kept !== undefined) {
      count('cached');
      return { url: request.url, ...JSON.parse(kept) } as HttpReply;
    }
    const reply = await ask(request);
    session.signal.throwIfAborted();
    const url = reply.url === request.url ? undefined : reply.url;
    // With a secret masked the reply would be wrong, so one that echoes a secret is not kept at all.
    const echoes = holdsSecret([url, reply.body, ...Object.values(reply.headers)].join('\n'), request, secrets);
    if (!echoes && !isTransient(reply) && accepts(reply)) cache.set(key, JSON.stringify({ ...reply, url }), life);
    return reply;
  }

  async function recorded(request: HttpRequest, obtain: () => Promise<HttpReply>): Promise<HttpReply> {
    const recorder = await session.recorder();
    const reply = obtain();
    recorder?.add(request, reply);
    return reply;
  }

  function replyTo(request: HttpRequest, accepts: (reply: HttpReply) => boolean): Promise<HttpReply> {
    if (!isRepeatable(methodOf(request))) return recorded(request, () => ask(request));
    const key = keyOf(request);
    const earlier = session.recent.get(key);
    if (earlier) return earlier;
    const reply = recorded(request, () => (usesCache ? askOnce(request, key, accepts) : ask(request)));
    session.recent.add(key, reply);
    return reply;
  }

  function explain(request: HttpRequest, { kind, message }: NoReply): Error {
    const text = `${nameOf(request)}: the server ${mask(message, request, secrets)}`;
    const hint = kind === 'refused' ? options.unreachableHint : undefined;
    return hint === undefined ? new BadValue(text) : new Failure('unreachable', text, { hint });
  }

  return {
    sends,
    merges: (request) => isRepeatable(methodOf(request)) && session.recent.get(keyOf(request)) !== undefined,
    async request<Answer>(request: HttpRequest, read: (reply: HttpReply) => Answer): Promise<Answer> {
      if (!sends(methodOf(request))) {
        throw new Failure('not-sent', `a ${mode} does not send ${nameOf(request)}`, {
          hint: 'set "idempotent" if the call changes nothing',
        });
      }
      checkHeaders(request);
      // The reply is read once, though its reading also decides whether it is cached.
      let early: { readonly answer: Answer } | undefined;
      const accepts = (reply: HttpReply): boolean => {
        try {
          early = { answer: read(reply) };
          return true;
        } catch {
          return false;
        }
      };
      const reply = await replyTo(request, accepts).catch((error: unknown) => {
        throw error instanceof NoReply ? explain(request, error) : error;
      });
      return early ? early.answer : read(reply);
    },
    describe(reply) {
      // Masked before it is cut short, which could leave the first half of a secret.
      const text = mask(reply.body, reply, secrets).slice(0, 10_000);
      const excerpt = text
        .replace(/<[^<>]*>/g, ' ')
        .replace(/\s+/g, ' ')
        .trim();
      return `${showUrl(reply, secrets)} answered ${reply.status}${excerpt && `: ${quote(excerpt)}`}`;
    },
  };
}
