import { sqlText } from '../../engine/index.js';
import { PUBLIC } from '../ontology/ontology.js';
import { columnsSql, hierarchiesOf, type Hierarchy, hasTables, rowsSql, sameKeySql } from '../store/hierarchy.js';
import { countOf, type Session } from '../store/session.js';
import { type FileChange, type Ingestion, listIngestions } from './kept-files.js';
import { replacingSql } from './rewrite.js';
import { keyColumnsOf, layoutsOf } from './subject.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import { fromColumn } from '../store/format.js';

export interface PrunePlan {
  /** The queries for `rewriteStore`. */
  readonly tables: readonly [string, string][];
  /** Versions, and claims that never were one. */
  readonly versions: number;
  readonly files: readonly FileChange[];
}

const isOverSql = (before: number): string =>
  `coalesce(until <= ${before} AND (source IS NULL OR withdrawn <= ${before}), false)`;

/** A removal goes too, with its key, unless it holds a marking for the day that the object comes back. */
const isSpentRemovalSql = (before: number): string =>
  `(removed AND until IS NULL AND since <= ${before} AND marking = '${PUBLIC}')`;

async function pruneHierarchy(
  session: Session,
  hierarchy: Hierarchy,
  index: number,
  before: number,
): Promise<{ tables: [string, string][]; versions: number }> {
  const [rows, isOver, isSpent] = [rowsSql(hierarchy), isOverSql(before), isSpentRemovalSql(before)];
  const key = columnsSql(hierarchy.key);
  const [origins, spent] = [`origins_${index}`, `spent_${index}`];
  const lasting = `(FROM ${rows} WHERE NOT ${isOver} AND NOT ${isSpent})`;
  // A claim may have kept a value from an earlier one, whose row then stays, without values, to say where it came from.
  await session.database.run(`
    CREATE OR REPLACE TEMP TABLE ${origins} AS SELECT DISTINCT * FROM (
      SELECT ${key}, source, unnest([${hierarchy.properties.map(({ column }) => fromColumn(column)).join()}]) AS run FROM ${lasting})
    WHERE run IS NOT NULL;
    CREATE OR REPLACE TEMP TABLE ${spent} AS SELECT ${key} FROM (FROM ${rows} WHERE ${isSpent}) removal
      ANTI JOIN ${lasting} lasting ON ${sameKeySql(hierarchy, 'removal', 'lasting')};
    INSERT INTO temp.used SELECT DISTINCT coalesce(written, since), file FROM ${lasting};
    INSERT INTO temp.used SELECT DISTINCT since, file FROM ${lasting} WHERE source = '${EDIT_SOURCE}';
    INSERT INTO temp.used SELECT DISTINCT run, NULL FROM ${origins} WHERE source = '${EDIT_SOURCE}';
    INSERT INTO temp.used SELECT DISTINCT written, file FROM ${rows} old SEMI JOIN ${origins} origin
      ON ${sameKeySql(hierarchy, 'old', 'origin')} AND origin.source = old.source AND run = written`);
  let versions = 0;
  const tables: [string, string][] = [];
  for (const layout of layoutsOf(hierarchy)) {
    const own = keyColumnsOf(hierarchy, layout);
    const sameKey = (other: string): string =>
      hierarchy.key.map(({ column }, part) => `${other}.${column} = stored.${own[part]}`).join(' AND ');
    const isOrigin = `EXISTS (FROM temp.${origins} origin WHERE ${sameKey('origin')}
      AND origin.source = stored.source AND origin.run = stored.written)`;
    const isGone = `(${isOver} OR ${isSpent} AND EXISTS (FROM temp.${spent} spent WHERE ${sameKey('spent')}))`;
    const emptied = layout.columns
      .filter(({ column }) => !own.includes(column))
      .flatMap(({ column }): [string, string][] => [
        [column, 'NULL'],
        [fromColumn(column), 'NULL'],
      ]);
    // Where such a row is also a claim that stands, it stays as that alone.
    const isPastVersion = `until <= ${before} AND until > since`;
    const stored = `store.${layout.table} stored`;
    const isEmptied = ['until = since', ...emptied.map(([column]) => `${column} IS NULL`)].join(' AND ');
    versions += await countOf(
      session,
      `${stored} WHERE ${isGone} AND NOT (${isOver} AND ${isEmptied} AND ${isOrigin}) OR ${isPastVersion}`,
    );
    tables.push([
      layout.table,
      `SELECT * REPLACE (if(${isPastVersion}, since, until) AS until) FROM ${stored} WHERE NOT ${isGone} UNION ALL
       SELECT ${replacingSql(new Map([...emptied, ['until', 'since']]))} FROM ${stored} WHERE ${isOver} AND ${isOrigin}`,
    ]);
  }
  return { tables, versions };
}

/** A version that names none of its run's files may have come from any of them. */
async function unneededFiles(session: Session, before: number): Promise<Ingestion[]> {
  const rows = await session.database.rows(`
    SELECT number, name FROM store.files kept WHERE number < ${before} AND NOT EXISTS (
      FROM temp.used WHERE run = number AND (file = name OR file NOT IN (SELECT name FROM store.files other WHERE other.number = run)))`);
  const unneeded = new Set(rows.map((row) => JSON.stringify(row)));
  const ingestions = await listIngestions(session);
  const needed = new Set(
    ingestions.filter(({ number, name }) => !unneeded.has(JSON.stringify([number, name]))).map(({ sha256 }) => sha256),
  );
  return ingestions.filter(({ sha256 }) => !needed.has(sha256));
}

/** Of the past, only what the run of the number `before` left standing stays. */
export async function planPrune(session: Session, before: number): Promise<PrunePlan> {
  await session.database.run('CREATE OR REPLACE TEMP TABLE used (run INTEGER, file VARCHAR)');
  const tables: [string, string][] = [];
  let versions = 0;
  for (const [index, hierarchy] of hierarchiesOf(session.catalog).filter(hasTables).entries()) {
    const pruned = await pruneHierarchy(session, hierarchy, index, before);
    tables.push(...pruned.tables);
    versions += pruned.versions;
  }
  const isUsed = `number > ${before} OR number IN (SELECT run FROM temp.used)`;
  tables.push(
    ['writes', `FROM store.writes WHERE ${isUsed}`],
    ['edits', `SELECT * REPLACE (if(${isUsed}, reason, ${sqlText('[pruned]')}) AS reason) FROM store.edits`],
  );
  const files = (await unneededFiles(session, before)).map((ingestion) => ({ ingestion, state: 'pruned' as const }));
  return { tables, versions, files };
}
