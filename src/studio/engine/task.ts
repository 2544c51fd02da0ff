import type { Diagnostic } from '../../core/diagnostics/problems.js';
import type { Graph } from '../../graph/graph.js';
import type { Report, RunEvent } from '../../runtime/report.js';
import type { Draft, GraphCalls, LiveRun } from '../protocol.js';

export interface EngineSettings {
  readonly home: string;
  readonly clearance: readonly string[];
  /** From `--var`. Each graph takes those that it declares. */
  readonly variables: Readonly<Record<string, string>>;
}

export interface TaskContext {
  readonly graph: Graph;
  readonly options: Pick<EngineSettings, 'home' | 'clearance'> & { readonly signal: AbortSignal };
  mask(text: string): string;
  emit(event: RunEvent): void;
}

/** A file that a run's result rests on. */
export interface RunFile {
  readonly file: string;
  readonly name: string;
  /** A change after this time puts the result out of date. */
  readonly since: number;
}

export interface RunRequest extends Draft {
  readonly isDry: boolean;
  /** The dry run whose counts this run must have. */
  readonly plan?: Report;
}

export interface RunResult extends Pick<LiveRun, 'rejects'> {
  readonly report: Report;
  readonly files: readonly RunFile[];
}

export type TaskName = keyof GraphCalls | 'run';

export type ToEngine =
  | { readonly id: number; readonly name: TaskName; readonly request: Draft; readonly settings: EngineSettings }
  | { readonly id: number; readonly name: 'abort' };

export type FromEngine =
  | { readonly id: number; readonly type: 'event'; readonly event: RunEvent }
  | { readonly id: number; readonly type: 'answer'; readonly answer: unknown }
  | { readonly id: number; readonly type: 'error'; readonly diagnostic: Diagnostic };
