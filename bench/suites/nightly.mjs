// A night that changes 100 rows must cost about the same whatever the size of the table.
import assert from 'node:assert/strict';
import Libsql from 'libsql';
import pg from 'pg';
import { withPostgres } from '../everyday-jobs.mjs';
import { finishline, hold, inFolder, inProject, medians, remove, show } from '../measure.mjs';

const SIZES = { small: 1000, large: Number(process.env.FINISHLINE_BENCH_ROWS ?? 1_000_000) };
const CHANGED = 100;

/** `total` has no stated precision, so the check has to look at its values. An order changes every 30 seconds. */
const fill = (rows, timeOf) => `
  CREATE TABLE orders (id bigint PRIMARY KEY, status text, total numeric, updated_at timestamp, deleted_at timestamp);
  WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < ${rows})
  INSERT INTO orders SELECT n, 'paid', n % 1000 + 0.25, ${timeOf('30 * n')}, NULL FROM up;
  CREATE INDEX by_change ON orders (updated_at); ANALYZE`;

/** Loads the table with the sample graph, and gives the function that makes one more night. */
async function nightsOf(name, rows, { shop, sql, timeOf }) {
  const load = () => finishline(inProject('graphs/nightly-orders.json'), { shop, out: name }, '--home', `${name}/home`);
  remove(name);
  await sql(fill(rows, timeOf));
  const first = await load();
  let night = 0;
  async function next() {
    const ids = Array.from({ length: CHANGED }, (_, at) => 1 + (at * rows) / CHANGED);
    const time = timeOf(30 * rows + 86_400 * ++night);
    await sql(`UPDATE orders SET total = total + 1, updated_at = ${time} WHERE id IN (${ids})`);
    const result = await load();
    assert.equal(result.report.nodes.save.counts.updated, CHANGED);
    return result;
  }
  return { first, next };
}

async function compare(engine, open) {
  const sides = {};
  for (const [size, rows] of Object.entries(SIZES)) {
    const name = `nightly_${engine}_${size}`.toLowerCase();
    sides[size] = await nightsOf(name, rows, await open(name));
  }
  const { small, large } = await medians({ small: sides.small.next, large: sides.large.next }, 5);
  show(`${engine}: the first night, ${SIZES.large} rows`, sides.large.first);
  show(`${engine}: ${CHANGED} of ${SIZES.small} rows changed`, small);
  show(`${engine}: ${CHANGED} of ${SIZES.large} rows changed`, large);
  hold('times the night on the small table', large.seconds / small.seconds, { most: 1.5 });
}

async function runOn(connectionString, text) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  await client.query(text).finally(() => client.end());
}

export default async function () {
  await compare('SQLite', (name) => {
    remove(`${name}.db`);
    const database = new Libsql(inFolder(`${name}.db`));
    const timeOf = (seconds) => `datetime('2020-01-01', (${seconds}) || ' seconds')`;
    return { shop: `sqlite:${inFolder(`${name}.db`)}`, sql: (text) => database.exec(text), timeOf };
  });
  await withPostgres((server) =>
    compare('PostgreSQL', async (name) => {
      await runOn(server, `CREATE DATABASE ${name}`);
      const shop = new URL(name, server).href;
      const timeOf = (seconds) => `timestamp '2020-01-01' + (${seconds}) * interval '1 second'`;
      return { shop, sql: (text) => runOn(shop, text), timeOf };
    }),
  );
}
