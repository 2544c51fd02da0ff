// Turns a stored request into one for the server, and the server's reply into an entry of the progress log.
import { BadValue, Failure } from '../../core/diagnostics/problems.js';
import { digestOf } from '../../core/disk/digests.js';
import { credentialMaskOf } from '../../core/text/credentials.js';
import { shownUrl } from '../../core/text/urls.js';
import type { Http, HttpReply, HttpRequest } from '../../sdk/services/http.js';
import type { Destination } from '../../sdk/services/outbox.js';
import { mask } from '../http/privacy.js';
import { revealedJson, type Secret, secretsOf } from '../services/secrets.js';
import type { Secrets } from '../services/service.js';
import type { Manifest } from './delivery.js';
import type { Entry } from './progress.js';
import type { RequestContent, StoredRequest } from './segments.js';
import { pinOf } from './stored-secrets.js';
import { verdictOf } from './verdict.js';

const LONGEST_QUOTE = 1000;

/** The means to reach a server. */
export interface Connection {
  readonly http: Http;
  readonly secrets: Secrets;
  /** What the delivery's references stand for. */
  readonly values: readonly Secret[];
  /** The computed headers that the delivery does not hold, if a run has them. */
  readonly credentials?: Readonly<Record<string, string>>;
  close?(): Promise<void>;
}

export interface Courier {
  readonly concurrency: number;
  /** Throws only what is no matter of this request, such as a token that cannot be had. */
  send(request: StoredRequest): Promise<Entry>;
}

/** In the form of a random UUID, on which some servers insist. */
function idempotencyKeyOf({ seed }: Manifest, number: number): string {
  return digestOf(`${seed}/${number}`).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

function urlOf({ url }: Destination, { path = {}, query = '' }: RequestContent, login: readonly string[]): string {
  const filled = new URL(
    url.replace(/\{([^{}]+)\}/g, (whole, name: string) => (Object.hasOwn(path, name) ? path[name] : whole)),
  );
  filled.search = [filled.search.slice(1), query, ...login].filter((part) => part !== '').join('&');
  filled.hash = '';
  return filled.href;
}

function credentialsOf(manifest: Manifest, { values, credentials = {} }: Connection): Record<string, string> {
  const stored = revealedJson(manifest.credentials, secretsOf(values).reveal) as Record<string, string | null>;
  const headers = Object.entries(stored).map(([name, value]): [string, string] => {
    if (value !== null || Object.hasOwn(credentials, name)) return [name, value ?? credentials[name]];
    const message = `"${name}" is computed by the graph and not stored, so only its next run can send them`;
    throw new Failure('needs-run', message);
  });
  return Object.fromEntries(headers);
}

export function courierOf(manifest: Manifest, connection: Connection): Courier {
  const { secrets, values } = connection;
  const { reveal, mask: maskValues } = secretsOf(values);
  const destination = revealedJson(manifest.destination, reveal) as Destination;
  const { method, auth, rate, retries, timeout } = destination;
  const client = connection.http.client({
    auth,
    rate,
    retries,
    timeout,
    idempotent: true,
    readOnly: false,
    redirects: 'unchanged',
    keep: 'until-success',
  });
  const computed = Object.entries(credentialsOf(manifest, connection));
  const isQuery = ([name]: readonly string[]): boolean => name.startsWith('?');
  const login = computed
    .filter(isQuery)
    .map(([name, value]) => [name.slice(1), value].map(encodeURIComponent).join('='));
  const headers = {
    ...(manifest.contentType !== undefined && { 'content-type': manifest.contentType }),
    ...Object.fromEntries(Object.entries(destination.headers).map(([name, value]) => [name, value.trim()])),
    ...Object.fromEntries(computed.filter((one) => !isQuery(one))),
  };
  const changedSecrets = values
    .filter(({ env, value }) => ![undefined, pinOf(manifest.seed, value)].includes(manifest.pinnedSecrets[env]))
    .map(({ env }) => env);
  // A token that is written in the graph is no declared secret, and a server may quote it.
  const maskWritten = credentialMaskOf({ url: urlOf(destination, {}, login), headers });
  let accepted = 0;

  function wordsOf(reply: HttpReply, remark?: string): string {
    const { location } = reply.headers;
    const isPage = reply.headers['content-type']?.includes('html');
    // Masked before it is cut short, which could leave the first half of a secret.
    const body = maskWritten(maskValues(mask(reply.body, reply, secrets))).slice(0, 10 * LONGEST_QUOTE);
    const text = (isPage ? body.replace(/<[^<>]*>/g, ' ') : body).replace(/\s+/g, ' ').trim();
    return [
      `the server answered ${reply.status}`,
      location !== undefined && reply.status >= 300
        ? ` and points to ${secrets.mask(shownUrl(location.split('?')[0]))}`
        : '',
      text && `: ${text.slice(0, LONGEST_QUOTE)}${text.length > LONGEST_QUOTE ? '…' : ''}`,
      remark ? ` (${remark})` : '',
    ].join('');
  }

  /** A server that throttles while it accepts other requests is not down, however often one of them is turned away. */
  async function replyTo(request: HttpRequest): Promise<HttpReply> {
    for (;;) {
      const acceptedBefore = accepted;
      const reply = await client.request(request, (reply) => reply);
      if (reply.status !== 429 || retries === 0 || accepted === acceptedBefore) return reply;
    }
  }

  return {
    concurrency: destination.concurrency,
    async send({ number, rows, lines, ...stored }) {
      const changed = stored.secrets?.find((env) => changedSecrets.includes(env));
      if (changed) {
        const reason = `the rows hold the value that ${changed} had in their run, and can be sent only with that value`;
        return { request: number, state: 'refused', rows, lines, reason };
      }
      const content = (stored.secrets ? revealedJson(stored.content, reveal) : stored.content) as RequestContent;
      try {
        const reply = await replyTo({
          method,
          url: urlOf(destination, content, login),
          headers: { 'idempotency-key': idempotencyKeyOf(manifest, number), ...headers, ...content.headers },
          body: content.base64 === undefined ? content.text : Buffer.from(content.base64, 'base64'),
        });
        const { state, remark, doubt } = verdictOf(reply, destination, {
          hasOwnPath: !!content.path,
          text: content.text,
        });
        if (state !== 'accepted') return { request: number, state, rows, lines, reason: wordsOf(reply, remark), doubt };
        accepted++;
        return { request: number, state, rows };
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        // The client's message starts with the whole URL, whose query may hold a credential.
        const reason = error.message.replace(/^\w+ \S+: (?=the server)/, '');
        return { request: number, state: 'failed', rows, lines, reason, doubt: 'unlikely' };
      }
    },
  };
}
