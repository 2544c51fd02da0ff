import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { duckdb, MILLION, writeGraph } from '../jobs.mjs';
import { finishline, generated, hold, inFolder, medians, remove, show } from '../measure.mjs';

const ROWS = Number(process.env.FINISHLINE_BENCH_ROWS ?? MILLION);
const CHANGED = 100;

const linesOf = (count, rowOf, header = 'id,name,seats') =>
  `${header}\n${Array.from({ length: count }, (_, row) => `${rowOf(row)}\n`).join('')}`;

/** Narrow objects, each of which keeps the line of a partner from a file in another order. */
async function joined() {
  const count = ROWS / 2;
  const file = (name, header, rowOf) =>
    generated(`sources-${name}-${count}.csv`, (path) => fs.writeFileSync(path, linesOf(count, rowOf, header)));
  const names = await file('names', 'id,name', (row) => `h${row},Hall ${row}`);
  const order = Array.from({ length: count }, (_, row) => [hash('md5', String(row)), row]).sort();
  const seats = await file('seats', 'id,seats', (row) => `h${order[row][1]},${row % 900}`);
  const graph = writeGraph('sources-join.json', {
    ontologies: 'sources-ontologies',
    nodes: [
      { id: 'names', action: 'readCSV', params: { path: names } },
      { id: 'seats', action: 'readCSV', params: { path: seats, columns: { seats: 'INT' } } },
      { id: 'both', action: 'Join', from: { left: 'names', right: 'seats' }, params: { on: ['id'] } },
      { id: 'save', action: 'writeObjects', from: 'both', params: { ontology: 'HALL', source: 'first' } },
    ],
  });
  remove('home', 'load.duckdb');
  const result = await finishline(graph);
  assert.equal(result.report.nodes.save.counts.added, count);
  show('half a million objects through a join', result);
  // What a store without claims and trails holds.
  const version = `1 AS since, 'PUBLIC' AS marking, '${names}' AS file, id[2:]::BIGINT + 2 AS line`;
  const rows = `SELECT ${version}, * FROM '${names}' JOIN '${seats}' USING (id) ORDER BY line`;
  await duckdb(`CREATE TABLE objects AS ${rows}`, 'load.duckdb');
  const [stored, plain] = ['home/store/objects.duckdb', 'load.duckdb'].map((name) => fs.statSync(inFolder(name)).size);
  hold('times the size of a table of their versions', stored / plain, { most: 1.5 });
}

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
  await joined();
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
