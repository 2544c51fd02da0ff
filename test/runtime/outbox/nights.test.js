import fs from 'node:fs';
import { expect } from 'chai';
import { deliver } from '../../../src/index.ts';
import { csvOf, range, textIn, useApis } from '../../support/api.js';
import { pipeline, project } from '../../support/project.js';
import { at, graphOf, outboxOf, read, withRows } from './rig.js';

const codesOf = ({ diagnostics }) => diagnostics.map(({ severity, code }) => `${severity} ${code}`);

describe('the outbox, from night to night', () => {
  const startApi = useApis();

  /** The first night has delivered 20 of 45 rows, and the server is still down. */
  async function afterBadNight(params, rest, options) {
    const api = await startApi({ answer: at(20, { status: 503, body: 'back soon' }) });
    const [p, graph] = [withRows(45), graphOf(api, params, rest)];
    return { api, p, graph, report: await p.run(graph, options) };
  }

  it('sends nothing for a failed run, a check, a preview or a dry run', async () => {
    const api = await startApi();
    const [p, graph] = [withRows(5), graphOf(api)];
    await p.fails(pipeline(read, ['writeHTTP', { url: api.url }], ['RunToFinishLine', { checks: ['false'] }]));
    await p.check(graph);
    expect((await p.cli(['preview', 'graph.json', 'n1'])).code).to.equal(0);
    expect((await p.cli(['run', 'graph.json', '--dry-run'])).stderr).to.include(
      `Would deliver 5 rows to POST ${api.url}`,
    );
    p.write('graph.test.json', { cases: [{ name: 'no mocks', expect: { error: 'undelivered', message: 'no mock' } }] });
    expect((await p.cli(['test'])).code).to.equal(0);
    expect([api.requests, outboxOf(p)]).to.eql([[], []]);
  });

  it('reports a run as committed but undelivered, and keeps only the rows that are left', async () => {
    const { p, report } = await afterBadNight();
    expect(report).to.deep.include({ status: 'failed', cause: 'delivery', files: ['out.csv'] });
    expect(report.deliveries[0]).to.include({ rows: 45, delivered: 20, waiting: 25, refused: 0 });
    expect(report.diagnostics[0].message).to.include('at in.csv:22-31, the server answered 503: back soon');
    expect(
      textIn(`${p.home}/outbox`)
        .match(/(?<=id\\":)\d+/g)
        .map(Number),
    ).to.eql(range(20, 45));
    expect(fs.statSync(`${p.home}/outbox`).mode & 0o777).to.equal(0o700);
  });

  it('leaves waiting rows alone in every other command, and in runs with mocks, offline or of another graph', async () => {
    const { api, p, graph } = await afterBadNight();
    api.answer = undefined;
    await p.check(graph);
    await p.succeeds(graph, { dryRun: true });
    await p.succeeds(graph, { mocks: [{ url: api.url, method: 'POST' }] });
    await p.fails(graph, { offline: true });
    p.write('other.json', { name: 'vendors', nodes: pipeline(read) });
    for (const command of ['run other.json', 'store list', 'deliver --list', 'deliver other.json']) {
      expect((await p.cli(command.split(' '))).code, command).to.equal(0);
    }
    expect(api.requests).to.have.length(3);
    expect((await deliver({ home: p.home })).deliveries).to.have.length(1);
    expect([api.accepted, outboxOf(p)]).to.eql([range(0, 45), []]);
  });

  it('sends the nights in order, and holds a later one back while an earlier one waits', async () => {
    const { api, p, graph } = await afterBadNight();
    p.write('in.csv', csvOf(range(45, 50)));
    const second = await p.run(graph);
    expect(second.deliveries.map(({ waiting }) => waiting)).to.eql([25, 5]);
    expect([api.requests.length, p.read('out.csv')]).to.eql([4, csvOf(range(45, 50))]);
    api.answer = undefined;
    p.write('in.csv', csvOf(range(50, 55)));
    await p.succeeds(graph);
    expect(api.accepted).to.eql(range(0, 55));
  });

  it('gives a request one key for all its tries, and another to each batch and night', async () => {
    const { api, p, graph } = await afterBadNight();
    api.answer = undefined;
    await deliver({ home: p.home });
    await p.succeeds(graph);
    const keys = api.tries.map(({ key }) => key);
    expect([keys.length, new Set(keys).size, keys[2]]).to.eql([11, 10, keys[3]]);
    expect(keys[0]).to.match(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/);
  });

  it('takes a rerun with the same rows for the rest of the delivery', async () => {
    const { api, p, graph } = await afterBadNight();
    await p.fails(graph);
    api.answer = undefined;
    expect(codesOf(await p.succeeds(graph))).to.eql(['warning repeated-delivery']);
    expect(api.accepted).to.eql(range(0, 45));
  });

  it('does not take rows for a repeat when other rows have come between', async () => {
    const { api, p, graph } = await afterBadNight();
    for (const ids of [[99], range(0, 45)]) {
      p.write('in.csv', csvOf(ids));
      await p.fails(graph);
    }
    api.answer = undefined;
    await deliver({ home: p.home });
    expect(api.accepted).to.eql([...range(0, 45), 99, ...range(0, 45)]);
  });

  it('sends what is left even if the next run fails its check, whose summary says so', async () => {
    const { api, p } = await afterBadNight();
    api.answer = undefined;
    fs.rmSync(p.at('in.csv'));
    const { stderr } = await p.cli(['run', 'graph.json']);
    expect(stderr)
      .to.include('Delivered 25 of 45 rows of run')
      .and.include('Nothing was committed. Sent 3 POST requests');
  });

  it('keeps a refused batch, goes on, and only warns of it on later nights', async () => {
    const api = await startApi({ answer: at(12, { status: 422, body: { detail: '12 is closed' } }) });
    const [p, graph] = [withRows(30), graphOf(api)];
    const first = await p.run(graph);
    expect(first.deliveries[0].refusals).to.eql([
      { rows: 10, lines: 'in.csv:12-21', reason: 'the server answered 422: {"detail":"12 is closed"}' },
    ]);
    expect(codesOf(first)).to.eql(['error refused']);
    p.write('in.csv', csvOf([30]));
    expect(codesOf(await p.succeeds(graph))).to.eql(['warning refused']);
    expect([api.accepted, api.requests.length]).to.eql([[...range(0, 10), ...range(20, 31)], 4]);
  });

  it('stops at the first requests when the URL or the login is wrong', async () => {
    for (const status of [401, 404]) {
      const api = await startApi({ answer: () => ({ status }) });
      const { nodes } = await withRows(500).run(graphOf(api, { concurrency: 4 }));
      expect(nodes.n1.counts).to.include({ requests: 4, waiting: 500, refused: 0 });
    }
  });

  it("holds a node's rows back behind those of the node before it, on the same server only", async () => {
    const [api, other] = [await startApi({ answer: () => ({ status: 503 }) }), await startApi()];
    const urls = [`${api.url}/customers`, `${api.url}/orders`, other.url];
    await withRows(1).fails(pipeline(read, ...urls.map((url) => ['writeHTTP', { url, retries: 0 }])));
    expect([api.requests.map(({ target }) => target), other.accepted]).to.eql([['/customers'], [0]]);
  });

  it('follows a project that is moved, and a graph that is', async () => {
    const { api, p, graph } = await afterBadNight();
    const moved = project();
    fs.cpSync(p.folder, moved.folder, { recursive: true });
    fs.renameSync(moved.at('graph.json'), moved.at('renamed.json'));
    api.answer = undefined;
    moved.write('renamed.json', { ...graph, nodes: pipeline(read) });
    expect((await moved.cli(['run', 'renamed.json'])).code).to.equal(0);
    expect(api.accepted).to.eql(range(0, 45));
  });

  it('records a delivery that replays, and keeps none that was for mocks', async () => {
    const api = await startApi();
    const [p, graph] = [withRows(15), graphOf(api)];
    await p.succeeds(graph, { record: 'calls.jsonl' });
    expect((await p.succeeds(graph, { replay: 'calls.jsonl' })).deliveries[0].delivered).to.equal(15);
    await p.fails(graph, { mocks: [] });
    expect([api.requests.length, outboxOf(p)]).to.eql([2, []]);
  });

  it('stops on a signal, and says that the run is committed', async () => {
    const controller = new AbortController();
    const api = await startApi({ answer: (rows) => void (rows[0].id === 10 && controller.abort()) });
    const report = await withRows(45).run(graphOf(api), { signal: controller.signal });
    expect(report.cause).to.equal('delivery');
    expect(report.deliveries[0]).to.include({ delivered: 10, waiting: 35, reason: 'the delivery was interrupted' });
  });

  it('deletes the requests of a large delivery as it goes', async () => {
    const p = project({
      'in.csv': `id,text\n${range(0, 90)
        .map((id) => `${id},${'x'.repeat(100_000)}\n`)
        .join('')}`,
    });
    const api = await startApi({ answer: at(85, { status: 503 }) });
    await p.fails(graphOf(api));
    expect(textIn(`${p.home}/outbox`).length).to.be.within(1_000_000, 1_100_000);
    api.answer = undefined;
    await deliver({ home: p.home });
    expect(api.accepted).to.eql(range(0, 90));
  });

  it('shows what a server says of marked rows only to their run, or with a clearance', async () => {
    const api = await startApi({ answer: ([{ name }]) => ({ status: 422, body: `no ${name}` }) });
    const p = project({ 'in.csv': 'id,name,_marking\n1,Wexford,HR\n' });
    const graph = graphOf(api);
    expect((await p.fails(graph)).message).to.include('no Wexford');
    p.write('in.csv', 'id,name,_marking\n');
    expect(JSON.stringify([await p.succeeds(graph), await deliver({ home: p.home, list: true })])).not.to.include(
      'Wexford',
    );
    expect(JSON.stringify(await deliver({ home: p.home, list: true, clearance: ['HR'] }))).to.include('Wexford');
  });
});
