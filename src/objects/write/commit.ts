import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import { totalmem } from 'node:os';
import path from 'node:path';
import { Failure } from '../../core/diagnostics/problems.js';
import { flush } from '../../core/disk/operations.js';
import { makePrivate, makePrivateFolder } from '../../core/disk/private-files.js';
import { formatTimestamp } from '../../core/time/calendar.js';
import { isOutOfMemory, sqlText } from '../../engine/index.js';
import { sqlList } from '../store/clearance.js';
import { createDatabase, databaseFileOf, filesFolderOf, FORMAT, keptFileOf, storeFolderOf } from '../store/format.js';
import type { StorePlan } from '../store/plan.js';
import { countOf, openScratchDatabase, readingStore, upgradeStore, writingStore } from '../store/session.js';
import type { CountedChangeSet } from './plan/change-set.js';
import type { Migration } from './plan/migration.js';
import type { StagedWrite } from './plan/staged-write.js';
import { rowStatements } from './row-statements.js';

export interface RunRecord {
  readonly run: string;
  readonly time: bigint;
  /** The graph's name, or the run that this one rolls back. */
  readonly graph?: string;
  readonly undoes?: string;
  /** Of a correction by hand. */
  readonly edit?: { readonly editor: string; readonly reason: string };
}

/** An ingested file, of which the store keeps a copy. */
export interface KeptFile {
  readonly ontology: string;
  readonly name: string;
  readonly sha256: string;
  readonly size: number;
  /** The labels needed to read it. */
  readonly markings: readonly string[];
  /** The parameters with which it was read. */
  readonly reading?: object;
  /** The copy that moves into the store. */
  readonly copy: string;
}

/** All that a run does to the store, as plain JSON. */
export interface Commit {
  /** That of the store for which the statements were written. Format 1 did not say. */
  readonly format?: number;
  readonly run: string;
  /** The number of the store's last run when this commit was validated. */
  readonly follows: number;
  /** How many objects it touches, which tells a long commit from a short one. */
  readonly objects?: number;
  /** One transaction. It reads the files in `folder`, and spills there. */
  readonly statements: readonly string[];
  readonly folder: string;
  readonly files: readonly Pick<KeptFile, 'copy' | 'sha256'>[];
}

export interface CommitContent {
  readonly record: RunRecord;
  readonly migration: Pick<Migration, 'catalog' | 'statements'>;
  readonly sets: readonly CountedChangeSet[];
  readonly plans: readonly StorePlan[];
  readonly writes?: readonly StagedWrite[];
  readonly files: readonly KeptFile[];
  readonly folder: string;
}

export function commitOf({ record, migration, sets, plans, writes = [], files, folder }: CommitContent): Commit {
  const follows = migration.catalog.last;
  const number = follows + 1;
  const literal = (value?: string | number | readonly string[]): string => {
    if (typeof value === 'object') return `list_value${sqlList(value)}`;
    return typeof value === 'string' ? sqlText(value) : String(value ?? 'NULL');
  };
  const insert = (table: string, ...values: Parameters<typeof literal>[0][]): string =>
    `INSERT INTO store.${table} VALUES (${[number, ...values].map(literal).join(', ')})`;
  const statements = [
    ...migration.statements,
    ...sets.flatMap((set) => rowStatements(set, number)),
    insert('runs', record.run, formatTimestamp(record.time), record.graph, record.undoes),
    ...(record.edit ? [insert('edits', record.edit.editor, record.edit.reason)] : []),
    ...writes.map(({ node, ontology, source, mode, provenance }) =>
      insert('writes', node, ontology.name, source, mode, provenance),
    ),
    ...plans.map((plan) => insert('counts', plan.ontology, plan.added, plan.changed, plan.unchanged, plan.removed)),
    ...files.map((file) => insert('files', file.ontology, file.name, file.sha256, file.size, file.markings)),
    ...files.map((file) => insert('readings', file.name, JSON.stringify(file.reading ?? {}))),
  ];
  const kept = files.map(({ copy, sha256 }) => ({ copy, sha256 }));
  const objects = sets.flatMap(({ groups }) => groups).reduce((sum, group) => sum + group.objects, 0);
  return { format: FORMAT, run: record.run, follows, objects, statements, folder, files: kept };
}

/** Made elsewhere and moved in, so that a kill leaves no half-made store. */
async function createStoreFile(home: string): Promise<void> {
  const draft = path.join(storeFolderOf(home), 'new.duckdb');
  for (const stale of [draft, `${draft}.wal`]) await fs.rm(stale, { force: true });
  await createDatabase(draft);
  await makePrivate(draft);
  await fs.rename(draft, databaseFileOf(home));
}

async function tryCommit(commit: Commit, home: string, memoryLimit?: number): Promise<void> {
  if ((commit.format ?? 0) > FORMAT) throw new Failure('journal', 'its journal is from a newer Finishline');
  // A backup may have left out the folder of files while that was empty.
  for (const folder of [storeFolderOf(home), filesFolderOf(home)]) await makePrivateFolder(folder);
  if (!existsSync(databaseFileOf(home))) await createStoreFile(home);
  const database = await openScratchDatabase(path.join(commit.folder, 'commit-spill'), undefined, memoryLimit);
  try {
    const isApplied = await readingStore(database, home, async ({ last }) => {
      if ((await countOf({ database }, `store.runs WHERE run = ${sqlText(commit.run)}`)) > 0) return true;
      if (last === commit.follows) return false;
      throw new Failure('store-changed', `the store is no longer the one that run ${commit.run} was validated against`);
    });
    if (isApplied) return;
    for (const { copy, sha256 } of commit.files) {
      if (existsSync(keptFileOf(home, sha256))) continue;
      await makePrivate(copy);
      await fs.rename(copy, keptFileOf(home, sha256));
    }
    for (const folder of [filesFolderOf(home), storeFolderOf(home), home]) await flush(folder);
    if (commit.format === undefined) return await upgradeStore(home, commit.statements);
    const transaction = async (): Promise<void> => {
      await database.run('BEGIN');
      try {
        for (const statement of commit.statements) await database.run(statement);
      } catch (error) {
        await database.run('ROLLBACK');
        throw error;
      }
      await database.run('COMMIT');
    };
    await writingStore(database, home, transaction, commit.objects);
  } finally {
    database.close();
  }
}

/** Does nothing if the commit is already applied, so recovery can repeat it. The caller holds the store's lock. */
export async function applyCommit(commit: Commit, home: string): Promise<void> {
  try {
    await tryCommit(commit, home);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
    // It is in the journal already, and our own limit is not a cause that the user could remove.
    await tryCommit(commit, home, totalmem() / 2);
  }
}
