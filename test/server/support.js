import { once } from 'node:events';
import { expect } from 'chai';
import { ontology, storeProject } from '../objects/support.js';

export const city = ontology('CITY', 'code', { code: 'STRING', name: 'STRING' }, { title: 'name' });

export const hall = ontology(
  'HALL',
  'id',
  {
    id: 'STRING',
    name: { type: 'STRING', required: true },
    seats: { type: 'INT', min: 0, max: 100000 },
    kind: { type: 'STRING', enum: ['art', 'chain'] },
    at: 'GEOPOINT',
    city: { type: 'STRING', link: 'CITY' },
    serves: { type: 'ARRAY<STRING>', link: 'CITY' },
    visits: 'INT',
    takings: 'DECIMAL(30,2)',
    limit: 'INT',
    order: 'STRING',
  },
  { title: 'name' },
);

export const screen = ontology('SCREEN', ['hall', 'number'], {
  hall: { type: 'STRING', link: 'HALL' },
  number: 'INT',
  note: 'STRING',
});

// All made up.
export const objects = {
  CITY: ['{"code":"par","name":"Paris"}', '{"code":"suv","name":"Suva"}'],
  HALL: [
    '{"id":"node/1","name":"Élysée","seats":900,"kind":"art","at":"48.87_2.3","city":"par","serves":["par"],"visits":9007199254740993,"takings":1234567890123456789012.34}',
    '{"id":"a,b 100%","name":"=1+1","seats":20,"at":"-18_178.4","city":"suv","limit":5,"order":"first"}',
    '{"id":"node/3","name":"Zenith","seats":300,"kind":"chain","at":"48.9_2.4","city":"par","limit":7}',
  ],
  SCREEN: [
    '{"hall":"node/1","number":1}',
    '{"hall":"node/1","number":2}',
    '{"hall":"a,b 100%","number":1,"note":"small"}',
  ],
};

/** Stores lines of JSON, by ontology, in one run. */
export function load(p, lines, params) {
  const nodes = Object.entries(lines).flatMap(([name, rows], index) =>
    p.ingesting(name, rows.join('\n'), params, { id: `save${index}`, file: `${name}.jsonl` }),
  );
  return p.succeeds(nodes);
}

export async function loadedProject(lines = objects) {
  const p = storeProject(city, hall, screen);
  return { ...p, firstRun: (await load(p, lines)).run };
}

export async function createToken(p, ...given) {
  const { code, stdout, stderr } = await p.cli(['token', 'create', ...given]);
  expect(code, stderr).to.equal(0);
  return stdout.trim();
}

/** Starts `finishline serve` on a free port of loopback, with a token `reader` and a token `editor` that may edit. */
export async function serve(p, ...flags) {
  const tokens = await import('../../src/server/tokens.ts');
  const issue = (name, rights) => tokens.createToken(p.home, { name, clearance: [], edit: false, ...rights });
  const [reader, editor] = [await issue('reader'), await issue('editor', { edit: true })];
  const { child, done } = p.start(['serve', '--port', '0', ...flags]);
  const ended = done.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const url = (await Promise.race([once(child.stdout, 'data'), ended]))[0].trim();
  const ask = (path, { token = reader, headers, ...rest } = {}) =>
    fetch(new URL(path, url), { ...rest, headers: { authorization: `Bearer ${token}`, ...headers } });
  return {
    url,
    reader,
    editor,
    issue,
    ask,
    json: async (...given) => (await ask(...given)).json(),
    patch: (path, body, { token = editor, headers } = {}) =>
      ask(path, {
        token,
        method: 'PATCH',
        body: typeof body === 'string' ? body : JSON.stringify(body),
        headers: { 'content-type': 'application/json', ...headers },
      }),
    stop: () => (child.kill('SIGTERM'), done),
  };
}

/** Checks that the answer is an RFC 9457 problem, and gives `status detail`. */
export async function problemOf(answer) {
  const response = await answer;
  const body = await response.json();
  expect(response.headers.get('content-type'), JSON.stringify(body)).to.equal('application/problem+json');
  expect(body).to.include({ type: 'about:blank', status: response.status }).and.to.include.keys('title', 'code');
  return `${body.status} ${body.detail}`;
}
