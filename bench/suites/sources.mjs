import assert from 'node:assert/strict';
import fs from 'node:fs';
import { MILLION, writeGraph } from '../jobs.mjs';
import { finishline, generated, hold, inFolder, medians, remove, show } from '../measure.mjs';

const ROWS = Number(process.env.FINISHLINE_BENCH_ROWS ?? MILLION);
const CHANGED = 100;

const linesOf = (count, rowOf) =>
  `id,name,seats\n${Array.from({ length: count }, (_, row) => `${rowOf(row)}\n`).join('')}`;

/** A few objects change, among a million that two sources describe and in a store that has nothing else. */
export default async function () {
  const properties = {
    id: { type: 'STRING' },
    name: { type: 'STRING', required: true },
    seats: { type: 'INT', min: 0 },
  };
  fs.mkdirSync(inFolder('sources-ontologies'), { recursive: true });
  writeGraph('sources-ontologies/hall.json', { name: 'HALL', key: 'id', sources: ['first', 'second'], properties });
  const graph = writeGraph('sources.json', {
    ontologies: 'sources-ontologies',
    variables: { input: { path: null }, source: null },
    nodes: [
      { id: 'read', action: 'readCSV', params: { path: '${input}', columns: { seats: 'INT' } } },
      { id: 'save', action: 'writeObjects', from: 'read', params: { ontology: 'HALL', source: '${source}' } },
    ],
  });
  remove('home', 'empty-home');
  for (const [source, most] of [
    ['second', 900],
    ['first', 700],
  ]) {
    const input = await generated(`sources-${source}-${ROWS}.csv`, (file) =>
      fs.writeFileSync(
        file,
        linesOf(ROWS, (row) => `h${row},Hall ${row},${row % most}`),
      ),
    );
    show(`a million claims of the source "${source}"`, await finishline(graph, { input, source }));
  }

  let seats = 1000;
  function change(...flags) {
    seats++;
    fs.writeFileSync(
      inFolder('few.csv'),
      linesOf(CHANGED, (row) => `h${row * (ROWS / CHANGED) + 7},Hall,${seats}`),
    );
    return finishline(graph, { input: 'few.csv', source: 'first' }, ...flags);
  }
  const { full, empty } = await medians(
    {
      full: () => change(),
      empty() {
        remove('empty-home');
        return change('--home', inFolder('empty-home'));
      },
    },
    5,
  );
  assert.deepEqual([full.report.nodes.save.counts.changed, empty.report.nodes.save.counts.added], [CHANGED, CHANGED]);
  show('100 objects among a million of two sources', full);
  show('100 objects in an empty store', empty);
  hold('times as long', full.seconds / empty.seconds, { most: 1.5 });
}
