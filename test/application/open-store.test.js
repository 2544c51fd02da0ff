import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { openStore } from '../../src/index.ts';
import { errorOf, ontology, storeProject } from '../objects/support.js';
import { load, loadedProject } from '../server/support.js';
import { root } from '../support/project.js';

async function listOf(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

describe('openStore', () => {
  let p, store;
  const ids = async (query) => (await store.find('HALL', query)).objects.map(({ id }) => id).join(' ');

  before(async () => {
    p = await loadedProject();
    await load(p, { CITY: ['{"code":"hush","_marking":"SECRET"}'] });
    store = await openStore({ home: p.home });
  });
  after(() => store.close());

  it('gets objects by key as plain values, within its clearance', async () => {
    expect(await store.get('HALL', 'node/1')).to.deep.include({
      at: { lat: 48.87, lon: 2.3 },
      visits: 9007199254740993n,
      takings: '1234567890123456789012.34',
    });
    expect((await store.get('SCREEN', { hall: 'a,b 100%', number: 1 })).note).to.equal('small');
    const cleared = await openStore({ home: p.home, clearance: ['SECRET'] });
    expect([await store.get('CITY', 'hush'), await store.count('CITY'), await cleared.count('CITY')]).to.eql([
      undefined,
      2,
      3,
    ]);
    await cleared.close();
    expect((await errorOf(cleared.count('CITY'))).code).to.equal('store-closed');
  });

  it('filters, searches, sorts and pages', async () => {
    expect(await ids({ where: { seats: { gt: 100, not: 900 }, city: 'par' } })).to.equal('node/3');
    expect(await ids({ where: [{ kind: null }, { serves: { cs: ['par'] } }], order: 'seats.desc' })).to.equal(
      'node/1 a,b 100%',
    );
    expect(await ids({ where: { at: { fields: { lat: { lt: 0 } } } } })).to.equal('a,b 100%');
    expect(await ids({ search: 'elysee', bbox: [2, 48, 3, 49], where: { visits: 9007199254740993n } })).to.equal(
      'node/1',
    );
    expect(await ids({ limit: 2, cursor: (await store.find('HALL', { limit: 2 })).next })).to.equal('node/3');
    expect((await listOf(store.all('HALL', { order: ['kind', 'name'] }))).map(({ seats }) => seats)).to.eql([
      900, 300, 20,
    ]);
  });

  it('follows links both ways', async () => {
    expect((await store.linked('HALL', 'node/1', 'city')).objects).to.eql([
      { code: 'par', name: 'Paris', _marking: 'PUBLIC' },
    ]);
    expect((await store.linked('CITY', 'par', 'HALL/city', { where: { kind: 'chain' } })).objects[0].name).to.equal(
      'Zenith',
    );
  });

  it('refuses what it would otherwise have to guess', async () => {
    for (const [call, words] of [
      [() => ids({ where: { city: undefined } }), 'the filter on "city" must be a single value, not undefined'],
      [() => ids({ where: { seats: { above: 1 } } }), 'no operator "above"'],
      [() => ids({ filter: {} }), '"filter"'],
      [() => store.get('SCREEN', 'node/1,1'), 'an object with "hall" and "number"'],
      [() => store.linked('CITY', 'par', 'city'), 'no link "city"'],
      [() => openStore({ home: p.home, clearance: 'SECRET' }), 'clearance'],
    ]) {
      expect((await errorOf(call())).message).to.include(words);
    }
  });

  it('edits, and tells the history, the changes and why', async () => {
    const version = await store.version('HALL', 'node/3');
    const edit = (seats) => store.edit('HALL', 'node/3', { set: { seats }, reason: 'counted', editor: 'Ada', version });
    expect((await edit(301)).seats).to.equal(301);
    expect((await errorOf(edit(302))).code).to.equal('version-mismatch');
    expect((await store.history('HALL', 'node/3')).map(({ object }) => object.seats)).to.eql([300, 301]);
    const { changes } = await store.changes({ since: p.firstRun });
    expect(changes.map(({ change, key, object }) => [change, key, object.seats])).to.eql([['changed', 'node/3', 301]]);
    const { value, claims } = await store.why('HALL', 'node/3', 'seats');
    expect([value, claims[0].editor, claims[1].origins]).to.eql([301, 'Ada', [{ file: 'HALL.jsonl', line: 3 }]]);
  });

  it('gives the conflicts between sources, but none over a hidden link', async () => {
    const own = storeProject(
      ontology('BAR', 'id', { id: 'INT', seats: 'INT', twin: { type: 'INT', link: 'BAR' } }, { sources: ['a', 'b'] }),
    );
    await load(own, { BAR: ['{"id":1,"seats":5,"twin":1}', '{"id":2,"_marking":"SECRET"}'] }, { source: 'a' });
    await load(own, { BAR: ['{"id":1,"seats":6,"twin":2}'] }, { source: 'b' });
    const bars = await openStore({ home: own.home });
    expect(await bars.conflicts('BAR').finally(() => bars.close())).to.eql([
      {
        key: 1,
        property: 'seats',
        claims: [
          { source: 'a', value: 5 },
          { source: 'b', value: 6 },
        ],
      },
    ]);
  });

  it('does not keep alive a program that forgets to close it', () => {
    const script = `import { openStore } from '${pathToFileURL(path.join(root, 'dist/index.js'))}';
      console.log(await (await openStore()).count('HALL'));`;
    const options = { cwd: p.folder, encoding: 'utf8', timeout: 50_000, env: { ...process.env, FINISHLINE_HOME: '' } };
    expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], options)).to.include({
      status: 0,
      stdout: '3\n',
      stderr: '',
    });
  });
});
