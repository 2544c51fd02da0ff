import fs from 'node:fs';
import { expect } from 'chai';
import { deliver } from '../../../src/index.ts';
import { forgetRequests } from '../../../src/runtime/erase/requests.ts';
import { useApis } from '../../support/api.js';
import { pipeline } from '../../support/project.js';
import { errorOf } from '../../objects/support.js';
import { outboxOf } from '../outbox/rig.js';
import { erasingProject, person } from './support.js';

const people = 'id,name,age\na,Ann,1\n7,Qzx7 name,2\nb,Bo,7\nc,Cy,3\n';

describe('forgetting an object that waits in the outbox', () => {
  const startApi = useApis();

  /** The server refuses each request, and quotes it. */
  async function undelivered(params, graph = {}) {
    const api = await startApi({ answer: (_, request) => ({ status: 422, body: { error: request.body } }) });
    const p = erasingProject(person);
    await p.ingest('PERSON', people);
    const send = { retries: 0, concurrency: 1, ...params, url: api.url + (params.url ?? '') };
    await p.fails({ name: 'send', nodes: pipeline(['readCSV', { path: 'in.csv' }], ['writeHTTP', send]), ...graph });
    const [id] = outboxOf(p);
    async function sendRest() {
      api.answer = undefined;
      return (await deliver({ home: p.home, retry: true })).deliveries[0];
    }
    return { ...p, api, id, sendRest };
  }

  it('stops and changes nothing, until it is told what becomes of those rows', async () => {
    const p = await undelivered({ batch: 3 });
    const { code, message, details } = await errorOf(p.forget('PERSON', '7'));
    expect([code, message.includes('Qzx7')]).to.eql(['undelivered', false]);
    expect(message).to.contain('1 row for POST').and.contain('in.csv:2-4');
    expect(details.hint).to.contain(`--drop-requests ${p.id}`);
    expect((await errorOf(p.forget('PERSON', '7', { dropRequests: ['x'] }))).code).to.equal('unknown-delivery');
    expect(await p.values('PERSON')).to.have.length(4);
    const { stderr } = await p.cli(['store', 'forget', 'PERSON', '7', '--keep-requests']);
    expect(stderr)
      .to.match(/Left in the home:\n +1 row for POST/)
      .and.contain(`finishline deliver ${p.id}`);
    await p.sendRest();
    expect(p.api.accepted).to.eql(['a', '7', 'b', 'c']);
    expect(await p.traces('Qzx7')).to.eql([]);
  });

  for (const [title, params] of Object.entries({
    'a batch': { batch: 3 },
    'a batch under a name': { batch: 3, records: 'vendors' },
    'batches of one': { batch: 1 },
    'requests of one row': {},
    'bodies with other names': { batch: 2, body: "named_struct('ref', id, 'called', name)" },
  })) {
    it(`takes only its rows from ${title}, and the others arrive under their idempotency keys`, async () => {
      const p = await undelivered(params);
      const keys = p.api.tries.splice(0).map(({ key }) => key);
      expect(await p.forget('PERSON', '7', { dropRequests: [p.id] })).to.deep.include({ undeliveredRows: 1, left: [] });
      expect(await p.traces('Qzx7')).to.eql([]);
      expect(await p.sendRest()).to.include({ rows: 3, delivered: 3, waiting: 0, refused: 0 });
      expect(p.api.accepted).to.eql(['a', 'b', 'c']);
      expect(keys).to.include.members(p.api.tries.map(({ key }) => key));
      expect(outboxOf(p)).to.eql([]);
    });
  }

  it('finds a short key in the URL', async () => {
    const p = await undelivered({ method: 'DELETE', url: '/people/{id}', pathParams: { id: 'id' } });
    const { stderr } = await p.cli(['store', 'forget', 'PERSON', '7', '--drop-requests', p.id]);
    expect(stderr).to.contain('1 undelivered row of writeHTTP');
    p.api.requests.length = 0;
    await p.sendRest();
    expect(p.api.requests.map(({ url }) => url.pathname)).to.eql(['/people/a', '/people/b', '/people/c']);
  });

  it('names the rows that have a short key under another name, and loses none', async () => {
    const p = await undelivered({ batch: 4, body: "named_struct('ref', id, 'years', age)" });
    const { left, undeliveredRows } = await p.forget('PERSON', '7', { dropRequests: [p.id] });
    expect([undeliveredRows, left[0].what]).to.eql([0, `2 rows in the delivery ${p.id} that may be another thing's`]);
    expect(await p.sendRest()).to.include({ delivered: 4 });
  });

  it('keeps the references to secrets in the rest of a batch', async () => {
    process.env.ERASING_TOKEN = 'hush-hush-1234';
    try {
      const body = "named_struct('id', id, 'name', name, 'token', $token, 'text', '{{secret:')";
      const p = await undelivered({ batch: 4, body }, { variables: { token: { env: 'ERASING_TOKEN' } } });
      await p.forget('PERSON', '7', { dropRequests: [p.id] });
      expect([await p.traces('Qzx7'), await p.traces('hush')]).to.eql([[], []]);
      await p.sendRest();
      const rows = JSON.parse(p.api.requests.at(-1).body).map(({ id, token, text }) => `${id} ${token} ${text}`);
      expect(rows).to.eql(['a', 'b', 'c'].map((id) => `${id} hush-hush-1234 {{secret:`));
    } finally {
      delete process.env.ERASING_TOKEN;
    }
  });

  it('takes a row only once when its step is repeated after a kill, and removes an emptied delivery', async () => {
    const p = await undelivered({ batch: 4 });
    const folder = `${p.home}/outbox/${p.id}`;
    const step = { cuts: [{ request: 0, rows: 4, places: [1] }], rows: 3, replies: [0] };
    for (const again of [step, step]) await forgetRequests(folder, again);
    expect((await deliver({ home: p.home, list: true })).deliveries[0]).to.include({ rows: 3, refused: 3 });
    expect(fs.readFileSync(`${folder}/requests-0.jsonl`, 'utf8')).to.match(/Ann.*Bo.*Cy/);
    for (const id of ['a', 'b', 'c']) await p.forget('PERSON', id, { dropRequests: [p.id] });
    expect(outboxOf(p)).to.eql([]);
  });
});
