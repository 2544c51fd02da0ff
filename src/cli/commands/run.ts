import fs from 'node:fs/promises';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf, Mistake } from '../../core/diagnostics/problems.js';
import { run, type RunEvent } from '../../index.js';
import { printDiagnostics } from '../diagnostics.js';
import { exitCodeOf, graphCommand, type GraphFlags, loadWithFlags, untilInterrupted } from '../graph-command.js';
import { notify, type NotifyFlags, notifyingErrors, notifyOption } from '../notify.js';
import { clearanceOption, positiveInteger, redisUrl } from '../options.js';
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

async function runGraph(file: string, flags: Flags): Promise<void> {
  if (flags.report) await refuseUnwritable('report', flags.report);
  if (flags.record) await refuseUnwritable('recording', flags.record);
  const graph = await loadWithFlags(file, flags);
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

  const report = await untilInterrupted((signal) => run(graph, { ...flags, signal, onEvent }));
  process.exitCode = exitCodeOf(report);
  const isBrief = flags.quiet && report.status === 'succeeded';
  if (hasStarted && !isBrief) console.error(formatCounts(report));
  printDiagnostics(report.diagnostics);
  if (!isBrief) console.error(formatVerdict(report));
  if (flags.report) await fs.writeFile(flags.report, `${JSON.stringify(report, null, 2)}\n`);
  await notify(flags, report);
}

export function registerRun(program: Command): void {
  graphCommand(program, 'run', 'check a graph, run it, and commit its outputs')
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
    .action((file: string, flags: Flags) => notifyingErrors(flags, () => runGraph(file, flags)));
}
