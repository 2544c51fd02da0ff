import fs from 'node:fs/promises';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { builtins } from '../../builtins.js';
import { messageOf, Mistake } from '../../core/diagnostics/problems.js';
import { printable } from '../../core/text/terminal-table.js';
import { type Graph, type Report, run, type RunEvent } from '../../index.js';
import { recover } from '../../runtime/commit/index.js';
import type { GraphsReport } from '../../runtime/graphs/run.js';
import { connectorLoader } from '../../runtime/services/connectors.js';
import { paint, printDiagnostics } from '../diagnostics.js';
import {
  exitCodeOf,
  graphCommand,
  type GraphFlags,
  loadSeveral,
  loadWithFlags,
  untilInterrupted,
} from '../graph-command.js';
import { formatGraphs } from '../graphs-summary.js';
import { notify, type NotifyFlags, notifyingErrors, notifyNothingRan, notifyOption } from '../notify.js';
import { clearanceOption, positiveInteger, redisUrl, resolveHome } from '../options.js';
import { progressBar } from '../progress.js';
import { formatCounts, formatVerdict } from '../summary.js';

interface Flags extends GraphFlags, NotifyFlags {
  readonly dryRun?: boolean;
  readonly report?: string;
  readonly threads?: number;
  readonly offline?: boolean;
  readonly refresh?: boolean;
  readonly record?: string;
  readonly clearance: string[];
  readonly queue?: string;
  readonly shared?: string;
  readonly wait?: number;
  readonly quiet?: boolean;
}

/** Found out before the run, since afterwards it would be an error on top of a commit. */
async function refuseUnwritable(what: string, file: string): Promise<void> {
  try {
    await fs.mkdir(path.dirname(file), { recursive: true });
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats?.isDirectory()) throw new Error('it is a folder');
    await fs.access(stats ? file : path.dirname(file), fs.constants.W_OK);
  } catch (error) {
    throw new Mistake('bad-option', `the ${what} cannot be written to ${file}: ${messageOf(error)}`);
  }
}

async function runGraph(graph: Graph, flags: Flags, signal: AbortSignal): Promise<Report> {
  // Tables must not end up among the data that a graph writes to standard output.
  const log = graph.nodes.some(({ action, params }) => !action.startsWith('read') && params.path === '-')
    ? process.stderr
    : process.stdout;
  const bar = process.stderr.isTTY && !flags.quiet ? await progressBar(graph) : undefined;
  let hasStarted = false;

  function onEvent(event: RunEvent): void {
    if (event.type === 'started') hasStarted = true;
    if (event.type === 'progress') return bar?.show(event);
    bar?.hide();
    if (event.type === 'print') log.write(`${event.text}\n`);
    if (event.type === 'recovered') console.error(event.text);
  }

  const report = await run(graph, { ...flags, signal, onEvent });
  const isBrief = flags.quiet && report.status === 'succeeded';
  if (hasStarted && !isBrief) console.error(formatCounts(report));
  printDiagnostics(report.diagnostics);
  if (!isBrief) console.error(formatVerdict(report));
  return report;
}

async function runSeveral(graphs: readonly Graph[], flags: Flags, signal: AbortSignal): Promise<GraphsReport> {
  if (flags.record && graphs.length > 1) {
    throw new Mistake('bad-option', '--record takes the exchanges of one graph', {
      hint: 'run each with a file of its own',
    });
  }
  const { runGraphs } = await import('../../runtime/graphs/run.js');
  const { fileOf } = await import('../../runtime/graphs/order.js');
  // The graphs are checked against what an interrupted commit has written.
  for (const line of await recover(resolveHome(flags), connectorLoader(builtins()))) console.error(line);
  const report = await runGraphs(graphs, {
    ...flags,
    signal,
    onSkip: ({ file, reason }) => console.error(`${printable(`${file} is skipped: ${reason}`)}\n`),
    async run({ graph, needs }) {
      const stale =
        flags.dryRun && needs.length > 0 ? `, on ${needs[0].what} as it is before ${fileOf(needs[0].writer)} runs` : '';
      if (!flags.quiet) console.error(paint('bold', printable(`${fileOf(graph)}${stale}`)));
      const own = await runGraph(graph, flags, signal);
      if (!flags.quiet) console.error();
      await notify(flags, own);
      return own;
    },
  });
  printDiagnostics(report.diagnostics);
  if (!flags.quiet || report.status === 'failed') console.error(formatGraphs(report));
  return report;
}

async function runTargets(targets: readonly string[], flags: Flags): Promise<void> {
  if (flags.report) await refuseUnwritable('report', flags.report);
  if (flags.record) await refuseUnwritable('recording', flags.record);
  const loaded = (await loadSeveral(targets, flags)) ?? (await loadWithFlags(targets[0], flags));
  const report = await untilInterrupted<Report | GraphsReport>((signal) =>
    Array.isArray(loaded) ? runSeveral(loaded, flags, signal) : runGraph(loaded, flags, signal),
  );
  process.exitCode = exitCodeOf(report);
  if (flags.report) await fs.writeFile(flags.report, `${JSON.stringify(report, null, 2)}\n`);
  if (!('graphs' in report)) await notify(flags, report);
  else if (report.diagnostics.length > 0) await notifyNothingRan(flags, report);
}

export function registerRun(program: Command): void {
  graphCommand(
    program,
    'run',
    'check graphs, run them in the order of their data, and commit the outputs of each',
    true,
  )
    .option('--dry-run', 'do the work and show what would change, but commit nothing')
    .option('--report <file>', 'write the report as JSON')
    .addOption(notifyOption())
    .option('--threads <count>', 'the most threads to use (default: one for each core, up to 8)', positiveInteger)
    .addOption(new Option('--offline', 'answer requests from the cache alone').conflicts('refresh'))
    .option('--refresh', 'ask again for what the cache holds')
    .addOption(new Option('--record <file>', 'write every HTTP exchange to a file').conflicts('replay'))
    .option('--replay <file>', 'answer requests from a recording')
    .addOption(clearanceOption())
    .option('--queue <url>', 'hand the pure stages to the workers on this Redis', redisUrl)
    .option('--shared <folder>', 'with --queue: the folder through which rows travel (default: cluster in the home)')
    .option('--wait <seconds>', 'with --queue: how long to wait for Redis or a worker (default: 15)', positiveInteger)
    .option('-q, --quiet', 'show no progress, and no summary unless the run fails')
    .action((targets: string[], flags: Flags) => notifyingErrors(flags, () => runTargets(targets, flags)));
}
