import { isDeepStrictEqual } from 'node:util';
import { Failure, Mistake } from '../../../core/diagnostics/problems.js';
import type { HttpReply, HttpRequest } from '../../../sdk/services/http.js';
import type { Secrets } from '../../services/service.js';
import type { HttpMock } from './mock-schema.js';
import { digestOf, restoreLogin, showUrl } from '../privacy.js';
import { bodyTextOf, methodOf, NoReply, type Transport } from '../transport.js';

type MockReply = NonNullable<HttpMock['replies']>[number];

/** The replies to one request, in order. */
interface Script {
  readonly mock: HttpMock;
  readonly replies: MockReply[];
}

const errorMessages = {
  timeout: 'timed out',
  reset: 'broke off the exchange',
  refused: 'refused the connection',
  unusable: 'sent a reply that cannot be read',
};

function addressOf(method: string, text: string): string {
  if (!URL.canParse(text)) throw new Mistake('invalid-mock', `the mock for "${text}" needs a whole URL`);
  const url = new URL(text);
  url.searchParams.sort();
  url.hash = '';
  return `${method.toUpperCase()} ${url.href}`;
}

function hasBody(request: HttpRequest, wanted: unknown): boolean {
  const text = bodyTextOf(request) ?? '';
  if (typeof wanted === 'string') return text === wanted;
  try {
    // The objects of a test file have no prototype, which would make them differ from any that is parsed.
    return wanted === undefined || isDeepStrictEqual(JSON.parse(text), structuredClone(wanted));
  } catch {
    return false;
  }
}

const hasHeaders = ({ headers = {} }: HttpRequest, wanted: HttpMock['requestHeaders'] = {}): boolean =>
  Object.entries(wanted).every(([name, value]) => {
    const sent = headers[name.toLowerCase()];
    return sent !== undefined && (sent === value || digestOf(sent) === value);
  });

const demandsOf = ({ mock }: Script): number =>
  Object.keys(mock.requestHeaders ?? {}).length + (mock.requestBody === undefined ? 0 : 1);

function replyOf(request: HttpRequest, { status = 200, body = '', ...mock }: MockReply): HttpReply {
  if (mock.error) throw new NoReply(mock.error, mock.message ?? errorMessages[mock.error]);
  const restore = (text: string): string => restoreLogin(text, request);
  const isText = typeof body === 'string';
  const headers = Object.entries(mock.headers ?? {}).map(([name, value]) => [name.toLowerCase(), restore(value)]);
  return {
    url: mock.finalUrl ?? request.url,
    status,
    headers: { ...(isText ? {} : { 'content-type': 'application/json' }), ...Object.fromEntries(headers) },
    body: isText ? restore(body) : JSON.stringify(body),
  };
}

/** Answers from mocks, on a clock that jumps instead of waiting. Mocks of one request answer one after the other. */
export function mockTransport(mocks: readonly HttpMock[], secrets: Secrets): Transport {
  const scripts = new Map<string, Map<string, Script>>();
  for (const mock of mocks) {
    const address = addressOf(mock.method ?? 'GET', mock.url);
    const variants = scripts.get(address) ?? new Map<string, Script>();
    const variant = JSON.stringify([mock.requestHeaders, mock.requestBody]);
    const script = variants.get(variant) ?? { mock, replies: [] };
    script.replies.push(...(mock.replies ?? [mock]));
    scripts.set(address, variants.set(variant, script));
  }

  let clock = 0;
  return {
    async send(request) {
      const variants = [...(scripts.get(addressOf(methodOf(request), request.url))?.values() ?? [])];
      const [script] = variants
        .filter(({ mock }) => hasBody(request, mock.requestBody) && hasHeaders(request, mock.requestHeaders))
        .sort((left, right) => demandsOf(right) - demandsOf(left));
      if (!script) {
        throw new Failure('no-mock', `no mock or recording answers ${methodOf(request)} ${showUrl(request, secrets)}`, {
          hint:
            variants.length > 0
              ? 'there is one for this URL, but with other request headers or another body'
              : 'add a mock for it, or record the run again with --record',
        });
      }
      const [reply] = script.replies;
      if (script.replies.length > 1) script.replies.shift();
      return replyOf(request, reply);
    },
    async wait(milliseconds) {
      clock += Math.ceil(milliseconds);
    },
    now: () => clock,
    close() {},
  };
}
