import type { HttpClientOptions, HttpReply, HttpRequest } from '../../sdk/services/http.js';
import type { Secrets } from '../services/service.js';
import { holdsSecret, showUrl } from './privacy.js';
import { bodyTextOf, methodOf, NoReply } from './transport.js';

const mostRedirects = 10;
const redirectStatuses = new Set([301, 302, 303, 307, 308]);
const harmlessHeaders = new Set(['accept', 'accept-language', 'content-type']);

type Head = Pick<HttpReply, 'status' | 'headers'>;

function redirected(request: HttpRequest, { status, headers: { location } }: Head, secrets: Secrets): HttpRequest {
  const from = new URL(request.url);
  const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  const refuse = (reason: string): NoReply =>
    new NoReply('unusable', `redirects to ${showUrl({ url: to?.href ?? location }, secrets)}, ${reason}`);
  if (!to || !/^https?:$/.test(to.protocol)) throw refuse('which is no HTTP address');

  const method = methodOf(request);
  // Browsers turn such a request into a GET, which would pass for success with the body lost.
  if (status < 303 && method !== 'GET' && method !== 'HEAD')
    throw refuse(`which would drop the ${method}: use that URL`);
  const next = status === 303 && method !== 'HEAD' ? { headers: request.headers } : request;
  if (to.origin === from.origin) {
    [to.username, to.password] = [from.username, from.password];
    return { ...next, url: to.href };
  }

  const headers = Object.entries(request.headers ?? {}).filter(([name]) => harmlessHeaders.has(name));
  const elsewhere = { ...next, url: to.href, headers: Object.fromEntries(headers) };
  const carried = [location, to.href, bodyTextOf(elsewhere), ...headers.flat()].join('\n');
  if (holdsSecret(carried, request, secrets)) throw refuse('another origin, to which no secret is sent');
  return elsewhere;
}

const leavesUnchanged = ({ url }: HttpRequest, { status, headers: { location } }: Head): boolean =>
  status >= 307 && URL.canParse(location, url) && new URL(location, url).origin === new URL(url).origin;

export async function followRedirects<Reply extends Head>(
  first: HttpRequest,
  send: (request: HttpRequest) => Promise<Reply>,
  secrets: Secrets,
  which: HttpClientOptions['redirects'] = 'all',
): Promise<Reply> {
  let request = first;
  for (let redirects = 0; redirects <= mostRedirects; redirects++) {
    const reply = await send(request);
    if (!redirectStatuses.has(reply.status) || reply.headers.location === undefined) return reply;
    if (which === 'unchanged' && !leavesUnchanged(request, reply)) return reply;
    request = redirected(request, reply, secrets);
  }
  throw new NoReply('unusable', `redirects more than ${mostRedirects} times`);
}
