import { expect } from 'chai';
import { mariadbDatabases } from '../../support/mariadb.js';
import { postgresDatabases } from '../../support/postgres.js';
import { pipeline, project } from '../../support/project.js';
import { killAtEach, stepsOf } from './crash-rig.js';

for (const [engine, databases] of Object.entries({ PostgreSQL: postgresDatabases, MariaDB: mariadbDatabases })) {
  describe(`a run that moves a cursor, adds a column and removes rows in ${engine}`, function () {
    this.timeout(600_000);
    const create = databases();

    it('leaves each row to be loaded exactly once, whichever lasting change it is killed before or after', async () => {
      const [shop, copy, original] = [await create(), await create(), project()];
      const writing = (params) => ['writeSQL', { connection: copy.connection, ...params }];
      const nodes = pipeline(
        ['readSQL', { connection: shop.connection, query: 'SELECT * FROM orders', incremental: 'changed' }],
        writing({ table: 'orders', mode: 'append', newColumns: 'add' }),
        writing({ table: 'awaited', mode: 'remove', key: 'id' }),
      );
      const graph = { name: 'orders', nodes };
      await shop.sql('CREATE TABLE orders (id INT, changed INT); INSERT INTO orders VALUES (1, 10), (2, 20)');
      await copy.sql('CREATE TABLE awaited (id INT); INSERT INTO awaited VALUES (3), (4), (5)');
      await original.succeeds(graph);
      await shop.sql(
        "ALTER TABLE orders ADD COLUMN note TEXT; INSERT INTO orders VALUES (3, 20, 'tie'), (4, 30, 'new')",
      );
      const { steps, journalled } = await stepsOf(original);
      // The copies of the project share the one database.
      const undoSecond = () =>
        copy.sql(
          'DELETE FROM orders WHERE id > 2; ALTER TABLE orders DROP COLUMN note; INSERT INTO awaited VALUES (3), (4)',
        );
      await undoSecond();
      const lasting = /^(?:\w+ (?:ALTER TABLE|COMMIT)|rename )/;
      const near = [...steps.keys()].filter((at) => lasting.test(steps[at]) || lasting.test(steps[at - 1]));
      expect(near.filter((at) => at >= journalled && /COMMIT/.test(steps[at]))).not.to.eql([]);

      async function inspect(scratch, step, index) {
        expect((await scratch.succeeds(graph)).nodes.n0.out, step).to.equal(index < journalled ? 2 : 0);
        const rowsOf = async (query) =>
          (await project().rows(pipeline(['readSQL', { connection: copy.connection, query }]))).flatMap(Object.values);
        const orders = await rowsOf('SELECT id, note FROM orders ORDER BY id');
        expect(orders, step).to.eql([1, null, 2, null, 3, 'tie', 4, 'new']);
        expect(await rowsOf('SELECT id FROM awaited'), step).to.eql([5]);
        await undoSecond();
      }
      await killAtEach(original, steps, near, inspect, 1);
    });
  });
}
