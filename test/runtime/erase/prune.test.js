import fs from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { claimsOf } from '../../../src/objects/read/claims.ts';
import { databaseFileOf } from '../../../src/objects/store/format.ts';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { editObject } from '../../../src/runtime/store/edit.ts';
import { errorOf } from '../../objects/support.js';
import { erasingProject, person } from './support.js';

const why = (p, id, property) => readStore(p.home, (session) => claimsOf(session, 'PERSON', [id], property, []));

describe('pruning', () => {
  it('erases what had ended by that run, and says so to whatever asks for it', async () => {
    const p = erasingProject(person);
    const first = await p.ingest('PERSON', 'id,name\na,Qzx7\nQzx7,gone\n');
    const second = await p.ingest('PERSON', 'id,name\na,Ann\n', { mode: 'replace' });
    const third = await p.ingest('PERSON', 'id,name\na,Anna\n');
    expect(await p.prune(first.run)).to.eql({ versions: 0, files: [] });
    expect(await p.prune(second.run, { dryRun: true })).to.eql({ versions: 3, files: ['in.csv'] });
    expect(await p.values('PERSON', { asOf: first.run })).to.have.length(2);
    expect((await p.cli(['store', 'prune', '--before', second.run])).stderr).to.contain(
      'Erased 3 old versions and 1 kept file',
    );
    expect(await p.traces('Qzx7')).to.eql([]);
    expect(await p.prune(second.run)).to.eql({ versions: 0, files: [] });

    expect((await errorOf(p.values('PERSON', { asOf: first.run }))).code).to.equal('pruned');
    expect((await errorOf(p.rollBack(second.run, { force: true }))).code).to.equal('pruned');
    for (const args of [
      ['changes', second.run],
      ['file', 'in.csv', '--run', first.run],
      ['history', 'PERSON', 'Qzx7'],
    ]) {
      expect(await p.cli(['store', ...args]))
        .to.include({ code: 1 })
        .and.property('stderr')
        .contains('prune');
    }
    const history = await p.cli(['store', 'history', 'PERSON', 'a']);
    expect(history.stdout).to.match(/^written by run.*^changed by run/ms);
    expect(history.stderr).to.contain('pruned');
    await p.rollBack(third.run);
    expect(await p.values('PERSON')).to.eql(await p.values('PERSON', { asOf: second.run }));
  });

  it('keeps the origin of a merged value, and its file', async () => {
    const p = erasingProject(person);
    const first = await p.ingest('PERSON', 'id,name,age\na,Ann,1\n');
    const { run } = await p.ingest('PERSON', 'id,age\na,2\n', { mode: 'merge' }, { file: 'ages.csv' });
    expect(await p.prune(run)).to.eql({ versions: 1, files: [] });
    expect(await p.prune(run)).to.eql({ versions: 0, files: [] });
    expect((await why(p, 'a', 'name')).claims[0]).to.include({ run: first.run, file: 'in.csv', line: 2 });
    expect((await p.history('PERSON', ['a'])).versions).to.have.length(1);
  });

  it('opens no kept file to less clearance, whether its objects are marked before or after', async () => {
    const p = erasingProject(person);
    await p.ingest('PERSON', 'id,age\na,1\nb,1\nc,1\n');
    const { run } = await p.succeeds(
      p.writing('PERSON', [
        { id: 'a', _marking: 'HR' },
        { id: 'b', _marking: 'PUBLIC' },
      ]),
    );
    await p.prune(run);
    await p.succeeds(p.writing('PERSON', [{ id: 'b', _marking: 'LEGAL' }]));
    expect((await p.files())[0].needs).to.eql(['HR', 'LEGAL']);
  });

  it('gives the space back', async () => {
    const p = erasingProject(person);
    const noise = fc.sample(fc.uuid(), { seed: 1, numRuns: 40_000 });
    await p.ingest('PERSON', `id,name\n${noise.map((text, id) => `${id},${text}`).join('\n')}`);
    const { run } = await p.ingest('PERSON', 'id\n1\n', { mode: 'replace', force: true });
    const { size } = fs.statSync(databaseFileOf(p.home));
    await p.prune(run);
    expect(fs.statSync(databaseFileOf(p.home)).size).to.be.below(size - 500_000);
  });

  it('changes no object, claim or origin, and no later past', async function () {
    this.timeout(120_000);
    const row = (id) =>
      fc.tuple(fc.constantFrom('', 'x', 'y'), fc.constantFrom('', 1, 2)).map((cells) => [id, ...cells]);
    const step = fc.record({
      source: fc.constantFrom('s', 't', 'edit'),
      mode: fc.constantFrom('upsert', 'merge', 'merge', 'replace'),
      rows: fc.tuple(row('a'), row('b')).chain((rows) => fc.subarray(rows, { minLength: 1 })),
    });
    const holds = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 5 }), fc.nat(), async (steps, choice) => {
      const p = erasingProject({ ...person, sources: ['s', 't'] });
      const runs = [(await p.ingest('PERSON', 'id,name,age\na,x,1\nb,y,2\n', { source: 't' })).run];
      for (const [index, { source, mode, rows }] of steps.entries()) {
        const edit = {
          home: p.home,
          clearance: [],
          editor: 'me',
          reason: `reason ${index}`,
          setTexts: { [index % 2 ? 'name' : 'age']: String(index) },
        };
        const { run } = await (source === 'edit'
          ? editObject('PERSON', [(await p.objects('PERSON'))[0].id], edit)
          : p.ingest('PERSON', ['id,name,age', ...rows].join('\n'), { source, mode }));
        if (run) runs.push(run);
      }
      const later = runs.slice(-1 - (choice % 3));
      async function observed() {
        const seen = [];
        for (const asOf of later) seen.push(await p.values('PERSON', { asOf }));
        for (const id of ['a', 'b'])
          for (const property of ['name', 'age']) seen.push((await why(p, id, property))?.claims);
        return seen;
      }
      const before = await observed();
      await p.prune(later[0]);
      expect(await observed()).to.eql(before);
      for (const run of later.slice(1).reverse()) await p.rollBack(run, { force: true });
      expect(await p.values('PERSON')).to.eql(before[0]);
    });
    await fc.assert(holds, { seed: 16, numRuns: 5, endOnFailure: true });
  });
});
