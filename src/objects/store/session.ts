import { constants, existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { type Batch, rowOf } from '../../core/batch/batch.js';
import { errorCode, Failure } from '../../core/diagnostics/problems.js';
import { flush, reasonOf } from '../../core/disk/operations.js';
import { makePrivate } from '../../core/disk/private-files.js';
import type { Value } from '../../core/values/values.js';
import {
  type Connection,
  type Database,
  openDatabase,
  type Parameters,
  sqlText,
  withDatabase,
} from '../../engine/index.js';
import { type Catalog, emptyCatalog, readCatalog } from './catalog.js';
import { databaseFileOf, FORMAT, storeFolderOf } from './format.js';
import {
  askingReadersToLeave,
  asOnlyWriter,
  holdForReading,
  isServed,
  isWriterWaiting,
  type ReadHold,
  whileBusy,
} from './locks.js';

export const MEMORY_BYTES = 416 * 1024 * 1024;

// A writer waits for readers about as long as a copy of the store would take.
const LEAST_PATIENCE_MILLISECONDS = 500;
const COPIED_BYTES_PER_MILLISECOND = 300_000;
const LONG_COMMIT_OBJECTS = 20_000;

/** The store as it was after one commit. If it exists, it is attached as `store`. */
export interface ReadSession {
  readonly database: Connection;
  readonly catalog: Catalog;
}

/** Read access to the store, for as long as `Workspace.withStore` lasts. */
/** Rows in a Parquet file. */
export interface Saved {
  readonly file: string;
  readonly sql: string;
  readonly rows: number;
}

export interface Session extends ReadSession {
  /** Writes a query's rows to a Parquet file in the workspace. `sql` reads them back, with or without the store. */
  save(query: string): Promise<Saved>;
}

/** A database in memory, to which the store is attached only for moments. */
export const openScratchDatabase = (
  spillFolder?: string,
  signal?: AbortSignal,
  memoryLimit = MEMORY_BYTES,
): Promise<Database> => openDatabase(':memory:', { memoryLimit, spillFolder, signal });

const newerFormat = (file: string, detail: string): Failure =>
  new Failure('store-format', `the store ${file} was written by a newer Finishline: ${detail}`, {
    hint: 'upgrade Finishline, or use another home folder; the store has not been touched',
  });

function cannotOpen(file: string, error: unknown): unknown {
  if (!(error instanceof Failure && error.code === 'duckdb')) return error;
  if (/version number|newer version/i.test(error.message)) return newerFormat(file, error.message);
  return new Failure('store-unreadable', `the store ${file} cannot be opened: ${error.message}`);
}

const attach = (database: Connection, file: string, access: 'READ_ONLY' | 'READ_WRITE'): Promise<unknown> =>
  database.run(`ATTACH ${sqlText(file)} AS store (TYPE duckdb, ${access})`);

// Past the connection's signal, since the lock must go after an abort too.
const detach = (database: Connection): Promise<unknown> => database.native.run('DETACH store');

/** The store, attached for reading. */
export interface Attachment {
  readonly catalog: Catalog;
  /** Whether the file has been replaced, or a writer waits for it. */
  isOutdated(): Promise<boolean>;
  release(): Promise<void>;
}

async function attachHeld(database: Connection, home: string): Promise<ReadHold> {
  for (;;) {
    const hold = await holdForReading(home, database.signal);
    try {
      await whileBusy(home, () => attach(database, databaseFileOf(home), 'READ_ONLY'));
      if (!hold.isReplaced()) return hold;
      // DuckDB may have opened the new file, which is not the one held.
      await detach(database);
    } catch (error) {
      await hold.release();
      throw cannotOpen(databaseFileOf(home), error);
    }
    await hold.release();
  }
}

/** For a store that exists. */
export async function attachForReading(database: Connection, home: string): Promise<Attachment> {
  const file = databaseFileOf(home);
  const hold = await attachHeld(database, home);
  const release = async (): Promise<void> => void (await detach(database).finally(hold.release));
  try {
    const [[format]] = await database.rows('SELECT max(version) FROM store.format').catch((error: unknown) => {
      throw cannotOpen(file, error);
    });
    const isOutdated = async (): Promise<boolean> => hold.isReplaced() || isWriterWaiting(home);
    if (format === FORMAT) return { catalog: await readCatalog(database), isOutdated, release };
    if (format !== 1) throw newerFormat(file, `its format is ${String(format)}, and this one reads ${FORMAT}`);
  } catch (error) {
    await release();
    throw error;
  }
  await release();
  await upgradeStore(home);
  return attachForReading(database, home);
}

/** Builds the new file beside the old one, so a kill or a full disk leaves the store as it was. */
export async function upgradeStore(home: string, pending?: readonly string[]): Promise<void> {
  const { upgradeFormat1 } = await import('../migrations/format-1.js');
  const file = databaseFileOf(home);
  await replacingStore(home, (draft) => upgradeFormat1(file, draft, pending)).catch((error: unknown) => {
    throw new Failure('store-upgrade', `the store ${file} cannot be brought to format ${FORMAT}: ${reasonOf(error)}`, {
      hint: 'it has not been changed; the upgrade needs the right to write there, and room for a copy of that file',
    });
  });
}

/** `use` sees the store as it was after one commit. Changes nothing, but for the upgrade of an older format. */
export async function readingStore<Result>(
  database: Connection,
  home: string,
  use: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  if (!existsSync(databaseFileOf(home))) return use(emptyCatalog());
  const { catalog, release } = await attachForReading(database, home);
  return use(catalog).finally(release);
}

/** Asks the readers to leave. False, and nothing is done, if some are still there after `patience` milliseconds. */
function writeInPlace(
  database: Connection,
  home: string,
  use: () => Promise<void>,
  patience = Infinity,
): Promise<boolean> {
  const file = databaseFileOf(home);
  const deadline = performance.now() + patience;
  const tryAttach = async (): Promise<boolean> =>
    performance.now() < deadline && attach(database, file, 'READ_WRITE').then(() => true);
  return askingReadersToLeave(home, async () => {
    const isAttached = await whileBusy(home, tryAttach).catch((error: unknown) => {
      throw cannotOpen(file, error);
    });
    if (isAttached) await use().finally(() => detach(database));
    return isAttached;
  });
}

const draftOf = (home: string): string => path.join(storeFolderOf(home), 'next.duckdb');

/** A log is left only by a writer that was killed. The file is not whole without it. */
export const hasLog = (file: string): boolean => existsSync(`${file}.wal`);

async function removeDraft(home: string): Promise<void> {
  for (const file of [draftOf(home), `${draftOf(home)}.wal`]) await fs.rm(file, { force: true });
}

async function replaceFile(home: string, build: (draft: string) => Promise<boolean>): Promise<boolean> {
  const draft = draftOf(home);
  // Keeps out a program other than Finishline, whose changes to the old file would be lost.
  const hold = await holdForReading(home);
  try {
    if (!(await build(draft))) return false;
    if (hasLog(draft)) throw new Failure('cannot-write', `cannot write ${draft}: its log could not be merged into it`);
    await makePrivate(draft);
    await flush(draft);
    await fs.rename(draft, databaseFileOf(home));
    await flush(storeFolderOf(home));
    return true;
  } finally {
    await removeDraft(home).finally(hold.release);
  }
}

/** Readers go on with the old file meanwhile. False, and nothing is done, if no whole copy can be made. */
const writeToCopy = (database: Connection, home: string, use: () => Promise<void>): Promise<boolean> =>
  replaceFile(home, async (draft) => {
    if (hasLog(databaseFileOf(home))) return false;
    try {
      await fs.copyFile(databaseFileOf(home), draft, constants.COPYFILE_FICLONE);
    } catch (error) {
      if (errorCode(error) === 'ENOSPC' || errorCode(error) === 'EDQUOT') return false;
      throw error;
    }
    await attach(database, draft, 'READ_WRITE');
    await use().finally(() => detach(database));
    return true;
  });

/**
 * For a store that exists, and whose format `readingStore` has accepted. `objects` is how many the commit changes. It
 * goes to a copy, which then takes the store's place, if it would keep a server waiting or if a reader does not leave.
 */
export function writingStore(database: Connection, home: string, use: () => Promise<void>, objects = 0): Promise<void> {
  return asOnlyWriter(home, async () => {
    await removeDraft(home);
    const { size } = await fs.stat(databaseFileOf(home));
    const patience = LEAST_PATIENCE_MILLISECONDS + size / COPIED_BYTES_PER_MILLISECOND;
    const wouldStall = objects >= LONG_COMMIT_OBJECTS && (await isServed(home));
    if (!wouldStall && (await writeInPlace(database, home, use, patience))) return;
    if (!(await writeToCopy(database, home, use))) await writeInPlace(database, home, use);
  });
}

/**
 * Puts another database in the store's place, in one step. `build` makes it at `draft` and closes it, or gives false to
 * leave the store as it is. It may read the store, which nobody writes meanwhile.
 */
export function replacingStore(home: string, build: (draft: string) => Promise<boolean>): Promise<boolean> {
  return asOnlyWriter(home, async () => {
    await removeDraft(home);
    if (hasLog(databaseFileOf(home))) {
      await withDatabase(':memory:', { memoryLimit: MEMORY_BYTES }, (database) =>
        writeInPlace(database, home, async () => void (await database.run('CHECKPOINT store'))),
      );
    }
    return replaceFile(home, build);
  });
}

export async function countOf(
  { database }: Pick<Session, 'database'>,
  relation: string,
  parameters?: Parameters,
): Promise<number> {
  const [[count]] = await database.rows(`SELECT count(*) FROM ${relation}`, parameters);
  return count as number;
}

/** All of a small result whose schema is known. */
export async function rowsOf(batches: AsyncIterable<Batch>): Promise<Value[][]> {
  const rows: Value[][] = [];
  for await (const batch of batches) for (let row = 0; row < batch.length; row++) rows.push(rowOf(batch, row));
  return rows;
}
