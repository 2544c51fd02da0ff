import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseJson } from '../../core/json/index.js';
import { isUrl } from '../../core/text/urls.js';
import { JSON_TYPE } from '../../core/values/types.js';
import type { Json } from '../../core/values/values.js';
import type { Graph } from '../../graph/graph.js';
import type { Report } from '../../runtime/report.js';
import { run as runGraph } from '../../runtime/run.js';
import { cellOf } from '../cells.js';
import { projectNameOf } from '../project-name.js';
import type { TableData } from '../protocol.js';
import { requireAsPlanned } from './as-planned.js';
import type { RunFile, RunRequest, RunResult, TaskContext } from './task.js';

const REJECTS_SHOWN = 20;

async function firstRejects(file: string): Promise<TableData> {
  const input = fs.createReadStream(file);
  const rows: ReadonlyMap<string, Json>[] = [];
  for await (const line of createInterface({ input })) {
    if (rows.push(parseJson(line) as ReadonlyMap<string, Json>) === REJECTS_SHOWN) break;
  }
  input.destroy();
  const names = [...(rows[0]?.keys() ?? [])];
  return {
    columns: names.map((name) => ({ name, type: '' })),
    rows: rows.map((row) => names.map((name) => cellOf(JSON_TYPE, row.get(name) ?? null))),
  };
}

async function keptRejects({ cwd }: Graph, { rejects: folder, nodes }: Report): Promise<RunResult['rejects']> {
  if (folder === undefined) return undefined;
  const tables = Object.keys(nodes)
    .map((id) => [id, path.resolve(cwd, folder, `${id.replaceAll('/', '.')}.jsonl`)])
    .filter(([, file]) => fs.existsSync(file))
    .map(async ([id, file]) => [id, await firstRejects(file)] as const);
  return Object.fromEntries(await Promise.all(tables));
}

/** A glob stands for the folder that it starts in, and a member for its archive. */
const nearestExisting = (file: string): string => (fs.existsSync(file) ? file : nearestExisting(path.dirname(file)));

/** Subgraphs, code, ontologies, plugins and local inputs. The texts of the draft are left to be compared as texts. */
function filesOf(graph: Graph, { inputs, started, store }: Report, { codeTexts }: RunRequest): RunFile[] {
  const { cwd, nodes, plugins } = graph;
  const read = inputs.filter(({ bytes }) => bytes !== undefined);
  const folders = new Set(
    nodes.flatMap(({ document, params }) =>
      store.length > 0 || 'ontology' in params ? (document.ontologyFolder ?? []) : [],
    ),
  );
  const named = [
    ...nodes.flatMap(({ id, document, params }) => [
      document.file,
      params.file,
      read.some(({ node }) => node === id) && params.path,
    ]),
    ...[...folders].flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name))),
    ...plugins.map((url) => url.startsWith('file:') && fileURLToPath(url)),
    ...read.map(({ name }) => name),
  ].filter((file): file is string => typeof file === 'string' && !isUrl(file));
  const drafted = [graph.file, ...Object.keys(codeTexts).map((name) => path.resolve(cwd, name))];
  const files = named.map((file) => path.resolve(cwd, file)).filter((file) => !drafted.includes(file));
  return [...new Set(files.map(nearestExisting))].map((file) => ({
    file,
    name: projectNameOf(file, cwd),
    // The run's own outputs may have changed a folder.
    since: (fs.statSync(file).isDirectory() ? Date.now() : Date.parse(started)) + 1,
  }));
}

export async function run({ graph, options, emit }: TaskContext, request: RunRequest): Promise<RunResult> {
  const { isDry, plan } = request;
  const report = await runGraph(graph, {
    ...options,
    dryRun: isDry,
    onEvent: emit,
    beforeCommit: plan && ((outcome) => requireAsPlanned(graph, plan, outcome)),
  });
  return { report, rejects: await keptRejects(graph, report), files: filesOf(graph, report, request) };
}
