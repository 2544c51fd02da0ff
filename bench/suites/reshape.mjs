import assert from 'node:assert/strict';
import fs from 'node:fs';
import { duckdb, MILLION, writeGraph } from '../jobs.mjs';
import { cinemaRows, finishline, inFolder, medians, show } from '../measure.mjs';

const columns = { nb_screens: 'INT', capacity: 'INT' };

/** Each has a step, the columns that are written, and the query of `t` that gives the same rows. */
const jobs = {
  window: [
    ['Window', { by: ['com_insee'], order: ['osm_id'], columns: { sofar: 'sum(capacity)', place: 'rank()' } }],
    ['osm_id', 'sofar', 'place'],
    'SELECT osm_id, sum(capacity) OVER w sofar, rank() OVER w place FROM t WINDOW w AS (PARTITION BY com_insee ORDER BY osm_id)',
  ],
  pivot: [
    ['Pivot', { by: ['com_insee'], names: 'wheelchair', value: 'sum(capacity)' }],
    ['com_insee', 'yes', 'limited'],
    "SELECT com_insee, yes, limited FROM (PIVOT (FROM t WHERE wheelchair IS NOT NULL) ON wheelchair IN ('yes', 'limited') USING sum(capacity) GROUP BY com_insee)",
  ],
  unpivot: [
    ['Unpivot', { keep: ['osm_id'], columns: Object.keys(columns) }],
    ['osm_id', 'name', 'value'],
    'FROM (SELECT osm_id, nb_screens, capacity FROM t) UNPIVOT INCLUDE NULLS (value FOR name IN (nb_screens, capacity))',
  ],
  validate: [
    ['Validate', { rules: { seated: 'capacity >= 0' }, allowNull: true, unique: ['osm_id'] }],
    ['osm_id'],
    'SELECT DISTINCT osm_id FROM t WHERE coalesce(capacity >= 0, true)',
  ],
};

const linesOf = (name) => fs.readFileSync(inFolder(name), 'latin1').split('\n').sort().join('\n');

export default async function reshape() {
  const input = await cinemaRows(MILLION);
  const table = `read_csv('${input}', all_varchar = true, types = {nb_screens: 'bigint', capacity: 'bigint'})`;
  for (const [name, [step, written, query]] of Object.entries(jobs)) {
    const steps = [
      ['readCSV', { path: input, columns }],
      ...(name === 'pivot' ? [['Filter', { where: 'wheelchair IS NOT NULL' }]] : []),
      step,
      ['Select', { columns: written }],
      ['writeCSV', { path: 'out.csv' }],
    ];
    const nodes = steps.map(([action, params], at) => ({
      id: `n${at}`,
      action,
      from: at > 0 ? `n${at - 1}` : undefined,
      params,
    }));
    const { ours, peer } = await medians({
      ours: () => finishline(writeGraph('reshape.json', { nodes })),
      peer: () => duckdb(`COPY (WITH t AS (FROM ${table}) ${query}) TO 'peer.csv'`),
    });
    assert.ok(linesOf('out.csv') === linesOf('peer.csv'), `the outputs of ${name} differ`);
    show(name, ours);
    show('  DuckDB', peer);
  }
}
