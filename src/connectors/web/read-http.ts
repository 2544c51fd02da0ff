import { z } from 'zod';
import {
  checkHeaders,
  cursorSourceOf,
  describeCursor,
  headersParam,
  incrementalCounts,
  incrementalParams,
  openCursor,
  refuseIdleCursor,
} from '../../sdk/actions.js';
import { parseRecordsPath } from '../../sdk/formats.js';
import {
  type CheckContext,
  defineAction,
  httpCounts,
  isNumeric,
  type Json,
  JSON_TYPE,
  Mistake,
  NULL_TYPE,
  param,
  parseJson,
  structOf,
} from '../../sdk/index.js';
import { checkAuth, checkUrl, clientParams, effectParams } from './call-params.js';
import { type Details, type Increment, isNumberIn } from './paging/new-records.js';
import { oneRow, pageSchema, type Paging } from './paging/pages.js';
import { bodyOf, headersPart, pairsPart } from './request-parts.js';
import { withQuery } from './urls.js';

const params = z.object({
  url: param.url().describe('The first page. Every other page must be on its origin.'),
  queryParams: z
    .record(z.string(), param.expression())
    .optional()
    .describe(
      "Added to the first page's query. NULL is left out. With `incremental`, they, `headerParams` and `body` can read " +
        '`since`: the value from which records are wanted, itself included, or NULL in the first run.',
    ),
  method: z.enum(['GET', 'POST']).default('GET').describe('The HTTP method.'),
  headers: headersParam,
  headerParams: z
    .record(z.string(), param.expression())
    .optional()
    .describe("Headers that are computed, such as `concat('Bearer ', $login.token)`. NULL is left out."),
  body: param
    .expression()
    .optional()
    .describe('The body of a POST. It can read `cursor`, the last value of `next`, which is NULL at first.'),
  records: z.string().min(1).optional().describe('The path to the array that holds the rows, such as `data.items`.'),
  next: param
    .expression()
    .optional()
    .describe(
      'The URL of the next page, or NULL on the last. It reads `reply`, `headers`, `page`, `count` and `total`. ' +
        'By default, the `Link` header is followed. `NULL` says that the first page alone is meant.',
    ),
  nextParam: z
    .string()
    .min(1)
    .optional()
    .describe('Takes `next` not for a URL but for the value of this query parameter, such as a cursor.'),
  maxPages: z.int().min(1).default(10_000).describe('The run fails if there are more pages than this.'),
  ignoreSigns: z
    .array(z.string().min(1))
    .default([])
    .describe('Fields or headers, such as `meta.total`, that only look like a sign of an error or of more pages.'),
  schema: z
    .union([param.type(), z.record(z.string(), param.type())])
    .optional()
    .describe(
      'The type of a record, or its fields with their types. Other fields are left out, and the summary names them.',
    ),
  ...incrementalParams,
  ...effectParams,
  ...clientParams,
});

type Params = z.output<typeof params>;

async function incrementOf(given: Params, context: CheckContext): Promise<Increment | undefined> {
  const { incremental: column, overlap, queryParams = {}, body, records } = given;
  if (column === undefined) return void refuseIdleCursor(given);
  context.givesOnlyNew('incremental');
  const { origin, pathname, searchParams } = checkUrl(given.url, ['url']);
  // What only hands the cursor on selects no other records.
  const filters = Object.entries(queryParams).filter(([, text]) => text.trim() !== 'since');
  const request = JSON.stringify([filters.sort(), body, records]);
  const source = cursorSourceOf(
    origin,
    request,
    [...pathname.split('/'), ...[...searchParams].map(String).sort()],
    context,
  );
  const before = await context.remember('cursor', () => openCursor<Details>({ column, source }, given, context));
  return { identity: { column, source }, overlap, before };
}

/** The value from which records are wanted, as the API writes its own. */
function sinceOf({ before }: Increment): Json {
  if (before?.from === undefined) return null;
  return isNumberIn(before) ? parseJson(before.from) : before.from;
}

