import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { writeGraph } from '../jobs.mjs';
import { finishline, hold, inFolder, medians, remove, show } from '../measure.mjs';

const [POINTS, CONCURRENCY, LATENCY_MS] = [6000, 8, 20];

export default async function () {
  const server = http.createServer((request, response) => {
    const { lat, lon } = Object.fromEntries(new URL(request.url, 'http://localhost').searchParams);
    const body = JSON.stringify({ lat, lon, address: { house_number: '7', road: 'Street', town: 'Town' } });
    setTimeout(() => response.writeHead(200, { 'content-type': 'application/json' }).end(body), LATENCY_MS);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const service = `http://127.0.0.1:${server.address().port}`;
  fs.writeFileSync(
    inFolder('points.csv'),
    `X,Y\n${Array.from({ length: POINTS }, (_, i) => `${i / 100},45.5\n`).join('')}`,
  );
  const graph = writeGraph('geocode.json', {
    nodes: [
      { id: 'read', action: 'readCSV', params: { path: 'points.csv' } },
      {
        id: 'geocode',
        action: 'nominatimGeocoding',
        from: 'read',
        params: { service, lon: 'X', lat: 'Y', concurrency: CONCURRENCY },
      },
      { id: 'write', action: 'writeCSV', from: 'geocode', params: { path: 'geocoded.csv' } },
    ],
  });
  const { run } = await medians({
    run() {
      remove('home');
      return finishline(graph);
    },
  }).finally(() => server.close());
  assert.equal(run.report.nodes.geocode.counts.requests, POINTS);
  show(`${POINTS} points, ${CONCURRENCY} at a time, ${LATENCY_MS} ms each`, run);
  hold('share of concurrency / latency', POINTS / run.seconds / (CONCURRENCY / (LATENCY_MS / 1000)), { least: 0.85 });
}
