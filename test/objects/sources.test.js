import { expect } from 'chai';
import { claimsOf } from '../../src/objects/read/claims.ts';
import { readStore } from '../../src/objects/store/workspace.ts';
import { editObject } from '../../src/runtime/store/edit.ts';
import { errorOf, ontology, rejectsTo, storeProject, town } from './support.js';

const properties = {
  id: 'STRING',
  name: { type: 'STRING', required: true },
  seats: { type: 'INT', min: 0 },
  town: { type: 'STRING', link: 'TOWN' },
};
const hallWith = (sources, more) => ontology('HALL', 'id', { ...properties, ...more }, { sources, title: 'name' });

function hallProject(sources = ['state', 'map']) {
  const p = storeProject(hallWith(sources), town);
  const nodes = (source, rows, params) => p.writing('HALL', rows, { source, ...params }, { id: source ?? 'save' });
  return {
    ...p,
    nodes,
    load: (...given) => p.succeeds(nodes(...given)),
    halls: async (options) =>
      (await p.values('HALL', options)).map((values) =>
        values.filter((one) => one !== null && one !== 'PUBLIC').join(' '),
      ),
    edit: (id, request) =>
      editObject('HALL', [id], { home: p.home, clearance: [], editor: 'a test', reason: 'made up', ...request }),
  };
}

