import { expect } from 'chai';
import Libsql from 'libsql';
import { pipeline, project } from '../../support/project.js';
import { killAtEach, stepsOf } from './crash-rig.js';

const writing = (params) => ['writeSQL', { connection: 'sqlite:copy.db', ...params }];

const graph = {
  name: 'orders',
  nodes: pipeline(
    ['readSQL', { connection: 'sqlite:shop.db', query: 'SELECT * FROM orders', incremental: 'changed' }],
    writing({ table: 'orders', mode: 'append', newColumns: 'add' }),
    writing({ table: 'awaited', mode: 'remove', key: 'id' }),
  ),
};

describe('a run that moves a cursor, adds a column and removes rows', function () {
  this.timeout(600_000);

  it('leaves each row to be loaded exactly once, whichever step of the commit it is killed at', async () => {
    const original = project();
    const shop = new Libsql(original.at('shop.db'));
    shop.exec('CREATE TABLE orders (id INT, changed INT); INSERT INTO orders VALUES (1, 10), (2, 20)');
    new Libsql(original.at('copy.db')).exec('CREATE TABLE awaited (id INT); INSERT INTO awaited VALUES (3), (4), (5)');
    await original.succeeds(graph);
    shop.exec("ALTER TABLE orders ADD COLUMN note TEXT; INSERT INTO orders VALUES (3, 20, 'tie'), (4, 30, 'new')");
    const { steps, distinct, journalled } = await stepsOf(original);

    await killAtEach(original, steps, distinct, async (scratch, step, index) => {
      expect((await scratch.succeeds(graph)).nodes.n0.out, step).to.equal(index < journalled ? 2 : 0);
      const rowsOf = (query) => new Libsql(scratch.at('copy.db')).prepare(query).raw().all().flat();
      expect(rowsOf('SELECT id, note FROM orders ORDER BY id'), step).to.eql([1, null, 2, null, 3, 'tie', 4, 'new']);
      expect(rowsOf('SELECT id FROM awaited'), step).to.eql([5]);
    });
  });
});
