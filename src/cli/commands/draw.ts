import type { Command } from 'commander';
import { draw } from '../../authoring/draw.js';
import { holdsError } from '../../graph/graph.js';
import { loadGraph } from '../../index.js';
import { printDiagnostics } from '../diagnostics.js';
import { graphCommand, type GraphFlags } from '../graph-command.js';

export function registerDraw(program: Command): void {
  graphCommand(program, 'draw', 'print a graph as a Mermaid flowchart')
    .option('--across', 'from left to right, and not downwards')
    .action(async (file: string, flags: GraphFlags & { across?: boolean }) => {
      const graph = await loadGraph(file, { variables: flags.var, missingSecret: '' });
      // A picture needs no values, and no rows for a subgraph's inputs.
      const diagnostics = graph.diagnostics.filter(({ code }) => code !== 'missing-variable' && code !== 'subgraph');
      printDiagnostics(diagnostics);
      if (holdsError(diagnostics)) process.exitCode = 2;
      else console.log(draw(graph, flags.across ? 'LR' : 'TD'));
    });
}
