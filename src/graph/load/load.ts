import path from 'node:path';
import { type Diagnostic, diagnosticOf, Mistake } from '../../core/diagnostics/problems.js';
import { connect } from './connect.js';
import type { Graph } from '../graph.js';
import { loadDocument } from './load-document.js';
import type { Loading } from './loading.js';
import { orderNodes } from '../order.js';
import type { Registry } from '../registry.js';

export interface LoadOptions {
  /** Values for the graph's variables, as `--var` gives them. */
  readonly variables?: Readonly<Record<string, string | number | boolean | readonly unknown[]>>;
  /** What the file and given paths are relative to. By default, the current folder. */
  readonly cwd?: string;
  /** Stands in for the file's content, as an editor's unsaved text does. */
  readonly text?: string;
  /** Likewise for templates and queries in files, by their paths. */
  readonly codeTexts?: Readonly<Record<string, string>>;
  /** Stands in for each secret whose environment variable is not set, where no real service will see it. */
  readonly missingSecret?: string;
}

/** Never throws for what is in the file: its mistakes are in `diagnostics`. */
export async function loadGraphWith(registry: Registry, name: string, options: LoadOptions = {}): Promise<Graph> {
  const cwd = path.resolve(options.cwd ?? '.');
  const file = path.resolve(cwd, name);
  const diagnostics: Diagnostic[] = [];
  const loading: Loading = {
    cwd,
    registry,
    missingSecret: options.missingSecret,
    codeTexts: new Map(Object.entries(options.codeTexts ?? {}).map(([key, text]) => [path.resolve(cwd, key), text])),
    plugins: [],
    secrets: [],
    nodes: new Map(),
    nodeCount: 0,
    aliases: new Map(),
    offered: [],
    diagnostics,
  };
  const values = Object.entries(options.variables ?? {}).map(
    ([key, value]) =>
      [key, { text: typeof value === 'string' ? value : JSON.stringify(value), isSecret: false }] as const,
  );
  let header: { name?: string; description?: string } | undefined;
  try {
    header = await loadDocument(loading, {
      file,
      text: options.text,
      prefix: '',
      parents: [],
      given: { values: new Map(values), folder: cwd, report: (_, mistake) => diagnostics.push(diagnosticOf(mistake)) },
    });
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    diagnostics.push(diagnosticOf(error));
    loading.nodes.clear();
  }
  const nodes = orderNodes(connect(loading), diagnostics);
  return {
    name: header?.name ?? path.parse(file).name,
    description: header?.description,
    file,
    cwd,
    nodes,
    plugins: loading.plugins,
    registry: loading.registry,
    secrets: loading.secrets,
    diagnostics,
  };
}
