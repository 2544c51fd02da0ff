import type { Batch } from '../../../core/batch/batch.js';
import { Failure } from '../../../core/diagnostics/problems.js';
import { INT, STRING } from '../../../core/values/types.js';
import { objectSchema } from '../../ontology/ontology.js';
import type { StorePlan } from '../../store/plan.js';
import { countOf, type Session } from '../../store/session.js';
import type { Workspace } from '../../store/workspace.js';
import { isStagedSet, type WriteChangeSet } from '../plan/diff.js';
import { acceptedSql, type StagedWrite } from '../plan/staged-write.js';

/**
 * The staged rows that turned out to be bad. `link` is the property of a broken link. `in_time` marks those that were
 * known when their node ended, and so can go to its `rejects` port.
 */
export const CREATE_REJECTIONS = `CREATE TABLE rejections (
  write_id INTEGER, ordinal BIGINT, file VARCHAR, line BIGINT, error VARCHAR, link VARCHAR, in_time BOOLEAN DEFAULT false)`;

/** Rows that were valid alone, but conflict with other rows or with the store. They are in the order of staging. */
export interface LateRejects {
  /** With the ontology's `objectSchema`. */
  readonly rows: Batch;
  /** For each, its place among the staged rows. */
  readonly ordinals: readonly number[];
  readonly errors: readonly string[];
}

/** Leaves out the rejected rows, which a mixed set does by itself. */
export const withoutRejections = (sets: readonly WriteChangeSet[]): WriteChangeSet[] =>
  sets.map((set) => (isStagedSet(set) && !set.isMixed ? { ...set, sql: acceptedSql(set.sql, set.write) } : set));

/** The rows for the node's `rejects` port, from the ordinal `start` up to `end`. */
export async function* rejectsOf(
  workspace: Workspace,
  { id, ontology, staged }: StagedWrite,
  start: number,
  end: number,
): AsyncGenerator<LateRejects> {
  const rejected = `rejections WHERE write_id = ${id} AND in_time AND ordinal >= ${start} AND ordinal < ${end}`;
  if ((await workspace.queue(() => countOf(workspace, rejected))) === 0) return;
  const schema = objectSchema(ontology);
  const extras = [STRING, INT, INT, STRING].map((type) => ({ name: 'extra', type }));
  const query = `
      SELECT ${ontology.properties.map((_, index) => `p${index}`).join(', ')}, marking, file, line, ordinal, error
      FROM ${staged.sql} JOIN (SELECT ordinal, error FROM ${rejected})
      USING (ordinal) ORDER BY ordinal`;
  const connection = await workspace.database.connect();
  for await (const { columns, length } of connection.batches(query, { schema: [...schema, ...extras] })) {
    const [file, lines, ordinals, errors] = columns.slice(schema.length) as [string[], number[], number[], string[]];
    yield {
      rows: { schema, length, columns: columns.slice(0, schema.length), origins: { file, lines } },
      ordinals: ordinals.map((ordinal) => ordinal - start),
      errors,
    };
  }
}

export async function markInTime({ database }: Session, writes: readonly StagedWrite[]): Promise<void> {
  for (const { id } of writes) await database.run(`UPDATE rejections SET in_time = true WHERE write_id = ${id}`);
}

/** Fails at the first row of the write that was found bad after its node had ended. */
export async function refuseLateRejects({ database }: Session, { id }: StagedWrite, node: string): Promise<void> {
  const rows = await database.rows(
    `SELECT file, line, error, link FROM rejections WHERE write_id = ${id} AND NOT in_time ORDER BY ordinal LIMIT 1`,
  );
  for (const [file, line, error, link] of rows as [string, number, string, string | null][]) {
    const hint = link
      ? 'this showed only at the finish line, too late for "rejects"; write what is linked to first, or run again'
      : 'the store changed while this run was under way; run again';
    throw new Failure('bad-row', `node "${node}" cannot take the row at ${file}:${line}: ${error}`, {
      file,
      line,
      hint,
    });
  }
}

/** The rows rejected for a broken link, counted by property. The writes are all to one ontology. */
export async function brokenLinksOf(
  { database }: Session,
  writes: readonly StagedWrite[],
): Promise<StorePlan['brokenLinks']> {
  const links = await database.rows(`
    SELECT link, count(*), arg_min(file || ':' || line, (write_id, ordinal)) FROM rejections
    WHERE link IS NOT NULL AND write_id IN (${[-1, ...writes.map(({ id }) => id)].join(', ')}) GROUP BY link ORDER BY link`);
  return (links as [string, number, string][]).map(([property, rows, source]) => {
    const target = writes[0].ontology.properties.find(({ name }) => name === property)?.link as string;
    return { property, target, rows, source };
  });
}
