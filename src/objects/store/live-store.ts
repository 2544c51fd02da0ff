import { existsSync } from 'node:fs';
import { Failure } from '../../core/diagnostics/problems.js';
import type { Release } from '../../core/disk/lock-file.js';
import { type Connection, type Database, isOutOfMemory, openDatabase } from '../../engine/index.js';
import { emptyCatalog } from './catalog.js';
import { databaseFileOf } from './format.js';
import { markServed } from './locks.js';
import { type Attachment, attachForReading, hasLog, type ReadSession } from './session.js';

/** Node has four threads for DuckDB's calls, so more would only wait there, with their time running. */
const READS_AT_ONCE = 4;

/** Nothing spills, so that no stored value is ever written outside the store. */
const MEMORY_BYTES = 256 * 1024 * 1024;

const WATCH_MILLISECONDS = 10;
const IDLE_MILLISECONDS = 2000;

export const DEFAULT_QUERY_SECONDS = 10;

/** One stay in the store, during which nothing in it changes. All that was read from it goes with its database. */
interface Visit {
  readonly database: Database;
  readonly attachment: Attachment;
  readonly freeConnections: Connection[];
  readonly watch: NodeJS.Timeout;
  /** A file with a log cannot be copied, so a writer could not get past a program that blocked while it held one. */
  readonly endsWithItsReads: boolean;
  reads: number;
  lastRead: number;
}

const noStore = (home: string): Attachment => ({
  catalog: emptyCatalog(),
  isOutdated: async () => existsSync(databaseFileOf(home)),
  release: async () => undefined,
});

/**
 * The store, for a program that asks many small questions. It stays attached while they come, and lets go when a writer
 * asks, when the file is replaced, or when they stop. It does not keep the process alive.
 */
export class LiveStore {
  private current?: Visit;
  private opening?: Promise<void>;
  private leaving: Promise<unknown> = Promise.resolve();
  private unmark?: Release;
  private freeTurns = READS_AT_ONCE;
  private readonly waiting: (() => void)[] = [];
  private isClosed = false;

  constructor(
    readonly home: string,
    private readonly querySeconds = DEFAULT_QUERY_SECONDS,
  ) {}

  /** `use` sees one whole commit, and no earlier one than was complete at this call. It must not call `read` again. */
  async read<Result>(use: (session: ReadSession) => Promise<Result>): Promise<Result> {
    if (this.isClosed) throw new Failure('store-closed', 'the store has been closed', { hint: 'open it again' });
    await this.takeTurn();
    try {
      const visit = await this.enter();
      try {
        const database = visit.freeConnections.pop() ?? (await visit.database.connect());
        return await this.withinLimits(database, () => use({ database, catalog: visit.attachment.catalog })).finally(
          () => visit.freeConnections.push(database),
        );
      } finally {
        await this.endRead(visit);
      }
    } finally {
      this.passTurn();
    }
  }

  /** Waits for the reads that were asked for. */
  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    for (let turn = 0; turn < READS_AT_ONCE; turn++) await this.takeTurn();
    if (this.current) this.retire(this.current);
    await this.leaving;
    await this.unmark?.();
  }

  private async takeTurn(): Promise<void> {
    if (this.freeTurns > 0) this.freeTurns--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  private passTurn(): void {
    const next = this.waiting.shift();
    if (next) next();
    else this.freeTurns++;
  }

  private async enter(): Promise<Visit> {
    for (;;) {
      const visit = this.current;
      if (!visit) await (this.opening ??= this.open().finally(() => (this.opening = undefined)));
      else if (await visit.attachment.isOutdated()) this.retire(visit);
      else if (visit === this.current) {
        visit.reads++;
        return visit;
      }
    }
  }

  private async endRead(visit: Visit): Promise<void> {
    visit.lastRead = performance.now();
    if (--visit.reads > 0) return;
    if (visit !== this.current) this.leave(visit);
    if (!visit.endsWithItsReads) return;
    this.retire(visit);
    await this.leaving;
  }

  private async open(): Promise<void> {
    const database = await openDatabase(':memory:', { memoryLimit: MEMORY_BYTES });
    try {
      const exists = existsSync(databaseFileOf(this.home));
      if (exists) this.unmark ??= await markServed(this.home);
      const attachment = exists ? await attachForReading(database, this.home) : noStore(this.home);
      const watch = setInterval(() => void this.check(visit), WATCH_MILLISECONDS).unref();
      const endsWithItsReads = hasLog(databaseFileOf(this.home));
      const visit: Visit = {
        database,
        attachment,
        freeConnections: [],
        watch,
        endsWithItsReads,
        reads: 0,
        lastRead: performance.now(),
      };
      this.current = visit;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  private async check(visit: Visit): Promise<void> {
    const isIdle = visit.reads === 0 && performance.now() - visit.lastRead > IDLE_MILLISECONDS;
    // The next read meets the same error, and has someone to tell.
    if (isIdle || (await visit.attachment.isOutdated().catch(() => true))) this.retire(visit);
  }

  /** The visit takes no further reads, and ends with the last of those that it has. */
  private retire(visit: Visit): void {
    if (visit !== this.current) return;
    this.current = undefined;
    clearInterval(visit.watch);
    if (visit.reads === 0) this.leave(visit);
  }

  private leave({ attachment, database }: Visit): void {
    const left = attachment.release().finally(() => database.close());
    this.leaving = Promise.allSettled([this.leaving, left]).then(() => undefined);
  }

  private async withinLimits<Result>(database: Connection, use: () => Promise<Result>): Promise<Result> {
    let isLate = false;
    // Again and again, since an interrupt between two statements stops neither.
    const interrupt = (): void => {
      isLate = true;
      database.native.interrupt();
      timer = setTimeout(interrupt, WATCH_MILLISECONDS);
    };
    let timer = setTimeout(interrupt, this.querySeconds * 1000);
    try {
      return await use();
    } catch (error) {
      if (!(error instanceof Failure && error.code === 'duckdb' && (isLate || isOutOfMemory(error)))) throw error;
      const limit = isLate ? `${this.querySeconds} s` : `${MEMORY_BYTES / 2 ** 20} MB`;
      throw new Failure('query-limit', `the query was stopped at the limit of ${limit}`, {
        hint: 'ask for less at a time, or with narrower filters',
      });
    } finally {
      clearTimeout(timer);
    }
  }
}
