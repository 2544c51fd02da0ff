import path from 'node:path';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { statIfPresent } from '../../core/disk/operations.js';
import { type Graph, INPUT_ACTION } from '../../graph/graph.js';
import { graphFilesIn } from '../../graph/load/folder.js';
import { loadGraphWith, type LoadOptions } from '../../graph/load/load.js';
import type { Registry } from '../../graph/registry.js';
import { realPathOf } from '../files/paths.js';

const variablesOf = ({ nodes }: Graph): string[] => [
  ...(nodes.find(({ document }) => document.prefix === '')?.document.variables.keys() ?? []),
];

/** A variable is given to the graphs that have it, and some graph must. */
function sharingVariables(graphs: readonly Graph[], { variables = {} }: LoadOptions): Graph[] {
  const known = [...new Set(graphs.flatMap(variablesOf))];
  const unknown = Object.keys(variables).find((name) => !known.includes(name));
  if (unknown !== undefined && graphs.every(({ nodes }) => nodes.length > 0)) {
    throw new Mistake('unknown-variable', `no graph has the variable "${unknown}"`, {
      hint: nameHint(unknown, known, 'variables'),
    });
  }
  return graphs.map((graph) => ({
    ...graph,
    diagnostics: graph.diagnostics.filter(({ code, file }) => code !== 'unknown-variable' || file !== undefined),
  }));
}

/** Each graph once, in the order given. Of a folder, those that are only parts of others are left out. */
export async function loadGraphs(
  registry: Registry,
  targets: readonly string[],
  options: LoadOptions,
): Promise<Graph[]> {
  const found = new Map<string, { graph: Graph; isNamed: boolean }>();
  for (const target of targets.map((one) => path.resolve(options.cwd ?? '.', one))) {
    const isNamed = !(await statIfPresent(target))?.isDirectory();
    for (const file of isNamed ? [target] : await graphFilesIn(target)) {
      const real = await realPathOf(file);
      if (!found.get(real)?.isNamed) found.set(real, { graph: await loadGraphWith(registry, file, options), isNamed });
    }
  }
  const all = [...found.values()];
  const parts = all.flatMap(({ graph }) =>
    graph.nodes.flatMap(({ document }) => (document.prefix ? document.file : [])),
  );
  const isPart = ({ file, nodes }: Graph): boolean =>
    parts.includes(file) || nodes.some(({ action }) => action === INPUT_ACTION);
  const graphs = all.filter(({ graph, isNamed }) => isNamed || !isPart(graph)).map(({ graph }) => graph);
  if (graphs.length > 0) return sharingVariables(graphs, options);
  throw new Mistake('missing-file', `there is no graph in ${targets.join(' or ')}`, {
    hint: 'only the JSON files directly in a folder count, less tests and subgraphs',
  });
}
