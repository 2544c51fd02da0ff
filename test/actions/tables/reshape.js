import fs from 'node:fs/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import { builtins } from '../../../src/builtins.ts';
import { loadGraphWith } from '../../../src/graph/load/load.ts';
import { run } from '../../../src/runtime/run.ts';
import { pipeline, project } from '../../support/project.js';

const nullable = (values) => fc.option(values, { freq: 6 });

/** Few different values, so that groups and ties are common. */
export const someRows = fc.array(
  fc.record({
    g: nullable(fc.constantFrom('a', 'b', 'A', 'é')),
    k: nullable(fc.integer({ min: 0, max: 4 })),
    x: nullable(fc.integer({ min: -9, max: 9 })),
    y: nullable(fc.integer({ min: -20, max: 20 }).map((quarters) => quarters / 4)),
  }),
  { minLength: 1, maxLength: 40, size: 'max' },
);

/** The rows that `step` gives, and those that DuckDB gives for `query`. It calls them `t`, and `n` numbers them. */
export async function besideDuckDb(rows, step, query, others = []) {
  const folder = project({ 'in.json': rows.map((row, n) => ({ n, ...row })) });
  const columns = { n: 'INT', g: 'STRING', k: 'INT', x: 'INT', y: 'DOUBLE' };
  const reader = ['readJSON', { path: 'in.json', columns }];
  const sql = ['SQL', { query }, { from: { t: 'n0' } }];
  return [
    await folder.rows(pipeline(reader, step, ...others), { port: 'n1' }),
    await folder.rows(pipeline(reader, sql)),
  ];
}

export const onSomeRows = (property, numRuns = 8) =>
  fc.assert(fc.asyncProperty(someRows, property), { seed: 18, numRuns });

/** Rows whose marking is the column `m`. */
export const marked = (rows) => [
  'InlineTable',
  { rows: rows.map(({ m = 'PUBLIC', ...row }) => ({ ...row, _marking: m })) },
];

/** The labels of each row that leaves the last node. */
export async function labelsOf(nodes) {
  const labels = [];
  const onBatch = (_, { origins }) =>
    labels.push(
      ...origins.lines.map((_, row) => (Array.isArray(origins.labels) ? origins.labels[row] : (origins.labels ?? ''))),
    );
  await project().succeeds(nodes, { watch: { ports: [nodes.at(-1).id], onBatch } });
  return labels;
}

/** A node that takes the bad rows of another. */
export const rejectsOf = (id) => ['Select', { columns: ['_error', '_source'] }, { from: `${id}.rejects` }];

/** The file that a step makes of a CSV text in `memory` megabytes, which may be far fewer than a graph can ask for. */
async function writtenWithin(memory, text, columns, step, port = 'n1') {
  const registry = builtins();
  const actions = registry.actions.map((action) =>
    action.name === step[0]
      ? { ...action, prepare: (params, context) => action.prepare({ ...params, memory }, context) }
      : action,
  );
  const nodes = pipeline(['readCSV', { path: 'in.csv', columns }], step, [
    'writeCSV',
    { path: 'out.csv' },
    { from: port },
  ]);
  const folder = project({ 'in.csv': text, 'graph.json': { nodes } });
  const graph = await loadGraphWith({ ...registry, actions }, folder.at('graph.json'), { cwd: folder.folder });
  const appendFile = fs.appendFile;
  let usedDisk = false;
  fs.appendFile = (file, ...rest) => ((usedDisk ||= /rows-[^/]*$/.test(file)), appendFile(file, ...rest));
  const report = await run(graph, { home: folder.home, threads: 1 }).finally(() => (fs.appendFile = appendFile));
  expect(report.diagnostics).to.eql([]);
  return { text: folder.read('out.csv'), usedDisk };
}

/** Gives the text that the step writes, which must be the same in memory and on disk. */
export async function sameOnDisk(...args) {
  const [roomy, cramped] = [await writtenWithin(256, ...args), await writtenWithin(0.25, ...args)];
  expect([roomy.usedDisk, cramped.usedDisk]).to.eql([false, true]);
  expect(cramped.text === roomy.text, 'the same text').to.equal(true);
  return cramped.text;
}
