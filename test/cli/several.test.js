import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';

const connection = 'sqlite:../shop.db';

/** Their names sort against the order of their data. */
const nightly = (files) =>
  project({
    'in.csv': 'id\n1\n',
    'graphs/a-report.json': {
      nodes: pipeline(['readCSV', { path: '../mart/*.csv' }], ['writeJSON', { path: '../report.jsonl' }]),
    },
    'graphs/b-mart.json': {
      variables: { least: 0 },
      nodes: pipeline(
        ['readSQL', { connection, query: 'SELECT id FROM orders WHERE id > $least' }],
        ['writeCSV', { path: '../mart/orders.csv' }],
      ),
    },
    'graphs/c-stage.json': {
      nodes: pipeline(
        ['readCSV', { path: '../in.csv', columns: { id: 'INT' } }],
        ['writeSQL', { connection, table: 'orders', mode: 'replace' }],
      ),
    },
    'graphs/d-other.json': {
      nodes: pipeline(['InlineTable', { rows: [{ id: 1 }] }], ['writeCSV', { path: '../other.csv' }]),
    },
    ...files,
  });

async function run(folder, ...options) {
  const result = await folder.cli(['run', 'graphs', '--report', 'report.json', ...options]);
  const graphs = folder.exists('report.json') ? JSON.parse(folder.read('report.json')).graphs : [];
  return { ...result, outcomes: graphs.map(({ graph, status }) => `${graph[0]} ${status}`).join(', ') };
}

describe('finishline run and check, with several graphs', () => {
  it('runs a folder from nothing, and gives a variable to the graphs that have it', async () => {
    const folder = nightly({ 'in.csv': 'id\n1\n2\n' });
    const { code, outcomes, stderr } = await run(folder, '--var', 'least=1');
    expect([code, outcomes], stderr).to.eql([0, 'c succeeded, b succeeded, a succeeded, d succeeded']);
    expect(folder.read('report.jsonl')).to.equal('{"id":"2"}\n');
    expect(await run(folder, '--var', 'lest=1'))
      .to.include({ code: 2 })
      .and.to.have.property('stderr')
      .that.includes('"least"');
  });

  it('skips all that depends on a failure, and nothing else', async () => {
    const folder = nightly({ 'in.csv': 'id\nmany\n' });
    const { code, outcomes, stderr } = await run(folder, '--quiet');
    expect([code, outcomes]).to.eql([1, 'c failed, b skipped, a skipped, d succeeded']);
    expect(stderr).to.include('it needs table "orders" from graphs/c-stage.json, which failed');
  });

  it('runs the others where one fails its check, as when its file has lost a column', async () => {
    const wrong = { nodes: pipeline(['readCSV', { path: '../in.csv' }], ['Filter', { where: "town = 'Bourg'" }]) };
    const { code, outcomes } = await run(nightly({ 'in.csv': 'id\n1\n', 'graphs/0-wrong.json': wrong }));
    expect([code, outcomes]).to.eql([2, '0 failed, c succeeded, b succeeded, a succeeded, d succeeded']);
  });

  it('runs none where it cannot tell what one writes', async () => {
    expect(await run(nightly({ 'graphs/e-torn.json': '{"nodes": [{"action": "rea' }))).to.include({
      code: 2,
      outcomes: '',
    });
  });

  it('lets a file that has not arrived hold up only those that need it', async () => {
    const late = { nodes: pipeline(['readCSV', { path: 'late.csv' }]) };
    expect((await run(nightly({ 'graphs/0-late.json': late }))).outcomes).to.match(/^0 failed, c succeeded/);
  });

  it('refuses a cycle before anything runs', async () => {
    const back = { nodes: pipeline(['readJSON', { path: '../report.jsonl' }], ['writeCSV', { path: '../in.csv' }]) };
    const folder = nightly({ 'graphs/e-back.json': back });
    for (const command of ['run', 'check']) {
      const { code, stderr } = await folder.cli([command, 'graphs']);
      expect([code, stderr]).to.match(/^2,error\[cycle\]/);
    }
    expect(folder.exists('other.csv')).to.equal(false);
  });

  it('leaves to its turn the check of a graph whose input is not there yet', async () => {
    const folder = nightly();
    const { code, stdout } = await folder.cli(['check', 'graphs', '--json']);
    const { diagnostics, order } = JSON.parse(stdout);
    expect([code, diagnostics.map(({ code }) => code), order[0]]).to.eql([
      0,
      ['deferred', 'deferred'],
      'graphs/c-stage.json',
    ]);
    expect(await run(folder, '--dry-run')).to.include({
      code: 0,
      outcomes: 'c succeeded, b skipped, a skipped, d succeeded',
    });
    expect(['shop.db', 'other.csv'].filter(folder.exists)).to.eql([]);
  });
});
