// The store's side of erasing kept files: which there are, and what its tables say of them afterwards.
import { sqlText } from '../../engine/index.js';
import { type FileState, listFiles } from '../read/files.js';
import type { Session } from '../store/session.js';

/** One ingestion of a file that the store still has. */
export interface Ingestion {
  readonly number: number;
  readonly ontology: string;
  readonly name: string;
  readonly sha256: string;
  /** The parameters with which it was read. Empty where they are not known. */
  readonly options: object;
}

export interface FileChange {
  readonly ingestion: Ingestion;
  readonly state: Exclude<FileState, 'whole'>;
  /** Of a redacted file. */
  readonly content?: { readonly sha256: string; readonly size: number };
  /** Where the name itself gives the object away. */
  readonly newName?: string;
}

export async function listIngestions({ database }: Session): Promise<Ingestion[]> {
  const rows = await database.rows(`
    SELECT DISTINCT number, ontology, name, sha256, options FROM store.files LEFT JOIN store.readings USING (number, name)
    WHERE sha256 IS NOT NULL ORDER BY ALL`);
  return (rows as [number, string, string, string, string | null][]).map(
    ([number, ontology, name, sha256, options]) => ({
      ...{ number, ontology, name, sha256 },
      options: JSON.parse(options ?? '{}') as object,
    }),
  );
}

async function tableOf({ database }: Session, name: string, columns: object, rows: readonly object[]): Promise<void> {
  const query = `SELECT unnest(from_json($1, ${sqlText(JSON.stringify([columns]))}), max_depth := 2)`;
  await database.run(`CREATE OR REPLACE TEMP TABLE ${name} AS ${query}`, [JSON.stringify(rows)]);
}

/** The queries for `rewriteStore`. */
export async function fileRewrite(session: Session, changes: readonly FileChange[]): Promise<[string, string][]> {
  const text = 'VARCHAR';
  await tableOf(
    session,
    'changes',
    { at: 'INTEGER', called: text, was: text, became: text, hash: text, bytes: 'BIGINT', renamed: text },
    changes.map(({ ingestion: { number, name, sha256 }, state, content, newName }) => ({
      ...{ at: number, called: name, was: sha256, became: state },
      ...{ hash: content?.sha256, bytes: content?.size, renamed: newName ?? name },
    })),
  );
  // The labels that a file needs are worked out from versions that are about to go, so they are written down.
  const needs = (await listFiles(session, [])).filter((file) => file.needs.length > 0);
  await tableOf(
    session,
    'needs',
    { held: text, labels: [text] },
    needs.map((file) => ({ held: file.sha256, labels: file.needs })),
  );
  const changed = '(SELECT DISTINCT * FROM temp.changes)';
  const isSame = '"at" = number AND called = name';
  return [
    [
      'files',
      `SELECT number, ontology, coalesce(renamed, name) AS name, if(became IS NULL, sha256, hash) AS sha256,
         if(became IS NULL, size, bytes) AS size, list_sort(list_distinct(list_concat(markings, labels))) AS markings
       FROM store.files LEFT JOIN ${changed} ON ${isSame} AND was = sha256
         LEFT JOIN (SELECT DISTINCT * FROM temp.needs) ON held = sha256`,
    ],
    [
      'erased_files',
      `FROM store.erased_files ANTI JOIN ${changed} ON ${isSame}
       UNION SELECT "at", renamed, became FROM ${changed}`,
    ],
    ['readings', `FROM store.readings ANTI JOIN (FROM ${changed} WHERE hash IS NULL) ON ${isSame}`],
  ];
}
