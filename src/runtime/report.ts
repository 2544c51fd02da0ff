import type { Batch } from '../core/batch/batch.js';
import type { DeliveryReport } from '../core/diagnostics/deliveries.js';
import type { Diagnostic } from '../core/diagnostics/problems.js';
import type { SentRequests } from '../core/diagnostics/sent-requests.js';
import type { Mode } from '../sdk/action/run-context.js';
import type { StorePlan } from '../objects/store/plan.js';

export interface NodeReport {
  readonly action: string;
  readonly status: 'waiting' | 'running' | 'succeeded' | 'failed' | 'stopped';
  /** For a source, the rows that it read. */
  readonly in: number;
  readonly out: number;
  readonly rejected: number;
  readonly counts: Readonly<Record<string, number>>;
  readonly notes: readonly string[];
}

export interface Report {
  readonly run: string;
  readonly graph: string;
  /** The SHA-256 of the graph's text. */
  readonly graphDigest: string;
  /** The values that the graph's variables had, but for secrets. */
  readonly variables: Readonly<Record<string, string>>;
  /** The first 100 files and other sources that were read. */
  readonly inputs: readonly { readonly node: string; readonly name: string; readonly bytes?: number }[];
  readonly furtherInputs?: number;
  readonly status: 'succeeded' | 'failed';
  readonly mode: Mode;
  /**
   * Why it failed: a wrong graph, an abort signal, or anything that went wrong as it ran. With `delivery` alone, the run
   * is committed, but rows have not reached their server.
   */
  readonly cause?: 'graph' | 'cancelled' | 'run' | 'delivery';
  readonly started: string;
  readonly seconds: number;
  /** How many threads took rows. */
  readonly threads: number;
  readonly nodes: Readonly<Record<string, NodeReport>>;
  /** The files that were written, or in a dry run would be. */
  readonly files: readonly string[];
  readonly store: readonly StorePlan[];
  /** The HTTP requests that left the process, if any did. */
  readonly sent?: readonly SentRequests[];
  /** What `writeHTTP` had to send, after what earlier runs of the graph had left. */
  readonly deliveries?: readonly DeliveryReport[];
  /** The labels that the rows of a failed run had, if any. Its messages may quote such rows. */
  readonly labels?: readonly string[];
  /** A failed run had a reader with a `_marking` column, or with unknown columns, whose rows its messages may quote. */
  readonly hasUnreadMarkings?: true;
  /** The folder in which a failed run's rejected rows are kept. */
  readonly rejects?: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** What a run would commit. */
export type Outcome = Pick<Report, 'nodes' | 'store'>;

export type RunEvent =
  | { readonly type: 'started'; readonly run: string }
  | {
      readonly type: 'progress';
      readonly nodes: Report['nodes'];
      /** How much of the sources has been read, from 0 to 1, if they can tell. */
      readonly fraction?: number;
    }
  /** What `logRows` and scripts show. */
  | { readonly type: 'print'; readonly node: string; readonly text: string }
  /** An earlier run's interrupted commit was completed, or its leftovers removed. */
  | { readonly type: 'recovered'; readonly text: string }
  | { readonly type: 'finishing' }
  | { readonly type: 'finished'; readonly report: Report };

export interface Watch {
  /** Such as `clean` or `clean.rejects`. Watching `rejects` does not connect it. */
  readonly ports: readonly string[];
  onBatch(port: string, batch: Batch): void;
  /** How many more rows a preview wants. Outside calls are then made for no more than that at a time. */
  readonly wanted?: () => number;
}
