import { expect } from 'chai';
import { ontology, storeProject } from '../objects/support.js';
import { serve } from './support.js';

const town = ontology('TOWN', 'code', { code: 'STRING', name: 'STRING' }, { sources: ['atlas', 'harbours'] });
const port = ontology('PORT', undefined, { docks: 'INT' }, { extends: 'TOWN' });
const shop = ontology('SHOP', 'id', { id: 'INT' });

const coded = (codes) => [...codes].map((code) => ({ code }));

describe('serve: keeping a copy', () => {
  let p, server;
  const write = async (...given) => (await p.succeeds(p.writing(...given))).run;
  const ports = (codes) => write('PORT', coded(codes), { source: 'harbours', mode: 'replace' });
  async function changes(query) {
    const found = [];
    for (let next = `/changes?limit=1&${query}`; next;) {
      const page = await server.json(next);
      found.push(...(page.changes ?? expect.fail(page.detail)));
      next = page.next;
    }
    return found;
  }
  const told = async (query) =>
    (await changes(query)).map(({ change, ontology, key }) => `${change} ${ontology} ${key}`);

  beforeEach(async () => {
    p = storeProject(town, port, shop);
    server = await serve(p);
    await write('TOWN', coded('abcd'), { source: 'atlas' });
  });
  afterEach(() => server.stop());

  it('tells of an object that enters or leaves the ontology asked for, and keeps it in pages begun before', async () => {
    const since = await ports('abc');
    const { next } = await server.json('/objects/PORT?limit=1');
    await ports('acd');
    expect(await told(`since=${since}&ontology=PORT`)).to.eql(['added PORT d', 'removed PORT b']);
    expect(await told(`since=${since}&ontology=TOWN`)).to.eql(['changed PORT d', 'changed TOWN b']);
    expect(await told('ontology=PORT')).to.eql(['added PORT a', 'added PORT c', 'added PORT d']);
    expect((await server.json(next)).objects[0].code).to.equal('b');
  });

  it('gives a run to go on from after a prune, although the objects are older', async () => {
    const before = await write('SHOP', [{ id: 1 }]);
    await write('SHOP', [{ id: 2 }]);
    const later = await write('SHOP', [{ id: 3 }], { mode: 'replace' });
    expect((await p.cli(['store', 'prune', '--before', later])).code).to.equal(0);
    expect((await server.ask(`/changes?since=${before}`)).status).to.equal(410);
    const { run } = (await changes('ontology=TOWN')).at(-1);
    await write('TOWN', coded('e'), { source: 'atlas' });
    expect(await told(`ontology=TOWN&since=${run}`)).to.eql(['added TOWN e']);
  });
});
