import { expect } from 'chai';
import fc from 'fast-check';
import {
  findObjects,
  listOntologies,
  parseFilter,
  parseOrder,
  pointsOf,
  readStore,
} from '../../../src/objects/read/index.ts';
import { LiveStore } from '../../../src/objects/store/live-store.ts';
import { errorOf, ontology, storeProject } from '../support.js';

const town = ontology(
  'TOWN',
  'code',
  {
    code: 'STRING',
    name: 'STRING',
    people: 'INT',
    at: 'GEOPOINT',
    tags: 'ARRAY<STRING>',
    hall: 'STRUCT<street: STRING, floors: INT>',
    taxes: 'MAP<STRING, DECIMAL(20,2)>',
    isPort: 'BOOLEAN',
    or: 'INT',
  },
  { title: 'name' },
);

const rows = [
  { code: 'a', name: 'Évry 100%', people: 50, at: '48_2', tags: ['x', 'y,z'], hall: { street: 'High', floors: 2 } },
  { code: 'b', name: 'Suva', people: 90, at: '-18_178', tags: ['x'], isPort: true, taxes: { vat: 1.5 } },
  { code: 'c', name: 'Eze', people: 2, at: '49_2', _marking: 'INTERNAL' },
  { code: 'd', name: 'apia', people: 50, at: '-13_-171', tags: [], isPort: false, or: 1 },
  { code: 'e', name: 'Zug', at: '0_-180' },
  { code: 'f', name: 'Essen, (Ruhr)', people: 7 },
  { code: 'g' },
];

const codesOf = (items) => items.map(({ key }) => key[0]).join('');
const load = (p, objects, params) =>
  p.succeeds(p.ingesting('TOWN', objects.map((one) => JSON.stringify(one)).join('\n'), params, { file: 'in.jsonl' }));