describe('objects from several sources', () => {
  it('takes two sources of one object in one run, counts it once, and judges `required` on the result', async () => {
    const p = hallProject();
    const both = [
      ...p.nodes('state', [
        { id: 'a', seats: 364 },
        { id: 'nameless', seats: 1 },
        { id: 'lost', seats: 2 },
      ]),
      ...p.nodes('map', [
        { id: 'a', name: 'Rex', seats: 771 },
        { id: 'lost', name: 'Vox', town: 'none' },
      ]),
      rejectsTo('state'),
      rejectsTo('map', 'bad-map.jsonl'),
    ];
    const report = await p.succeeds(both);
    expect(await p.halls()).to.eql(['a Rex 364']);
    expect(report.store.find(({ ontology }) => ontology === 'HALL')).to.include({ added: 1, changed: 0, unchanged: 0 });
    expect([report.nodes.state.counts.added, report.nodes.map.counts.added]).to.eql([1, 1]);
    expect(p.rejected().map(({ id, _error }) => [id, _error.includes('neither the row nor another source')])).to.eql([
      ['nameless', true],
      ['lost', true],
    ]);
    expect((await p.succeeds(both)).store.find(({ ontology }) => ontology === 'HALL')).to.include({
      added: 0,
      unchanged: 1,
    });
  });

  it('keeps a claim that loses, says so in the plan, and falls back on it', async () => {
    const p = hallProject();
    await p.load('state', [{ id: 'a', name: 'REX', seats: 364 }]);
    const { store } = await p.load('map', [{ id: 'a', name: 'Rex', seats: 771 }]);
    expect(store[0]).to.include({ changed: 0, unchanged: 1, outranked: 1 });
    expect((await p.history('HALL', ['a'])).versions).to.have.length(1);
    const { nodes } = await p.load(
      'state',
      [
        { id: 'a', other: 1 },
        { id: 'a', other: 2 },
        { id: 'z', other: 3 },
      ],
      { mode: 'remove' },
    );
    expect(nodes.state.counts).to.include({ changed: 1, removed: 0, withdrawn: 1, absent: 2 });
    expect(await p.halls()).to.eql(['a Rex 771']);
  });

  it('refuses to take back a claim where the others make no valid object', async () => {
    const p = hallProject();
    await p.load('state', [
      { id: 'a', name: 'REX', town: null },
      { id: 'b', name: 'VOX' },
    ]);
    await p.load('map', [{ id: 'a', seats: 771 }]);
    expect((await p.fails(p.nodes('state', [{ id: 'a' }], { mode: 'remove' }))).message).to.include(
      'no other source has it',
    );
    expect((await p.fails(p.nodes('state', [{ id: 'b', name: 'VOX' }], { mode: 'replace' }))).code).to.equal(
      'broken-rule',
    );

    await p.succeeds(p.writing('TOWN', [{ code: '01' }]));
    await p.load('state', [{ id: 'b', name: 'VOX', town: '01' }]);
    await p.load('map', [{ id: 'b', name: 'Vox', town: 'gone' }]);
    expect((await p.fails(p.nodes('state', [{ id: 'a', name: 'REX' }], { mode: 'replace' }))).code).to.equal(
      'broken-link',
    );
    expect((await p.fails(p.writing('TOWN', [{ code: '01' }], { mode: 'remove' }))).code).to.equal('broken-link');
    expect(await p.halls()).to.eql(['a REX 771', 'b VOX 01']);
  });

  it("holds `replace` to its limit by the source's claims, though another source keeps every object", async () => {
    const p = hallProject();
    const rows = Array.from({ length: 100 }, (_, id) => ({ id: String(id), name: 'Rex' }));
    await p.succeeds([...p.nodes('state', rows), ...p.nodes('map', rows)]);
    expect((await p.fails(p.nodes('map', rows.slice(0, 10), { mode: 'replace' }))).message).to.include(
      'remove 90 of 100',
    );
  });

  it('ranks what was stored before there were sources last, and keeps a source listed while it has claims', async () => {
    const p = hallProject();
    p.define(hallWith(undefined));
    await p.load(undefined, [{ id: 'a', name: 'Old', seats: 1 }]);
    expect((await p.fails(p.nodes('map', [{ id: 'a', name: 'Rex' }]))).code).to.equal('unknown-source');
    p.define(hallWith(['state', 'map']));
    expect((await p.fails(p.nodes(undefined, [{ id: 'a' }]))).code).to.equal('missing-source');
    await p.load('map', [{ id: 'a', name: 'Rex' }]);
    expect(await p.halls()).to.eql(['a Rex 1']);
    p.define(hallWith(['state']));
    expect((await p.fails(p.nodes('state', [{ id: 'a' }]))).message).to.include(
      '"map" is gone from HALL, but still has 1 claim',
    );
  });

  it('makes an object of the most special ontology that a source claims, and keeps siblings apart', async () => {
    const p = hallProject();
    p.define(
      ontology('CINEMA', undefined, { screens: 'INT' }, { extends: 'HALL' }),
      ontology('ARENA', undefined, {}, { extends: 'HALL' }),
    );
    await p.succeeds(p.writing('CINEMA', [{ id: 'a', name: 'Rex', screens: 7 }], { source: 'map' }));
    await p.load('state', [{ id: 'a', name: 'REX' }]);
    await p.edit('a', { setTexts: { screens: '8' } });
    expect(await p.objects('CINEMA')).to.eql([
      { id: 'a', name: 'REX', seats: null, town: null, screens: 8, _marking: 'PUBLIC' },
    ]);
    expect((await p.fails(p.writing('ARENA', [{ id: 'a' }], { source: 'state' }))).message).to.include(
      'belongs to an object of CINEMA',
    );
    await p.load('map', [{ id: 'a' }], { mode: 'remove' });
    expect([await p.objects('CINEMA'), await p.halls()]).to.eql([[], ['a REX']]);
  });

  it('credits a value that `merge` kept to the run and line that brought it, also after a rollback', async () => {
    const p = hallProject();
    const first = await p.ingest('HALL', 'id,name,seats\nz,Vox,1\na,Rex,5\n', { source: 'map' }, { file: 'first.csv' });
    await p.ingest('HALL', 'id,name\na,Le Rex\n', { source: 'map', mode: 'merge' }, { file: 'second.csv' });
    await p.rollBack((await p.ingest('HALL', 'id,name,seats\na,X,9\n', { source: 'map' })).run);
    const claimOf = async (property) =>
      (await readStore(p.home, (session) => claimsOf(session, 'HALL', ['a'], property, []))).claims[0];
    expect(await claimOf('seats')).to.include({ value: 5, run: first.run, file: 'first.csv', line: 3 });
    expect(await claimOf('name')).to.include({ value: 'Le Rex', file: 'second.csv', line: 2 });
  });

  it("rolls one source's run back past another's, but not past its own later one", async () => {
    const p = hallProject();
    await p.load('state', [{ id: 'a', name: 'REX', seats: 1 }]);
    const { run } = await p.load('state', [{ id: 'a', name: 'REX', seats: 2 }]);
    await p.load('map', [{ id: 'a', name: 'Rex', seats: 3 }]);
    await p.rollBack(run);
    expect(await p.halls()).to.eql(['a REX 1']);
    const later = await p.load('state', [{ id: 'a' }], { mode: 'remove' });
    expect((await errorOf(p.rollBack(run))).message).to.include(later.run);
    expect((await p.history('HALL', ['a'])).versions[2].undoes).to.equal(run);
  });
});

