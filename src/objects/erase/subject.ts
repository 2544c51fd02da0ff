import { Failure, quote } from '../../core/diagnostics/problems.js';
import { textOf } from '../../core/values/text.js';
import type { Value } from '../../core/values/values.js';
import { sqlType } from '../../engine/index.js';
import { membersOf, type Ontology, requireStored } from '../ontology/ontology.js';
import { keyFilterOf } from '../read/key-filter.js';
import { currentColumn, type Layout } from '../store/catalog.js';
import { type Clearance, isCleared } from '../store/clearance.js';
import { type Hierarchy, hierarchyOf, rowsSql } from '../store/hierarchy.js';
import type { Session } from '../store/session.js';
import { isTelling, Mentions } from './mentions.js';

/** The object that is to be forgotten. Its key is the one row of the temporary table `subject`, as `k0`, `k1`… */
export interface Subject {
  readonly ontology: Ontology;
  readonly hierarchy: Hierarchy;
  readonly key: readonly Value[];
  readonly versions: number;
  /** The names of the graphs that wrote it. */
  readonly graphs: readonly string[];
  /** Each plain value that it ever had, as text. */
  readonly texts: ReadonlySet<string>;
  readonly mentions: Mentions;
}

export const keyPartSql = (index: number): string => `(SELECT k${index} FROM temp.subject)`;

/** Whether these columns hold the subject's key. */
export const isKeySql = (columns: readonly string[]): string =>
  `(${columns.map((column, index) => `${column} = ${keyPartSql(index)}`).join(' AND ')})`;

export const layoutsOf = ({ members, catalog }: Hierarchy): Layout[] =>
  members.flatMap(({ name }) => catalog.layouts.get(name) ?? []);

export const keyColumnsOf = ({ key }: Hierarchy, layout: Layout): string[] =>
  key.map(({ name }) => currentColumn(layout, name)?.column as string);

/** Its values, each with whether another object has it too. Those of dropped properties and inside nested ones count. */
async function valuesOf({ database }: Session, hierarchy: Hierarchy): Promise<Map<string, boolean>> {
  const values = new Map<string, boolean>();
  const links = hierarchy.properties.filter(({ link }) => link !== undefined).map(({ name }) => name);
  for (const layout of layoutsOf(hierarchy)) {
    const isOwn = isKeySql(keyColumnsOf(hierarchy, layout));
    for (const { column, property, type } of layout.columns) {
      const isNested = ['ARRAY', 'STRUCT', 'MAP', 'JSON'].includes(type.kind);
      const text = isNested ? `to_json(${column})::VARCHAR` : `${column}::VARCHAR`;
      const own = await database.rows(
        `SELECT DISTINCT ${text} FROM store.${layout.table} WHERE ${isOwn} AND ${column} IS NOT NULL`,
      );
      const quoted = (json: string): string[] =>
        (json.match(/"(?:[^"\\]|\\.)*"(?!\s*:)/g) ?? []).map((one) => JSON.parse(one) as string);
      const texts = (own as [string][]).flatMap(([value]) => (isNested ? quoted(value) : value));
      const mayTell = (isNested || type.kind === 'STRING') && !links.includes(property);
      const candidates = mayTell ? texts.filter(isTelling) : [];
      const has = isNested ? `contains(${text}, to_json(candidate)::VARCHAR)` : `${column} = candidate`;
      const shared =
        candidates.length === 0
          ? []
          : await database.rows(
              `SELECT DISTINCT candidate FROM (SELECT unnest(from_json($1, '["VARCHAR"]')) AS candidate)
         JOIN store.${layout.table} ON ${has} WHERE NOT ${isOwn}`,
              [JSON.stringify(candidates)],
            );
      const common = new Set(shared.flat());
      for (const one of texts) values.set(one, values.get(one) === true || !mayTell || common.has(one));
    }
  }
  return values;
}

export interface SubjectOptions {
  readonly clearance: Clearance;
  /** Takes a key that the store does not hold, and that a kept file or a rejected row may. */
  readonly force?: boolean;
}

export async function findSubject(
  session: Session,
  name: string,
  given: readonly string[],
  { clearance, force }: SubjectOptions,
): Promise<Subject> {
  const { database, catalog } = session;
  const ontology = requireStored(catalog.ontologies, name);
  const hierarchy = hierarchyOf(catalog, ontology);
  const { parameters } = keyFilterOf(hierarchy, given);
  const columns = parameters.map(({ type }, index) => `$${index + 1}::${sqlType(type)} AS k${index}`);
  await database.run(`CREATE OR REPLACE TEMP TABLE subject AS SELECT ${columns.join(', ')}`, parameters);
  const rows = (await database.rows(`
    SELECT ontology, marking, graph, until IS DISTINCT FROM since FROM ${rowsSql(hierarchy)} JOIN store.runs ON number = since
    WHERE ${isKeySql(hierarchy.key.map(({ column }) => column))}`)) as [string, string, string | null, boolean][];
  const members = membersOf(hierarchy.members, ontology.name).map((member) => member.name);
  const shown = quote(given.join(', '));
  if (rows.length === 0 ? !force : !rows.some(([own]) => members.includes(own))) {
    throw new Failure('unknown-object', `${ontology.name} has no object with the key ${shown}, and no version of one`, {
      hint:
        rows.length === 0 ? '--force erases that key from the kept files and rejected rows all the same' : undefined,
    });
  }
  const lacking = rows.flatMap(([, marking]) => marking.split(',')).filter((label) => !isCleared(label, clearance));
  if (lacking.length > 0) {
    throw new Failure('withheld', `the object ${shown} of ${ontology.name} is or was marked`, {
      hint: `it needs --clearance ${[...new Set(lacking)].sort().join()}`,
    });
  }
  const values = await valuesOf(session, hierarchy);
  const keyTexts = parameters.map(({ type, value }) => textOf(type)(value));
  return {
    ontology,
    hierarchy,
    key: parameters.map(({ value }) => value),
    versions: rows.filter(([, , , isVersion]) => isVersion).length,
    graphs: [...new Set(rows.flatMap(([, , graph]) => graph ?? []))],
    texts: new Set([...keyTexts, ...values.keys()]),
    mentions: new Mentions(
      keyTexts,
      [...values].flatMap(([text, isShared]) => (isShared ? [] : text)),
    ),
  };
}
