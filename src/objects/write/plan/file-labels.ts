import { PUBLIC } from '../../ontology/ontology.js';
import { columnsSql, hierarchyOf, latestSql, sameKeySql, unionSql } from '../../store/hierarchy.js';
import type { Session } from '../../store/session.js';
import type { KeptFile } from '../commit.js';
import { incomingSql, type StagedWrite } from './staged-write.js';
import type { WritePlan } from './write-plan.js';

/** A file as its node staged it. `markings` lacks those of its objects, which are known only once they are planned. */
export interface StagedFile extends KeptFile {
  /** Some of its rows were rejected before staging. */
  readonly hasRejects: boolean;
}

/**
 * The write's files, each with every label needed to read it: the old and new markings of the objects in it. A
 * rejected row could be about any object, so a file that has one needs every label in the hierarchy.
 */
export async function labelledFiles(
  { database }: Session,
  plan: WritePlan,
  write: StagedWrite,
  staged: readonly StagedFile[],
): Promise<KeptFile[]> {
  const files = staged.filter(({ ontology }) => ontology === write.ontology.name);
  if (files.length === 0) return [];
  const flawed = files.filter(({ hasRejects }) => hasRejects).map(({ name }) => name);
  const hierarchy = hierarchyOf(plan.migration.catalog, write.ontology);
  const sets = plan.sets.filter((set) => set.hierarchy.root === hierarchy.root);
  // Another source may mark an object in this very run.
  const versions = [latestSql(hierarchy), ...sets.filter(({ isMixed }) => isMixed).map(({ sql }) => sql)];
  const marked = `${unionSql(versions.map((sql) => `SELECT marking, ${columnsSql(hierarchy.key)} FROM ${sql} WHERE marking <> '${PUBLIC}'`))} old`;
  const written = sets.filter((set) => set.write === write && set.isStaged);
  const known = await database.rows(`
    SELECT file, list(DISTINCT marking) FROM ${unionSql([
      `SELECT file, old.marking FROM ${marked} JOIN ${incomingSql(hierarchy, write)} new ON ${sameKeySql(hierarchy, 'new', 'old')}`,
      ...[write.staged, ...written].map(({ sql }) => `SELECT file, marking FROM ${sql} WHERE marking <> '${PUBLIC}'`),
    ])} GROUP BY file`);
  const late = await database.rows(`SELECT DISTINCT file FROM rejections WHERE write_id = ${write.id}`);
  const withRejects = new Set([...flawed, ...late.flat()]);
  const stored = withRejects.size > 0 ? await database.rows(`SELECT DISTINCT marking FROM ${marked}`) : [];
  const any = [...(stored.flat() as string[]), write.ontology.marking];
  const byFile = new Map(known as [string, string[]][]);
  return files.map((file) => {
    const labels = [...(byFile.get(file.name) ?? []), ...(withRejects.has(file.name) ? any : [])];
    return { ...file, markings: [...new Set([PUBLIC, ...labels, ...file.markings])].sort() };
  });
}
