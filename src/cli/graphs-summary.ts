import { counted } from '../core/diagnostics/counts.js';
import { formatTable } from '../core/text/terminal-table.js';
import type { GraphsReport, TurnReport } from '../runtime/graphs/run.js';
import { paint } from './diagnostics.js';

function remarkOf(report: TurnReport): string {
  if (report.status === 'skipped') return report.reason;
  const error = report.diagnostics.find(({ severity }) => severity === 'error');
  return error ? `error[${error.code}]` : report.mode === 'run' ? `run ${report.run}` : 'dry run';
}

/** What became of each of several graphs. */
export function formatGraphs({ graphs, diagnostics }: GraphsReport): string {
  if (graphs.length === 0) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    return `${paint('red', `The graphs have ${counted(errors.length, 'mistake')}.`)} None was run.`;
  }
  const rows = graphs.map((report) => [report.file, report.status, remarkOf(report)]);
  return formatTable(['graph', 'outcome', ''], rows, [false, false, false]);
}
