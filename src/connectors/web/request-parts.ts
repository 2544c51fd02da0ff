import { checkHeaderName } from '../../sdk/actions.js';
import {
  BadValue,
  type Batch,
  type CheckContext,
  type DataType,
  type Expression,
  type HttpRequest,
  type Json,
  JSON_TYPE,
  jsonOf,
  Mistake,
  type Schema,
  textOf,
  type Value,
} from '../../sdk/index.js';
import { isJsonArray, isJsonObject, toJson } from '../../sdk/values.js';
import { checkUrl } from './call-params.js';
import { encodeComponent } from './urls.js';

/** One part of a request, computed for each row. */
export interface RequestPart<Result> {
  readonly expressions: readonly Expression[];
  over(batch: Batch): (row: number) => Result;
}

type Pair = readonly [name: string, text: string];

const PLACEHOLDER = /\{([\p{L}_][\p{L}\p{N}_-]*)\}/gu;
const jsonText = textOf(JSON_TYPE);

/** NULL gives no pair, and an array one for each element. */
const pairsOf = (name: string, json: Json): Pair[] =>
  (isJsonArray(json) ? json : [json]).filter((item) => item !== null).map((item) => [name, jsonText(item)]);

/** The texts of a value: none for NULL, and one for each element of an array. */
function textsOf({ type }: Expression): (value: Value) => string[] {
  if (type.kind === 'JSON') return (value) => pairsOf('', value as Json).map(([, text]) => text);
  const write = textOf(type.kind === 'ARRAY' ? type.element : type);
  return (value) =>
    (type.kind === 'ARRAY' && value ? (value as Value[]) : [value]).filter((item) => item !== null).map(write);
}

/** A part of which `over` can compute just some names. */
interface NamedPart<Result> extends RequestPart<Result> {
  over(batch: Batch, isWanted?: (name: string) => boolean): (row: number) => Result;
}

/** The parameter `key`, an object of expressions, as names and texts. */
export function pairsPart(
  key: string,
  given: object | undefined,
  context: CheckContext,
  schema?: Schema,
): NamedPart<Pair[]> {
  const names = given ? context.keys([key]) : [];
  const expressions = names.map((name) => context.expression([key, name], { schema }));
  const writers = expressions.map(textsOf);
  return {
    expressions,
    over(batch, isWanted = () => true) {
      const values = expressions.map((expression, at) => (isWanted(names[at]) ? expression.over(batch) : () => null));
      return (row) => names.flatMap((name, at) => writers[at](values[at](row)).map((text): Pair => [name, text]));
    },
  };
}

function joinHeaders(pairs: readonly Pair[]): Record<string, string> {
  const headers = new Map<string, string[]>();
  for (const [name, text] of pairs) headers.set(name.toLowerCase(), [...(headers.get(name.toLowerCase()) ?? []), text]);
  return Object.fromEntries([...headers].map(([name, texts]) => [name, texts.join(', ')]));
}

/** The parameter `headerParams`, as requests take it. */
export function headersPart(
  given: object | undefined,
  context: CheckContext,
  schema?: Schema,
): NamedPart<Record<string, string>> {
  for (const name of Object.keys(given ?? {})) checkHeaderName(name, ['headerParams', name]);
  const { expressions, over } = pairsPart('headerParams', given, context, schema);
  return {
    expressions,
    over(batch, isWanted = () => true) {
      const pairsAt = over(batch, (name) => isWanted(name.toLowerCase()));
      return (row) => joinHeaders(pairsAt(row));
    },
  };
}

interface AddressPart extends RequestPart<string> {
  /** The encoded text for each name. */
  valuesOver(batch: Batch): (row: number) => Record<string, string>;
}

