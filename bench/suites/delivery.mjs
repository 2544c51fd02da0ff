import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { writeGraph } from '../jobs.mjs';
import { finishline, hold, inFolder, medians, remove, show } from '../measure.mjs';

const [ROWS, BATCH, CONCURRENCY, LATENCY_MS] = [120_000, 20, 8, 20];

export default async function () {
  const server = http.createServer((request, response) => {
    const body = request.url === '/token' ? '{"access_token": "made-up-token", "expires_in": 5}' : '{}';
    request.resume();
    setTimeout(() => response.writeHead(200, { 'content-type': 'application/json' }).end(body), LATENCY_MS);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const api = `http://127.0.0.1:${server.address().port}`;
  const rows = Array.from({ length: ROWS }, (_, at) => `V-${at},Vendor number ${at},${10_000 + (at % 80_000)}\n`);
  fs.writeFileSync(inFolder('vendors.csv'), `id,name,postal_code\n${rows.join('')}`);
  const auth = { oauth2: { tokenUrl: `${api}/token`, clientId: 'bench', clientSecret: 'made-up' } };
  const params = { url: `${api}/vendors`, auth, batch: BATCH, concurrency: CONCURRENCY };
  const graph = writeGraph('deliver.json', {
    nodes: [
      { id: 'read', action: 'readCSV', params: { path: 'vendors.csv' } },
      { id: 'post', action: 'writeHTTP', from: 'read', params },
    ],
  });
  const { run } = await medians({
    run() {
      remove('home');
      return finishline(graph);
    },
  }).finally(() => server.close());
  const { delivered, requests } = run.report.nodes.post.counts;
  assert.deepEqual([delivered, requests], [ROWS, ROWS / BATCH]);
  show(`${requests} requests of ${BATCH} rows, ${CONCURRENCY} at a time, ${LATENCY_MS} ms each`, run);
  hold('share of concurrency / latency', requests / run.seconds / (CONCURRENCY / (LATENCY_MS / 1000)), { least: 0.85 });
}
