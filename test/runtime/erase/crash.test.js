import fs from 'node:fs';
import { expect } from 'chai';
import { recover } from '../../../src/runtime/commit/index.ts';
import { pipeline } from '../../support/project.js';
import { rejectsTo } from '../../objects/support.js';
import { erasingProject, person } from './support.js';

const preload = new URL('../commit/stop-at.js', import.meta.url).href;

describe('a forget that is killed', () => {
  it('leaves the home as it was, or for the next command to complete', async function () {
    this.timeout(240_000);
    const original = erasingProject(person);
    await original.ingest('PERSON', 'id,name\nQzx7,Ann\nb,Bo\n');
    await original.fails([...original.ingesting('PERSON', 'id,age\nQzx7,x\n'), rejectsTo('save')]);
    await original.succeeds(
      pipeline(['readObjects', { ontology: 'PERSON' }], ['InsertKey', { column: 'n', by: 'id' }]),
    );
    const before = await original.traces('Qzx7');
    expect(before.join()).to.match(/rejects.*state.*store\/files.*duckdb/);

    async function forgetInCopy(env) {
      const p = erasingProject();
      fs.cpSync(original.folder, p.folder, { recursive: true });
      const result = await p.cli(['store', 'forget', 'PERSON', 'Qzx7'], {
        env: { NODE_OPTIONS: `--import=${preload}`, ...env },
      });
      return { p, ...result };
    }
    const steps = (await forgetInCopy()).stdout
      .trim()
      .split('\n')
      .map((line) => line.split('\t'));
    const swap = steps.findIndex(([step]) => step === 'rename next.duckdb');
    expect(swap).to.be.above(0);
    // A kill before a step leaves the same files as one before the last, unless that step changed some.
    const pending = [...steps.keys()].filter((at) => steps[at][1] !== steps[at - 1]?.[1]).values();
    async function lane() {
      for (const at of pending) {
        const { p, signal } = await forgetInCopy({ STOP_AT: at });
        const step = `killed before ${steps[at][0]}`;
        expect(signal, step).to.equal('SIGKILL');
        await recover(p.home);
        expect(await p.traces('Qzx7'), step).to.eql(at > swap ? [] : before);
        expect(await p.values('PERSON'), step).to.have.length(at > swap ? 1 : 2);
        expect(String(await p.kept()), step).to.contain('\nb,Bo');
        expect(p.exists('.finishline/erasing') || p.exists('.finishline/store/next.duckdb'), step).to.equal(false);
      }
    }
    await Promise.all([lane(), lane()]);
  });
});
