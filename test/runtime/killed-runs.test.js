import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { expect } from 'chai';
import { reportKilledRuns } from '../../src/runtime/killed-runs.ts';
import { readReports } from '../../src/runtime/run-log.ts';
import { pipeline, project } from '../support/project.js';

/** A script that kills its run: among the nodes, or as the commit renames the output into place. */
const killer = (when) => `
  import fs from 'node:fs/promises';
  const die = () => process.kill(process.pid, 'SIGKILL');
  const { rename } = fs;
  fs.rename = (from, to) => (to.endsWith('out.csv') ? die() : rename(from, to));
  export default () => (${when === 'nodes'} ? die() : {});`;

async function killed(when) {
  const nodes = pipeline(
    ['readCSV', { path: 'in.csv' }],
    ['Script', { file: 'kill.mjs' }],
    ['writeCSV', { path: 'out.csv' }],
  );
  const own = project({ 'in.csv': 'a\n1\n', 'kill.mjs': killer(when), 'g.json': { nodes } });
  await own.cli(['run', 'g.json']);
  const logged = async () => {
    await reportKilledRuns(own.home);
    const reports = await readReports(own.home);
    return reports.map(({ report: { status, cause, diagnostics } }) => [status, cause, diagnostics[0].code]);
  };
  return { own, logged };
}

describe('a run that is killed', () => {
  it('is logged as having changed nothing, where its commit had not begun', async () => {
    const { own, logged } = await killed('nodes');
    expect(await logged()).to.eql([['failed', 'run', 'killed']]);
    expect([own.exists('out.csv'), fs.readdirSync(own.at('.finishline/reports')).length]).to.eql([false, 1]);
  });

  it('is logged as pending until its commit is completed, and then as committed', async () => {
    const { own, logged } = await killed('commit');
    expect(await logged()).to.eql([['failed', 'run', 'commit-pending']]);
    await own.cli(['check', 'g.json']);
    expect(await logged()).to.eql([['succeeded', undefined, 'killed']]);
    expect(own.read('out.csv')).to.equal('a\n1\n');
  });

  it('is not taken for one that is under way', async () => {
    const own = project();
    let meanwhile;
    const look = async () => (await reportKilledRuns(own.home), readReports(own.home));
    const onEvent = ({ type }) => type === 'started' && (meanwhile = look());
    await own.succeeds(pipeline(['InlineTable', { rows: [{ a: 1 }] }], ['writeCSV', { path: 'out.csv' }]), { onEvent });
    expect((await meanwhile).filter(({ report }) => report.status === 'failed')).to.eql([]);
  });
});

describe("a run's report", () => {
  it('names the text, the variables and the inputs that it rests on, and no secret', async () => {
    const variables = {
      input: { path: 'a.csv' },
      least: 5,
      api: 'https://ann:hush@example.org/v1?key=hush',
      token: { env: 'T' },
      dbPassword: 'hush',
    };
    const own = project({
      'b.csv': 'a\n1\n',
      'g.json': { variables, nodes: pipeline(['readCSV', { path: '${input}' }]) },
    });
    await own.cli(['run', 'g.json', '--var', 'input=b.csv', '--var', 'token=hush', '--report', 'report.json']);
    const report = JSON.parse(own.read('report.json'));
    expect(report.variables).to.eql({ input: 'b.csv', least: '5', api: 'https://example.org/v1' });
    expect(report.inputs).to.eql([{ node: 'n0', name: 'b.csv', bytes: 4 }]);
    expect(report.graphDigest).to.equal(createHash('sha256').update(own.read('g.json')).digest('hex'));
  });
});
