import { expect } from 'chai';
import { claimsOf } from '../../src/objects/read/claims.ts';
import { listFiles } from '../../src/objects/read/files.ts';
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

  it('ingests the files of two sources in one run, and refuses a source that is not listed', async () => {
    const p = hallProject();
    const ingesting = (source, text) => p.ingesting('HALL', text, { source }, { id: source, file: `${source}.csv` });
    const { nodes } = await p.succeeds([
      ...ingesting('map', 'id,name,seats\na,Rex,771\n'),
      ...ingesting('state', 'id,seats\na,364\n'),
    ]);
    expect(nodes.state.action).to.equal('ingestAndStoreFiles');
    expect(await p.halls()).to.eql(['a Rex 364']);
    expect((await p.fails(ingesting('guide', 'id,name\na,Vox\n'))).message).to.include('guide');
    expect(await p.halls()).to.eql(['a Rex 364']);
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

describe('a marked claim', () => {
  it("stays out of the message that rejects another source's row", async () => {
    const p = hallProject();
    await p.succeeds(p.writing('TOWN', [{ code: 'open' }, { code: 'hush' }]));
    await p.load('state', [
      { id: 'a', name: 'Rex', town: 'open' },
      { id: 'b', name: 'Vox', town: 'open' },
    ]);
    await p.load('map', [
      { id: 'a', town: 'hush', _marking: 'HR' },
      { id: 'b', town: 'hush', _marking: 'PUBLIC' },
    ]);
    await p.succeeds(p.writing('TOWN', [{ code: 'hush' }], { mode: 'remove' }));
    const rows = ['a', 'b', 'c'].map((id) => ({ id, name: 'New' }));
    await p.succeeds([...p.nodes('state', rows), rejectsTo('state')]);
    expect(
      p.rejected().map(({ _error }) => _error.match(/another source decides it, and that links to (.*?),/)[1]),
    ).to.eql(['a withheld key', '"hush"']);
  });

  it('stays out of the message about a rule, for a reader who has only the labels that the object had before', async () => {
    const p = hallProject();
    await p.load('state', [{ id: 'a', name: 'Rex', seats: 1, _marking: 'HR' }]);
    await p.load('map', [{ id: 'a', seats: 98765, _marking: 'LEGAL' }]);
    const { run } = await p.load('map', [{ id: 'a' }], { mode: 'remove' });
    p.define(hallWith(['state', 'map'], { seats: { type: 'INT', max: 10 } }));
    await p.load('state', [{ id: 'a', name: 'Rex' }]);
    const refusal = async (...clearance) => (await errorOf(p.rollBack(run, { clearance }))).message;
    expect(await refusal('HR')).to.equal('1 object of HALL would break the rules of "seats"');
    expect(await refusal('HR', 'LEGAL')).to.include('98765');
  });

  it('guards the file of another source that brings the object, unchanged, in the run that marks it', async () => {
    const p = hallProject();
    await p.ingest('HALL', 'id,name\na,Rex\n', { source: 'map' }, { file: 'first.csv' });
    await p.succeeds([
      ...p.ingesting('HALL', 'id,name\na,Rex\nb,Vox\n', { source: 'map' }, { file: 'second.csv' }),
      ...p.nodes('state', [{ id: 'a', _marking: 'HR' }]),
    ]);
    const files = await readStore(p.home, (session) => listFiles(session, []));
    expect(files.map(({ needs }) => needs)).to.eql([['HR'], ['HR']]);
  });
});

describe('store conflicts', () => {
  it('compares maps by their entries, in whatever order', async () => {
    const p = storeProject(hallWith(['state', 'map'], { prices: 'MAP<STRING, INT>' }), town);
    for (const [source, prices] of [
      ['state', [{ adult: 9, child: 5 }, { adult: 9 }, {}]],
      ['map', [{ child: 5, adult: 9 }, { adult: 8 }, null]],
    ]) {
      const rows = prices.map((one, id) => JSON.stringify({ id: `h${id}`, name: 'Rex', prices: one }));
      await p.ingest('HALL', rows.join('\n'), { source }, { file: 'in.jsonl' });
    }
    expect(JSON.parse((await p.cli(['store', 'conflicts', 'HALL'])).stdout).key).to.equal('h1');
  });
});

describe('an edit', () => {
  it('reads a value of any type as a CSV file that is ingested does', async () => {
    const texts = {
      JSON: '{"a":[1]}',
      BINARY: 'café',
      BOOLEAN: 'true',
      DOUBLE: 'NaN',
      'DECIMAL(20,3)': '12345678901234567.125',
      DATE: '2024-02-29',
      TIMESTAMP: '2024-02-29 10:00:00.123456',
      GEOPOINT: '1.5_2.5',
      'ARRAY<INT>': '[1,null]',
      'MAP<STRING, INT>': '{"z":1}',
      'STRUCT<x: INT>': '{"x":5}',
    };
    const named = (values) => Object.fromEntries(values.map((value, index) => [`p${index}`, value]));
    const setTexts = named(Object.values(texts));
    const p = hallProject();
    p.define(ontology('HALL', 'id', { id: 'STRING', ...named(Object.keys(texts)) }));
    const cells = Object.values(texts).map((text) => `"${text.replaceAll('"', '""')}"`);
    await p.ingest('HALL', `id,${Object.keys(setTexts)}\na,${cells}\nb${','.repeat(cells.length)}\n`);
    await p.edit('b', { setTexts });
    const [loaded, edited] = await p.lines('HALL');
    expect(edited).to.equal(loaded.replace('"a"', '"b"')).and.not.include(':null');
  });

  it('can be taken back after its object is removed, so that a link which has died does not bar its return', async () => {
    const p = hallProject();
    await p.succeeds(p.writing('TOWN', [{ code: 'gone' }]));
    const rows = ['a', 'b'].map((id) => ({ id, name: 'Rex', _marking: 'HR' }));
    const clearance = ['HR'];
    await p.load('map', rows);
    await p.edit('a', { clearance, set: { town: 'gone', seats: 9 } });
    await p.load('map', rows, { mode: 'remove' });
    await p.succeeds(p.writing('TOWN', [{ code: 'gone' }], { mode: 'remove' }));
    expect((await p.fails(p.nodes('map', rows))).message).to.include('an edit or another source decides it');
    for (const [id, request] of [
      ['a', { unset: ['town'] }],
      ['a', { clearance, set: { town: null } }],
      ['b', { clearance, unset: ['town'] }],
    ]) {
      expect((await errorOf(p.edit(id, request))).code).to.equal('unknown-object');
    }
    await p.edit('a', { clearance, unset: ['town'] });
    expect(await p.halls({ clearance })).to.eql([]);
    await p.load('map', rows);
    expect(await p.halls({ clearance })).to.eql(['a Rex 9 HR', 'b Rex HR']);
  });

  it('can be taken back after its object has lost the property, by becoming of a more general ontology', async () => {
    const p = hallProject();
    p.define(ontology('ARENA', undefined, { gates: 'INT' }, { extends: 'HALL' }));
    const arena = (mode) => p.succeeds(p.writing('ARENA', [{ id: 'a', gates: 2 }], { source: 'state', mode }));
    await p.load('map', [{ id: 'a', name: 'Rex' }]);
    await arena('upsert');
    await p.edit('a', { set: { gates: 3 } });
    await arena('remove');
    expect((await errorOf(p.edit('a', { set: { gates: 4 } }))).code).to.equal('unknown-property');
    await p.edit('a', { unset: ['gates'] });
    await arena('upsert');
    expect((await p.objects('ARENA'))[0].gates).to.equal(2);
  });

  it('keeps its property from being dropped, also where it is NULL, and the refusal says who holds values', async () => {
    const p = hallProject();
    await p.load('map', [{ id: 'a', name: 'Rex', seats: 7 }]);
    await p.edit('a', { set: { seats: null } });
    const dropping = async () => {
      p.define(
        ontology('HALL', 'id', { id: 'STRING', name: 'STRING', town: properties.town }, { sources: ['state', 'map'] }),
      );
      const { hint } = await p.fails(p.nodes('state', [{ id: 'a' }]));
      p.define(hallWith(['state', 'map']));
      return [hint.includes('that has it (map)'), hint.includes('--unset')];
    };
    expect(await dropping()).to.eql([true, true]);
    await p.load('map', [{ id: 'a', name: 'Rex' }]);
    expect(await dropping()).to.eql([false, true]);
  });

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
