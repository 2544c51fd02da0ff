// Whose row is this? For rows that are kept as JSON, under the names that some graph gave their columns.
import { findName } from '../../core/diagnostics/names.js';
import { tryParseJson } from '../../core/json/try-parse.js';
import type { Subject } from '../../objects/erase/subject.js';

/** `maybe` has a short key in a column of another name. `unknown` has nothing to tell it by. */
export type Verdict = 'own' | 'maybe' | 'unknown' | 'other';

export type Row = Readonly<Record<string, unknown>>;

/** Undefined for what is no JSON. Numbers become text, since JSON.parse would round a long one. */
function parseWithDigits(json: string): unknown {
  const quoted = json.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number?: string) =>
    number ? `"${number}"` : token,
  );
  return tryParseJson(quoted);
}

/** The columns of a JSON object. Anything else is a row of one column. */
export function rowOf(text: string): Row {
  const value = parseWithDigits(text) ?? text;
  return typeof value === 'object' && !Array.isArray(value) ? (value as Row) : { '': value };
}

const leavesOf = (value: unknown): string[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(leavesOf) : [String(value as string | boolean)];

/** `linkNames` are those of the properties that link to the subject. A row that links to it counts as its own. */
export function verdictOn(row: Row, { hierarchy, mentions }: Subject, linkNames: readonly string[]): Verdict {
  const cell = (name: string): unknown => Object.values(row)[findName(Object.keys(row), name)] ?? null;
  const holdsKey = (value: unknown): boolean =>
    mentions.key.every((part) => leavesOf(value).some((leaf) => leaf.trim() === part));
  const leaves = leavesOf(row);
  if (leaves.some((leaf) => mentions.surelyIn(leaf)) || linkNames.map(cell).some(holdsKey)) return 'own';
  const key = hierarchy.key.map(({ name }) => cell(name));
  if (key.every((part) => part !== null)) return holdsKey(key) ? 'own' : 'other';
  return mentions.perhapsIn(leaves.join('\t')) ? 'maybe' : 'unknown';
}
