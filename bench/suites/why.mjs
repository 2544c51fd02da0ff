import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { MILLION, writeGraph } from '../jobs.mjs';
import { cli, finishline, generated, hold, inFolder, medians, node, remove, show } from '../measure.mjs';

const list = (name, header, rowOf) =>
  generated(`why-${name}.csv`, (file) =>
    fs.writeFileSync(file, `${header}\n${Array.from({ length: MILLION }, (_, row) => `${rowOf(row)}\n`).join('')}`),
  );

/** Two sources of a million claims each. One is a join, so each of its claims has a trail. */
export default async function () {
  const halls = await list('halls', 'id,name,seats', (row) => `h${row},Hall ${row},${row % 900}`);
  const names = await list('names', 'id,name', (row) => `h${row},HALL ${row}`);
  const seats = await list('seats', 'id,seats', (row) => `h${MILLION - 1 - row},${row % 700}`);
  const properties = { id: { type: 'STRING' }, name: { type: 'STRING' }, seats: { type: 'INT' } };
  fs.mkdirSync(inFolder('why-ontologies'), { recursive: true });
  writeGraph('why-ontologies/hall.json', { name: 'HALL', key: 'id', sources: ['joined', 'plain'], properties });
  const read = (id, path, columns = { seats: 'INT' }) => ({ id, action: 'readCSV', params: { path, columns } });
  const graphOf = (source, ...nodes) =>
    writeGraph(`why-${source}.json`, {
      ontologies: 'why-ontologies',
      nodes: [...nodes, { id: 'save', action: 'writeObjects', from: source, params: { ontology: 'HALL', source } }],
    });
  const plain = graphOf('plain', read('plain', halls));
  const join = { id: 'joined', action: 'Join', from: { left: 'names', right: 'seats' }, params: { on: ['id'] } };
  const joined = graphOf('joined', read('names', names, {}), read('seats', seats), join);
  remove('home');
  show('the first source', await finishline(plain));
  show('the second source, through a join', await finishline(joined));

  const key = `h${MILLION / 2}`;
  const { why, check } = await medians({
    why: () => node(cli, 'store', 'why', 'HALL', key, 'seats'),
    check: () => node(cli, 'check', joined),
  });
  const printed = execFileSync(process.execPath, [
    cli,
    'store',
    'why',
    'HALL',
    key,
    'seats',
    '--json',
    '--home',
    inFolder('home'),
  ]);
  const lines = JSON.parse(printed).claims.map(({ origins }) => origins.map(({ line }) => line));
  assert.deepEqual(lines, [[MILLION / 2 + 1], [MILLION / 2 + 2]]);
  show('store why', why);
  show('check', check);
  hold('times as long as check', why.seconds / check.seconds, { most: 3 });
}
