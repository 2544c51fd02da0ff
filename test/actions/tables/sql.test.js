import { expect } from 'chai';
import { project } from '../../support/project.js';
import { mistakesOf } from './graphs.js';

const cinemas = [
  { name: 'Rex', code: '01000', seats: 300 },
  { name: "Joe's", code: '1000', seats: 80 },
];

const graphOf = (query, { rows = cinemas, variables, before = [] } = {}) => ({
  name: 'test',
  variables,
  nodes: [
    { id: 'rows', action: 'InlineTable', params: { rows } },
    ...before,
    {
      id: 'query',
      action: 'SQL',
      from: { c: 'rows' },
      after: ['rows', ...before.map(({ id }) => id)],
      params: { query },
    },
  ],
});

const rowsOf = (query, options) => project().rows(graphOf(query, options));
const mistakeOf = async (query, options) => (await mistakesOf(graphOf(query, options)))[0];

describe('SQL', () => {
  it('passes values on unchanged and in order, nested ones too', async () => {
    const rows = [
      { code: '01000', nested: { a: 1, A: [2.5] }, empty: '' },
      { code: '1', nested: null, empty: null },
    ];
    expect(await rowsOf('FROM c; -- all', { rows })).to.eql(rows);
  });

  it('gives the sum of integers as an INT, and fails where that overflows', async () => {
    const graph = graphOf('SELECT sum(seats) AS n FROM c');
    graph.nodes.push({
      id: 'type',
      action: 'Select',
      from: 'query',
      params: { columns: { n: 'n', type: 'typeof(n)' } },
    });
    expect((await project().rows(graph))[0].n).to.equal(380);
    const error = await project().fails(graphOf('SELECT sum(9223372036854775807) AS n FROM c'));
    expect(error.message).to.contain('18446744073709551614 overflows INT');
  });

  it('binds variables as values', async () => {
    const variables = { who: "Joe's", attack: "' OR true --", least: '100' };
    const query = "SELECT name, $rows.out AS n, '$who' AS text FROM c WHERE name IN ($who, $attack) AND seats < $least";
    expect(await rowsOf(query, { variables })).to.eql([{ name: "Joe's", n: 2, text: '$who' }]);
  });

  it('knows the types of what other nodes publish', async () => {
    const values = { day: "DATE '2024-02-29'", text: "'x'", nothing: 'CAST(NULL AS STRING)', most: '1' };
    const before = [
      { id: 'one', action: 'InlineTable', params: { rows: [{ a: 1 }] } },
      { id: 'set', action: 'SetVariables', from: 'one', params: { values } },
    ];
    const query = 'SELECT $set.day + 1 AS day, $set.text AS text, $set.nothing AS nothing FROM c LIMIT $set.most';
    expect(await rowsOf(query, { before })).to.eql([{ day: '2024-03-01', text: 'x', nothing: null }]);
  });

  it('points at a mistake, past variables and wide characters', async () => {
    const mistake = await mistakeOf("SELECT 'é😀', $rows.out,\n  nmae FROM c");
    expect([mistake.at, mistake.hint]).to.eql(['nmae FROM c"', 'did you mean "name"?']);
    expect((await mistakeOf('SELECT 1 FROM cinemas')).hint).to.equal('the inputs are c');
    expect((await mistakeOf('SELECT name FROM c WHERE seats > > 1')).at).to.match(/^> /);
    expect((await mistakeOf('SELECT name, name FROM c')).code).to.equal('repeated-column');
  });

  it('refuses columns that differ in case alone', async () => {
    expect((await mistakeOf('FROM c', { rows: [{ name: 1, NAME: 2 }] })).message).to.contain('"name" and "NAME"');
  });

  it('takes one query, over its inputs alone', async () => {
    for (const query of [
      "FROM read_text('package.json')",
      "FROM glob('*')",
      "COPY c TO 'out.csv'",
      'SELECT 1; SET threads = 2',
      'WITH gone AS (DELETE FROM c RETURNING *) FROM gone',
      'WITH one AS (SELECT 1) DELETE FROM c',
      'SELECT 1) UNION (SELECT 2',
      'PIVOT c ON name USING sum(seats)',
    ]) {
      expect((await mistakeOf(query))?.code, query).to.equal('invalid-query');
    }
  });

  it('says where a query fails on a value', async () => {
    const error = await project().fails(graphOf('SELECT CAST(name AS INT) AS n FROM c'));
    expect(error.message).to.match(/graph\.json:\d+:\d+: Could not convert string 'Rex'/);
  });

  it("follows the run's clock", async () => {
    const query = `SELECT now() a, current_timestamp b, localtimestamp c, current_date d, today() e, localtime f,
      current_time g FROM c LIMIT 1`;
    const [row] = await project().rows(graphOf(query), { now: new Date('2024-02-29T13:05:09Z') });
    const [time, day] = ['2024-02-29T13:05:09Z', '2024-02-29'];
    expect(Object.values(row)).to.eql([time, time, time, day, day, '13:05:09', '13:05:09+00']);
  });
});
