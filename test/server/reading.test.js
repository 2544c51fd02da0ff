import { expect } from 'chai';
import { ontology, storeProject } from '../objects/support.js';
import { load, loadedProject, objects, problemOf, serve } from './support.js';

describe('serve: reading', () => {
  let p, server;
  const ids = async (query) => (await server.json(`/objects/HALL?${query}`)).objects.map(({ id }) => id);

  before(async () => {
    p = await loadedProject();
    server = await serve(p, '--cors', 'https://app.example.org');
  });
  after(async () => expect((await server.stop()).code).to.equal(0));

  it('gives an object as the export writes it, with every digit', async () => {
    const text = await (await server.ask('/objects/HALL/node%2F1')).text();
    expect(text).to.equal((await p.lines('HALL'))[1]);
    expect(text).to.include('"visits":9007199254740993,"takings":1234567890123456789012.34');
    expect([await ids('visits=eq.9007199254740993'), await ids('visits=eq.9007199254740992')]).to.eql([['node/1'], []]);
  });

  it('takes keys with slashes, commas and percent signs, and composite ones in either spelling', async () => {
    const key = encodeURIComponent('a,b 100%');
    for (const path of [`HALL/${key}`, 'HALL/a,b%20100%25'])
      expect((await server.json(`/objects/${path}`)).seats).to.equal(20);
    for (const path of [`${key}/1`, `${key},1`]) {
      expect((await server.json(`/objects/SCREEN/${path}`)).note).to.equal('small');
      expect((await server.json(`/objects/SCREEN/${path}/history`)).versions).to.have.length(1);
    }
    expect((await server.json(`/objects/SCREEN/${encodeURIComponent('node/1,2')}`)).number).to.equal(2);
  });

  it('filters, searches, sorts, counts and selects by place', async () => {
    expect(await ids('seats=gt.100&seats=lt.500')).to.eql(['node/3']);
    expect(await ids('search=ELYSEE')).to.eql(['node/1']);
    expect(await ids('order=name.desc&or=(kind.eq.art,kind.eq.chain)')).to.eql(['node/3', 'node/1']);
    expect(await ids('bbox=170,-30,-170,0')).to.eql(['a,b 100%']);
    expect(await server.json('/objects/HALL?count=exact&limit=1')).to.include({ total: 3 });
    expect((await server.json('/objects')).ontologies[0]).to.eql({
      name: 'CITY',
      key: ['code'],
      title: 'name',
      total: 2,
      url: '/objects/CITY',
    });
  });

  it('tells a property called limit or order from the parameter', async () => {
    expect(await ids('limit=gt.1&limit=1&order=limit.desc')).to.eql(['node/3']);
    expect([await ids('order=eq.first'), await ids('"limit"=eq.5')]).to.eql([['a,b 100%'], ['a,b 100%']]);
  });

  it('follows links both ways, with titles and pages', async () => {
    const { links } = await server.json('/objects/CITY/par/links?limit=1');
    expect(links[0]).to.eql({
      direction: 'in',
      property: 'city',
      ontology: 'HALL',
      total: 2,
      url: '/objects/CITY/par/links/HALL/city',
      objects: [{ title: 'Élysée', url: '/objects/HALL/node%2F1' }],
    });
    const first = await server.json(`${links[0].url}?limit=1&order=seats`);
    const second = await server.json(first.next);
    expect([first.objects[0].name, second.objects[0].name, second.next]).to.eql(['Zenith', 'Élysée', null]);
    expect((await server.json('/objects/HALL/node%2F1/links/city')).objects[0].name).to.equal('Paris');
  });

  it('gives CSV and GeoJSON by Accept, with the next page in a header', async () => {
    const csv = await server.ask('/objects/HALL?limit=1', { headers: { accept: 'application/json;q=0.5, text/csv' } });
    expect(csv.headers.get('content-type')).to.equal('text/csv; charset=utf-8');
    expect((await csv.text()).split('\n')[1]).to.match(/^"a,b 100%",'=1\+1,20,/);
    const [, next] = /^<(.*)>; rel="next"$/.exec(csv.headers.get('link'));
    const { type, features } = await server.json(next, { headers: { accept: 'application/geo+json, */*' } });
    expect([type, features[0].geometry.coordinates, features[0].properties.name]).to.eql([
      'FeatureCollection',
      [2.3, 48.87],
      'Élysée',
    ]);
    expect((await server.json('/objects/HALL/node%2F1?format=geojson')).type).to.equal('Feature');
    expect(await (await server.ask('/objects/CITY?code=eq.x&format=csv')).text()).to.equal('code,name,_marking\n');
    expect(await problemOf(server.ask('/objects/HALL', { headers: { accept: 'text/html' } }))).to.match(/^406/);
  });

  it('answers 304 to the ETag that an object still has', async () => {
    const etag = (await server.ask('/objects/CITY/par')).headers.get('etag');
    const statusOf = async (code) =>
      (await server.ask(`/objects/CITY/${code}`, { headers: { 'if-none-match': etag } })).status;
    expect([await statusOf('par'), await statusOf('suv')]).to.eql([304, 200]);
  });

  it('names the cause of a bad request in a problem', async () => {
    for (const [path, expected] of Object.entries({
      '/objects/HALL?seets=gt.5': /^400 .*"seets"/,
      '/objects/HALL?seats=over.5': /^400 .*operator "over"/,
      '/objects/HALL?seats=gt.many': /^400 .*"seats".*"many"/,
      '/objects/HALL?order=seets.desc': /^400 .*"seets"/,
      '/objects/HALL?cursor=abc': /^400 the cursor "abc" is broken/,
      '/objects/HALL?limit=1001': /^400 "limit" .* 1 to 1000/,
      '/objects/HALL?limit=ten': /^400 "limit" .*"ten"/,
      '/objects/HALL?limit=1&limit=2': /^400 "limit" is given twice/,
      '/objects/HALL?offset=10': /^400 "offset" is neither/,
      '/objects/HALL?bbox=1,2,3': /^400 the bbox "1,2,3"/,
      '/objects/CITY?bbox=1,2,3,4': /^400 CITY has no GEOPOINT/,
      '/objects/HALL?name=eq.%FF': /^400 .*not percent-encoded UTF-8/,
      '/objects/HALL/%E0%A4': /^400 .*not percent-encoded UTF-8/,
      '/objects/SCREEN/x/first': /^400 the key "number"/,
      '/objects/SCREEN/x': /^400 .*hall, number/,
      '/changes?since=never': /^400 no run "never"/,
      '/changes?snce=1': /^400 .*"snce"/,
      '/objects/HAL': /^404 .*"HAL"/,
      '/objects/HALL/nothing': /^404 HALL has no object with the key "nothing"/,
      '/objects/HALL/node/1': /^404 there is nothing at/,
      '/objects/HALL/node%2F1/links/name': /^404 HALL has no link "name"/,
      '/query': /^404/,
    })) {
      expect(await problemOf(server.ask(path)), path).to.match(expected);
    }
    expect(await problemOf(server.ask('/objects/HALL/x', { method: 'DELETE' }))).to.match(/^405/);
    expect((await server.ask(`/objects/HALL?name=eq.${'x'.repeat(17_000)}`)).status).to.equal(431);
    expect(await ids('name=eq.%00%27%22%3B--')).to.eql([]);
  });

  it('lets in the pages of the listed origins only', async () => {
    const allowed = async (origin) =>
      (await fetch(`${server.url}/objects`, { method: 'OPTIONS', headers: { origin } })).headers.get(
        'access-control-allow-origin',
      );
    expect([await allowed('https://app.example.org'), await allowed('https://other.example.org')]).to.eql([
      'https://app.example.org',
      null,
    ]);
  });

  it('gives what has changed since a run, page by page while runs commit', async () => {
    const cities = (...codes) => ({ CITY: [...objects.CITY, ...codes.map((code) => `{"code":"${code}"}`)] });
    await load(p, cities('brief', 'x'));
    const second = await load(
      p,
      { ...cities('x', 'y'), SCREEN: ['{"hall":"node/1","number":1,"note":"new"}', objects.SCREEN[2]] },
      { mode: 'replace' },
    );
    const changes = [];
    for (let next = `/changes?since=${p.firstRun}&limit=1`; next;) {
      const page = await server.json(next);
      changes.push(...page.changes);
      if (changes.length === 1) await load(p, { CITY: ['{"code":"y","name":"Later"}'] });
      next = page.next;
    }
    expect(changes.map(({ change, ontology, key }) => [change, ontology, key])).to.eql([
      ['added', 'CITY', 'x'],
      ['added', 'CITY', 'y'],
      ['changed', 'SCREEN', { hall: 'node/1', number: 1 }],
      ['removed', 'SCREEN', { hall: 'node/1', number: 2 }],
    ]);
    expect(changes[3]).to.include({ run: second.run, object: null });
    const later = await server.json(`/changes?since=${second.run}&ontology=CITY`);
    expect(later.changes.map(({ change, object }) => [change, object.name])).to.eql([['changed', 'Later']]);
    const { versions } = await server.json('/objects/CITY/brief/history');
    expect(versions.map(({ change }) => change)).to.eql(['added', 'removed']);
  });
});

describe('serve: bytes and times', () => {
  let server;
  before(async () => {
    const p = storeProject(ontology('SCAN', 'id', { id: 'INT', image: 'BINARY', taken: 'TIMESTAMP' }));
    await load(p, { SCAN: ['{"id":1,"image":"/+8=","taken":"2024-02-29T12:30:00Z"}', '{"id":2}'] });
    server = await serve(p);
  });
  after(() => server.stop());

  it('writes bytes that are no text as base64 in CSV', async () => {
    for (const path of ['/objects/SCAN', '/objects/SCAN/1'])
      expect(await (await server.ask(`${path}?format=csv`)).text()).to.include('1,/+8=,');
  });

  it('finds a time as it shows it, or with a space', async () => {
    for (const search of ['2024-02-29T12:30:00Z', '2024-02-29 12:30'])
      expect((await server.json(`/objects/SCAN?search=${search}`)).objects, search).to.have.length(1);
  });
});