/** `since` has the value of that name, if there is one. */
function pagingOf(given: Params, since: readonly Json[], context: CheckContext): Paging {
  const sinceSchema = since.map(() => ({ name: 'since', type: JSON_TYPE }));
  const sinceRow = oneRow(sinceSchema, since);
  const { method, nextParam, maxPages, ignoreSigns } = given;
  const url = checkUrl(given.url, ['url']);
  const query = pairsPart('queryParams', given.queryParams, context, sinceSchema);
  const computedHeaders = headersPart(given.headerParams, context, sinceSchema);
  const next = given.next === undefined ? undefined : context.expression(['next'], { schema: pageSchema });
  const cursorSchema = [{ name: 'cursor', type: next?.type ?? NULL_TYPE }, ...sinceSchema];
  const expression = given.body === undefined ? undefined : context.expression(['body'], { schema: cursorSchema });
  const body = bodyOf(expression, method, checkHeaders(given.headers));
  const hasCursorInBody = expression?.columns.includes(0) ?? false;
  if (!next && nextParam !== undefined) {
    throw new Mistake('invalid-parameter', '"nextParam" needs "next" to give its value', { param: ['nextParam'] });
  }
  if (next && isNumeric(next.type) && nextParam === undefined && !hasCursorInBody) {
    throw new Mistake('invalid-parameter', '"next" is a number, not a URL', {
      param: ['next'],
      hint: 'name the query parameter that takes it in "nextParam"',
    });
  }
  return {
    url,
    records: given.records === undefined ? undefined : parseRecordsPath(given.records),
    next,
    nextParam,
    hasCursorInBody,
    maxPages,
    ignoreSigns,
    firstUrl: () => withQuery(url, query.over(sinceRow)(0)),
    requestOf: (url, cursor) => ({
      url,
      method,
      headers: { ...body.headers, ...computedHeaders.over(sinceRow)(0) },
      body: body.over(oneRow(cursorSchema, [cursor, ...since]))(0),
    }),
  };
}

export const readHTTP = defineAction({
  name: 'readHTTP',
  group: 'Web',
  summary: 'Reads the records of a paged JSON API.',
  description:
    'The run fails rather than go on with some of the pages. With `schema`, later nodes are checked before the run ' +
    'and pages stream. Without it, all pages are first fetched to disk, the columns are those of all their records, ' +
    'and later nodes are checked then. A rejected row holds the text of its record in the column `record`.',
  inputs: 'none',
  rejects: true,
  counts: {
    pages: 'Pages that were read.',
    leftOut: 'Values of fields that `schema` has no place for.',
    ...incrementalCounts,
    ...httpCounts,
  },
  params,
  examples: [
    {
      title: 'Follow a cursor',
      params: { url: 'https://api.example.com/films', records: 'data', next: 'reply.cursor', nextParam: 'after' },
      http: [
        { url: 'https://api.example.com/films', body: { data: [{ id: 1 }], cursor: 'c1' } },
        { url: 'https://api.example.com/films?after=c1', body: { data: [{ id: 2, title: 'Heat' }], cursor: null } },
      ],
      output: [
        { id: 1, title: null },
        { id: 2, title: 'Heat' },
      ],
    },
  ],
  describeState: describeCursor,
  async prepare(given, context) {
    const { auth, rate, retries, timeout, idempotent, readOnly } = given;
    checkAuth(given, given.url);
    const increment = await incrementOf(given, context);
    const paging = pagingOf(given, increment ? [sinceOf(increment)] : [], context);
    const declared =
      typeof given.schema === 'object'
        ? structOf(context.keys(['schema']).map((name) => ({ name, type: context.type(['schema', name]) })))
        : given.schema === undefined
          ? undefined
          : context.type(['schema']);
    const unreachableHint = 'see that the server is running, and that "url" is its address';
    const { pagedPlan } = await import('./paging/plan.js');
    return pagedPlan(
      paging,
      declared,
      { auth, rate, retries, timeout, idempotent, readOnly, unreachableHint, keep: 'until-success' },
      context,
      increment,
    );
  },
});
