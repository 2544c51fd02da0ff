import { expect } from 'chai';
import { tablesNamedIn, wordsOf } from '../../../src/actions/databases/query-outline.ts';
import { builtins } from '../../../src/builtins.ts';
import { loadGraphs } from '../../../src/runtime/graphs/load.ts';
import { orderGraphs } from '../../../src/runtime/graphs/order.ts';
import { sqliteFile } from '../../support/database-files.js';
import { pipeline, project } from '../../support/project.js';

const rows = ['InlineTable', { rows: [{ id: 1 }] }];
const graph = (...steps) => ({ nodes: pipeline(...steps) });
const connection = 'sqlite:my data?.db';
const reading = (query) => ['readSQL', { connection, query }];
const writing = (table, more) => ['writeSQL', { connection, table, mode: 'append', ...more }];
const ontology = (name, more = {}, properties = {}) => ({
  [`ontologies/${name}.json`]: {
    name,
    ...(!more.extends && { key: 'id' }),
    properties: { ...(!more.extends && { id: { type: 'INT' } }), ...properties },
    ...more,
  },
});

async function orderIn(folder, targets = ['.']) {
  const { turns, cycles } = await orderGraphs(await loadGraphs(builtins(), targets, { cwd: folder.folder }));
  return cycles[0]?.message ?? turns.map(({ graph }) => graph.name).join('');
}

/** Whether `b` must go before `a`. */
const waits = async (a, b, files) => (await orderIn(project({ 'a.json': a, 'b.json': b, ...files }))) === 'ba';

describe('the order of several graphs', () => {
  for (const [read, written, expected, more] of [
    ['out/x.csv', './out/../out/x.csv', true],
    ['out/*.csv', 'out/x.csv', true],
    ['**/x*.csv', 'out/2024/x1.csv', true],
    ['out/*.csv', 'out/x.json', false],
    ['out/*.csv', 'out/old/x.csv', false],
    ['out/7.csv', 'out/{id}.csv', true, { partitionBy: ['id'] }],
    ['out.zip/*.csv', 'out.zip', true],
    ['s3://made-up/in/*.csv', 's3://made-up/in/x.csv', true],
    ['-', '-', false],
  ]) {
    it(`${expected ? 'puts' : 'does not put'} the writer of ${written} before the reader of ${read}`, async () => {
      const writer = graph(rows, ['writeCSV', { path: written, ...more }]);
      expect(await waits(graph(['readCSV', { path: read }]), writer)).to.equal(expected);
    });
  }

  it('follows streams, templates and the files that ingestAndStoreFiles is given', async () => {
    const stream = graph(['openStream', { path: 'x.txt' }]);
    expect(await waits(graph(rows, ['Template', { file: 'x.txt', format: 'text', column: 'text' }]), stream)).to.equal(
      true,
    );
    const ingest = graph(['InlineTable', { rows: [{ C1: 'x.txt', C2: 'TOWN' }] }], ['ingestAndStoreFiles']);
    expect(await waits(ingest, stream)).to.equal(true);
    expect(await waits(graph(['readObjects', { ontology: 'town' }]), ingest)).to.equal(true);
  });

  it('finds the tables in a query', () => {
    const namesIn = (query) =>
      tablesNamedIn(wordsOf(query)).map(({ schema, name }) => [schema ?? [], name].flat().join('.'));
    expect(
      namesIn('SELECT a, b FROM c, "D e" x LEFT JOIN s.f ON g = h, i WHERE j IN (SELECT k, l FROM m) ORDER BY n, o'),
    ).to.eql(['c', 'D e', 's.f', 'i', 'm']);
    expect(
      namesIn("WITH a AS (SELECT 'FROM z' FROM a), b AS (SELECT 1) SELECT * FROM (b JOIN c USING (d, e)), a -- FROM y"),
    ).to.eql(['a', 'c']);
  });

  it('follows tables by name before they exist, and through views and triggers once they do', async () => {
    const writer = graph(rows, writing('Orders'));
    expect(await waits(graph(reading('SELECT * FROM main.orders')), writer)).to.equal(true);
    expect(
      await waits(graph(['readSQL', { connection, file: 'q.sql' }]), writer, { 'q.sql': 'SELECT 1 FROM orders' }),
    ).to.equal(true);
    expect(await waits(graph(reading('SELECT orders FROM days')), writer)).to.equal(false);
    expect(
      await waits(graph(['readSQL', { connection: 'sqlite:other.db', query: 'SELECT * FROM orders' }]), writer),
    ).to.equal(false);
    for (const [table, expected] of Object.entries({ recent: 'ba', log: 'ba', days: 'ab' })) {
      const folder = project({ 'a.json': graph(reading(`SELECT * FROM ${table}`)), 'b.json': writer });
      sqliteFile(folder).sql(`CREATE TABLE orders (id); CREATE TABLE log (id); CREATE TABLE days (id);
        CREATE VIEW recent AS SELECT * FROM orders;
        CREATE TRIGGER noting AFTER INSERT ON orders BEGIN INSERT INTO log VALUES (new.id); END`);
      expect(await orderIn(folder), table).to.equal(expected);
    }
  });

  it('follows ontologies, their ancestors and their links', async () => {
    const files = {
      ...ontology('PLACE'),
      ...ontology('TOWN', { extends: 'PLACE' }),
      ...ontology('SHOP', {}, { place: { type: 'INT', link: 'PLACE' } }),
    };
    const [read, write] = [
      (name) => ['readObjects', { ontology: name }],
      (name) => ['writeObjects', { ontology: name }],
    ];
    expect(await waits(graph(read('PLACE')), graph(rows, write('TOWN')), files)).to.equal(true);
    expect(await waits(graph(rows, write('SHOP')), graph(rows, write('TOWN')), files)).to.equal(true);
    expect(await waits(graph(read('TOWN')), graph(rows, write('SHOP')), files)).to.equal(false);
    // A link gives way to what a graph really reads.
    expect(await waits(graph(read('SHOP'), write('TOWN')), graph(rows, write('SHOP')), files)).to.equal(true);
  });

  it('keeps the given order where the data says nothing, and runs each graph once', async () => {
    const writer = graph(rows, writing('orders'));
    expect(await orderIn(project({ 'a.json': writer, 'b.json': writer, 'c.json': writer }), ['c.json', '.'])).to.equal(
      'cab',
    );
  });

  it('names each step of a cycle, and sees none in a graph that reads its own output', async () => {
    const copy = (from, to) => graph(['readCSV', { path: from }], ['writeCSV', { path: to }]);
    expect(await orderIn(project({ 'a.json': copy('x', 'y'), 'b.json': copy('y', 'x') }))).to.include(
      'a.json reads x, which b.json writes; b.json reads y, which a.json writes',
    );
    const own = graph(
      rows,
      ['writeCSV', { path: 'x' }],
      ['readCSV', { path: 'x' }, { from: undefined, after: ['n1'] }],
    );
    expect(await orderIn(project({ 'a.json': own, 'b.json': own, 'c.json': copy('z', 'z') }))).to.equal('abc');
  });

  it('takes from a folder only what can run', async () => {
    const folder = project({
      'a.json': graph(['Subgraph', { file: 'source.json' }]),
      'source.json': { ...graph(rows), outputs: { out: 'n0' } },
      'step.json': { inputs: ['in'], nodes: [{ id: 'n', action: 'logRows', from: 'in' }] },
      'a.test.json': graph(rows),
      'data.json': { nodes: [1, 2] },
      'old/b.json': graph(rows),
    });
    expect(await orderIn(folder)).to.equal('a');
  });
});
