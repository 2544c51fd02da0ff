import { z } from 'zod';
import { checkHeaders, type Destination, headersParam, outboxCounts } from '../../sdk/actions.js';
import { defineAction, httpCounts, Mistake, param } from '../../sdk/index.js';
import { checkAuth, checkUrl, clientParams, concurrencyParam } from './call-params.js';

const expressions = z.record(z.string(), param.expression()).optional();
const statuses = z.array(z.int().min(200).max(599)).default([]);

const params = z.object({
  url: param.url().describe('The address. Each `{name}` in its path is filled from `pathParams`.'),
  method: z.enum(['POST', 'PUT', 'PATCH', 'DELETE']).default('POST').describe('The HTTP method.'),
  batch: z
    .int()
    .min(1)
    .max(1_000_000)
    .optional()
    .describe('Sends this many rows at a time, as a JSON array. By default each row is a request of its own.'),
  body: param.expression().optional().describe('What is sent for a row. By default a JSON object of all its columns.'),
  records: z
    .string()
    .min(1)
    .optional()
    .describe('Puts the array of a `batch` at this path in an object, such as `data.items`.'),
  pathParams: expressions.describe('An expression for each `{name}` in `url`.'),
  queryParams: expressions.describe('Added to the query. NULL is left out, and an array repeats its name.'),
  headers: headersParam,
  headerParams: expressions.describe('Headers that are computed. NULL is left out.'),
  acceptOn: statuses.describe('Statuses that always mean that the rows arrived, such as 409 for "exists already".'),
  refuseOn: statuses.describe('Statuses by which the server refuses one request for good, such as 403 or 500.'),
  concurrency: concurrencyParam,
  ...clientParams,
});

function destination(given: z.output<typeof params>): Destination {
  const { url, method, auth, concurrency, rate, retries, timeout, acceptOn, refuseOn } = given;
  checkUrl(url, ['url']);
  checkAuth(given, url);
  const both = acceptOn.find((status) => refuseOn.includes(status));
  if (both !== undefined) {
    throw new Mistake('conflicting-parameters', `${both} is in "acceptOn" too`, { param: ['refuseOn'] });
  }
  const headers = checkHeaders(given.headers);
  return { url, method, headers, auth, concurrency, rate, retries, timeout, acceptOn, refuseOn };
}

export const writeHTTP = defineAction({
  name: 'writeHTTP',
  group: 'Web',
  summary: 'Sends rows to a web service as JSON, once the run is committed.',
  description:
    'The requests wait in the home folder until the server has accepted them, so a delivery that is cut short goes on ' +
    'where it stopped, with `finishline deliver` or the next run. Each has an `Idempotency-Key` that stays the same ' +
    'when it is tried again. A row is bad if its request cannot be made. What the server refuses is no bad row, since ' +
    'the run is over by then: it is kept and reported.',
  inputs: 'one',
  rejects: true,
  counts: { ...outboxCounts, requests: httpCounts.requests, retries: httpCounts.retries },
  params,
  examples: [
    {
      title: 'Post vendors, a hundred at a time',
      params: { url: 'https://api.example.com/vendors', batch: 100, body: "named_struct('ref', id, 'name', name)" },
      input: [{ id: 1, name: 'Mill Bakery' }],
      http: [{ url: 'https://api.example.com/vendors', method: 'POST', status: 201, body: {} }],
      output: [{ id: 1, name: 'Mill Bakery' }],
    },
  ],
  destination,
  async prepare(given, context) {
    const { deliveryPlan } = await import('./delivery/plan.js');
    return deliveryPlan(given, destination(given), context);
  },
});
