import fs from 'node:fs';
import { expect } from 'chai';
import { deliver } from '../../../src/index.ts';
import { readReports } from '../../../src/runtime/run-log.ts';
import { reportKilledRuns } from '../../../src/runtime/killed-runs.ts';
import { range, sorted, useApis } from '../../support/api.js';
import { pipeline } from '../../support/project.js';
import { killAtEach, stepsOf } from '../commit/crash-rig.js';
import { at, graphOf, outboxOf, read, withRows } from './rig.js';

describe('a delivery that is killed', function () {
  this.timeout(600_000);
  const startApi = useApis();

  it('sends all rows once or none, whichever step of the commit or the delivery it is killed at', async () => {
    const api = await startApi();
    const original = withRows(25, { 'graph.json': graphOf(api) });
    const { steps, distinct, journalled } = await stepsOf(original);
    expect(steps.slice(journalled)).to.include.members([
      'create progress.jsonl',
      'rm requests-0.jsonl',
      'rm delivery.json',
    ]);
    api.accepted.length = 0;
    async function inspect(scratch, step, index) {
      const sentByRun = api.requests.length;
      await scratch.succeeds(pipeline(read), { dryRun: true });
      expect(api.requests, step).to.have.length(sentByRun);
      expect((await deliver({ home: scratch.home })).diagnostics, step).to.eql([]);
      expect(api.accepted.splice(0), step).to.eql(index < journalled ? [] : range(0, 25));
      expect([scratch.exists('out.csv'), outboxOf(scratch)], step).to.eql([index >= journalled, []]);
    }
    await killAtEach(
      original,
      steps,
      distinct.filter((index) => index >= journalled - 2),
      inspect,
      1,
    );
  });

  it('repeats only the requests that were in flight, under the same keys', async () => {
    const api = await startApi();
    const p = withRows(400, { 'graph.json': graphOf(api, { concurrency: 4 }) });
    for (const [command, killAt] of [
      ['run graph.json', 1],
      ['deliver', 9],
      ['run graph.json', 17],
    ]) {
      const [before, { child, done }] = [api.tries.length, p.start(command.split(' '))];
      api.answer = () => void (api.tries.length - before === killAt && child.kill('SIGKILL'));
      expect((await done).signal).to.equal('SIGKILL');
    }
    api.answer = undefined;
    await reportKilledRuns(p.home);
    expect((await readReports(p.home))[0].report).to.include({ status: 'failed', cause: 'delivery' });
    expect((await p.cli(['run', 'graph.json'])).code).to.equal(0);
    expect(sorted([...new Set(api.accepted)])).to.eql(range(0, 400));
    expect(api.tries.length).to.be.within(40 + 3, 40 + 3 * 4);
    expect(new Set(api.tries.map(({ ids, key }) => `${ids} ${key}`)).size).to.equal(40);
  });

  it('goes on after a line of its log that was cut short', async () => {
    const api = await startApi({ answer: at(20, { status: 503 }) });
    const p = withRows(45);
    await p.fails(graphOf(api));
    fs.appendFileSync(`${p.home}/outbox/${outboxOf(p)[0]}/progress.jsonl`, '\n{"request":2,"state":"acc');
    for (const answer of [at(30, { status: 503 }), undefined]) {
      api.answer = answer;
      await deliver({ home: p.home });
    }
    expect(api.accepted).to.eql(range(0, 45));
  });
});
