import { BadValue, Failure, quote } from '../../core/diagnostics/problems.js';
import { checkHeaderValues } from '../../sdk/action/headers.js';
import type {
  httpCounts,
  HttpClient,
  HttpClientOptions,
  HttpReply,
  HttpRequest,
  OAuth2,
} from '../../sdk/services/http.js';
import { version } from '../../version.js';
import { type Authorizer, createAuthorizer } from './oauth.js';
import { replyCacheOf, type CachedReplies } from './reply-cache.js';
import { holdsSecret, mask, showUrl } from './privacy.js';
import { followRedirects } from './redirects.js';
import { isTransient, withRetries } from './retries.js';
import type { HttpSession, Wire } from './session.js';
import { bodyTextOf, methodOf, NoReply } from './transport.js';

export type Count = (name: keyof typeof httpCounts) => void;

const forbidsKeeping = ({ headers }: HttpReply): boolean => /\bno-store\b/i.test(headers['cache-control'] ?? '');

type Accepts = (reply: HttpReply) => boolean;

export function createClient(
  session: HttpSession,
  options: HttpClientOptions,
  { id: node, count }: { readonly id: string; readonly count: Count },
): HttpClient {
  const { secrets, mode } = session.setting;
  const { rate, timeout, idempotent, auth } = options;
  const userAgent = `Finishline/${version}${options.contact ? ` (${options.contact})` : ''}`;
  const replyCache = replyCacheOf(session, options.keep, node);

  const isReadOnly = (method: string): boolean =>
    options.readOnly ?? (idempotent !== false && (method === 'GET' || method === 'HEAD'));
  // A write is never merged or cached, even if it is idempotent: of PUT 1, PUT 2 and PUT 1, the last one counts.
  const isReusable = (request: HttpRequest): boolean => idempotent !== false && isReadOnly(methodOf(request));
  const sends = (method: string): boolean => mode === 'run' || session.isMocked || isReadOnly(method);
  const nameOf = (request: HttpRequest): string => `${methodOf(request)} ${showUrl(request, secrets)}`;

  const keyOf = (request: HttpRequest): string =>
    replyCache.keyOf(request.url, [
      methodOf(request),
      request.url,
      request.headers,
      bodyTextOf(request),
      ...(auth ? [auth] : []),
    ]);

  /** One try, in its turn at the origin. */
  function sendOnce({ transport, laneOf }: Wire, hop: HttpRequest, isForToken = false): Promise<HttpReply> {
    const lane = laneOf(hop.url);
    if (rate !== undefined && !isForToken) lane.limitTo(rate);
    return lane.inTurn(() => {
      session.signal.throwIfAborted();
      const kind = { method: methodOf(hop), readOnly: isForToken || isReadOnly(methodOf(hop)) };
      if (!isForToken) count('requests');
      session.countSent({ ...kind, count: 1 });
      return transport.send(hop, { timeout, userAgent }).catch((error: unknown) => {
        if (error instanceof NoReply && error.kind === 'refused') session.countSent({ ...kind, count: -1 });
        throw error;
      });
    });
  }

  /** No redirect is followed, since the request holds the client's secret. Mocks need not answer it. */
  async function askForToken(wire: Wire, request: HttpRequest): Promise<HttpReply> {
    const policy = { retries: options.retries, lane: wire.laneOf(request.url), wait: wire.transport.wait };
    try {
      return await withRetries(() => sendOnce(wire, request, true), { ...policy, onRetry() {} });
    } catch (error) {
      if (!(error instanceof Failure && error.code === 'no-mock')) throw error;
      return { url: request.url, status: 200, headers: {}, body: '{"access_token": "test-token"}' };
    }
  }

  function authorizerOf(wire: Wire, oauth: OAuth2): Authorizer {
    const key = JSON.stringify(oauth);
    const authorizer =
      session.authorizers.get(key) ??
      createAuthorizer(oauth, { secrets, now: wire.transport.now, send: (request) => askForToken(wire, request) });
    session.authorizers.set(key, authorizer);
    return authorizer;
  }

  async function ask(request: HttpRequest): Promise<HttpReply> {
    if (session.options.offline && !session.isMocked) {
      throw new Failure('offline', `the cache holds no reply to ${nameOf(request)}`, { hint: 'run without --offline' });
    }
    if (!isReadOnly(methodOf(request))) await replyCache.forget(request.url);
    const wire = await session.wire();
    const send = (first: HttpRequest): Promise<HttpReply> =>
      followRedirects(first, (hop) => sendOnce(wire, hop), secrets, options.redirects);
    return withRetries(() => (auth ? authorizerOf(wire, auth.oauth2)(request, send) : send(request)), {
      retries: (idempotent ?? isReadOnly(methodOf(request))) ? options.retries : 0,
      lane: wire.laneOf(request.url),
      wait: wire.transport.wait,
      onRetry: () => count('retries'),
    });
  }

  /** From the cache, else from the server. Only a reply that `accepts` is kept. */
  async function askOnce(request: HttpRequest, key: string, accepts: Accepts, kept: CachedReplies): Promise<HttpReply> {
    const earlier = await kept.get(key);
    if (earlier) {
      count('cached');
      return { ...earlier, url: earlier.url || request.url };
    }
    const reply = await ask(request);
    // The URL that was asked for may hold a secret.
    const url = reply.url === request.url ? '' : reply.url;
    // With a secret masked the reply would be wrong, so one that echoes a secret is not kept at all.
    const echoes = holdsSecret([url, reply.body, ...Object.values(reply.headers)].join('\n'), request, secrets);
    if (!echoes && !isTransient(reply) && !forbidsKeeping(reply) && accepts(reply)) {
      await kept.set(key, { ...reply, url });
    }
    return reply;
  }

  async function recorded(request: HttpRequest, obtain: () => Promise<HttpReply>): Promise<HttpReply> {
    const recorder = await session.recorder();
    const reply = obtain();
    recorder?.add(request, reply);
    return reply;
  }

  function merged(request: HttpRequest, accepts: Accepts): Promise<HttpReply> {
    const key = keyOf(request);
    const earlier = session.recent.get(key);
    if (earlier) return earlier;
    const reply = recorded(request, () => askOnce(request, key, accepts, replyCache.single));
    session.recent.add(key, reply);
    return reply;
  }

  function explain(request: HttpRequest, { kind, message }: NoReply): Error {
    const text = `${nameOf(request)}: the server ${mask(message, request, secrets)}`;
    const hint = kind === 'refused' ? options.unreachableHint : undefined;
    return hint === undefined ? new BadValue(text) : new Failure('unreachable', text, { hint });
  }

  /** `reuse` gets the reply to a request that may be merged and cached. */
  async function answer<Answer>(
    request: HttpRequest,
    read: (reply: HttpReply) => Answer,
    reuse: (request: HttpRequest, accepts: Accepts) => Promise<HttpReply>,
  ): Promise<Answer> {
    if (!sends(methodOf(request))) {
      throw new Failure('not-sent', `a ${mode} does not send ${nameOf(request)}`, {
        hint: 'set "readOnly" if the call changes nothing',
      });
    }
    checkHeaderValues(request.headers);
    // The reply is read once, though its reading also decides whether it is cached.
    let early: { readonly answer: Answer } | undefined;
    const accepts: Accepts = (reply) => {
      try {
        early = { answer: read(reply) };
        return true;
      } catch {
        return false;
      }
    };
    const asked = isReusable(request) ? reuse(request, accepts) : recorded(request, () => ask(request));
    const reply = await asked.catch((error: unknown) => {
      throw error instanceof NoReply ? explain(request, error) : error;
    });
    return early ? early.answer : read(reply);
  }

  return {
    sends,
    merges: (request) => isReusable(request) && session.recent.get(keyOf(request)) !== undefined,
    request: (request, read) => answer(request, read, merged),
    async series(first, rule) {
      const series = await replyCache.series(replyCache.keyOf(first.url, [keyOf(first), rule]));
      let unkept = 0;
      const counting: CachedReplies = {
        get: series.get,
        async set(key, reply) {
          await series.set(key, reply);
          unkept--;
        },
      };
      return {
        request(request, read) {
          unkept++;
          return answer(request, read, (_, accepts) =>
            recorded(request, () => askOnce(request, keyOf(request), accepts, counting)),
          );
        },
        complete: () => (unkept === 0 ? series.complete() : Promise.resolve()),
      };
    },
    maskedBody: (reply) => mask(reply.body, reply, secrets),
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
