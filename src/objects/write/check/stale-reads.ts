import { Failure } from '../../../core/diagnostics/problems.js';
import { columnsSql, latestSql, sameKeySql } from '../../store/hierarchy.js';
import type { Session } from '../../store/session.js';
import { isStagedSet, type WriteChangeSet } from '../plan/diff.js';
import { incomingSql } from '../plan/staged-write.js';

/** Fails if the set writes or removes an object that has changed since the store's run `seen`, when it was read. */
export async function refuseStaleRead({ database }: Session, set: WriteChangeSet, seen: number): Promise<void> {
  const { hierarchy, ontology } = set;
  const written = `(SELECT ${columnsSql(hierarchy.key)} FROM ${isStagedSet(set) ? incomingSql(hierarchy, set.write) : set.sql})`;
  const runs = await database.rows(`
    SELECT run FROM store.runs WHERE number > ${seen} AND number IN (
      SELECT since FROM ${latestSql(hierarchy)} latest SEMI JOIN ${written} written ON ${sameKeySql(hierarchy, 'latest', 'written')})
    ORDER BY number LIMIT 1`);
  for (const [run] of runs as [string][]) {
    const message = `run ${run} has changed objects of ${ontology} since this run read them, and its changes would be lost`;
    throw new Failure('stale-read', message, { hint: 'run again' });
  }
}
