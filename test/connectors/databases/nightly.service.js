import { expect } from 'chai';
import pg from 'pg';
import { duckdbFile, sqliteFile } from '../../support/database-files.js';
import { connected, mariadbDatabases } from '../../support/mariadb.js';
import { postgresDatabases } from '../../support/postgres.js';
import { pipeline } from '../../support/project.js';
import { addsColumnsAlike, removesAlike } from './changing.js';
import { FILMS, projectWith } from './engine.js';
import { ordersWith, readsNewRowsAlike } from './incremental.js';

/** `open` gives a connection of its own, with `query` and `end`. */
function waitsForOpenTransactions(create, open) {
  it('loses no row that commits after a higher one was read', async () => {
    const folder = await ordersWith(create, 'BIGINT');
    const slow = await open(folder.connection);
    await folder.add('(1, 1)');
    await folder.night();
    await slow.query('BEGIN; INSERT INTO orders VALUES (2, 2)');
    await folder.add('(3, 3)');
    expect(await folder.night()).to.eql([3]);
    await slow.query('COMMIT; BEGIN; INSERT INTO orders VALUES (4, 4)');
    await folder.add('(5, 5)');
    expect(await folder.night()).to.eql([2, 5]);
    await slow.query('COMMIT');
    await slow.end();
    // Though some transaction was open in each run, the cursor has moved on to 3.
    expect((await folder.succeeds(folder.graph())).nodes.n0).to.deep.include({ out: 1, counts: { old: 2 } });
    expect(await folder.night()).to.eql([]);
  });
}

describe('a nightly load on PostgreSQL', () => {
  const create = postgresDatabases();
  async function open(connectionString) {
    const client = new pg.Client({ connectionString });
    await client.connect();
    return client;
  }
  readsNewRowsAlike(create, { timestamp: 'timestamptz', caseless: 'text COLLATE "und-x-icu"' });
  removesAlike(create);
  addsColumnsAlike(create);
  waitsForOpenTransactions(create, open);

  const targets = { PostgreSQL: create, MariaDB: mariadbDatabases(), SQLite: sqliteFile, DuckDB: duckdbFile };
  for (const [engine, createTarget] of Object.entries(targets)) {
    it(`makes columns in ${engine} for a bare numeric that take more decimals in a later night`, async () => {
      const folder = await projectWith(create, 'CREATE TABLE orders (id int, price numeric)');
      const { connection } = await createTarget(folder);
      const night = (columns) =>
        pipeline(
          folder.reading('SELECT * FROM orders', { incremental: 'id' }),
          ['Calculator', { columns }],
          ['writeSQL', { connection, table: 'copy', mode: 'append', newColumns: 'add' }],
        );
      for (const [values, columns] of [
        ['(1, 19.9)', { more: 'price + 1' }],
        ['(2, 0.25)', { more: 'price + 1', added: 'coalesce(price, 0)' }],
        ['(3, 0.123456)', { more: 'price + 1', added: 'coalesce(price, 0)' }],
      ]) {
        await folder.sql(`INSERT INTO orders VALUES ${values}`);
        await folder.succeeds(night(columns));
      }
      expect(await folder.rows(pipeline(['readSQL', { connection, query: 'SELECT * FROM copy ORDER BY id' }]))).to.eql([
        { id: 1, price: 19.9, more: 20.9, added: null },
        { id: 2, price: 0.25, more: 1.25, added: 0.25 },
        { id: 3, price: 0.123456, more: 1.123456, added: 0.123456 },
      ]);
      const again = night({ more: 'price + 1', added: 'if(id > 1, price, NULL)' });
      expect((await folder.fails(again, { home: folder.at('other') })).code).to.equal('lost-state');
    });
  }

  it('loses no row of a transaction that had only begun, whose now() is its start', async () => {
    const folder = await ordersWith(create, 'timestamptz');
    const slow = await open(folder.connection);
    await slow.query('BEGIN; SELECT now()');
    await folder.add('(1, now())');
    expect(await folder.night()).to.eql([1]);
    await slow.query('INSERT INTO orders VALUES (2, now()); COMMIT');
    await slow.end();
    expect(await folder.night()).to.eql([2]);
  });

  it('sees the open transactions of others as a user who may only read', async () => {
    const folder = await ordersWith(create, 'bigserial');
    const reader = Object.assign(new URL(folder.connection), {
      username: `reader_${process.pid}`,
      password: 'made-up',
    });
    await folder.sql(`CREATE USER ${reader.username} PASSWORD 'made-up'; GRANT SELECT ON orders TO ${reader.username}`);
    const slow = await open(folder.connection);
    try {
      await slow.query("BEGIN; SELECT nextval('orders_changed_seq')");
      await folder.add('(2, DEFAULT)');
      expect(await folder.night({ connection: reader.href })).to.eql([2]);
      await slow.query("INSERT INTO orders VALUES (1, currval('orders_changed_seq')); COMMIT");
      expect(await folder.night({ connection: reader.href })).to.eql([1]);
    } finally {
      await slow.end();
      await folder.sql(`DROP OWNED BY ${reader.username}; DROP USER ${reader.username}`);
    }
  });
});

describe('a nightly load on MariaDB', () => {
  const create = mariadbDatabases();
  readsNewRowsAlike(create, { timestamp: 'DATETIME(6)', caseless: 'VARCHAR(9) CHARACTER SET latin1' });
  removesAlike(create);
  addsColumnsAlike(create);
  waitsForOpenTransactions(create, connected);

  it('finds before the commit that it may not add a column', async () => {
    const folder = await projectWith(create, FILMS);
    const url = Object.assign(new URL(folder.connection), { username: `writer_${process.pid}`, password: 'made-up' });
    await folder.sql(`CREATE USER ${url.username} IDENTIFIED BY 'made-up';
      GRANT SELECT, INSERT, UPDATE, CREATE, CREATE TEMPORARY TABLES ON ${url.pathname.slice(1)}.* TO ${url.username}`);
    const graph = folder.loading([{ id: 3, title: 'Up', note: 'a' }], { connection: url.href, newColumns: 'add' });
    const { code, message } = await folder.fails(graph).finally(() => folder.sql(`DROP USER ${url.username}`));
    expect([code, message]).to.match(/^database,.*ALTER command denied/);
  });
});
