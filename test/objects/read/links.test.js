import { expect } from 'chai';
import { findObjects, followLink, linksOfObject, parseFilter } from '../../../src/objects/read/index.ts';
import { LiveStore } from '../../../src/objects/store/live-store.ts';
import { errorOf, ontology, storeProject, town } from '../support.js';

const STREET = 'STRUCT<town: STRING, name: STRING>';
const street = ontology('STREET', ['town', 'name'], { town: { type: 'STRING', link: 'TOWN' }, name: 'STRING' });
const shop = ontology('SHOP', 'id', {
  id: 'INT',
  town: { type: 'STRING', link: 'TOWN' },
  serves: { type: 'ARRAY<STRING>', link: 'TOWN' },
  street: { type: STREET, link: 'STREET' },
});

describe('links between objects', () => {
  let store;
  const ask = (read, ...given) => store.read((session) => read(session, ...given));
  const keysOf = ({ objects }) => objects.map(({ key }) => key.join('/'));

  before(async () => {
    const p = storeProject(town, street, shop);
    const load = (name, rows) =>
      p.succeeds(p.ingesting(name, rows.map((row) => JSON.stringify(row)).join('\n'), {}, { file: 'in.jsonl' }));
    await load('TOWN', [{ code: 'open' }, { code: 'other' }, { code: 'hush', _marking: 'SECRET' }]);
    await load('STREET', [
      { town: 'open', name: 'High' },
      { town: 'hush', name: 'Low' },
    ]);
    await load('SHOP', [
      { id: 1, town: 'open', serves: ['other', 'hush', 'open'], street: { town: 'open', name: 'High' } },
      { id: 2, town: 'hush', serves: ['hush'], street: { town: 'hush', name: 'Low' } },
      { id: 3, town: 'open', _marking: 'SECRET' },
      { id: 4, town: 'open' },
    ]);
    store = new LiveStore(p.home);
  });
  after(() => store.close());

  it('follows them both ways within the clearance, through arrays and composite keys', async () => {
    const summary = async (name, key, clearance = []) =>
      (await ask(linksOfObject, name, key, 1, clearance))?.map(
        ({ direction, ontology: other, property, page }) =>
          `${direction} ${other} ${property} ${keysOf(page)} of ${page.total}`,
      );
    expect(await summary('TOWN', ['open'])).to.eql([
      'in SHOP town 1 of 2',
      'in SHOP serves 1 of 1',
      'in STREET town open/High of 1',
    ]);
    expect(await summary('SHOP', ['1'])).to.eql([
      'out TOWN town open of 1',
      'out TOWN serves open of 2',
      'out STREET street open/High of 1',
    ]);
    expect(await summary('STREET', ['open', 'High'])).to.eql(['out TOWN town open of 1', 'in SHOP street 1 of 1']);
    expect(await summary('TOWN', ['hush'])).to.equal(undefined);
    expect(await summary('TOWN', ['open'], ['SECRET'])).to.include('in SHOP town 1 of 3');
  });

  it('pages the objects of one link, and names one that is unknown', async () => {
    const follow = (property, cursor) =>
      ask(followLink, 'TOWN', ['open'], { from: 'SHOP', property }, { limit: 1, cursor }, []);
    const second = await follow('town', (await follow('town')).next);
    expect([keysOf(second), second.next]).to.eql([['4'], null]);
    expect((await errorOf(follow('street'))).message).to.equal('SHOP has no link "street" to TOWN');
  });

  it('shows no key of a hidden object in a link, nor lets a filter, a search or an order find it', async () => {
    const find = (request, clearance = []) => ask(findObjects, 'SHOP', request, clearance);
    expect((await find({ limit: 2 })).objects.map(({ values }) => values)).to.eql([
      [1, 'open', ['other', 'open'], ['open', 'High'], 'PUBLIC'],
      [2, null, [], null, 'PUBLIC'],
    ]);
    const probes = [
      ['town', 'eq.hush'],
      ['town', 'like.h*'],
      ['serves', 'cs.{hush}'],
      ['street->name', 'eq.Low'],
    ];
    for (const request of [
      { search: 'hush' },
      ...probes.map(([name, text]) => ({ where: parseFilter(name, text, []) })),
    ]) {
      expect(keysOf(await find(request)), JSON.stringify(request)).to.eql([]);
      expect(keysOf(await find(request, ['SECRET']))).to.include('2');
    }
    expect(keysOf(await find({ where: parseFilter('town', 'is.null', []) }))).to.eql(['2']);
    expect(keysOf(await find({ where: parseFilter('serves', 'cs.{open}', []) }))).to.eql(['1']);
    expect(keysOf(await find({ order: [{ property: 'town' }] }))).to.eql(['1', '4', '2']);
    const { next } = await find({ order: [{ property: 'serves' }], limit: 2 });
    expect(Buffer.from(next, 'base64url').toString()).not.to.include('hush');
  });

  it('hides an object whose key names a hidden one', async () => {
    expect(keysOf(await ask(findObjects, 'STREET', {}, []))).to.eql(['open/High']);
  });
});
