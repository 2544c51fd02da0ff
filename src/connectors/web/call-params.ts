import { z } from 'zod';
import { Mistake, param, type ParamPath } from '../../sdk/index.js';

const oauth2 = z.object({
  tokenUrl: param.url().describe('Where tokens are issued.'),
  clientId: z.string().min(1).describe('The id of the client.'),
  clientSecret: z.string().min(1).describe('Its secret, such as `${secret}`.'),
  scope: z.string().min(1).optional().describe('The scopes to ask for, with spaces between them.'),
  params: z
    .record(z.string(), z.string())
    .optional()
    .describe('Further fields of the request for a token, such as `audience`.'),
  credentialsIn: z
    .enum(['header', 'body'])
    .optional()
    .describe('Where the token server wants the id and the secret. By default in the header, as a basic login.'),
});

export const clientParams = {
  auth: z
    .object({ oauth2: oauth2.describe('OAuth 2.0 with client credentials.') })
    .optional()
    .describe('Gets a token for the requests, and a new one when it expires or the server answers 401.'),
  rate: z.number().positive().optional().describe('The most requests a second. By default there is no limit.'),
  retries: z
    .int()
    .min(0)
    .max(100)
    .default(3)
    .describe('How often a request is tried again after a time-out, a reset, a 429 or a 5xx.'),
  timeout: z.number().positive().max(86_400).default(30).describe('Seconds to wait for one whole reply.'),
};

export const effectParams = {
  idempotent: z
    .boolean()
    .optional()
    .describe('Whether a call does no harm if it is sent twice, and so may be retried. By default, if `readOnly`.'),
  readOnly: z
    .boolean()
    .optional()
    .describe(
      'Whether a call changes nothing, and so may be merged, cached, and sent by a preview or a dry run. ' +
        'By default only GET and HEAD are.',
    ),
};

export const concurrencyParam = z.int().min(1).max(256).default(4).describe('How many requests run at a time.');

const isHttpUrl = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text);

export function checkUrl(text: string, param: ParamPath): URL {
  if (isHttpUrl(text)) return new URL(text);
  throw new Mistake('invalid-url', `"${text}" is no HTTP address`, {
    param,
    hint: 'write it whole, such as https://api.example.com/items',
  });
}

interface Credentials {
  readonly auth?: z.output<typeof clientParams.auth>;
  readonly headers?: object;
  readonly headerParams?: object;
}

/** A request has one `authorization` header, which a login in its URL fills too. */
export function checkAuth({ auth, headers, headerParams }: Credentials, url: string): void {
  if (!auth) return;
  checkUrl(auth.oauth2.tokenUrl, ['auth', 'oauth2', 'tokenUrl']);
  const hasHeader = Object.keys({ ...headers, ...headerParams }).some((name) => name.toLowerCase() === 'authorization');
  const hasLogin = [url, auth.oauth2.tokenUrl].some((text) => /^\w+:\/\/[^/?#]*@/.test(text));
  if (!hasHeader && !hasLogin) return;
  const other = hasHeader ? 'an "authorization" header' : 'a login in a URL';
  throw new Mistake('conflicting-parameters', `"auth" cannot stand beside ${other}`, {
    param: ['auth'],
    atKey: true,
    hint: 'keep one of them',
  });
}
