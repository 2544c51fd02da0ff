import fs from 'node:fs';
import { expect } from 'chai';

import { secretsOf } from '../../src/runtime/services/secrets.ts';
import { applyStoreStep, createStore } from '../../src/runtime/store/index.ts';
import { batchOfRows, consecutiveOrigins } from '../../src/core/batch/batch.ts';
import { loadOntologies } from '../../src/objects/ontology/load.ts';
import { objectSchema } from '../../src/objects/ontology/ontology.ts';
import { countsOf, errorOf, ontology, port, rejectsTo, shop, storeProject, town } from './support.js';

describe('writing objects', () => {
  it('upserts whole objects, and adds no version for an unchanged one', async () => {
    const p = storeProject(town);
    await p.ingest('TOWN', 'code,name\n01,Ain\n02,Aisne\n');
    expect(countsOf(await p.ingest('TOWN', 'code,name\n01,Ain\n02,\n03,Allier\n'))).to.eql([1, 1, 1, 0]);
    expect(await p.values('TOWN')).to.eql([
      ['01', 'Ain', 'PUBLIC'],
      ['02', null, 'PUBLIC'],
      ['03', 'Allier', 'PUBLIC'],
    ]);
    expect((await p.history('TOWN', ['01'])).versions).to.have.length(1);
  });

  it('merges into stored objects, which may supply what is required', async () => {
    const p = storeProject(ontology('T', 'id', { id: 'INT', name: { type: 'STRING', required: true }, size: 'INT' }));
    await p.ingest('T', 'id,name,size\n1,a,5\n2,b,6\n');
    expect(countsOf(await p.ingest('T', 'id,size\n1,7\n2,\n', { mode: 'merge' }))).to.eql([0, 1, 1, 0]);
    expect(await p.values('T')).to.eql([
      [1, 'a', 7, 'PUBLIC'],
      [2, 'b', 6, 'PUBLIC'],
    ]);
    expect((await p.refuses('T', 'id,size\n3,7\n', { mode: 'merge' })).message).to.match(/in\.csv:2.*"name".*required/);
  });

  it('keeps objects with a composite key apart', async () => {
    const p = storeProject(ontology('T', ['a', 'b'], { a: 'STRING', b: 'STRING', v: 'INT' }));
    await p.ingest('T', 'a,b,v\n"x, y",z,1\nx,"y, z",2\n');
    expect(countsOf(await p.ingest('T', 'a,b,v\nx,"y, z",3\n'))).to.eql([0, 1, 0, 0]);
    expect((await p.history('T', ['x', 'y, z'])).versions.map(({ values }) => values[2])).to.eql([2, 3]);
    await p.ingest('T', 'a,b,v\nx,y,4\n');
    expect((await p.history('T', ['x,y'])).versions.map(({ values }) => values[2])).to.eql([4]);
  });

  it('sends a repeated key to rejects, also from another node, and keeps the first', async () => {
    const p = storeProject(town);
    const other = p.writing(
      'TOWN',
      [
        { code: '02', name: 'late' },
        { code: '03', name: 'c' },
      ],
      {},
      { id: 'other', after: ['save'] },
    );
    const report = await p.succeeds([
      ...p.ingesting('TOWN', 'code,name\n01,a\n02,b\n01,again\n'),
      rejectsTo('save'),
      ...other,
      rejectsTo('other', 'other.jsonl'),
    ]);
    expect(p.rejected()).to.eql([
      {
        C1: 'in.csv',
        C2: 'TOWN',
        _row: '{"code":"01","name":"again","_marking":null}',
        _error: 'the key "01" is repeated; it was first at in.csv:2',
        _node: 'save',
        _source: 'in.csv:4',
      },
    ]);
    expect(p.rejected('other.jsonl').map(({ name }) => name)).to.eql(['late']);
    expect([countsOf(report), countsOf(report, 'other'), report.nodes.other.out]).to.eql([
      [2, 0, 0, 0],
      [1, 0, 0, 0],
      1,
    ]);
    expect((await p.objects('TOWN')).map(({ name }) => name)).to.eql(['a', 'b', 'c']);
  });

  it('creates no store in a dry run or a failed run', async () => {
    const p = storeProject(town);
    await p.succeeds(p.ingesting('TOWN', 'code,name\n01,Ain\n'), { dryRun: true });
    await p.fails([
      ...p.ingesting('TOWN', 'code,name\n01,Ain\n'),
      { id: 'end', action: 'RunToFinishLine', params: { checks: ['$save.added = 2'] } },
    ]);
    expect(p.exists('.finishline/store')).to.equal(false);
  });

  it('plans a dry run with samples, and leaves the store byte for byte', async () => {
    const p = storeProject(town);
    await p.ingest('TOWN', 'code,name\n01,Ain\n02,Aisne\n');
    const before = fs.readFileSync(p.at('.finishline/store/objects.duckdb'));
    const { store } = await p.succeeds(p.ingesting('TOWN', 'code,name\n02,New\n03,Allier\n', { mode: 'replace' }), {
      dryRun: true,
    });
    expect(store[0].samples).to.eql([
      { change: 'added', key: '03', source: 'in.csv:3', differences: [] },
      {
        change: 'changed',
        key: '02',
        source: 'in.csv:2',
        differences: [{ property: 'name', before: 'Aisne', after: 'New' }],
      },
      { change: 'removed', key: '01', differences: [] },
    ]);
    expect(fs.readFileSync(p.at('.finishline/store/objects.duckdb')).equals(before)).to.equal(true);
  });

  it('lets a later node read the counts, and the objects', async () => {
    const p = storeProject(town);
    await p.ingest('TOWN', 'code,name\n01,Ain\n02,Old\n');
    const rows = await p.rows([
      ...p.ingesting('TOWN', 'code,name\n02,Aisne\n03,Allier\n'),
      { id: 'read', action: 'readObjects', after: ['save'], params: { ontology: 'TOWN' } },
      { id: 'show', action: 'Select', from: 'read', params: { columns: { name: 'name', added: '$save.added' } } },
    ]);
    expect(rows).to.eql(['Ain', 'Aisne', 'Allier'].map((name) => ({ name, added: 1 })));
  });

  describe('replace', () => {
    it('is refused when rows may be missing, unless forced', async () => {
      const p = storeProject(town);
      await p.ingest('TOWN', 'code,name,_marking\n01,Ain,\n02,Aisne,INTERNAL\n');
      const replace = { mode: 'replace' };
      const copy = [
        { id: 'read', action: 'readObjects', params: { ontology: 'TOWN' } },
        { id: 'save', action: 'writeObjects', from: 'read', params: { ontology: 'TOWN', ...replace } },
      ];
      expect((await p.refuses('TOWN', 'code,name\n', replace)).message).to.contain('no rows');
      expect(
        (await p.fails([...p.ingesting('TOWN', 'code,name\n01,a\n,b\n', replace), rejectsTo('save')])).message,
      ).to.contain('rejected');
      expect((await p.fails(copy)).message).to.contain('withheld');
      expect(countsOf(await p.succeeds(copy, { clearance: ['INTERNAL'] }))).to.eql([0, 0, 2, 0]);
      expect(countsOf(await p.ingest('TOWN', 'code,name\n', { ...replace, force: true }))).to.eql([0, 0, 0, 2]);
    });

    it('takes all the files of a glob for one set', async () => {
      const p = storeProject(town);
      await p.ingest('TOWN', 'code\n01\n02\n03\n');
      p.write('in/a.csv', 'code\n01\n');
      p.write('in/b.csv', 'code\n03\n');
      const [files, save] = p.ingesting('TOWN', '', { mode: 'replace' });
      files.params.rows[0].C1 = 'in/*.csv';
      expect(countsOf(await p.succeeds([files, save]))).to.eql([0, 0, 2, 1]);
    });
  });

  describe('inheritance', () => {
    it('gives an ontology the objects of those that extend it, and replaces only its own', async () => {
      const p = storeProject(town, port);
      await p.ingest('PORT', 'code,name,docks\n01,Brest,4\n');
      await p.ingest('TOWN', 'code,name\n02,Aisne\n');
      expect(countsOf(await p.ingest('TOWN', 'code,name\n03,Allier\n', { mode: 'replace' }))).to.eql([1, 0, 0, 1]);
      expect((await p.objects('TOWN')).map(({ name }) => name)).to.eql(['Brest', 'Allier']);
    });

    it('keeps one object for one key, whichever ontology writes it', async () => {
      const p = storeProject(town, port, ontology('SPA', undefined, { docks: 'STRING' }, { extends: 'TOWN' }));
      await p.ingest('TOWN', 'code,name\n01,Brest\n');
      expect(countsOf(await p.ingest('PORT', 'code,name,docks\n01,Brest,4\n'))).to.eql([0, 1, 0, 0]);
      await p.ingest('TOWN', 'code,name\n01,Renamed\n');
      expect([await p.values('TOWN'), await p.values('PORT')]).to.eql([
        [['01', 'Renamed', 'PUBLIC']],
        [['01', 'Renamed', 4, 'PUBLIC']],
      ]);
      expect((await p.refuses('SPA', 'code\n01\n')).message).to.contain('belongs to an object of PORT');
    });
  });

  describe('links', () => {
    const shops = 'id,town\n1,01\n2,99\n3,\n';

    it('may point to objects that a node beside them writes, and broken ones go to rejects', async () => {
      const p = storeProject(town, shop);
      const towns = [
        ...p.writing('TOWN', [{ code: '01' }], {}, { id: 'towns', after: ['slow'] }),
        { id: 'slow', action: 'readCSV', params: { path: 'in.csv' } },
      ];
      const { store } = await p.succeeds([...p.ingesting('SHOP', shops), rejectsTo('save'), ...towns]);
      expect(p.rejected().map(({ _source, _error }) => [_source, _error])).to.eql([
        ['in.csv:3', 'property "town" of SHOP: it links to "99", and no TOWN has that key'],
      ]);
      expect(store.find((plan) => plan.ontology === 'SHOP').brokenLinks).to.eql([
        { property: 'town', target: 'TOWN', rows: 1, source: 'in.csv:3' },
      ]);
      expect((await p.objects('SHOP')).map(({ id }) => id)).to.eql([1, 3]);
    });

    it('may point to objects that a later node writes, and are judged at the finish line', async () => {
      const p = storeProject(town, shop);
      const towns = (...codes) =>
        p.writing(
          'TOWN',
          codes.map((code) => ({ code })),
          {},
          { id: 'towns', after: ['save'] },
        );
      expect((await p.fails([...p.ingesting('SHOP', shops), ...towns('01')])).message).to.match(/in\.csv:3.*"99"/);
      expect(countsOf(await p.succeeds([...p.ingesting('SHOP', shops), ...towns('01', '99')]))).to.eql([3, 0, 0, 0]);
    });

    it('reject the rows that link to a rejected row', async () => {
      const p = storeProject(ontology('N', 'id', { id: 'INT', to: { type: 'ARRAY<INT>', link: 'N' } }));
      await p.succeeds([...p.ingesting('N', 'id,to\n1,[2]\n2,"[3,9]"\n3,[4]\n4,"[3,4]"\n'), rejectsTo('save')]);
      expect(p.rejected().map(({ _error }) => _error.split(': ')[1])).to.eql([
        'it links to "2", whose own row at in.csv:3 is a bad row',
        'it links to "9", and no N has that key',
      ]);
      expect((await p.objects('N')).map(({ id }) => id)).to.eql([3, 4]);
    });

    it('hold a composite key as a STRUCT', async () => {
      const day = ontology('DAY', ['site', 'on'], { site: 'INT', on: 'DATE' });
      const p = storeProject(
        day,
        ontology('NOTE', 'id', { id: 'INT', day: { type: 'STRUCT<site: INT, on: DATE>', link: 'DAY' } }),
      );
      await p.ingest('DAY', 'site,on\n1,2024-02-29\n');
      const note = (site) => [{ id: 1, day: { site, on: '2024-02-29' } }];
      await p.ingest('NOTE', note(1), {}, { file: 'in.json' });
      expect((await p.refuses('NOTE', note(2), {}, { file: 'in.json' })).message).to.contain('no DAY has that key');
    });

    it('keep their target from being removed, unless they go too', async () => {
      const p = storeProject(town, shop);
      await p.ingest('TOWN', 'code\n01\n02\n');
      await p.ingest('SHOP', 'id,town\n1,01\n');
      const replace = p.ingesting('TOWN', 'code\n02\n', { mode: 'replace' });
      expect((await p.fails(replace)).message).to.match(/1 object of SHOP.*1 → 01/);
      await p.succeeds([...replace, ...p.writing('SHOP', [{ id: 1, town: '02' }], {}, { id: 'shops' })]);
    });
  });

  describe('at the finish line', () => {
    /** Stages rows through the service alone, so that another run can come between its steps. */
    async function staged(p, name, rows) {
      const folder = async (label) => fs.mkdtempSync(p.at(label));
      const { signal } = new AbortController();
      const store = createStore({
        run: 'own',
        graph: { name: 'g' },
        mode: 'run',
        home: p.home,
        now: 0n,
        signal,
        clearance: [],
        secrets: secretsOf([]),
        folder,
      });
      const counts = {};
      const node = {
        id: 'own',
        upstream: new Set(),
        waitsFor: new Set(),
        labels: () => ({ taken: '', added: '' }),
        setCount: (count, value) => (counts[count] = value),
      };
      const defined = await loadOntologies(p.at('ontologies'));
      const target = defined.find((one) => one.name === name);
      const writer = await store.forNode(node).writer({ defined, mode: 'upsert' });
      await writer.stage(target, [
        batchOfRows(objectSchema(target), rows, consecutiveOrigins('own.csv', 2, rows.length)),
      ]);
      await writer.settle();
      return { counts, validate: () => store.participant.validate().finally(() => store.close()) };
    }

    it('corrects the counts, and applying the step twice is the same as once', async () => {
      const p = storeProject(town);
      const { counts, validate } = await staged(p, 'TOWN', [
        ['01', 'Ain', null],
        ['02', 'Aisne', null],
      ]);
      await p.ingest('TOWN', 'code,name\n01,Other\n');
      expect(counts).to.include({ added: 2, changed: 0 });
      const [step] = JSON.parse(JSON.stringify(await validate()));
      expect(counts).to.include({ added: 1, changed: 1 });
      await applyStoreStep(step, p.home);
      await applyStoreStep(step, p.home);
      expect((await p.history('TOWN', ['01'])).versions.map(({ source }) => source)).to.eql(['in.csv:2', 'own.csv:2']);
    });

    it('completes a commit that needs more memory than the store usually takes', async () => {
      const p = storeProject(town);
      const [step] = await (await staged(p, 'TOWN', [['01', 'Ain', null]])).validate();
      const hungry = 'SELECT len(list(n)) FROM range(30_000_000) AS numbers(n)';
      await applyStoreStep({ ...step, statements: [...step.statements, hungry] }, p.home);
      expect((await p.history('TOWN', ['01'])).versions).to.have.length(1);
    });

    it('finds a link whose target another run has removed meanwhile', async () => {
      const p = storeProject(town, shop);
      await p.ingest('TOWN', 'code\n01\n');
      const { validate } = await staged(p, 'SHOP', [[1, '01', null]]);
      await p.ingest('TOWN', 'code\n02\n', { mode: 'replace' });
      expect((await errorOf(validate())).message).to.match(/own\.csv:2.*no TOWN has that key/);
    });
  });
});
