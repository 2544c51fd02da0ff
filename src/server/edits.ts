// PATCH of an object.
import { createEditor, type Edit, type ShownObject } from '../application/editor.js';
import { nameHint } from '../core/diagnostics/names.js';
import { BadValue, Mistake, quote } from '../core/diagnostics/problems.js';
import { isJsonArray, isJsonObject, parseJson } from '../core/json/index.js';
import { decodeUtf8 } from '../core/values/scalar-text.js';
import type { Json } from '../core/values/values.js';
import type { LiveStore } from '../objects/store/live-store.js';
import { jsonResponse, listsTag } from './headers.js';
import { MOST_BODY_BYTES } from './limits.js';
import { settingsOf } from './parameters.js';
import { ontologyIn, segmentsOf, splitKey, unknownPath } from './paths.js';
import { Refusal } from './problems.js';
import { entityTagOf, objectJson } from './representations.js';
import type { Token } from './tokens.js';

const MEMBERS = ['set', 'unset', 'reason'];

const badBody = (
  fault: string,
  hint = 'send {"set": {"property": value}, "unset": ["property"], "reason": "why"}',
): Mistake => new Mistake('bad-body', fault, { hint });

async function bytesOf(request: Request): Promise<Buffer> {
  const tooLarge = (headers = {}): Refusal =>
    new Refusal('body-limit', `a body has at most ${MOST_BODY_BYTES} bytes`, headers);
  if (Number(request.headers.get('content-length')) > MOST_BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (request.body as ReadableStream<Uint8Array> | null)?.values({ preventCancel: true }) ??
    []) {
    // The rest of a body that is half read stands in the way of the next request.
    if ((size += chunk.length) > MOST_BODY_BYTES) throw tooLarge({ connection: 'close' });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function jsonBodyOf(request: Request): Promise<Json> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) {
    throw new Refusal('not-json', 'the body must have the Content-Type application/json', {
      'accept-patch': 'application/json',
    });
  }
  try {
    return parseJson(decodeUtf8(await bytesOf(request)), { uniqueKeys: true });
  } catch (error) {
    throw error instanceof BadValue ? badBody(`the body is not JSON: ${error.message}`) : error;
  }
}

function contentOf(body: Json): Pick<Edit, 'set' | 'unset' | 'reason'> {
  if (!isJsonObject(body)) throw badBody('the body is not a JSON object');
  const unknown = [...body.keys()].find((name) => !MEMBERS.includes(name));
  if (unknown !== undefined)
    throw badBody(`the body has no member ${quote(unknown)}`, nameHint(unknown, MEMBERS, 'members'));
  const [set, unset, reason] = [
    body.get('set') ?? new Map<string, Json>(),
    body.get('unset') ?? [],
    body.get('reason'),
  ];
  if (!isJsonObject(set)) throw badBody('"set" is not an object');
  if (!isJsonArray(unset) || !unset.every((name) => typeof name === 'string'))
    throw badBody('"unset" is not an array of names');
  if (set.size + unset.length === 0) throw badBody('the body sets and unsets nothing');
  if (typeof reason !== 'string' || reason.trim() === '') throw badBody('an edit needs a "reason"');
  return { set, unset, reason };
}

function shown({ view, object }: ShownObject): { json: string; etag: string } {
  const json = objectJson(view.schema, object.values);
  return { json, etag: entityTagOf(object, json) };
}

export function objectEditor(store: LiveStore): (request: Request, token: Token) => Promise<Response> {
  const edit = createEditor(store);
  return async (request, token) => {
    if (!token.edit) {
      throw new Mistake('read-only-token', `the token ${quote(token.name)} may not edit`, {
        hint: 'that takes one created with --edit',
      });
    }
    const url = new URL(request.url);
    const [name, ...segments] = segmentsOf(url);
    if (segments.length === 0) throw new Refusal('wrong-method', 'PATCH is for one object', { allow: 'GET, HEAD' });
    const ontology = await store.read(async ({ catalog }) => ontologyIn(catalog.ontologies, name));
    const { key, rest } = splitKey(ontology, segments);
    if (rest.length > 0) throw unknownPath(url);
    settingsOf(url, []);
    const seen = request.headers.get('if-match');
    const edited = await edit({
      ...contentOf(await jsonBodyOf(request)),
      ontology: ontology.name,
      key,
      clearance: token.clearance,
      editor: token.name,
      isAsSeen: (current) => seen === null || listsTag(seen, shown(current).etag),
    });
    const { json, etag } = shown(edited);
    return jsonResponse(json, { etag });
  };
}
