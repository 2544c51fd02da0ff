import { type DataType, formatType, GEOPOINT, isNumeric } from '../../core/values/types.js';
import { compactJson } from '../reference/action-facts.js';
import { wordsOf } from '../../core/text/name-words.js';
import type { ColumnProfile } from './profile.js';

export interface DraftColumn {
  readonly profile: ColumnProfile;
  readonly type: DataType;
}

export interface DraftProperty {
  readonly name: string;
  readonly type: DataType;
  readonly expression: string;
}

interface Drafted {
  readonly properties: DraftProperty[];
  /** Absent where no column has its own value in every row. */
  readonly key?: string;
  /** A name for one more property. */
  nameFor(words: string): string;
}

const KEYWORDS =
  /^(and|or|not|null|true|false|case|when|then|else|end|in|is|like|ilike|rlike|regexp|between|div|as|interval|current_\w+)$/i;

const columnReference = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.test(name) ? name : `\`${name.replaceAll('`', '``')}\``;

/** Gives camel-case names that differ from each other even ignoring case. */
function propertyNamer(): (column: string) => string {
  const taken = new Set<string>();
  return (column) => {
    const words = wordsOf(column).map((word, index) => (index === 0 ? word : word[0].toUpperCase() + word.slice(1)));
    const base = words.join('').replace(/^(?=\p{N}|$)/u, 'column');
    let name = base;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${base}_${copy}`;
    taken.add(name.toLowerCase());
    return name;
  };
}

function locationOf(columns: readonly DraftColumn[]): string | undefined {
  const [lat, lon] = (
    [
      [/^(lat|latitude|y)$/i, 90],
      [/^(lon|lng|long|longitude|x)$/i, 180],
    ] as const
  ).map(([pattern, most]) =>
    columns.find(({ profile, type }) => pattern.test(profile.field.name) && isNumeric(type) && profile.largest <= most),
  );
  return lat && lon && `GEOPOINT(${lat.profile.field.name}, ${lon.profile.field.name})`;
}

export const entries = (pairs: readonly (readonly [string, unknown])[], indent: string): string =>
  `{\n${pairs.map(([key, value]) => `${indent}  ${JSON.stringify(key)}: ${compactJson(value)}`).join(',\n')}\n${indent}}`;

/** A property for each column, and one for a place that two columns give, unless it `keepsNames` as they are. */
export function draftProperties(columns: readonly DraftColumn[], keepsNames = false): Drafted {
  const nameFor = propertyNamer();
  const properties = columns.map(({ profile: { field }, type }) => ({
    name: keepsNames ? field.name : nameFor(field.name),
    type,
    expression: columnReference(field.name),
  }));
  const candidates = columns.filter(
    ({ profile, type }) => profile.couldBeKey && ['STRING', 'INT', 'DATE'].includes(type.kind),
  );
  const keyColumn = candidates.find(({ profile }) => profile.looksLikeCode) ?? candidates.at(0);
  const location = keepsNames ? undefined : locationOf(columns);
  if (location) properties.push({ name: nameFor('location'), type: GEOPOINT, expression: location });
  return { properties, key: keyColumn && properties[columns.indexOf(keyColumn)].name, nameFor };
}

interface OntologyParts extends Omit<Drafted, 'nameFor'> {
  readonly name: string;
  readonly schema?: string;
  readonly keyRemark: string;
}

export function ontologyText({ name, schema, key, keyRemark, properties }: OntologyParts): string {
  const types = properties.map((property) => [property.name, { type: formatType(property.type) }] as const);
  const lines = [
    schema !== undefined && `"$schema": ${JSON.stringify(schema)},`,
    `"name": ${JSON.stringify(name)},`,
    `// ${keyRemark}`,
    key !== undefined && `"key": ${JSON.stringify(key)},`,
    `"properties": ${types.length > 0 ? entries(types, '  ') : '{}'}`,
  ];
  return `{\n${lines.flatMap((line) => (line ? `  ${line}\n` : [])).join('')}}\n`;
}
