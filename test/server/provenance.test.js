import { expect } from 'chai';
import { useServers } from '../support/server.js';
import { createToken, loadedProject, objects, serve } from './support.js';

describe('serve: history and why', () => {
  const service = useServers();
  let p, server, token;
  before(async () => {
    p = await loadedProject({ ...objects, CITY: [...objects.CITY, '{"code":"hush","_marking":"SECRET"}'] });
    server = await serve(p);
    token = await createToken(p, 'cleared', '--clearance', 'SECRET', '--edit');
  });
  after(() => server.stop());
  const textAt = async (...given) => (await server.ask(...given)).text();

  it('tells an edit and its rollback from a load, and an ETag from before either is refused', async () => {
    const path = '/objects/CITY/suv';
    const headers = { 'if-match': (await server.ask(path)).headers.get('etag') };
    const mine = async () => (await server.patch(path, { set: { name: 'Mine' }, reason: 'late' }, { headers })).status;
    await p.cli(['store', 'edit', 'CITY', 'suv', '--set', 'name=Other', '--reason', 'heard', '--by', 'ann']);
    expect(await mine()).to.equal(412);
    const [, edit] = (await server.json(`${path}/history`)).versions;
    expect(edit).to.include({ editor: 'ann', reason: 'heard' });
    await p.rollBack(edit.run);
    expect((await server.json(`${path}/history`)).versions[2]).to.include({ undoes: edit.run });
    expect(await mine()).to.equal(412);
  });

  it('withholds the reason of an edit that linked to a hidden object, but not of one that kept the link', async () => {
    const path = '/objects/HALL/node%2F1';
    await server.patch(path, { set: { serves: ['par', 'hush'], seats: 1 }, reason: 'now serves hush' }, { token });
    for (const tail of ['/history', '/why/serves', '/why/seats']) {
      expect(await textAt(path + tail), tail).not.to.include('hush');
      expect(await textAt(path + tail, { token }), tail).to.include('now serves hush');
    }
    await server.patch(path, { set: { serves: ['suv'] }, reason: 'a form' });
    for (const tail of ['/history', '/why/serves']) expect(await textAt(path + tail), tail).to.include('a form');
  });

  it('withholds a reply that names a hidden object, whichever property is asked about', async () => {
    const { url } = await service(({ target }) => ({ body: { name: 'Rex', city: target.slice(1) } }));
    const columns = { name: 'reply.name', city: 'reply.city' };
    await p.succeeds([
      { id: 'in', action: 'InlineTable', params: { rows: [{ id: 'hush' }, { id: 'par' }] } },
      { id: 'ask', action: 'httpRequest', from: 'in', params: { url: `${url}/{id}`, pathParams: { id: 'id' } } },
      { id: 'pick', action: 'Calculator', from: 'ask', params: { columns: { id: "'h' || length(id)", ...columns } } },
      { id: 'keep', action: 'Select', from: 'pick', params: { columns: ['id', 'name', 'city'] } },
      { id: 'save', action: 'writeObjects', from: 'keep', params: { ontology: 'HALL' } },
    ]);
    for (const tail of ['name', 'city']) expect(await textAt(`/objects/HALL/h4/why/${tail}`)).not.to.include('hush');
    expect(await textAt('/objects/HALL/h4/why/name', { token })).to.include('hush');
    expect(await textAt('/objects/HALL/h3/why/name')).to.include('par\\"}');
  });
});
