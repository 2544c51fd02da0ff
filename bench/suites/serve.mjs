import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { MILLION, writeGraph } from '../jobs.mjs';
import { cli, finishline, generated, hold, inFolder, inProject, remove, show } from '../measure.mjs';

const [CLIENTS, SECONDS] = [16, 5];

const hall = {
  name: 'HALL',
  key: 'id',
  properties: {
    id: { type: 'STRING' },
    name: { type: 'STRING' },
    seats: { type: 'INT' },
    location: { type: 'GEOPOINT' },
  },
};

async function load(count, edition) {
  const line = (_, i) =>
    `node/${i},${i % 5 ? 'Hall' : 'Élysée'} ${i},${(i % 900) + edition},${(i % 170) - 85}.5_${(i % 359) - 179}.25\n`;
  const file = await generated(`halls-${count}-${edition}.csv`, (path) =>
    fs.writeFileSync(path, `id,name,seats,location\n${Array.from({ length: count }, line).join('')}`),
  );
  return writeGraph(`halls-${count}-${edition}.json`, {
    ontologies: 'hall-ontologies',
    nodes: [
      { id: 'read', action: 'readCSV', params: { path: file } },
      { id: 'write', action: 'writeObjects', from: 'read', params: { ontology: 'HALL' } },
    ],
  });
}

async function withServer(args, token, use) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const agent = new http.Agent({ keepAlive: true });
  try {
    const url = String(await once(child.stdout, 'data')).trim();
    async function ask(path) {
      const [response] = await once(
        http.get(url + path, { agent, headers: { authorization: `Bearer ${token}` } }),
        'response',
      );
      return { status: response.statusCode, body: await json(response) };
    }
    const megabytes = () => /^VmHWM:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] / 1024;
    return await use(ask, megabytes);
  } finally {
    agent.destroy();
    child.kill();
    await once(child, 'close');
  }
}

/** Gets objects from all over the store until `work` is done. */
async function getting(ask, count, work) {
  const started = performance.now();
  let [requests, failed, longest, isDone] = [0, 0, 0, false];
  async function client() {
    while (!isDone) {
      const [id, asked] = [`node/${(requests++ * 7919) % count}`, performance.now()];
      const answer = await ask(`/objects/HALL/${encodeURIComponent(id)}`).catch(() => undefined);
      if (answer?.status !== 200 || answer.body.id !== id) failed++;
      longest = Math.max(longest, performance.now() - asked);
    }
  }
  await Promise.all([work.finally(() => (isDone = true)), ...Array.from({ length: CLIENTS }, client)]);
  return { rate: requests / ((performance.now() - started) / 1000), failed, longest: { seconds: longest / 1000 } };
}

async function rateOf(ask, count) {
  await getting(ask, count, sleep(1000));
  const { rate, failed } = await getting(ask, count, sleep(SECONDS * 1000));
  assert.equal(failed, 0);
  return rate;
}

export default async function (count = MILLION) {
  remove('home');
  fs.mkdirSync(inFolder('hall-ontologies'), { recursive: true });
  fs.writeFileSync(inFolder('hall-ontologies/hall.json'), JSON.stringify(hall));
  const [first, small, large] = [await load(count, 0), await load(100, 1), await load(count, 2)];
  await finishline(first);
  const home = ['--home', inFolder('home')];
  const token = execFileSync(process.execPath, [cli, 'token', 'create', 'bench', ...home], { stdio: 'pipe' })
    .toString()
    .trim();
  const peer = [inProject('bench/peers/bare-route.mjs'), inFolder('home/store/objects.duckdb')];
  const bare = await withServer(peer, token, (ask) => rateOf(ask, count));

  await withServer([cli, 'serve', '--port', '0', ...home], token, async (ask, megabytes) => {
    const rate = await rateOf(ask, count);
    console.log(
      `  gets by key a second, from ${CLIENTS} clients: ${rate.toFixed(0)}, and of a bare route ${bare.toFixed(0)}`,
    );
    hold("share of the bare route's rate", rate / bare, { least: 0.334 });
    for (const query of ['seats=gt.500&order=seats.desc', 'order=name', 'search=elysee+99995', 'bbox=170,0,-170,10']) {
      const started = performance.now();
      assert.equal((await ask(`/objects/HALL?${query}`)).status, 200);
      show(`a page of ${query}`, { seconds: (performance.now() - started) / 1000 });
    }
    for (const [changed, graph, seats] of [
      [100, small, 1],
      [count, large, 2],
    ]) {
      const { failed, longest } = await getting(ask, count, finishline(graph));
      assert.equal((await ask('/objects/HALL/node%2F0')).body.seats, seats);
      show(`slowest get while a run changes ${changed} objects`, longest);
      hold('  failed requests', failed, { most: 0 });
    }
    hold('megabytes', megabytes(), { most: 500 });
  });
  remove('home');
}
