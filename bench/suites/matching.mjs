import fs from 'node:fs';
import { duckdb, MILLION, referenceQuery, writeGraph } from '../jobs.mjs';
import { writePeople } from '../people.mjs';
import { cinemaRows, finishline, generated, hold, inFolder, medians, remove, show } from '../measure.mjs';

const ROWS = 100_000;
const COLUMNS = ['name', 'street', 'town', 'born'];

/** Three in four people of one list are in the other. With `isSkewed`, half of all share a surname, and half a town. */
async function matchJob(rows, isSkewed) {
  const nodes = [];
  for (const id of ['left', 'right']) {
    const name = `people-${rows}-${id}${isSkewed ? '-skewed' : ''}.csv`;
    const path = await generated(name, (file) => writePeople(file, { rows, isRight: id === 'right', isSkewed }));
    nodes.push({ id, action: 'readCSV', params: { path, columns: { born: 'DATE' } } });
  }
  nodes.push(
    { id: 'match', action: 'Match', from: { left: 'left', right: 'right' }, params: { on: COLUMNS, prefix: 'r_' } },
    { id: 'write', action: 'writeCSV', from: 'match', params: { path: 'matched.csv' } },
  );
  const graph = writeGraph(`match-${rows}-${isSkewed}.json`, { nodes });
  return async () => {
    remove('matched.csv');
    const result = await finishline(graph);
    const pairs = fs.readFileSync(inFolder('matched.csv'), 'utf8').split('\n').slice(1, -1);
    const right = pairs.map((line) => line.split(',')).filter((cells) => cells[0] === cells[1 + COLUMNS.length]).length;
    return { ...result, f1: (2 * right) / (pairs.length + 0.75 * rows) };
  };
}

export default async function () {
  const query = `COPY (${referenceQuery(await cinemaRows(MILLION))}) TO 'duckdb.csv'`;
  const { peer, even, skewed } = await medians({
    peer: () => duckdb(query),
    even: await matchJob(ROWS, false),
    skewed: await matchJob(ROWS, true),
  });
  show('DuckDB, the reference job', peer);
  show(`two lists of ${ROWS} rows`, even);
  hold('  times as long as DuckDB', even.seconds / peer.seconds, { most: 20 });
  hold('  F1', even.f1, { least: 0.98 });
  show('the same, where half share a surname and a town', skewed);
  hold('  times as long as without', skewed.seconds / even.seconds, { most: 2 });
  hold('  F1', skewed.f1, { least: 0.97 });

  const large = await (await matchJob(10 * ROWS, false))();
  show(`two lists of ${10 * ROWS} rows`, large);
  hold('  times as long as a tenth', large.seconds / even.seconds, { most: 15 });
  hold('  megabytes', large.megabytes, { most: 2000 });
  hold('  F1', large.f1, { least: 0.97 });
  remove('matched.csv', 'duckdb.csv');
}
