import type { Command } from 'commander';
import { counted } from '../../core/diagnostics/counts.js';
import { holdsError } from '../../graph/graph.js';
import { check, type Diagnostic, type Graph } from '../../index.js';
import { paint, printDiagnostics } from '../diagnostics.js';
import { graphCommand, type GraphFlags, loadSeveral, loadWithFlags } from '../graph-command.js';

interface Flags extends GraphFlags {
  readonly json?: boolean;
}

/** Prints as it goes, unless the diagnostics are wanted as JSON. */
function shown(file: string, graph: Graph, diagnostics: readonly Diagnostic[], flags: Flags): readonly Diagnostic[] {
  if (flags.json) return diagnostics;
  printDiagnostics(diagnostics);
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const deferred = diagnostics.filter(({ code }) => code === 'deferred').length;
  const rest = deferred > 0 ? `; ${deferred} of them can be checked in full only in the run` : '';
  const verdict =
    errors === 0
      ? paint('green', `no mistakes in ${counted(graph.nodes.length, 'node')}${rest}`)
      : paint('red', counted(errors, 'mistake'));
  console.error(`${file}: ${verdict}`);
  return diagnostics;
}

async function checkOne(file: string, flags: Flags): Promise<{ diagnostics: readonly Diagnostic[] }> {
  const graph = await loadWithFlags(file, flags);
  return { diagnostics: shown(file, graph, (await check(graph, { home: flags.home })).diagnostics, flags) };
}

async function checkSeveral(
  graphs: readonly Graph[],
  flags: Flags,
): Promise<{ diagnostics: readonly Diagnostic[]; order: string[] }> {
  const { fileOf, orderGraphs } = await import('../../runtime/graphs/order.js');
  const { checkEarly } = await import('../../runtime/graphs/check.js');
  const { turns, cycles } = await orderGraphs(graphs);
  if (!flags.json) printDiagnostics(cycles);
  const diagnostics = [...cycles];
  for (const turn of turns) {
    const found = await checkEarly(turn, { home: flags.home });
    const writers = [...new Set(turn.needs.map(({ writer }) => fileOf(writer)))];
    const label = fileOf(turn.graph) + (writers.length > 0 ? `, after ${writers.join(' and ')}` : '');
    diagnostics.push(...shown(label, turn.graph, found.diagnostics, flags));
  }
  return { diagnostics, order: turns.map(({ graph }) => fileOf(graph)) };
}

export function registerCheck(program: Command): void {
  graphCommand(program, 'check', 'report every mistake in graphs, without running them', true)
    .option('--json', 'print {"diagnostics": […]} on standard output')
    .action(async (targets: string[], flags: Flags) => {
      const graphs = await loadSeveral(targets, flags);
      const result = await (graphs ? checkSeveral(graphs, flags) : checkOne(targets[0], flags));
      process.exitCode = holdsError(result.diagnostics) ? 2 : 0;
      if (flags.json) console.log(JSON.stringify(result, null, 2));
    });
}
