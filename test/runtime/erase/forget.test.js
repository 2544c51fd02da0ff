import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { withDatabase } from '../../../src/engine/index.ts';
import { claimsOf } from '../../../src/objects/read/claims.ts';
import { databaseFileOf, filesFolderOf } from '../../../src/objects/store/format.ts';
import { LiveStore } from '../../../src/objects/store/live-store.ts';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { readReports } from '../../../src/runtime/run-log.ts';
import { editObject } from '../../../src/runtime/store/edit.ts';
import { useNock } from '../../support/nock.js';
import { pipeline, root } from '../../support/project.js';
import { errorOf, ontology, rejectsTo } from '../../objects/support.js';
import { erasingProject, person } from './support.js';

const KEY = 'Qzx7-key';
const people = `id,name,age\n${KEY},Qzx7 first,1\nb,Bo,2\n`;

async function loaded(...more) {
  const p = erasingProject(person, ...more);
  return { ...p, first: (await p.ingest('PERSON', people)).run };
}

describe('forgetting an object', () => {
  let nock;
  useNock((loaded) => (nock = loaded));

  it('erases its versions, claims, edits and reasons, and nothing of the others', async () => {
    const p = erasingProject({ ...person, sources: ['x', 'y'] });
    const edit = (id, name, reason) =>
      editObject('PERSON', [id], { home: p.home, clearance: [], editor: 'me', reason, setTexts: { name } });
    const { run } = await p.ingest('PERSON', people, { source: 'x' });
    await p.ingest('PERSON', people.replace('first', 'loser'), { source: 'y' });
    await edit(KEY, 'Qzx7 edited', 'Qzx7 rang');
    await edit('b', 'Bob', `the twin of ${KEY}`);
    await edit('b', 'Bobby', 'a typo');
    const history = await p.history('PERSON', ['b']);
    expect(await p.forget('PERSON', KEY, { dryRun: true })).to.include({ versions: 2 });
    expect(await p.values('PERSON')).to.have.length(2);
    await p.forget('PERSON', KEY);
    expect(await p.traces('Qzx7')).to.eql([]);
    expect(await p.traces('a typo')).to.have.length(1);
    const { versions } = await p.history('PERSON', ['b']);
    expect(versions).to.eql(history.versions.with(1, { ...history.versions[1], reason: '[forgotten]' }));
    expect(await p.values('PERSON', { asOf: run })).to.eql([['b', 'Bo', 2, 'PUBLIC']]);
    expect((await p.cli(['store', 'list'])).stdout).to.contain('an object of PERSON was forgotten');
    await p.ingest('PERSON', people, { source: 'x' });
    expect((await p.objects('PERSON'))[0].name).to.equal('Qzx7 first');
  });

  it('leaves a new file with no free page and no log, which a reader that stays attached follows', async () => {
    const p = await loaded();
    await p.ingest('PERSON', people.replace('first', 'second'));
    const [file, live] = [databaseFileOf(p.home), new LiveStore(p.home)];
    const keys = () => live.read(({ database }) => database.rows('SELECT DISTINCT c1 FROM store.versions_1'));
    expect(await keys()).to.have.length(2);
    const { ino } = fs.statSync(file);
    await p.forget('PERSON', KEY);
    expect(await keys().finally(() => live.close())).to.eql([['b']]);
    expect(fs.statSync(file).ino).not.to.equal(ino);
    expect(fs.readdirSync(p.at('.finishline/store')).filter((name) => !name.endsWith('.lock'))).to.eql([
      'files',
      'objects.duckdb',
    ]);
    const version = (file) =>
      withDatabase(file, {}, (database) =>
        database.rows("SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL"),
      );
    expect(await version(file)).to.eql(await version(databaseFileOf((await loaded()).home)));
  });

  it('erases one that was removed, and no rollback brings it back', async () => {
    const p = await loaded();
    const { run } = await p.ingest('PERSON', 'id,name,age\nb,Bo,3\n', { mode: 'replace' });
    await p.forget('PERSON', KEY);
    await p.rollBack(run);
    expect(await p.values('PERSON')).to.eql([['b', 'Bo', 2, 'PUBLIC']]);
    expect(await p.traces('Qzx7')).to.eql([]);
  });

  it('is refused while others link to it, and then takes its key out of their past', async () => {
    const links = { owner: { type: 'STRING', link: 'PERSON' }, friends: { type: 'ARRAY<STRING>', link: 'PERSON' } };
    const p = await loaded(ontology('PET', 'n', { n: 'INT', ...links }));
    const pets = [
      { n: 1, owner: KEY },
      { n: 2, friends: ['b', KEY], _marking: 'HR' },
      { n: 3, owner: 'b' },
    ];
    const { run } = await p.ingest(
      'PET',
      pets.map((pet) => JSON.stringify(pet)).join('\n'),
      {},
      { file: 'pets.jsonl' },
    );
    expect((await errorOf(p.forget('PERSON', KEY))).message).to.equal(
      'the object is linked to from 1 object of PET by "owner" ("1"); 1 object of PET by "friends" (…)',
    );
    await p.ingest('PET', 'n\n1\n2\n');
    p.define(ontology('PET', 'n', { n: 'INT', owner: links.owner }));
    await p.ingest('PET', 'n\n1\n');
    expect(await p.forget('PERSON', KEY)).to.include({ links: 2 });
    expect(await p.traces('Qzx7')).to.eql([]);
    expect((await p.objects('PET', { asOf: run })).map(({ owner }) => owner)).to.eql([null, 'b']);
    expect((await p.history('PET', ['2'], ['HR'])).versions[0].values).to.eql([2, null, ['b']]);
  });

  it('follows composite links and those to itself, and asks for an object with the link in its key to go first', async () => {
    const link = { type: 'STRUCT<a: STRING, n: INT>', link: 'PAIR' };
    const p = await loaded(
      ontology('PAIR', ['a', 'n'], { a: { type: 'STRING', link: 'PERSON' }, n: 'INT', next: link }),
    );
    const rows = [
      { a: KEY, n: 1, next: { a: KEY, n: 1 } },
      { a: 'b', n: 1, next: { a: KEY, n: 1 } },
    ];
    await p.ingest('PAIR', rows, {}, { file: 'pairs.json' });
    await p.ingest('PAIR', 'a,n\nb,1\n', { mode: 'replace' });
    expect((await errorOf(p.forget('PERSON', KEY))).message).to.contain('PAIR by "a", in the key');
    await p.forget('PAIR', [KEY, '1']);
    await p.forget('PERSON', KEY);
    expect(await p.traces('Qzx7')).to.eql([]);
  });

  it('needs its clearance, and a key that the store has or force', async () => {
    const p = erasingProject(person);
    await p.succeeds([...p.ingesting('PERSON', `id,age,_marking\na,1,HR\n${KEY},x,\nb,1,\n`), rejectsTo('save')]);
    expect((await errorOf(p.forget('PERSON', 'a'))).code).to.equal('withheld');
    expect((await errorOf(p.forget('PERSON', KEY))).code).to.equal('unknown-object');
    expect((await errorOf(p.forget('PEOPLE', 'a'))).code).to.equal('unknown-ontology');
    expect(await p.values('PERSON', { clearance: ['HR'] })).to.have.length(2);
    await p.forget('PERSON', 'a', { clearance: ['HR'] });
    await p.forget('PERSON', KEY, { force: true });
    expect(await p.traces('Qzx7')).to.eql([]);
  });

  it('erases only the rejected rows and the messages that mention it, where logs are to be kept', async () => {
    const p = erasingProject(person);
    await p.ingest('PERSON', 'id,name\na,Qzx7 name\nb,Bo\n');
    const rows = 'id,name,age\na,,Qzx7-age\nb,a,Other-age\nz,Qzx7 name,x\n';
    await p.fails([...p.ingesting('PERSON', rows), rejectsTo('save')]);
    await p.fails(p.writing('PERSON', [{ id: 'y', age: 'Qzx7 name' }]));
    await p.fails(p.writing('PERSON', [{ id: 'y', age: 'Other name' }]));
    expect((await p.traces('Qzx7')).join())
      .to.contain('rejects')
      .and.contain('reports');
    expect(await p.forget('PERSON', 'a', { keepLogs: true })).to.include({ rejectedRows: 3 });
    expect(await p.traces('Qzx7')).to.eql([]);
    expect((await p.traces('Other')).join())
      .to.contain('rejects')
      .and.contain('reports');
  });

  it("erases every message, and each rejected row that is not plainly another's", async () => {
    const p = erasingProject(person);
    await p.ingest('PERSON', 'id,name\na,Li\nb,Bo\n');
    const checking = [
      { id: 'read', action: 'readCSV', params: { path: 'raw.csv', columns: { phone: 'INT' } } },
      rejectsTo('read'),
    ];
    p.write('raw.csv', 'who,phone\nLi,Qzx7-phone\n');
    await p.fails(checking);
    await p.fails([...p.ingesting('PERSON', 'id,age\nb,Other-age\n'), rejectsTo('save')]);
    await p.fails({ variables: { who: 'Li' }, nodes: p.writing('PERSON', [{ id: 'a', age: 'Qzx7-age' }]) });
    expect((await p.traces('Qzx7')).join()).to.match(/rejects.*reports/);
    expect((await p.forget('PERSON', 'a')).left).to.eql([]);
    expect([await p.traces('Qzx7'), await p.traces('"Li"')]).to.eql([[], []]);
    expect((await p.traces('Other-age')).join()).to.contain('rejects');
    const [{ report }] = await readReports(p.home);
    expect(report.diagnostics[0]).to.include({ code: 'bad-row', message: '[forgotten]' });
  });

  it('drops its lasting number, and renumbers nothing else', async () => {
    const p = erasingProject(ontology('USER', 'n', { n: 'INT', mail: 'STRING' }));
    const numbering = (name, mails, ...more) => ({
      name,
      nodes: pipeline(
        ['InlineTable', { rows: mails.map((mail) => ({ mail })) }],
        ['InsertKey', { column: 'n', by: 'mail', state: name }],
        ...more,
      ),
    });
    await p.succeeds(numbering('users', ['Qzx7@example.org', 'bo'], ['writeObjects', { ontology: 'USER' }]));
    const other = numbering('other', ['x', '1', 'Qzx7@example.org']);
    const numbers = await p.rows(other);
    expect((await p.forget('USER', '1')).numbers).to.eql({ dropped: 1, hidden: 3 });
    expect(await p.traces('Qzx7')).to.eql([]);
    expect(await p.rows(other)).to.eql(numbers);
    expect((await p.rows(numbering('users', ['Qzx7@example.org', 'bo']))).map(({ n }) => n)).to.eql([3, 2]);
  });

  it('empties the cache of replies, unless it is to be kept', async () => {
    const p = await loaded();
    nock('https://api.example.org')
      .get('/search')
      .query(true)
      .reply(200, [{ lat: '1', lon: '2', display_name: KEY, address: { road: KEY } }]);
    await p.succeeds(
      pipeline(
        ['InlineTable', { rows: [{ n: 1 }] }],
        ['nominatimGeocoding', { service: 'https://api.example.org', search: "'somewhere'" }],
      ),
    );
    await p.forget('PERSON', 'b', { keepCache: true });
    expect((await p.traces('Qzx7')).join()).to.contain('http-cache');
    await p.forget('PERSON', KEY);
    expect(await p.traces('Qzx7')).to.eql([]);
  });

  it('erases a reply about it that is kept with another object', async () => {
    const p = await loaded();
    nock('https://api.example.org').get('/all').reply(200, ['Bob', KEY]);
    await p.succeeds(
      pipeline(
        ['InlineTable', { rows: [{ id: 'b' }] }],
        ['httpRequest', { url: 'https://api.example.org/all', format: 'text' }],
        ['Select', { columns: { id: 'id', name: 'substring(reply, 3, 3)' } }],
        ['writeObjects', { ontology: 'PERSON' }],
      ),
    );
    const why = async () =>
      (await readStore(p.home, (session) => claimsOf(session, 'PERSON', ['b'], 'name', []))).claims[0].trail;
    expect(await why()).to.contain(KEY);
    await p.forget('PERSON', KEY);
    expect(await p.traces('Qzx7')).to.eql([]);
    expect(await why()).to.contain('[forgotten]');
  });

  it('erases an expression that names it from the origins of others', async () => {
    const p = await loaded();
    const columns = { id: 'id', name: `if(id = '${KEY}', 'one', 'other')` };
    await p.succeeds(
      pipeline(['readCSV', { path: 'in.csv' }], ['Select', { columns }], ['writeObjects', { ontology: 'PERSON' }]),
    );
    await p.forget('PERSON', KEY);
    expect(await p.traces('Qzx7')).to.eql([]);
    const { claims } = await readStore(p.home, (session) => claimsOf(session, 'PERSON', ['b'], 'name', []));
    expect(JSON.stringify(JSON.parse(claims[0].provenance)))
      .to.contain('[forgotten]')
      .and.contain('Select');
  });

  it('works on a store of format 1, whose kept files have no record of how they were read', async () => {
    const p = erasingProject();
    const fixture = path.join(root, 'test/fixtures/store/format-1');
    fs.cpSync(path.join(fixture, 'files'), filesFolderOf(p.home), { recursive: true });
    fs.writeFileSync(databaseFileOf(p.home), gunzipSync(fs.readFileSync(path.join(fixture, 'objects.duckdb.gz'))));
    const things = await p.lines('THING', { clearance: ['INTERNAL'] });
    expect((await p.forget('TOWN', '02')).files).to.eql([{ name: 'towns.csv', records: 1 }]);
    expect(await p.traces('Gone')).to.eql([]);
    expect(await p.lines('THING', { clearance: ['INTERNAL'] })).to.eql(things);
  });

  it('waits for a run that is going on, which might write it back', async () => {
    const p = await loaded();
    p.write(
      'wait.mjs',
      `import fs from 'node:fs';
      export default async () => {
        fs.writeFileSync('begun', '');
        while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 20));
        return {};
      };`,
    );
    const nodes = pipeline(
      ['readObjects', { ontology: 'PERSON' }],
      ['Script', { file: 'wait.mjs' }],
      ['writeObjects', { ontology: 'PERSON' }],
    );
    const running = p.cli(['run', p.write('slow.json', { name: 'slow', nodes })]);
    let ended;
    void running.then((result) => (ended = result));
    while (!p.exists('begun') && !ended) await sleep(20);
    const forgetting = p.start(['store', 'forget', 'PERSON', KEY]);
    await new Promise((resolve) => forgetting.child.stderr.once('data', resolve));
    p.write('go', '');
    expect((await running).code, ended.stderr).to.equal(0);
    expect((await forgetting.done).stderr).to.match(/^Waiting.*Erased/s);
    expect(await p.traces('Qzx7')).to.eql([]);
  });
});
