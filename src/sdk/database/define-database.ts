import { Failure, messageOf } from '../../core/diagnostics/problems.js';
import { waitForLock } from '../../core/disk/waiting.js';
import type { DataType } from '../../core/values/types.js';
import type { CursorSql } from './cursor-sql.js';
import type { Guard } from './guards.js';
import type { QuerySyntax } from './query-syntax.js';
import type { Rehearsal, Session } from './session.js';

export interface DatabaseDefinition {
  readonly kind: 'database';
  /** As messages spell it, such as `PostgreSQL`. */
  readonly name: string;
  /** What a connection starts with, in lower case. Journals name the engine by the first. */
  readonly schemes: readonly string[];
  /** A connection is then `scheme:FILE`, and the driver must also open `:memory:`. Otherwise it is a URL. */
  readonly isFile: boolean;
  /** The endings of the files that it keeps beside its own, such as `-wal`. */
  readonly logEndings?: readonly string[];
  /** A URL's name in messages and locks, without the password. Undefined if invalid. By default its host and path. */
  labelOf?(url: string): string | undefined;
  /** Without schemas, a dot is part of a table's name. */
  readonly hasSchemas?: boolean;
  /** A value of any type can stand in any column. */
  readonly hasLooseTypes?: boolean;
  readonly longestNameBytes?: number;
  readonly syntax?: QuerySyntax;
  /** Called on use, so that it can `import()` a heavy package. */
  driver(): Driver | Promise<Driver>;
}

export function defineDatabase(definition: Omit<DatabaseDefinition, 'kind'>): DatabaseDefinition {
  return { ...definition, kind: 'database' };
}

/** The default `labelOf`, for servers whose URLs are like those of the web. */
export function hostAndPathOf(connection: string): string | undefined {
  const url = URL.parse(connection);
  // Such an @ shows that a character of the password was taken for the end of the host.
  if (!url || url.hash || (url.pathname + url.search).includes('@')) return undefined;
  return `${url.protocol}//${url.host}${url.pathname}`;
}

/** The location of a database that starts empty and has no file. It can only be read. */
export const IN_MEMORY = ':memory:';

export interface Database {
  readonly engine: DatabaseDefinition;
  /** An absolute path, or a URL that may hold a password. */
  readonly location: string;
  /** The name for messages, without a password. */
  readonly label: string;
}

export interface OpenOptions {
  readonly access: 'read' | 'write';
  readonly signal?: AbortSignal;
  /** How long to wait for a lock or a server, in milliseconds. */
  readonly patience: number;
}

export interface Driver {
  open(database: Database, options: OpenOptions): Promise<Session>;
  /** `folder` is an empty one, for a copy. Without rehearsals, a row that breaks a constraint fails the run. */
  rehearse?(database: Database, options: OpenOptions, folder: string): Promise<Rehearsal>;
  /** Whether a table can be read, as it was, while another session's transaction changes it. */
  readonly readsBesideWriter?: boolean;
  /** Without it, a query cannot be `incremental`. */
  readonly cursors?: CursorSql;
  /** For a new column. */
  guard?(type: DataType): Guard | undefined;
}

export const busyFailure = ({ label }: Database, { patience }: OpenOptions, error: unknown): Failure =>
  new Failure('database-busy', `${label} stayed locked for ${patience / 1000} s: ${messageOf(error)}`, {
    hint: 'close the program or end the transaction that holds it, and run again',
  });

/** Repeats `act` for as long as another program holds the database's file. */
export function whenFree<Result>(
  database: Database,
  options: OpenOptions,
  isBusy: (error: unknown) => boolean,
  act: () => Result | Promise<Result>,
): Promise<Result> {
  const giveUp = (error: unknown): Failure => busyFailure(database, options, error);
  return waitForLock(database.location, { ...options, isBusy, giveUp }, act);
}
