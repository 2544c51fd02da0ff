import type { Batch, Origins } from '../../core/batch/batch.js';
import type { Labels } from '../../core/batch/labels.js';
import type { Value } from '../../core/values/values.js';
import type { Database } from '../../engine/index.js';
import type { Commit } from '../commit/define-commit-part.js';
import type { Databases } from '../services/databases.js';
import type { Files, NodeState, OutputFile } from '../services/files.js';
import type { Http } from '../services/http.js';
import type { Outbox } from '../services/outbox.js';
import type { Outcome } from './outcome.js';
import type { OpenRelation, Relation } from './relation.js';
import type { Store } from '../services/store.js';

/** Only `run` commits. */
export type Mode = 'run' | 'dry-run' | 'preview' | 'test';

/** What later nodes want of this one. Work that nobody wants may be skipped. */
export interface Demand {
  /** For each column of `schema`, whether anything reads it. The others may be `UNREAD`. */
  readonly columns: readonly boolean[];
  /** The further ports that are connected. The rows of the others need only be counted. */
  readonly ports: readonly string[];
  /** Its rows may become objects, so they have `origins.trails`, which it must hand on. */
  readonly trails?: boolean;
  /** A node that waits for it may read its file into objects. */
  readonly writtenLines?: boolean;
}

/** Hears of the next rows of a file, and of how many lines each takes, if not one. */
export type LineKeeper = (origins: Origins, heights?: readonly number[]) => void;

export interface Publication {
  readonly variables?: Readonly<Record<string, Value>>;
  readonly lookup?: {
    /** Keyed by `keyOf(keyType)`. */
    readonly entries: ReadonlyMap<unknown, Value>;
    readonly fallback: Value;
    /** Those of each marked entry, by the same keys. Without it, every entry has the labels of all the node's input. */
    readonly labels?: ReadonlyMap<unknown, Labels>;
    /** Where the entries came from, if rows have trails: by the same keys, the index of each in `origins`. */
    readonly rows?: { readonly indexes: ReadonlyMap<unknown, number>; readonly origins: Origins };
  };
  readonly stream?: OutputFile;
}

/** The world as a running node sees it. Staging, dry runs, previews and mocks all happen behind it. */
export interface RunContext {
  readonly node: string;
  readonly mode: Mode;
  /** The run's one clock, as a TIMESTAMP. */
  readonly now: bigint;
  readonly signal: AbortSignal;
  readonly demand: Demand;
  readonly files: Files;
  readonly state: NodeState;
  readonly http: Http;
  readonly outbox: Outbox;
  readonly databases: Databases;
  readonly store: Store;
  /** For changes that wait for the finish line, other than through the services above. */
  readonly commit: Commit;

  /** The batches of an input, by default the first. Inputs can be read in any order, each once. None is empty. */
  input(name?: string): AsyncIterable<Batch>;
  /** Resolves when more may be emitted. Throws when a rejected row fails the run. */
  emit(outcome: Outcome): Promise<void>;
  /** For a source, before it emits. True once the next node has used the relation: the rows are then counted, and not due. */
  offer(relation: Relation): Promise<boolean>;
  /** An input as a query for `database`, if its source offers one. Calling `input` after all still gives the rows. */
  relation(name: string, database: Database): Promise<OpenRelation | undefined>;
  /** Adds to one of the definition's counts. */
  count(name: string, amount: number): void;
  publish(publication: Publication): void;
  /** The stream that the node `id` opened. */
  stream(id: string): OutputFile;
  /** For a writer with `demand.writtenLines`. `firstLine` is the line that a reader will give the file's first row. */
  lineKeeper(path: string, firstLine: number): Promise<LineKeeper>;
  /** A folder of the node's own, removed when the run ends. */
  scratch(): Promise<string>;

  /** Whether any of its input so far has labels, so that a note may not show its values. */
  hasTakenMarkedRows(): boolean;
  /** A line for the summary, such as the delimiter that was found. */
  note(text: string): void;
  warn(code: string, message: string): void;
  /** Text for the user, which the command line puts on standard output. */
  print(text: string): void;
  /** How much of a source has been read, in any unit. */
  progress(done: number, total: number): void;
  /** Runs under the finish line's lock, when every count is final. A Failure keeps the run from committing. */
  atFinishLine(check: () => void | Promise<void>): void;
}
