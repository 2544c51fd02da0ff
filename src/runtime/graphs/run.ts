// Several graphs, one after the other, each with its own commit.
import type { Diagnostic } from '../../core/diagnostics/problems.js';
import { type Graph, holdsError } from '../../graph/graph.js';
import type { CheckOptions } from '../check.js';
import type { Report } from '../report.js';
import { checkEarly } from './check.js';
import { fileOf, orderGraphs, type Turn } from './order.js';

export interface Skipped {
  readonly graph: string;
  readonly status: 'skipped';
  readonly reason: string;
}

export type TurnReport = (Report | Skipped) & { readonly file: string };

export interface GraphsReport {
  readonly status: 'succeeded' | 'failed';
  /** `graph` where nothing but wrong graphs went wrong. */
  readonly cause?: Report['cause'];
  /** In the order in which they ran. None where there is no telling that order. */
  readonly graphs: readonly TurnReport[];
  /** Why there is not. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface GraphsOptions extends CheckOptions {
  readonly dryRun?: boolean;
  run(turn: Turn): Promise<Report>;
  onSkip(report: TurnReport & Skipped): void;
}

/** A run that could not deliver its rows has still made its commit. */
const hasWritten = (report: TurnReport): boolean =>
  report.status === 'succeeded' || (report.status === 'failed' && report.cause === 'delivery');

async function reasonToSkip(
  turn: Turn,
  done: ReadonlyMap<Graph, TurnReport>,
  options: GraphsOptions,
): Promise<string | undefined> {
  if (options.signal?.aborted) return 'the command was cancelled';
  for (const { writer, what } of turn.needs) {
    const report = done.get(writer) as TurnReport;
    if (hasWritten(report)) continue;
    return `it needs ${what} from ${fileOf(writer)}, which ${report.status === 'failed' ? 'failed' : 'was skipped'}`;
  }
  const need = options.dryRun && turn.needs.length > 0 ? (await checkEarly(turn, options)).waitsFor : undefined;
  return need && `it needs ${need.what} from ${fileOf(need.writer)}, and a dry run writes nothing`;
}

export async function runGraphs(graphs: readonly Graph[], options: GraphsOptions): Promise<GraphsReport> {
  // What a graph that cannot be loaded writes is not known, and so neither is what depends on it.
  const unloaded = graphs.flatMap(({ diagnostics }) => (holdsError(diagnostics) ? diagnostics : []));
  const { turns, cycles } = unloaded.length > 0 ? { turns: [], cycles: [] } : await orderGraphs(graphs, options.signal);
  const diagnostics = [...unloaded, ...cycles];
  if (diagnostics.length > 0) return { status: 'failed', cause: 'graph', graphs: [], diagnostics };

  const done = new Map<Graph, TurnReport>();
  for (const turn of turns) {
    const { graph } = turn;
    const reason = await reasonToSkip(turn, done, options);
    const skipped =
      reason === undefined
        ? undefined
        : ({ file: fileOf(graph), graph: graph.name, status: 'skipped', reason } as const);
    if (skipped) options.onSkip(skipped);
    done.set(graph, skipped ?? { file: fileOf(graph), ...(await options.run(turn)) });
  }
  const reports = [...done.values()];
  const causes = reports.flatMap((report) => (report.status === 'failed' ? (report.cause ?? 'run') : []));
  if (options.signal?.aborted && !reports.every(hasWritten)) causes.unshift('cancelled');
  const cause = causes.find((one) => one !== 'graph') ?? causes[0];
  return { status: cause ? 'failed' : 'succeeded', cause, graphs: reports, diagnostics };
}