/** `url` with each `{name}` replaced by its entry of `pathParams`. */
export function addressPart(url: string, pathParams: object | undefined, context: CheckContext): AddressPart {
  const [, origin, path, rest] = /^(\w+:\/\/[^/?#]*|)([^?#]*)(.*)$/s.exec(url) as string[];
  if (origin.search(PLACEHOLDER) >= 0) {
    throw new Mistake('invalid-url', 'a row cannot choose the server', {
      param: ['url'],
      hint: 'write {name} in the path only; a variable, ${name}, can give the server',
    });
  }
  checkUrl(url, ['url']);
  const used = [...url.matchAll(PLACEHOLDER)].map(([, name]) => name);
  const given = Object.keys(pathParams ?? {});
  for (const name of used.filter((name) => !given.includes(name))) {
    const hint = `add "pathParams": {"${name}": EXPRESSION}`;
    context.report(new Mistake('missing-parameter', `nothing fills {${name}} in the URL`, { param: ['url'], hint }));
  }
  for (const name of given.filter((name) => !used.includes(name))) {
    const details = { param: ['pathParams', name], atKey: true };
    context.report(new Mistake('unused-parameter', `the URL holds no {${name}}`, details));
  }

  const values = pairsPart('pathParams', pathParams, context);
  const fill = (text: string, texts: Readonly<Record<string, string>>): string =>
    text.replace(PLACEHOLDER, (_, name: string) => texts[name]);
  const segments = path.split('/').filter((segment) => segment.search(PLACEHOLDER) >= 0);

  const valuesOver: AddressPart['valuesOver'] = (batch) => {
    const pairsAt = values.over(batch);
    return (row) => {
      const pairs = pairsAt(row);
      const textFor = (name: string): string => {
        const texts = pairs.filter(([key]) => key === name).map(([, value]) => encodeComponent(value));
        if (texts.length === 0) throw new BadValue(`path parameter "${name}" is NULL`);
        return texts.join(',');
      };
      const texts = Object.fromEntries(used.map((name) => [name, textFor(name)]));
      for (const segment of segments) {
        const text = fill(segment, texts);
        // Servers resolve these even when they are encoded, so the request would go to another resource.
        if (/^\.{0,2}$/.test(text)) throw new BadValue(`${segment} is "${text}", which cannot be a part of a path`);
      }
      return texts;
    };
  };
  return {
    expressions: values.expressions,
    valuesOver,
    over(batch) {
      const textsAt = valuesOver(batch);
      return (row) => origin + fill(path + rest, textsAt(row));
    },
  };
}

function formOf(json: Json): string {
  if (!isJsonObject(json)) throw new BadValue('the body of a form must be text, a struct or a map');
  const pairs = [...json].flatMap(([name, value]) => pairsOf(name, value));
  return pairs.map((pair) => pair.map(encodeComponent).join('=')).join('&');
}

type Body = HttpRequest['body'];

/** Text and bytes are sent as they are, and other values as JSON unless the content type asks for a form. */
function formatOf(type: DataType, given = ''): [contentType: string, write: (value: Value) => Body] {
  if (type.kind === 'STRING') return ['text/plain; charset=utf-8', (value) => value as string];
  if (type.kind === 'BINARY') return ['application/octet-stream', (value) => value as Uint8Array];
  if (!given.includes('x-www-form-urlencoded')) return ['application/json', jsonOf(type)];
  const convert = toJson(type);
  return [given, (value) => formOf(convert(value))];
}

/** The parameter `body`, with `headers` completed by its content type. */
export function bodyOf(
  expression: Expression | undefined,
  method: string,
  headers: Readonly<Record<string, string>>,
): RequestPart<Body> & { readonly headers: typeof headers } {
  if (!expression) return { expressions: [], headers, over: () => () => undefined };
  if (method === 'GET' || method === 'HEAD') {
    throw new Mistake('invalid-parameter', `a ${method} request has no body`, {
      param: ['body'],
      hint: 'set "method" to "POST"',
    });
  }
  const [contentType, write] = formatOf(expression.type, headers['content-type']);
  return {
    expressions: [expression],
    headers: { 'content-type': contentType, ...headers },
    over(batch) {
      const valueAt = expression.over(batch);
      return (row) => {
        const value = valueAt(row);
        return value === null ? undefined : write(value);
      };
    },
  };
}