describe('finding objects', () => {
  let p, store;
  const find = (request, clearance = []) => store.read((session) => findObjects(session, 'TOWN', request, clearance));
  const filtered = async (text) => {
    const [name, value] = text.split(/=(.*)/s);
    return codesOf((await find({ where: parseFilter(name, value, Object.keys(town.properties)) })).objects);
  };

  before(async () => {
    p = storeProject(town);
    await load(p, rows);
    store = new LiveStore(p.home);
  });
  after(() => store.close());

  it('filters as PostgREST does', async () => {
    for (const [filter, codes] of Object.entries({
      'people=eq.50': 'ad',
      'people=neq.50': 'bf',
      'people=isdistinct.50': 'befg',
      'people=not.gt.50': 'adf',
      'people=lte.7': 'f',
      'people=in.(7,90)': 'bf',
      'people=in.()': '',
      'people=not.in.(7,90)': 'ad',
      'people=is.null': 'eg',
      'people=not.is.null': 'abdf',
      'isPort=is.false': 'd',
      'name=eq.Essen, (Ruhr)': 'f',
      'name=in.("Essen, (Ruhr)",Zug)': 'ef',
      'name=like.*100\\%': 'a',
      'name=like.S_va': 'b',
      'name=like.*\\': '',
      'name=ilike.*A': 'bd',
      'name=like(any).{S*,Z*}': 'be',
      'name=like(all).{S*,*g}': '',
      'name=imatch.^[az]': 'de',
      'and=(name.gte.E,name.lt.F)': 'af',
      'or=(people.lt.10,and(people.eq.50,name.not.like.a*),name.eq."Essen, (Ruhr)")': 'af',
      'not.or=(people.lt.10,people.gt.50)': 'ad',
      'or=eq.1': 'd',
      'tags=cs.{x,"y,z"}': 'a',
      'tags=cd.{x}': 'bd',
      'tags=ov.{x,q}': 'ab',
      'hall->>floors=gt.1': 'a',
      'taxes->vat=eq.1.5': 'b',
      'at->lat=lt.0': 'bd',
      '_marking=eq.INTERNAL': '',
      "name=eq.x' OR 1=1 --": '',
    })) {
      expect(await filtered(filter), filter).to.equal(codes);
    }
  });

  it('names the cause of a filter that it refuses', async () => {
    for (const [filter, words] of Object.entries({
      'peple=eq.1': 'no property "peple"',
      'people=over.1': 'no operator "over"',
      'people=5': '"5" has no operator',
      'people=gt.many': '"people": "many" is not a whole number',
      'people=like.5*': '"like" is not for INT',
      'people=is.true': '"is" does not take "true"',
      'tags=eq.x': '"eq" is not for ARRAY<STRING>',
      'name=in.a,b': 'is not a list',
      'name=match.(': '"(" is not a regular expression',
      'hall->flors=eq.1': 'no field "flors"',
      'or=(name.eq."x)': 'quote without its partner',
      [`or=${'(or'.repeat(40)}(or.eq.1${')'.repeat(41)}`]: 'nest at most',
      [`or=(${Array(201).fill('or.eq.1')})`]: 'at most 200 filters',
    })) {
      expect((await errorOf(filtered(filter))).message, filter).to.include(words);
    }
  });

  it('sorts É beside E whatever the case, with NULL last either way, and gives titles', async () => {
    const titles = async (order) => (await find({ order: parseOrder(order, []) })).objects.map(({ title }) => title);
    expect(await titles('name')).to.eql(['apia', 'Essen, (Ruhr)', 'Évry 100%', 'Suva', 'Zug', 'g']);
    expect(await titles('name.desc')).to.eql(['Zug', 'Suva', 'Évry 100%', 'Essen, (Ruhr)', 'apia', 'g']);
  });

  it('sorts by a part of a value, in pages that are counted', async () => {
    for (const [text, codes] of Object.entries({
      'at->lat.desc': 'aedbgf',
      'taxes->vat, hall->floors': 'badefg',
    })) {
      const request = { order: parseOrder(text, []), limit: 1, count: true };
      const first = await find(request);
      const rest = await find({ ...request, limit: 9, cursor: first.next });
      expect([codesOf([...first.objects, ...rest.objects]), rest.total], text).to.eql([codes, 6]);
    }
  });

  it('gives the same order by cursor and by offset as all at once', () => {
    const property = fc.constantFrom(...Object.keys(town.properties));
    const order = fc.array(fc.record({ property, descending: fc.boolean(), nullsFirst: fc.boolean() }), {
      maxLength: 3,
    });
    return fc.assert(
      fc.asyncProperty(order, fc.integer({ min: 1, max: 3 }), async (order, limit) => {
        const all = codesOf((await find({ order })).objects);
        let paged = '';
        for (let cursor; cursor !== null;) {
          const page = await find({ order, limit, cursor });
          const skipped = await find({ order, limit, offset: paged.length, count: true });
          expect([codesOf(skipped.objects), skipped.total]).to.eql([codesOf(page.objects), 6]);
          [paged, cursor] = [paged + codesOf(page.objects), page.next];
        }
        expect(paged).to.equal(all);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it('refuses a cursor that is broken or belongs to another query', async () => {
    const { next } = await find({ limit: 1 });
    expect((await errorOf(find({ cursor: next.slice(0, -4) }))).message).to.match(/cursor .* is broken/);
    expect((await errorOf(find({ cursor: next, search: 'a' }))).message).to.include('another query');
  });

  it('neither skips nor repeats an object when a run commits between pages', async () => {
    const own = storeProject(town);
    await load(
      own,
      [...'abcdef'].map((code, people) => ({ code, people })),
    );
    const page = (cursor) =>
      readStore(own.home, (session) =>
        findObjects(session, 'TOWN', { order: [{ property: 'people' }], limit: 2, cursor }, []),
      );
    const first = await page();
    const later = [
      { code: 'a', people: 9 },
      { code: 'b', people: 1 },
      { code: 'c', people: -1 },
      { code: 'f', people: 5 },
    ];
    await load(own, [...later, { code: 'd', people: 3, _marking: 'SECRET' }, { code: 'z', people: 3 }], {
      mode: 'replace',
    });
    const second = await page(first.next);
    const third = await page(second.next);
    // Only the one that was marked meanwhile is gone.
    expect([...[first, second, third].map(({ objects }) => codesOf(objects)), third.next]).to.eql([
      'ab',
      'ce',
      'f',
      null,
    ]);
  });

  it('selects by place, also across the antimeridian', async () => {
    const within = async (west, east) =>
      codesOf((await find({ bounds: { south: -90, north: 90, west, east } })).objects);
    expect([await within(0, 10), await within(170, -170), await within(179, 180)]).to.eql(['a', 'bde', 'e']);
    expect((await errorOf(within(0, 190))).code).to.equal('bad-bbox');
  });

  it('gives points with their titles and extent', async () => {
    expect(await store.read((session) => pointsOf(session, 'TOWN', { search: 'suva' }, []))).to.eql({
      points: [{ key: ['b'], title: 'Suva', lat: -18, lon: 178 }],
      matches: 1,
      extent: { south: -18, west: 178, north: -18, east: 178 },
    });
  });

  it('counts within the clearance', async () => {
    expect([(await find({ count: true })).total, (await find({ count: true }, ['INTERNAL'])).total]).to.eql([6, 7]);
    const [{ objects, withheld }] = await readStore(p.home, (session) => listOntologies(session, []));
    expect([objects, withheld]).to.eql([6, 1]);
  });
});
