import { expect } from 'chai';
import { ontology as declared, storeProject } from '../../objects/support.js';
import { cinemaProject, useStudios } from '../support.js';

describe('the studio, on the store', () => {
  const serve = useStudios();
  const ontology = 'POI-CINEMA';
  let own;
  before(async () => {
    own = cinemaProject();
    expect((await own.cli(['run', 'graphs/poi-cinema.json'])).code).to.equal(0);
  });

  it('shows marked objects only under their clearance, in the table, on the map and one by one', async () => {
    const [plain, cleared] = [await serve(own), await serve(own, { clearance: ['SEASONAL'] })];
    const search = "toiles d'été";
    const { keys } = await cleared.call('objects', { ontology, search });
    expect(keys).to.have.length(1);
    const seenBy = async ({ call, api }) => [
      (await call('objects', { ontology, search, clearance: ['SEASONAL'] })).matches,
      (await call('points', { ontology, search })).points.length,
      (await call('object', { ontology, key: keys[0] })).versions.length,
      (await call('why', { ontology, key: keys[0], property: 'name' })).length,
      (await call('changes', { run: (await call('storeRuns')).at(-1).run })).items.length,
      (
        await (
          await fetch(
            `${api}/download?${new URLSearchParams({ request: JSON.stringify({ ontology, search, format: 'jsonl' }) })}`,
          )
        ).text()
      ).includes('Toiles'),
      (await call('ontologies')).find(({ name }) => name === ontology).withheld,
    ];
    expect(await seenBy(plain)).to.eql([0, 0, 0, 0, 8, false, 2]);
    expect(await seenBy(cleared)).to.eql([1, 1, 1, 1, 10, true, 0]);
  });

  it('downloads more objects than one page holds, each once and in the order of the table', async () => {
    const many = storeProject(declared('HALL', 'id', { id: 'INT', seats: 'INT' }));
    const ids = Array.from({ length: 30_000 }, (_, id) => id);
    await many.ingest('HALL', `id,seats\n${ids.map((id) => `${id},${id % 2}\n`).join('')}`);
    const request = JSON.stringify({ ontology: 'HALL', sortBy: 'seats', format: 'jsonl' });
    const reply = await fetch(`${(await serve(many)).api}/download?${new URLSearchParams({ request })}`);
    const lines = (await reply.text()).trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).id)).to.eql(ids.toSorted((left, right) => (left % 2) - (right % 2)));
  });

  it('lets the command line write beside it, and lists that run', async () => {
    const { call } = await serve(own);
    await call('objects', { ontology });
    expect((await own.cli(['run', 'graphs/cinema-communes.json'])).code).to.equal(0);
    expect((await call('ontologies')).map(({ name }) => name)).to.include('COMMUNE');
    expect((await call('runs')).map(({ file }) => file)).to.eql([
      'graphs/cinema-communes.json',
      'graphs/poi-cinema.json',
    ]);
  });
});
