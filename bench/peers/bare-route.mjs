// node bare-route.mjs DATABASE: the least that answers a get by key from the store's own file.
import { DuckDBInstance } from '@duckdb/node-api';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';

const QUESTION = `SELECT c1 AS id, c2 AS name, c3 AS seats, c4 AS location, marking AS _marking FROM versions_1
  WHERE c1 = $1 AND until IS NULL AND NOT removed AND marking = 'PUBLIC'`;

const instance = await DuckDBInstance.create(process.argv[2], { access_mode: 'READ_ONLY' });
const free = [];
const app = new Hono().get('/objects/HALL/:key', async (context) => {
  const connection = free.pop() ?? (await instance.connect());
  const result = await connection.runAndReadAll(QUESTION, [context.req.param('key')]);
  free.push(connection);
  return context.json(result.getRowObjectsJson()[0]);
});
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}`));
