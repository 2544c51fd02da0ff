import path from 'node:path';
import { expect } from 'chai';
import { pipeline, project, root } from '../support/project.js';

/** Three nights of the sample, on made-up orders in a database that `create` makes. */
export function loadsOrdersNightly(create, timestamp) {
  it('takes new and late orders, changes, removals and a new column along', async () => {
    const folder = project();
    const { connection, sql } = await create(folder);
    const shop = connection.replace(/^sqlite:(.*)/, (_, file) => `sqlite:${folder.at(file)}`);
    async function night() {
      const flags = ['--var', `shop=${shop}`, '--var', 'out=out', '--report', 'report.json'];
      const { code, stderr } = await folder.cli(['run', path.join(root, 'graphs/nightly-orders.json'), ...flags]);
      expect(code, stderr).to.equal(0);
      const { changed, save, remove } = JSON.parse(folder.read('report.json')).nodes;
      return [changed.out, save.counts.inserted, save.counts.updated, remove.counts.removed];
    }

    await sql(`CREATE TABLE orders (id BIGINT PRIMARY KEY, status TEXT, total DECIMAL(9,2), updated_at ${timestamp}, deleted_at ${timestamp});
      INSERT INTO orders VALUES (1, 'paid', 19.90, '2024-03-01 09:00:00', NULL), (2, 'open', 5, '2024-03-01 23:55:00', NULL),
        (3, 'paid', 7.25, '2024-03-01 23:59:59.999999', NULL), (4, 'draft', 1, '2024-03-01 12:00:00', NULL)`);
    expect(await night()).to.eql([3, 3, 0, 0]);
    await sql(`ALTER TABLE orders ADD COLUMN coupon TEXT;
      UPDATE orders SET updated_at = '2024-03-02 08:00:00', deleted_at = '2024-03-02 08:00:00' WHERE id = 1;
      UPDATE orders SET updated_at = '2024-03-02 09:00:00', status = 'paid', coupon = '007' WHERE id = 2;
      INSERT INTO orders VALUES (5, 'paid', 3, '2024-03-01 23:58:00', NULL, NULL)`);
    expect(await night()).to.eql([3, 1, 1, 1]);
    expect(await night()).to.eql([0, 0, 0, 0]);
    const query = 'SELECT id, status, total, coupon FROM orders ORDER BY id';
    expect(await folder.rows(pipeline(['readSQL', { connection: 'sqlite:out/warehouse.db', query }]))).to.eql([
      { id: 2, status: 'paid', total: 5, coupon: '007' },
      { id: 3, status: 'paid', total: 7.25, coupon: null },
      { id: 5, status: 'paid', total: 3, coupon: null },
    ]);
  });
}
