// OAuth 2.0 with client credentials (RFC 6749, section 4.4). Tokens live in memory only.
import { Failure, quote } from '../../core/diagnostics/problems.js';
import type { HttpReply, HttpRequest, OAuth2 } from '../../sdk/services/http.js';
import type { Secrets } from '../services/service.js';
import { showUrl } from './privacy.js';
import { NoReply } from './transport.js';

const LONGEST_MARGIN_MILLISECONDS = 30_000;
const MOST_RENEWALS = 8;

type Send = (request: HttpRequest) => Promise<HttpReply>;

/** Sends a request with a token, and again with a new one if the server no longer takes that. */
export type Authorizer = (request: HttpRequest, send: Send) => Promise<HttpReply>;

export interface TokenWorld {
  readonly secrets: Secrets;
  /** Asks the token server. */
  readonly send: Send;
  now(): number;
}

interface Token {
  readonly value: string;
  readonly renewAt: number;
  /** `useless`: it was refused though it was new, so another would be too. */
  standing: 'untried' | 'good' | 'useless';
}

const formEncoded = (text: string): string => new URLSearchParams({ '': text }).toString().slice(1);

const loginOf = ({ clientId, clientSecret }: OAuth2): string =>
  Buffer.from(`${formEncoded(clientId)}:${formEncoded(clientSecret)}`).toString('base64');

function tokenRequestOf(oauth: OAuth2): HttpRequest {
  const { tokenUrl, clientId, clientSecret, scope, params, credentialsIn } = oauth;
  const isInBody = credentialsIn === 'body';
  const form = {
    ...params,
    grant_type: 'client_credentials',
    ...(scope !== undefined && { scope }),
    ...(isInBody && { client_id: clientId, client_secret: clientSecret }),
  };
  return {
    url: tokenUrl,
    method: 'POST',
    headers: {
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
      ...(!isInBody && { authorization: `Basic ${loginOf(oauth)}` }),
    },
    body: new URLSearchParams(form).toString(),
  };
}

function fieldsOf({ body }: HttpReply): Readonly<Record<string, unknown>> {
  try {
    return Object(JSON.parse(body)) as Record<string, unknown>;
  } catch {
    return {};
  }
}

async function fetchToken(oauth: OAuth2, { secrets, send, now }: TokenWorld): Promise<Token> {
  const failure = (reason: string, hint?: string): Failure =>
    new Failure('no-token', `the token server ${showUrl({ url: oauth.tokenUrl }, secrets)} ${reason}`, { hint });
  const asked = now();
  const reply = await send(tokenRequestOf(oauth)).catch((error: unknown) => {
    throw error instanceof NoReply ? failure(error.message, 'see that "tokenUrl" is its address') : error;
  });
  const { access_token: value, token_type: type = 'bearer', expires_in: seconds, ...rest } = fieldsOf(reply);

  if (reply.status < 200 || reply.status > 299 || typeof value !== 'string' || value === '') {
    // Only the fields that are meant for errors are quoted, since any other may be a token.
    const words = [rest.error, rest.error_description].filter((part) => typeof part === 'string').join(': ');
    const spellings = [loginOf(oauth), formEncoded(oauth.clientSecret), oauth.clientSecret];
    const shown = secrets.mask(spellings.reduce((text, secret) => text.replaceAll(secret, '***'), words));
    const otherWay = oauth.credentialsIn === 'body' ? '' : '; some servers need "credentialsIn": "body"';
    throw failure(
      `answered ${reply.status} with no "access_token"${shown && `: ${quote(shown)}`}`,
      reply.status < 429 ? `check "tokenUrl", "clientId", "clientSecret" and "scope"${otherWay}` : undefined,
    );
  }
  if (String(type).toLowerCase() !== 'bearer') throw failure('gave a token that is not of the type Bearer');
  if (!/^[ -~]+$/.test(value)) throw failure('gave a token that cannot stand in a header');
  secrets.addToken(value);
  const life = Number(seconds) > 0 ? Number(seconds) * 1000 : Infinity;
  return { value, renewAt: asked + life - Math.min(life / 10, LONGEST_MARGIN_MILLISECONDS), standing: 'untried' };
}

/** One for each set of credentials in a run, so that requests which need a new token together ask for one. */
export function createAuthorizer(oauth: OAuth2, world: TokenWorld): Authorizer {
  let current: Token | undefined;
  let renewal: Promise<Token> | undefined;

  async function tokenOtherThan(refused?: Token): Promise<Token> {
    if (!renewal && current && current !== refused && world.now() < current.renewAt) return current;
    renewal ??= fetchToken(oauth, world)
      .then((token) => (current = token))
      .finally(() => (renewal = undefined));
    return renewal;
  }

  return async (request, send) => {
    let token = await tokenOtherThan();
    for (let renewals = 0, unproven = 0; ; renewals++) {
      const reply = await send({ ...request, headers: { ...request.headers, authorization: `Bearer ${token.value}` } });
      if (reply.status !== 401) {
        token.standing = 'good';
        return reply;
      }
      // A token that has served other requests has merely run out, which can befall one request several times.
      if (token.standing === 'untried' && ++unproven === 2) token.standing = 'useless';
      if (token.standing === 'useless' || renewals === MOST_RENEWALS) return reply;
      token = await tokenOtherThan(token);
    }
  };
}
