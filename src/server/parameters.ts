import { findName, nameHint, namesOf } from '../core/diagnostics/names.js';
import { Mistake, quote } from '../core/diagnostics/problems.js';
import { parseDouble } from '../core/values/scalar-parse.js';
import type { Ontology } from '../objects/ontology/ontology.js';
import type { ChangesRequest } from '../objects/read/changes-since.js';
import { isComparisonText } from '../objects/read/filter-text.js';
import { type Bounds, type PageRequest, parseFilter, parseOrder } from '../objects/read/index.js';
import { decoded } from './paths.js';

/** The parameters of a list that are no filters. */
export const LIST_PARAMETERS = ['search', 'bbox', 'geometry', 'order', 'limit', 'cursor', 'count', 'format'];

type Parameter = readonly [name: string, value: string];
type Settings = Readonly<Record<string, string | undefined>>;

const pairsOf = ({ search }: URL): string[] => search.slice(1).split('&').filter(Boolean);

/** URLSearchParams would put another character in the place of broken bytes, and go on. */
function parameterOf(pair: string): Parameter {
  const [name, value = ''] = pair.replaceAll('+', ' ').split(/=(.*)/s);
  return [decoded(name), decoded(value)];
}

function settingsIn(parameters: readonly Parameter[], known: readonly string[]): Settings {
  const settings: Record<string, string> = {};
  for (const [name, value] of parameters) {
    if (!known.includes(name)) {
      throw new Mistake('bad-parameter', `there is no parameter ${quote(name)} here`, {
        hint: nameHint(name, known, 'parameters'),
      });
    }
    if (name in settings) throw new Mistake('bad-parameter', `${quote(name)} is given twice`);
    settings[name] = value;
  }
  return settings;
}

export const settingsOf = (url: URL, known: readonly string[]): Settings =>
  settingsIn(pairsOf(url).map(parameterOf), known);

export function limitOf(text?: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^-?\d+$/.test(text)) return Number(text);
  throw new Mistake('bad-limit', `"limit" must be a whole number, not ${quote(text)}`);
}

function boundsOf(text: string): Bounds {
  const [west, south, east, north, ...more] = text.split(',').map((part) => parseDouble(part.trim()) ?? NaN);
  if (more.length === 0 && [west, south, east, north].every(Number.isFinite)) return { west, south, east, north };
  throw new Mistake('bad-bbox', `the bbox ${quote(text)} is not four numbers`, {
    hint: 'write it as west,south,east,north',
  });
}

/** A property may have the name of a parameter. Then a value that starts with an operator makes it a filter. */
export function listRequestOf(url: URL, ontology: Ontology): PageRequest & { format?: string } {
  const properties = namesOf(ontology.properties);
  const isSetting = ([name, value]: Parameter): boolean =>
    LIST_PARAMETERS.includes(name) && !(properties.includes(name) && isComparisonText(value));
  const parameters = pairsOf(url).map(parameterOf);
  const { bbox, order, limit, count, ...rest } = settingsIn(parameters.filter(isSetting), LIST_PARAMETERS);
  if (count !== undefined && count !== 'exact')
    throw new Mistake('bad-parameter', `"count" takes exact, not ${quote(count)}`);
  const filters = parameters.filter((parameter) => !isSetting(parameter));
  for (const [name, value] of filters) {
    // Such as `offset=10`, which is better told so than that it lacks an operator.
    if (!/^\w+$/.test(name) || /^[a-z(]+[.)]|^\(/.test(value) || findName(properties, name) >= 0) continue;
    throw new Mistake('bad-parameter', `${quote(name)} is neither a parameter nor a property of ${ontology.name}`, {
      hint: nameHint(name, [...LIST_PARAMETERS, ...properties], 'parameters and properties'),
    });
  }
  return {
    ...rest,
    where: { all: filters.map(([name, value]) => parseFilter(name, value, properties)) },
    bounds: bbox === undefined ? undefined : boundsOf(bbox),
    order: order === undefined ? [] : parseOrder(order, properties),
    limit: limitOf(limit),
    count: count !== undefined,
  };
}

export function changesRequestOf(url: URL): ChangesRequest {
  const { limit, ...rest } = settingsOf(url, ['since', 'ontology', 'limit', 'cursor']);
  return { ...rest, limit: limitOf(limit) };
}

/** The same request, for the next page. It has no host, so it holds behind a proxy too. */
export function nextUrlOf(url: URL, cursor: string | null): string | null {
  if (cursor === null) return null;
  const isCursor = ([name, value]: Parameter): boolean => name === 'cursor' && !isComparisonText(value);
  const kept = pairsOf(url).filter((pair) => !isCursor(parameterOf(pair)));
  return `${url.pathname}?${[...kept, `cursor=${cursor}`].join('&')}`;
}
