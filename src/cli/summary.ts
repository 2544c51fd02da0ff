import { counted, formatCount } from '../core/diagnostics/counts.js';
import { describeDelivery, describeUndelivered } from '../core/diagnostics/deliveries.js';
import { describeSent } from '../core/diagnostics/sent-requests.js';
import { formatTable, printable } from '../core/text/terminal-table.js';
import type { NodeReport, Report } from '../index.js';
import { paint } from './diagnostics.js';
import { formatStorePlan } from './store-plan.js';

function remarksOf({ status, counts }: NodeReport): string {
  const others = Object.entries(counts).flatMap(([name, count]) =>
    count === 0 ? [] : `${name}: ${formatCount(count)}`,
  );
  const state = {
    succeeded: [],
    waiting: ['not started'],
    running: ['running'],
    failed: ['failed'],
    stopped: ['stopped'],
  }[status];
  return [...state, ...others].join(', ');
}

/** The table of rows in, out and rejected, and what the nodes noted. */
export function formatCounts({ nodes }: Report, width = process.stderr.columns || Infinity): string {
  const entries = Object.entries(nodes);
  const rows = entries.map(([id, node]) => [
    id,
    node.action,
    formatCount(node.in),
    formatCount(node.out),
    formatCount(node.rejected),
    remarksOf(node),
  ]);
  const tableOf = (header: string[]): string =>
    formatTable(
      header,
      rows.map((row) => row.slice(0, header.length)),
      [false, false, true, true, true],
    );
  const header = ['node', 'action', 'in', 'out', 'rejected'];
  const whole = tableOf([...header, '']);
  // A table that the terminal wraps cannot be read, so the remarks then go below it.
  const remarks = rows.filter((row) => row[header.length]).map((row) => `${row[0]}: ${row[header.length]}`);
  const table = whole.indexOf('\n') <= width ? [whole] : [tableOf(header), ...remarks];
  const notes = entries.flatMap(([id, node]) => node.notes.map((note) => paint('dim', printable(`${id}: ${note}`))));
  return [...table, ...notes].join('\n');
}

function outcomeOf({ status, mode, cause, diagnostics, run, seconds, threads, sent, deliveries = [] }: Report): string {
  const effect = sent ? `Nothing was committed. ${describeSent(sent)}` : 'Nothing was changed.';
  const effort = `in ${seconds.toFixed(1)} s${threads > 1 ? ` on ${threads} threads` : ''}`;
  if (status === 'succeeded') {
    return mode === 'run'
      ? `${paint('green', 'Finished')} run ${run} ${effort}.`
      : `Dry run finished ${effort}. ${effect}`;
  }
  if (cause === 'delivery') return paint('red', `Run ${run} is committed, but ${describeUndelivered(deliveries)}.`);
  if (diagnostics.some(({ code }) => code === 'commit-pending'))
    return `${paint('red', `The commit of run ${run} is not complete.`)}${sent ? ` ${describeSent(sent)}` : ''}`;
  const errors = diagnostics.filter(
    ({ severity, code }) => severity === 'error' && !/^(undelivered|refused)$/.test(code),
  );
  const mistakes = counted(errors.length, 'mistake');
  const what = { graph: `The graph has ${mistakes}.`, cancelled: 'The run was cancelled.', run: 'The run failed.' }[
    cause ?? 'run'
  ];
  return `${paint('red', what)} ${effect}`;
}

const FILES_SHOWN = 20;

export function formatVerdict(report: Report): string {
  const { files, store, rejects, mode, status } = report;
  const isDry = mode === 'dry-run';
  const written = files.filter((file) => file !== '-');
  const lines = [
    ...written.slice(0, FILES_SHOWN).map((file) => printable(`${isDry ? 'Would write' : 'Wrote'} ${file}`)),
    written.length > FILES_SHOWN ? `and ${written.length - FILES_SHOWN} more` : '',
    status === 'succeeded' || report.cause === 'delivery' || isDry ? formatStorePlan(store, { detailed: isDry }) : '',
    ...(report.deliveries ?? []).map((delivery) => printable(describeDelivery(delivery, report.run, isDry))),
    rejects ? `The rejected rows are in ${rejects}` : '',
    outcomeOf(report),
  ];
  return lines.filter(Boolean).join('\n');
}
