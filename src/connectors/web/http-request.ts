import { z } from 'zod';
import { checkHeaders, headersParam } from '../../sdk/actions.js';
import {
  BadValue,
  defineAction,
  type HttpClient,
  httpCounts,
  type HttpReply,
  INT,
  JSON_TYPE,
  param,
  STRING,
  type Value,
} from '../../sdk/index.js';
import { checkAuth, clientParams, concurrencyParam, effectParams } from './call-params.js';
import { type Call, callRows } from './call-rows.js';
import { checkStatus, jsonOfReply } from './json-reply.js';
import { addressPart, bodyOf, headersPart, pairsPart } from './request-parts.js';
import { sourceOf, withQuery } from './urls.js';

const expressions = z.record(z.string(), param.expression()).optional();

const params = z.object({
  url: param.url().describe('The address. Each `{name}` in its path is filled from `pathParams`.'),
  pathParams: expressions.describe('An expression for each `{name}` in `url`.'),
  queryParams: expressions.describe('Added to the query. NULL is left out, and an array repeats its name.'),
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET').describe('The HTTP method.'),
  headers: headersParam,
  headerParams: expressions.describe('Headers that are computed for each row. NULL is left out.'),
  body: param
    .expression()
    .optional()
    .describe('Text and bytes are sent as they are. Other values are JSON, or a form if `content-type` says so.'),
  column: z.string().min(1).default('reply').describe('The new column that holds the reply.'),
  format: z
    .enum(['auto', 'json', 'text'])
    .default('auto')
    .describe('`json` refuses any other reply, and `text` gives a STRING. `auto` goes by the `content-type`.'),
  statusColumn: z.string().min(1).optional().describe('Adds a column of this name that holds the status.'),
  nullOn: z
    .array(z.int().min(300).max(499))
    .default([])
    .describe('Statuses, such as 404, that give a NULL reply and no bad row.'),
  ...effectParams,
  concurrency: concurrencyParam,
  ...clientParams,
});

function valueOf(
  reply: HttpReply,
  { format, nullOn, headers, headerParams }: z.output<typeof params>,
  client: HttpClient,
): Value {
  if (nullOn.includes(reply.status)) return null;
  checkStatus(reply, client);
  const asksForPart = Object.keys({ ...headers, ...headerParams }).some((name) => name.toLowerCase() === 'range');
  if (reply.status === 206 && !asksForPart) {
    throw new BadValue(`${client.describe(reply)}, which is only a part, though no "range" header asked for one`);
  }
  const isJson =
    format === 'json' || (format === 'auto' && /[/+]json\s*(;|$)/i.test(reply.headers['content-type'] ?? ''));
  return isJson ? jsonOfReply(reply, client) : reply.body || null;
}

export const httpRequest = defineAction({
  name: 'httpRequest',
  group: 'Web',
  summary: 'Calls a web service once for each row, and adds its reply as a column.',
  description:
    'Values are encoded, so data never changes the shape of a request. A JSON reply is a JSON value, and other text ' +
    'is a JSON string. A status outside 200 to 299 makes a bad row. A call cannot be taken back when the run fails, ' +
    'so previews and dry runs send only those that are `readOnly`, and give NULL for the others.',
  inputs: 'one',
  rejects: true,
  counts: { ...httpCounts, unsent: 'Calls that a preview or a dry run left out.' },
  params,
  examples: [
    {
      title: 'Look each product up',
      params: {
        url: 'https://api.example.com/products/{id}',
        pathParams: { id: 'sku' },
        column: 'product',
        nullOn: [404],
      },
      input: [{ sku: 'A/1' }, { sku: 'B2' }],
      http: [
        { url: 'https://api.example.com/products/A%2F1', body: { price: 12 } },
        { url: 'https://api.example.com/products/B2', status: 404, body: {} },
      ],
      output: [
        { sku: 'A/1', product: { price: 12 } },
        { sku: 'B2', product: null },
      ],
    },
  ],
  prepare(params, context) {
    const { url, method, column, statusColumn, concurrency, rate, retries, timeout, idempotent, readOnly, auth } =
      params;
    checkAuth(params, url);
    const address = addressPart(url, params.pathParams, context);
    const query = pairsPart('queryParams', params.queryParams, context);
    const rowHeaders = headersPart(params.headerParams, context);
    const content = params.body === undefined ? undefined : context.expression(['body']);
    const body = bodyOf(content, method, checkHeaders(params.headers));

    const added = [
      { name: column, type: params.format === 'text' ? STRING : JSON_TYPE },
      ...(statusColumn === undefined ? [] : [{ name: statusColumn, type: INT }]),
    ];
    const schema = [...context.input, ...added];
    const used = [address, query, rowHeaders, body].flatMap((part) => part.expressions);
    return {
      kind: 'calls',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: Object.fromEntries(added.map(({ name }) => [name, { expressions: used, source: sourceOf(url) }])),
      run(run) {
        const client = run.http.client({ auth, rate, retries, timeout, idempotent, readOnly, keep: 'until-success' });
        const isSent = client.sends(method);
        if (!isSent) {
          const reason = `a ${run.mode} sends no ${method} request that is not "readOnly"`;
          run.warn('not-sent', `${reason}, so "${column}" is NULL`);
        }
        const read = (reply: HttpReply): Value[] => [valueOf(reply, params, client), reply.status];
        return callRows(run, {
          client,
          concurrency,
          schema,
          over(batch) {
            const [addressAt, queryAt, headersAt] = [address.over(batch), query.over(batch), rowHeaders.over(batch)];
            const bodyAt = body.over(batch);
            return (row): Call => {
              const request = {
                method,
                url: withQuery(addressAt(row), queryAt(row)),
                headers: { ...body.headers, ...headersAt(row) },
                body: bodyAt(row),
              };
              if (isSent) return { request, read };
              run.count('unsent', 1);
              return [null, null];
            };
          },
        });
      },
    };
  },
});
