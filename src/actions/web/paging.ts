import { isJsonObject } from '../../data/json.js';
import { textOf } from '../../data/text.js';
import { type RecordsPath, recordsOf } from '../../formats/json/records-path.js';
import {
  BadValue,
  type Batch,
  batchOfRows,
  type Expression,
  Failure,
  type HttpClient,
  type HttpReply,
  type HttpRequest,
  INT,
  type Json,
  JSON_TYPE,
  mapOf,
  type Schema,
  STRING,
  type Value,
} from '../../plugin/index.js';
import { checkStatus, jsonOfReply } from './json-reply.js';
import { onOrigin, sourceOf, withQuery } from './urls.js';

/** What `next` sees. */
export const pageSchema: Schema = [
  { name: 'reply', type: JSON_TYPE },
  { name: 'headers', type: mapOf(STRING, STRING) },
  ...['page', 'count', 'total'].map((name) => ({ name, type: INT })),
];

export const oneRow = (schema: Schema, values: readonly Value[]): Batch =>
  batchOfRows(schema, [values], { file: '', lines: [1] });

export interface Paging {
  readonly url: URL;
  readonly records?: RecordsPath;
  readonly next?: Expression;
  readonly nextParam?: string;
  /** Whether the value of `next` goes into the body, and so is no URL. */
  readonly hasCursorInBody: boolean;
  readonly maxPages: number;
  firstUrl(): string;
  /** `cursor` is the value of `next`, or NULL for the first page. */
  requestOf(url: string, cursor: Value): HttpRequest;
}

export interface Page {
  readonly reply: HttpReply;
  readonly document: Json;
  readonly records: readonly Json[];
}

function nextLinkOf({ headers }: HttpReply): string | null {
  const links = [...(headers.link ?? '').matchAll(/<([^>]*)>([^<]*)/g)];
  const relationsOf = (params: string): string[] =>
    /;\s*rel\s*=\s*"?([^";,]*)/i.exec(params)?.[1].toLowerCase().split(/\s+/) ?? [];
  return links.find(([, , params]) => relationsOf(params).includes('next'))?.[1] ?? null;
}

/** The path of a field by which a page says that more follow. */
function signOfMore(json: Json, depth = 3): string | undefined {
  if (depth === 0 || !isJsonObject(json)) return undefined;
  for (const [name, value] of json) {
    if (value && /^(@odata\.)?(next_?(page)?_?(url|link|cursor|token)?|has_?(more|next_?(page)?))$/i.test(name))
      return name;
    const below = signOfMore(value, depth - 1);
    if (below !== undefined) return `${name}.${below}`;
  }
  return undefined;
}

function withCursor(address: string, name: string, cursor: string): string {
  const url = new URL(address);
  const others = url.search
    .slice(1)
    .split('&')
    .filter((pair) => !new URLSearchParams(pair).has(name));
  url.search = others.join('&');
  return withQuery(url, [[name, cursor]]);
}

function readPage(reply: HttpReply, { url, records }: Paging, client: HttpClient): Page {
  checkStatus(reply, client);
  if (reply.status === 204) return { reply, document: null, records: [] };
  const document = jsonOfReply(reply, client);
  if (document === null) throw new BadValue(`${client.describe(reply)}, but with no document`);
  return { reply, document, records: recordsOf(document, records, `the reply of ${sourceOf(url.href)}`) };
}

function following(
  paging: Paging,
  { reply, document, records }: Page,
  page: number,
  total: number,
): HttpRequest | undefined {
  const { url, next, nextParam } = paging;
  const values = [document, new Map(Object.entries(reply.headers)), page, records.length, total];
  const cursor = next ? next.over(oneRow(pageSchema, values))(0) : nextLinkOf(reply);
  const text = cursor === null || cursor === false ? '' : textOf(next?.type ?? STRING)(cursor);
  if (text !== '') {
    if (nextParam !== undefined) return paging.requestOf(withCursor(paging.firstUrl(), nextParam, text), cursor);
    if (paging.hasCursorInBody) return paging.requestOf(paging.firstUrl(), cursor);
    return paging.requestOf(onOrigin(text, url, 'the next page', reply.url).href, cursor);
  }
  // A misspelt field is NULL, and would pass for the last page. Anything more elaborate is taken at its word.
  const mayBeSlip = !next || /^reply\.[\w.]+$/.test(next.text);
  const sign = mayBeSlip && paging.records && page === 1 ? signOfMore(document) : undefined;
  if (sign === undefined) return undefined;
  throw new Failure('more-pages', `the reply's "${sign}" says that more pages follow, but "next" gives none`, {
    hint: 'set "next", such as "reply.next"; or to "NULL" to read the first page alone',
  });
}

/** Asks for each page when it is wanted. Whatever would leave pages unread is a Failure. */
export async function* pagesOf(paging: Paging, client: HttpClient): AsyncGenerator<Page> {
  const seen = new Set<string>();
  let number = 1;
  let total = 0;
  try {
    for (let request: HttpRequest | undefined = paging.requestOf(paging.firstUrl(), null); request; number++) {
      const identity = `${request.url} ${request.body ?? ''}`;
      if (seen.has(identity)) throw new BadValue('"next" leads back to an earlier page');
      seen.add(identity);
      if (number > paging.maxPages) {
        throw new Failure('max-pages', `there are more pages than "maxPages" allows (${paging.maxPages})`, {
          hint: 'raise "maxPages", or see that "next" is NULL on the last page',
        });
      }
      const page: Page = await client.request(request, (reply) => readPage(reply, paging, client));
      total += page.records.length;
      request = following(paging, page, number, total);
      yield page;
    }
  } catch (error) {
    throw error instanceof BadValue ? new Failure('bad-page', `page ${number}: ${error.message}`) : error;
  }
}
