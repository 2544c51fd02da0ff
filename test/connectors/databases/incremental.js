import { expect } from 'chai';
import { pipeline } from '../../support/project.js';
import { projectWith, rejectsOf } from './engine.js';

/** A project with the table `orders (id, changed)`. `night` gives the ids that a run reads. */
export async function ordersWith(create, type, params) {
  const folder = await projectWith(create, `CREATE TABLE orders (id BIGINT, changed ${type})`);
  const graph = ({ query = 'SELECT * FROM orders', ...more } = {}) =>
    pipeline(folder.reading(query, { incremental: 'changed', ...params, ...more }));
  return {
    ...folder,
    graph,
    add: (values) => folder.sql(`INSERT INTO orders (id, changed) VALUES ${values}`),
    night: async (more, options) => (await folder.rows(graph(more), options)).map(({ id }) => id).sort(),
  };
}

/** How `incremental` behaves on every engine. */
export function readsNewRowsAlike(create, { timestamp = 'TIMESTAMP', caseless }) {
  it('gives each row once: late ties, twins, changed rows and those without a value', async () => {
    const { add, night, sql } = await ordersWith(create, 'BIGINT');
    expect(await night()).to.eql([]);
    await add('(1, 10), (2, 20), (2, 20), (3, NULL)');
    expect(await night()).to.eql([1, 2, 2, 3]);
    expect(await night()).to.eql([]);
    await add('(2, 20), (4, 20), (5, NULL)');
    expect(await night()).to.eql([2, 4, 5]);
    await sql('UPDATE orders SET changed = 30 WHERE id IN (1, 3)');
    expect(await night()).to.eql([1, 3]);
    expect(await night()).to.eql([]);
  });

  for (const [type, values, from] of [
    ['BIGINT', '(1, 9), (2, 10), (3, 100)', '10'],
    [
      timestamp,
      "(1, '2024-02-28 23:00:00'), (2, '2024-02-29 12:00:00'), (3, '2024-03-02 00:00:00')",
      '2024-02-29T08:00:00+02:00',
    ],
    ['VARCHAR(8)', "(1, '20240228'), (2, '20240229'), (3, '20240302')", '20240229'],
  ]) {
    it(`starts a first run from a value of a ${type}`, async () => {
      const folder = await ordersWith(create, type);
      await folder.add(values);
      folder.write('graph.json', { name: 'test', nodes: folder.graph() });
      expect((await folder.cli(['state', 'reset', 'graph.json', '--from', from])).code).to.equal(0);
      expect([await folder.night(), await folder.night()]).to.eql([[2, 3], []]);
    });
  }

  it('asks the database only for the rows from the cursor on', async () => {
    const folder = await ordersWith(create, 'BIGINT');
    await folder.add('(1, 10), (2, 20), (3, 30)');
    await folder.night();
    await folder.add('(4, 40)');
    expect((await folder.succeeds(folder.graph())).nodes.n0).to.deep.include({ out: 1, counts: { old: 1 } });
  });

  for (const [type, low, high, higher] of [
    ['BIGINT', '9007199254740992', '9007199254740993', '9007199254740994'],
    [
      'DECIMAL(30,10)',
      "'12345678901234567890.0000000001'",
      "'12345678901234567890.0000000002'",
      "'12345678901234567891'",
    ],
    ['FLOAT', '0.1', '0.7', '0.9'],
    ['DOUBLE PRECISION', '0.1', '0.30000000000000004', '0.4'],
    [timestamp, "'2024-02-29 13:05:09.000001'", "'2024-02-29 13:05:09.000002'", "'2024-02-29 13:05:09.000003'"],
    ['DATE', "'2024-02-28'", "'2024-02-29'", "'2024-03-01'"],
    ['VARCHAR(20)', "'a'", "'it''s'", "'z'"],
  ]) {
    it(`keeps every digit of a ${type}`, async () => {
      const stored = type.startsWith('DECIMAL') ? (create.longDecimal ?? type) : type;
      const { add, night } = await ordersWith(create, stored);
      await add(`(1, ${low}), (2, ${high})`);
      expect(await night()).to.eql([1, 2]);
      await add(`(3, ${high})`);
      expect(await night()).to.eql([3]);
      await add(`(4, ${high}), (5, ${higher})`);
      expect(await night()).to.eql([4, 5]);
      expect(await night()).to.eql([]);
    });
  }

  it("orders texts by the column's collation", async () => {
    const { add, night } = await ordersWith(create, caseless);
    await add("(1, 'a'), (2, 'b')");
    expect(await night()).to.eql([1, 2]);
    await add("(3, 'B'), (4, 'C')");
    expect(await night()).to.eql([3, 4]);
    await add("(5, 'd')");
    expect(await night()).to.eql([5]);
    expect(await night()).to.eql([]);
  });

  it('stops where a text only seems to rise', async () => {
    const counter = await ordersWith(create, 'VARCHAR(20)');
    await counter.add("(1, 'A-9')");
    await counter.night();
    await counter.add("(2, 'A-10')");
    expect((await counter.fails(counter.graph())).message).to.include('"A-10" sorts before "A-9"');
    await counter.sql("UPDATE orders SET changed = '31/01/2024'");
    expect((await counter.fails(counter.graph(), { home: counter.at('other') })).code).to.equal('unordered-values');
  });

  it('finds late rows within the overlap, and repeats none when that grows', async () => {
    const { add, night } = await ordersWith(create, timestamp, { overlap: '10 minutes' });
    await add("(1, '2024-03-01 11:00:00'), (2, '2024-03-01 11:55:00'), (3, '2024-03-01 12:00:00')");
    expect(await night()).to.eql([1, 2, 3]);
    await add("(4, '2024-03-01 11:50:00'), (2, '2024-03-01 11:55:00'), (9, '2024-03-01 11:49:59')");
    expect(await night()).to.eql([2, 4]);
    for (let time = 0; time < 2; time++) expect(await night({ overlap: '1 day' })).to.eql([]);
  });

  it('lets no time in the future hide the rows that come before it', async () => {
    const { add, night } = await ordersWith(create, timestamp);
    await add("(1, '2024-03-01 11:00:00'), (2, '2924-03-01 11:00:00')");
    expect(await night()).to.eql([1, 2]);
    await add("(3, '2024-03-02 11:00:00')");
    expect(await night()).to.eql([3]);
  });

  it('repeats no row when the table gains a column, and asks when it loses one', async () => {
    const folder = await ordersWith(create, 'BIGINT');
    await folder.add('(1, 10)');
    await folder.night();
    await folder.sql('ALTER TABLE orders ADD COLUMN note INT DEFAULT 7');
    await folder.add('(2, 10)');
    expect(await folder.night()).to.eql([2]);
    expect(await folder.night()).to.eql([]);
    expect((await folder.fails(folder.graph({ query: 'SELECT id, changed FROM orders' }))).code).to.equal(
      'changed-source',
    );
  });

  it("keeps the query's variables and its order", async () => {
    const folder = await ordersWith(create, 'BIGINT');
    const query = 'SELECT id, changed FROM orders WHERE id > $least ORDER BY id DESC -- newest first';
    const graph = { name: 'test', variables: { least: 1 }, nodes: folder.graph({ query }) };
    await folder.add('(1, 10), (2, 10), (3, 30)');
    expect((await folder.rows(graph)).map(({ id }) => id)).to.eql([3, 2]);
    await folder.add('(4, 50), (5, 40), (0, 60)');
    expect((await folder.rows(graph)).map(({ id }) => id)).to.eql([5, 4]);
  });

  it('rejects a bad row once', async () => {
    const folder = await ordersWith(create, 'BIGINT');
    await folder.add('(1, 10), (300, 10)');
    const bad = { ...rejectsOf('n0'), params: { path: 'bad.jsonl', append: true } };
    const graph = [...folder.graph({ columns: { id: 'DECIMAL(2,0)' } }), bad];
    expect((await folder.succeeds(graph)).nodes.n0).to.include({ out: 1, rejected: 1 });
    expect((await folder.succeeds(graph)).nodes.n0).to.include({ out: 0, rejected: 0 });
  });
}
