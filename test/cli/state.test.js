import { expect } from 'chai';
import { sqliteFile } from '../support/database-files.js';
import { project } from '../support/project.js';

async function afterOneRun() {
  const folder = project({ 'in/1.csv': 'town\nLyon\n' });
  const { connection, sql } = sqliteFile(folder);
  sql('CREATE TABLE orders (id INT, changed INT); INSERT INTO orders VALUES (1, 10), (2, 20), (3, 30)');
  const graph = (query = 'SELECT * FROM orders') => [
    { id: 'orders', action: 'readSQL', params: { connection, query, incremental: 'changed' } },
    { id: 'files', action: 'readCSV', params: { path: 'in/*.csv', onlyNew: true } },
    { id: 'keys', action: 'InsertKey', from: 'files', params: { column: 'n', by: 'town', state: 'towns' } },
  ];
  await folder.succeeds(graph());
  const state = (...args) => folder.cli(['state', ...args]);
  const counts = async (query) =>
    Object.values((await folder.succeeds(graph(query))).nodes)
      .map(({ out }) => out)
      .sort();
  return { ...folder, graph, state, counts };
}

describe('finishline state', () => {
  it('shows cursors, read files and lasting numbers', async () => {
    const { state } = await afterOneRun();
    const { stdout } = await state();
    expect(stdout).to.match(/graph.json#orders .*"changed" has reached 30/);
    expect(stdout)
      .to.match(/graph.json#files .*1 file/)
      .and.to.match(/towns .*the next is 2/);
    expect(JSON.parse((await state('show', 'orders', '--json')).stdout)[0]).to.include({
      column: 'changed',
      last: '30',
    });
  });

  it('resets one state at a time, and no other', async () => {
    const { state, counts } = await afterOneRun();
    for (const which of ['graph.json', 'ordres']) expect((await state('reset', which)).code).to.equal(2);
    await state('reset', 'graph.json#orders');
    expect(await counts()).to.eql([0, 0, 3]);
    for (const which of ['files', 'towns']) await state('reset', which);
    expect(await counts()).to.eql([0, 1, 1]);
  });

  it('starts a cursor at a value after a reset, and the one that a variable names', async () => {
    const { state, counts, graph, write, succeeds, fails } = await afterOneRun();
    await state('reset', 'orders');
    await state('reset', 'orders', '--from', 'soon');
    expect((await fails(graph())).message).to.include('"changed" holds numbers, and the cursor was set to soon');
    await state('reset', 'orders', '--from', '30');
    expect(await counts()).to.eql([0, 0, 1]);

    const [orders] = graph();
    const named = { ...orders, params: { ...orders.params, state: 'orders-${shop}' } };
    const shops = { name: 'shops', variables: { shop: null }, nodes: [named] };
    write('graph.json', shops);
    expect((await state('reset', 'graph.json#order', '--from', '20', '--var', 'shop=a')).code).to.equal(2);
    await state('reset', 'graph.json', '--from', '20', '--var', 'shop=a');
    await state('reset', 'graph.json', '--from', '30', '--var', 'shop=b');
    const rowsOf = async (shop) => (await succeeds(shops, { variables: { shop } })).nodes.orders.out;
    expect([await rowsOf('a'), await rowsOf('b')]).to.eql([2, 1]);
  });

  it('moves a cursor to a value, and lets one hold for a changed query', async () => {
    const { state, counts, fails, graph } = await afterOneRun();
    expect((await state('reset', 'orders', '--from', '0 OR 1')).code).to.equal(2);
    await state('reset', 'orders', '--from', '20');
    expect(await counts()).to.eql([0, 0, 2]);
    const query = 'SELECT * FROM orders WHERE id > 0';
    expect((await fails(graph(query))).hint).to.include('finishline state keep orders');
    await state('keep', 'orders');
    expect(await counts(query)).to.eql([0, 0, 0]);
    expect((await fails(graph())).code).to.equal('changed-source');
  });
});
