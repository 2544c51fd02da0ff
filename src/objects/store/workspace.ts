import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { type Database, isOutOfMemory } from '../../engine/index.js';
import { copyToParquet, parquetSql } from '../write/stage/staged.js';
import { createQueue } from './queue.js';
import { MEMORY_BYTES, openScratchDatabase, readingStore, type Saved, type Session } from './session.js';

/** Each thread that writes or reads a file holds a whole row group, and cannot spill it. */
const SMALL_GROUPS = "ROW_GROUP_SIZE_BYTES '64MB'";

/** A temporary DuckDB database and folder, where a run or a command does its work. The store is attached only briefly. */
export class Workspace {
  /** Takes turns on `database`, whose own connection runs one statement at a time. */
  readonly queue = createQueue();
  private names = 0;
  private memoryLimit = MEMORY_BYTES;

  private constructor(
    readonly database: Database,
    private readonly home: string,
    readonly folder: string,
    private readonly signal?: AbortSignal,
  ) {}

  static async open(home: string, folder: string, signal?: AbortSignal): Promise<Workspace> {
    return new Workspace(await openScratchDatabase(path.join(folder, 'spill'), signal), home, folder, signal);
  }

  readonly newName = (): string => `scratch_${++this.names}`;
  readonly newFile = (): string => path.join(this.folder, this.newName());

  /** A separate, empty database, for the caller to close. */
  openDatabase(): Promise<Database> {
    return openScratchDatabase(this.newFile(), this.signal);
  }

  /** Keeps writers out of the store until `use` ends, so `use` must not wait on anything else. */
  withStore<Result>(use: (session: Session) => Promise<Result>): Promise<Result> {
    const { database, home } = this;
    const save: Session['save'] = (query) => this.save(query);
    return this.queue(() => readingStore(database, home, (catalog) => use({ database, catalog, save })));
  }

  /** DuckDB cannot spill all that it holds of long rows, and our own limit is not a cause that the user could remove. */
  private async save(query: string): Promise<Saved> {
    const file = this.newFile();
    try {
      return { file, sql: parquetSql(file), rows: await copyToParquet(this.database, query, file, SMALL_GROUPS) };
    } catch (error) {
      if (!isOutOfMemory(error) || this.memoryLimit * 4 > os.totalmem()) throw error;
      await this.database.run(`SET memory_limit = '${(this.memoryLimit *= 2)}B'`);
      return this.save(query);
    }
  }
}

/** A workspace for use outside a run. It writes nothing in the home folder, and is removed afterwards. */
export async function withWorkspace<Result>(
  home: string,
  signal: AbortSignal | undefined,
  use: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'finishline-'));
  try {
    const workspace = await Workspace.open(home, folder, signal);
    return await use(workspace).finally(() => workspace.database.close());
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/** For the functions that take a session and give a small answer. */
export const readStore = <Result>(
  home: string,
  read: (session: Session) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> => withWorkspace(home, signal, (workspace) => workspace.withStore(read));
