import { STATUS_CODES } from 'node:http';
import { Mistake, Problem } from '../core/diagnostics/problems.js';
import { COMMON_HEADERS } from './headers.js';

/** Any other mistake is a 400. */
const STATUSES: Readonly<Record<string, number | undefined>> = {
  'no-token': 401,
  'unknown-token': 401,
  'read-only-token': 403,
  'unknown-path': 404,
  'unknown-ontology': 404,
  'unknown-object': 404,
  pruned: 410,
  'unknown-link': 404,
  'wrong-method': 405,
  'not-acceptable': 406,
  'version-mismatch': 412,
  'body-limit': 413,
  'not-json': 415,
  'bad-edit': 422,
  'query-limit': 503,
};

/** Their messages name files and processes, which are the operator's business. */
const BUSY = ['store-busy', 'lock-busy', 'commit-pending', 'store-closed'];

/** A mistake whose answer needs headers. */
export class Refusal extends Mistake {
  constructor(
    code: string,
    message: string,
    readonly headers: Readonly<Record<string, string>>,
    hint?: string,
  ) {
    super(code, message, { hint });
  }
}

function problem(status: number, code: string, detail: string, hint?: string, headers?: Refusal['headers']): Response {
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, detail, code, hint };
  return new Response(JSON.stringify(body), {
    status,
    headers: { ...COMMON_HEADERS, 'content-type': 'application/problem+json', ...headers },
  });
}

/** An error as RFC 9457 has it. One that is not the caller's doing goes to `report`, and the caller learns nothing of it. */
export function problemOf(error: unknown, report: (error: unknown) => void): Response {
  if (error instanceof Problem) {
    const status = STATUSES[error.code] ?? (error instanceof Mistake ? 400 : undefined);
    const headers = error instanceof Refusal ? error.headers : undefined;
    if (status) return problem(status, error.code, error.message, error.details.hint, headers);
  }
  report(error);
  if (error instanceof Problem && BUSY.includes(error.code)) {
    return problem(503, 'store-busy', 'the store is busy', 'try again later', { 'retry-after': '5' });
  }
  return problem(500, 'server-error', 'the request failed; the output of the server says why');
}
