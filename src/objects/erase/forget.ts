import { sqlText } from '../../engine/index.js';
import { hierarchyOf, rowsSql } from '../store/hierarchy.js';
import type { Session } from '../store/session.js';
import { type LinkColumn, withoutLinkSql } from './linkers.js';
import { FORGOTTEN, type Mentions } from './mentions.js';
import { replacingSql } from './rewrite.js';
import { isKeySql, keyColumnsOf, type Subject } from './subject.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import { fromColumn } from '../store/format.js';

const REPLY = /(,"reply",\d+,)("(?:[^"\\]|\\.)*")/g;

const withoutReplies = (trail: string, mentions: Mentions): string =>
  trail.replace(REPLY, (whole, start: string, body: string) =>
    mentions.surelyIn(JSON.parse(body) as string) ? start + JSON.stringify(FORGOTTEN) : whole,
  );

/** Fills the temporary table `trails` with those of other objects that hold a reply about the subject, without it. */
async function scrubTrails({ database, catalog }: Session, mentions: Mentions): Promise<Set<string>> {
  const tables = new Set<string>();
  const scrubbed: string[][] = [];
  for (const { table } of catalog.layouts.values()) {
    for await (const batch of database.batches(`SELECT trail FROM store.${table} WHERE contains(trail, ',"reply",')`)) {
      for (const trail of batch.columns[0] as readonly string[]) {
        const after = withoutReplies(trail, mentions);
        if (after === trail) continue;
        scrubbed.push([trail, after]);
        tables.add(table);
      }
    }
  }
  await database.run(
    `CREATE OR REPLACE TEMP TABLE trails AS SELECT DISTINCT pair[1] AS told, pair[2] AS scrubbed
     FROM (SELECT unnest(from_json($1, '[["VARCHAR"]]')) AS pair)`,
    [JSON.stringify(scrubbed)],
  );
  return tables;
}

/** An edit is about one object. The reason for another's may name this one. */
async function editsSql({ database }: Session, { hierarchy, mentions }: Subject): Promise<string> {
  const isOwn = isKeySql(hierarchy.key.map(({ column }) => column));
  const runs = ['since', 'written', 'withdrawn', ...hierarchy.properties.map(({ column }) => fromColumn(column))];
  const own = `SELECT unnest([${runs.join()}]) FROM ${rowsSql(hierarchy)} WHERE source = '${EDIT_SOURCE}' AND ${isOwn}`;
  const reasons = (await database.rows('SELECT number, reason FROM store.edits')) as [number, string][];
  const telling = reasons.filter(([, reason]) => mentions.surelyIn(reason)).map(([number]) => number);
  const isErased = `list_contains([${telling.join()}]::INTEGER[], number) OR number IN (${own})`;
  return `SELECT * REPLACE (if(${isErased}, ${sqlText(FORGOTTEN)}, reason) AS reason) FROM store.edits`;
}

/** The expressions of a graph are kept for `store why`, and a text in one may name the subject. */
async function writesSql({ database }: Session, { mentions }: Subject): Promise<string> {
  const scrubbed = (text: string): string =>
    text.replace(/"(?:[^"\\]|\\.)*"/g, (json) => {
      const expression = JSON.parse(json) as string;
      return /['"]/.test(expression) && mentions.surelyIn(expression) ? JSON.stringify(FORGOTTEN) : json;
    });
  const all = (await database.rows('SELECT DISTINCT provenance FROM store.writes WHERE provenance IS NOT NULL')) as [
    string,
  ][];
  const cases = all.flatMap(([text]) =>
    scrubbed(text) === text ? [] : `WHEN ${sqlText(text)} THEN ${sqlText(scrubbed(text))}`,
  );
  if (cases.length === 0) return 'FROM store.writes';
  return `SELECT * REPLACE (CASE provenance ${cases.join(' ')} ELSE provenance END AS provenance) FROM store.writes`;
}

/** The queries for `rewriteStore` that leave out the subject, and its key where other objects once linked to it. */
export async function forgetRewrite(
  session: Session,
  subject: Subject,
  links: readonly LinkColumn[],
): Promise<[string, string][]> {
  const { catalog } = session;
  const withTrails = await scrubTrails(session, subject.mentions);
  const tables = catalog.ontologies.flatMap((ontology): [string, string][] => {
    const [layout, hierarchy] = [catalog.layouts.get(ontology.name), hierarchyOf(catalog, ontology)];
    if (!layout) return [];
    const values = new Map(
      links.filter((link) => link.layout === layout).map((link) => [link.column, withoutLinkSql(link)]),
    );
    if (withTrails.has(layout.table))
      values.set('trail', 'coalesce((SELECT scrubbed FROM temp.trails WHERE told = trail), trail)');
    const isOther =
      hierarchy.root === subject.hierarchy.root ? `NOT ${isKeySql(keyColumnsOf(hierarchy, layout))}` : 'true';
    const query = `SELECT stored.${replacingSql(values)} FROM store.${layout.table} stored, temp.subject WHERE ${isOther}`;
    return [[layout.table, query]];
  });
  return [...tables, ['edits', await editsSql(session, subject)], ['writes', await writesSql(session, subject)]];
}