describe('an edit', () => {
  it('is refused with its cause, and changes nothing', async () => {
    const p = hallProject();
    await p.succeeds(p.writing('TOWN', [{ code: 'hush', _marking: 'SECRET' }]));
    await p.load('map', [
      { id: 'a', name: 'Rex', _marking: 'PUBLIC' },
      { id: 'b', name: 'Vox', _marking: 'SECRET' },
    ]);
    for (const [id, request, code, words] of [
      ['a', { setTexts: { seats: '-1' } }, 'bad-edit', 'seats'],
      ['a', { setTexts: { seats: 'many' } }, 'bad-edit', '"many"'],
      ['a', { set: { name: null } }, 'bad-edit', 'required'],
      ['a', { setTexts: { id: 'c' } }, 'bad-edit', 'part of the key'],
      ['a', { setTexts: { town: 'none' } }, 'bad-edit', 'and no TOWN has that key'],
      ['a', { setTexts: { town: 'hush' } }, 'bad-edit', 'and no TOWN has that key'],
      ['a', { setTexts: { seets: '1' } }, 'unknown-property', 'seets'],
      ['a', { setTexts: { seats: '1' }, reason: ' ' }, 'bad-edit', 'reason'],
      ['a', { setTexts: { seats: '1' }, version: 1 }, 'version-mismatch', 'changed'],
      ['b', { setTexts: { seats: '1' } }, 'unknown-object', 'has no object'],
      ['c', { setTexts: { seats: '1' } }, 'unknown-object', 'has no object'],
    ]) {
      const error = await errorOf(p.edit(id, request));
      expect([error.code, error.message.includes(words)], error.message).to.eql([code, true]);
    }
    expect((await p.history('HALL', ['a'])).versions).to.have.length(1);
  });

  it('outlasts even the removal of its object, and shows on the command line with who made it', async () => {
    const p = hallProject();
    const said = async (...args) => {
      const { code, stdout, stderr } = await p.cli(['store', ...args]);
      expect(code, stderr).to.equal(0);
      return stdout + stderr;
    };
    await p.succeeds([
      ...p.nodes('map', [{ id: 'a', name: 'Rex', seats: 771 }]),
      ...p.nodes('state', [{ id: 'a', seats: 364 }]),
    ]);
    const reason = "it's =counted; DROP TABLE runs";
    const [run] = (
      await said(
        'edit',
        'HALL',
        'a',
        '--set',
        'name=Le "Rex"=1',
        '--set-null',
        'seats',
        '--reason',
        reason,
        '--by',
        'the usher',
      )
    ).match(/\d{8}-[\w-]+/);
    expect(await said('changes', run)).to.equal(
      'changed HALL a (Le "Rex"=1), by edit\n    name: "Rex" → "Le \\"Rex\\"=1"\n    seats: "364" → NULL\n',
    );
    expect(JSON.parse(await said('changes', run, '--json')).differences.seats).to.eql({ before: 364, after: null });
    expect(await said('history', 'HALL', 'a')).to.include(`an edit by the usher: ${reason}`);
    expect(await said('list')).to.include('edit by the usher');
    expect(JSON.parse(await said('conflicts', 'HALL', '--property', 'seats'))).to.eql({
      key: 'a',
      property: 'seats',
      claims: [
        { source: 'edit', value: null },
        { source: 'state', value: 364 },
        { source: 'map', value: 771 },
      ],
    });
    await p.succeeds(['map', 'state'].flatMap((source) => p.nodes(source, [{ id: 'a' }], { mode: 'remove' })));
    expect(await p.halls()).to.eql([]);
    await p.load('state', [{ id: 'a', seats: 5 }]);
    expect(await p.halls()).to.eql(['a Le "Rex"=1']);
  });
});
