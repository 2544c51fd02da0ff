import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'chai';
import { recover } from '../../../src/runtime/commit/index.ts';
import { cliFile, pipeline } from '../../support/project.js';
import { rejectsTo } from '../../objects/support.js';
import { erasingProject, person } from './support.js';

const preload = new URL('../commit/stop-at.js', import.meta.url).href;

const hasLeftovers = (p) => p.exists('.finishline/erasing') || p.exists('.finishline/store/next.duckdb');

function copyOf(original) {
  const p = erasingProject();
  fs.cpSync(original.folder, p.folder, { recursive: true });
  return p;
}

/** Kills the command before each of its steps, in a copy. `check` is told whether the new database was in place by then. */
async function killAtEachStep(original, args, check) {
  async function inCopy(env) {
    const p = copyOf(original);
    return { p, ...(await p.cli(['store', ...args], { env: { NODE_OPTIONS: `--import=${preload}`, ...env } })) };
  }
  const steps = (await inCopy()).stdout
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));
  const swap = steps.findIndex(([step]) => step === 'rename next.duckdb');
  expect(swap).to.be.above(0);
  // A kill before a step leaves the same files as one before the last, unless that step changed some.
  const pending = [...steps.keys()].filter((at) => steps[at][1] !== steps[at - 1]?.[1]).values();
  async function lane() {
    for (const at of pending) {
      const { p, signal } = await inCopy({ STOP_AT: at });
      const step = `killed before ${steps[at][0]}`;
      expect(signal, step).to.equal('SIGKILL');
      await recover(p.home);
      await check(p, at > swap, step);
      expect(hasLeftovers(p), step).to.equal(false);
    }
  }
  await Promise.all([lane(), lane()]);
}

describe('an erasure that is cut short', function () {
  this.timeout(240_000);

  it('leaves the home as it was, or for the next command to complete, where forget is killed', async () => {
    const original = erasingProject(person);
    await original.ingest('PERSON', 'id,name\nQzx7,Ann\nb,Bo\n');
    await original.fails([...original.ingesting('PERSON', 'id,age\nQzx7,x\n'), rejectsTo('save')]);
    await original.succeeds(
      pipeline(['readObjects', { ontology: 'PERSON' }], ['InsertKey', { column: 'n', by: 'id' }]),
    );
    const before = await original.traces('Qzx7');
    expect(before.join()).to.match(/rejects.*state.*store\/files.*duckdb/);
    await killAtEachStep(original, ['forget', 'PERSON', 'Qzx7'], async (p, isDone, step) => {
      expect(await p.traces('Qzx7'), step).to.eql(isDone ? [] : before);
      expect(await p.values('PERSON'), step).to.have.length(isDone ? 1 : 2);
      expect(String(await p.kept()), step).to.contain('\nb,Bo');
    });
  });

  it('does the same where prune is killed', async () => {
    const original = erasingProject(person);
    await original.ingest('PERSON', 'id,name\na,Qzx7\n');
    const { run } = await original.ingest('PERSON', 'id,name\na,Ann\n');
    await killAtEachStep(original, ['prune', '--before', run], async (p, isDone, step) => {
      expect(await p.traces('Qzx7'), step).to.have.length(isDone ? 0 : 2);
      expect((await p.history('PERSON', ['a'])).versions, step).to.have.length(isDone ? 1 : 2);
      expect(String(await p.kept()), step).to.contain('\na,Ann');
    });
  });

  it('changes nothing where the new database does not fit', async () => {
    const p = erasingProject(person);
    await p.ingest('PERSON', 'id,name\nQzx7,Ann\nb,Bo\n');
    const before = await p.traces('Qzx7');
    const command = [process.execPath, cliFile, 'store', 'forget', 'PERSON', 'Qzx7', '--home', p.home];
    for (const kilobytes of [1, 600]) {
      const limited = `trap '' XFSZ; ulimit -f ${kilobytes}; exec "$@"`;
      const { status, stderr } = spawnSync('bash', ['-c', limited, '-', ...command], { encoding: 'utf8' });
      expect([status, stderr.startsWith('error[')], stderr).to.eql([1, true]);
      expect([await p.traces('Qzx7'), hasLeftovers(p)]).to.eql([before, false]);
    }
    await p.forget('PERSON', 'Qzx7');
    expect(await p.traces('Qzx7')).to.eql([]);
  });
});
