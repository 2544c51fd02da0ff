import fs from 'node:fs';
import { expect } from 'chai';
import { at, graphOf, outboxOf, withRows } from '../runtime/outbox/rig.js';
import { csvOf, range, useApis } from '../support/api.js';
import { project } from '../support/project.js';

describe('finishline deliver', () => {
  const startApi = useApis();

  async function afterRun(answer) {
    const api = await startApi({ answer });
    const p = withRows(45, { 'graph.json': graphOf(api) });
    const first = await p.cli(['run', 'graph.json']);
    const [id] = outboxOf(p);
    return { api, p, id, first, deliver: (...args) => p.cli(['deliver', ...args]) };
  }

  it('makes no home when there is nothing to deliver', async () => {
    const p = project();
    expect(await p.cli(['deliver'])).to.include({ code: 0, stderr: 'There is nothing to deliver.\n' });
    expect(p.exists('.finishline')).to.equal(false);
  });

  it('sends the rest without the graph, and exits with 1 until all has arrived', async () => {
    const { api, p, first, deliver } = await afterRun(at(20, { status: 503 }));
    expect(first.code).to.equal(1);
    expect(first.stderr)
      .to.include('Wrote out.csv')
      .and.match(/is committed, but 25 rows are not delivered\.\n$/);
    fs.rmSync(p.at('graph.json'));
    expect((await deliver()).code).to.equal(1);
    api.answer = undefined;
    const { code, stderr } = await deliver();
    expect([code, api.accepted]).to.eql([0, range(0, 45)]);
    expect(stderr).to.match(/^Delivered 25 of 45 rows of run \S+ to POST \S+ \(20 settled before\)\n$/);
  });

  it('lists refused rows, and sends them again only with --retry', async () => {
    const { api, id, deliver } = await afterRun(at(12, { status: 422, body: 'closed' }));
    expect((await deliver('--list')).stdout).to.include(
      `${id} was refused: at in.csv:12-21, the server answered 422: closed`,
    );
    api.answer = undefined;
    expect([(await deliver()).code, api.requests.length]).to.eql([1, 5]);
    expect((await deliver(id, '--retry')).code).to.equal(0);
    expect(api.tries[5]).to.eql(api.tries[1]);
  });

  it('gives up refused rows, and waiting ones only when told to', async () => {
    const { api, p, id, deliver } = await afterRun(
      (rows) => at(0, { status: 400 })(rows) || at(20, { status: 503 })(rows),
    );
    const gaveUp = await deliver('--give-up');
    expect([gaveUp.code, gaveUp.stderr]).to.eql([
      0,
      `Gave up 10 rows of the delivery ${id}\n25 rows are not delivered.\n`,
    ]);
    expect(JSON.parse((await deliver('--list', '--json')).stdout)[0]).to.include({ waiting: 25, refused: 0 });
    expect((await deliver('--give-up-all')).code).to.equal(2);
    expect((await deliver('graph.json', '--give-up-all')).stderr).to.include('Gave up 25 rows');
    expect([api.requests.length, outboxOf(p)]).to.eql([3, []]);
  });

  it('sets aside a request on which the server always fails', async () => {
    const { api, deliver } = await afterRun(at(20, { status: 500 }));
    expect((await deliver('--skip')).stderr).to.include('has refused 10 rows');
    expect(api.accepted).to.eql([...range(0, 20), ...range(30, 45)]);
  });

  it('takes a mended URL and login from the graph only with --update', async () => {
    const { api, p, id, deliver } = await afterRun(() => ({ status: 404 }));
    const right = await startApi({ secret: 'plugh' });
    const auth = { oauth2: { tokenUrl: `${right.url}/token`, clientId: 'me', clientSecret: 'plugh' } };
    p.write('graph.json', graphOf({ url: `${right.url}/{id}` }, { pathParams: { id: 'id' } }));
    expect((await deliver(id, '--update')).stderr).to.include('other path parameters');
    p.write('graph.json', graphOf(right, { auth }));
    fs.rmSync(p.at('in.csv'));
    expect([(await deliver('graph.json')).code, right.requests]).to.eql([1, []]);
    expect((await deliver(id, '--update')).code).to.equal(0);
    expect([right.accepted, right.tries[0].key]).to.eql([range(0, 45), api.tries[0].key]);
  });

  it('sends each request once and in order when several processes deliver', async () => {
    const { api, p, deliver } = await afterRun(at(0, { status: 503 }));
    p.write('in.csv', csvOf(range(45, 90)));
    await p.cli(['run', 'graph.json']);
    p.write('in.csv', csvOf(range(90, 135)));
    api.answer = () => new Promise((resolve) => setTimeout(resolve, 30));
    const results = await Promise.all([deliver(), deliver(), p.cli(['run', 'graph.json'])]);
    expect(results.map(({ code }) => code)).to.eql([0, 0, 0]);
    expect([api.accepted, outboxOf(p)]).to.eql([range(0, 135), []]);
  });

  it('refuses a graph or a delivery that is not there', async () => {
    for (const target of ['nothing.json', '20240229-130509-3fa85f-1']) {
      expect((await project().cli(['deliver', target])).code, target).to.equal(2);
    }
  });

  it('says when requests are missing, and keeps a delivery from another version', async () => {
    const { p, id, deliver } = await afterRun(at(20, { status: 503 }));
    const manifest = `.finishline/outbox/${id}/delivery.json`;
    const stored = JSON.parse(p.read(manifest));
    p.write(manifest, { ...stored, format: 2 });
    expect((await deliver()).stderr).to.include('from another version');
    p.write(manifest, stored);
    for (const name of ['requests-0.jsonl', 'progress.jsonl']) fs.rmSync(`${p.home}/outbox/${id}/${name}`);
    expect((await deliver()).stderr).to.include('their requests are missing');
    expect([(await deliver(id, '--give-up-all')).code, outboxOf(p)]).to.eql([0, []]);
  });
});
