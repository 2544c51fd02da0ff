import type { HttpReply } from '../../sdk/services/http.js';
import type { Destination } from '../../sdk/services/outbox.js';
import { isTransient } from '../http/retries.js';

/** How likely a failure is to be about the request after all. A gateway answers 503 for a request that takes too long. */
export type DoubtKind = 'likely' | 'unlikely';

/** `refused` is about the request. `failed` is about the server, the URL or the login, so the next would fail too. */
export interface Verdict {
  readonly state: 'accepted' | 'refused' | 'failed';
  /** What the status alone does not say. */
  readonly remark?: string;
  readonly doubt?: DoubtKind;
}

const NOT_FOUND = [404, 410];
const OF_THE_DESTINATION = [401, 402, 403, 405, 406, 407, 411, 415, 421, 423, 425, 426, ...NOT_FOUND];

const holdsSomething = (value: unknown): boolean =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : Boolean(value);

/** Some servers answer 200 whatever happened. A field that only echoes the request says nothing. */
function reportsError({ body }: HttpReply, sent = ''): boolean {
  if (!/"(?:errors?|ok|success|status)"/.test(body)) return false;
  let fields: Readonly<Record<string, unknown>>;
  try {
    fields = Object(JSON.parse(body)) as typeof fields;
  } catch {
    return false;
  }
  const signs = {
    error: holdsSomething(fields.error),
    errors: holdsSomething(fields.errors),
    ok: fields.ok === false,
    success: fields.success === false,
    status: fields.status === 'error',
  };
  return Object.entries(signs).some(
    ([name, isSet]) => isSet && !sent.includes(`"${name}":${JSON.stringify(fields[name])}`),
  );
}

/** `request` tells whether the rows chose the path, and what was sent. */
export function verdictOf(
  reply: HttpReply,
  { acceptOn, refuseOn }: Destination,
  request: { readonly hasOwnPath: boolean; readonly text?: string },
): Verdict {
  const { status, headers } = reply;
  const unlessAccepted = `if it means that the rows arrived, set "acceptOn": [${status}]`;
  if (acceptOn.includes(status)) return { state: 'accepted' };
  if (refuseOn.includes(status)) return { state: 'refused' };
  if (status >= 200 && status < 300) {
    if (status === 207) return { state: 'refused', remark: `some rows may have failed; ${unlessAccepted}` };
    if (!reportsError(reply, request.text)) return { state: 'accepted' };
    return { state: 'refused', remark: `the reply reports an error; ${unlessAccepted}` };
  }
  if (status < 400) {
    const advice = status === 303 ? unlessAccepted : 'give the final address as "url"';
    return { state: 'failed', remark: `a redirect is no delivery; ${advice}` };
  }
  if (request.hasOwnPath && NOT_FOUND.includes(status)) return { state: 'refused' };
  const namesTime = headers['retry-after'] !== undefined;
  // A server that is still at work on an earlier try with the same key answers 409, and may say when to ask again.
  const isLater = status === 409 && namesTime;
  if (!isLater && !isTransient(reply) && !OF_THE_DESTINATION.includes(status)) return { state: 'refused' };
  if (namesTime) return { state: 'failed' };
  if (status === 503 || status === 408) return { state: 'failed', doubt: 'unlikely' };
  return { state: 'failed', doubt: status === 403 || status >= 500 ? 'likely' : undefined };
}
