import fs from 'node:fs';
import { expect } from 'chai';
import { addressOf } from '../../src/server/index.ts';
import { project } from '../support/project.js';
import { createToken, load, loadedProject, objects, problemOf, serve } from './support.js';

describe('serve: tokens', () => {
  it('keeps a token as a hash in a private file, and refuses it as soon as it is revoked', async () => {
    const p = project();
    const server = await serve(p);
    try {
      const token = await createToken(p, 'kiosk', '--clearance', 'HR,INTERNAL');
      const file = p.at('.finishline/access/tokens.json');
      expect(fs.readFileSync(file, 'utf8')).not.to.include(token.slice(4));
      expect(fs.statSync(file).mode & 0o777).to.equal(0o600);
      expect((await p.cli(['token', 'list'])).stdout).to.match(/kiosk .* PUBLIC, HR, INTERNAL .* read /);
      expect((await p.cli(['token', 'create', 'kiosk'])).stderr).to.include('"kiosk" already');
      expect((await p.cli(['token', 'revoke', 'kiosc'])).stderr).to.include('did you mean "kiosk"');
      expect(await server.json('/objects', { token })).to.eql({ ontologies: [] });

      await p.cli(['token', 'revoke', 'kiosk']);
      expect(await problemOf(server.ask('/objects', { token }))).to.equal('401 the token is unknown or revoked');
      const bare = await fetch(`${server.url}/openapi.json`);
      expect([bare.status, bare.headers.get('www-authenticate')]).to.eql([401, 'Bearer']);

      fs.writeFileSync(file, '[{');
      expect(await problemOf(server.ask('/objects'))).to.match(/^500 the request failed/);
    } finally {
      await server.stop();
    }
  });

  it('loses none of the tokens that are created at once', async () => {
    const { home } = project();
    const tokens = await import('../../src/server/tokens.ts');
    await Promise.all([...'abcdef'].map((name) => tokens.createToken(home, { name, clearance: [], edit: false })));
    expect(tokens.listTokens(home).map(({ name }) => name)).to.have.members([...'abcdef']);
  });
});

describe('serve: where it listens', () => {
  // Only the decision is tested, so that nothing ever listens beyond loopback.
  it('takes an address beyond loopback only with TLS or a proxy', () => {
    for (const host of ['0.0.0.0', '::', '', '192.0.2.1', '::ffff:192.0.2.1', '127.0.0.1.example.org', '0']) {
      expect(() => addressOf({ host }), host).to.throw('is not a loopback address');
      expect([addressOf({ host, behindProxy: true }), addressOf({ host, tlsCert: 'c', tlsKey: 'k' })]).to.eql([
        host,
        host,
      ]);
    }
    expect(['localhost', '127.0.0.2', '::1'].map((host) => addressOf({ host }))).to.eql([
      '127.0.0.1',
      '127.0.0.2',
      '::1',
    ]);
    expect(() => addressOf({ host: '0.0.0.0', tlsCert: 'c' })).to.throw('needs both');
  });

  it('refuses such an address on the command line', async () => {
    // Were it not refused, the broken store would still end the command before it listened.
    const { code, stderr } = await project({ '.finishline/store/objects.duckdb': 'broken' }).cli([
      'serve',
      '--host',
      '0.0.0.0',
    ]);
    expect([code, /needs-tls[^]*--behind-proxy/.test(stderr)]).to.eql([2, true]);
  });
});

describe('serve: a marked object', () => {
  const secret = (line) => line.replace(/}$/, ',"_marking":"SECRET"}');
  const linking = (city, serves) => JSON.stringify({ id: 'node/4', name: 'Rex', city, serves });
  let plain, marked;

  before(async () => {
    const early = '{"code":"late","name":"Hush later"}';
    const without = await loadedProject({ ...objects, HALL: [...objects.HALL, linking(null, ['par'])] });
    const within = await loadedProject({
      CITY: [...objects.CITY, early, secret('{"code":"hush","name":"Hush"}')],
      HALL: [
        ...objects.HALL,
        linking('hush', ['hush', 'par', 'late']),
        secret('{"id":"node/2","name":"Hush","seats":500,"city":"par","at":"48_2"}'),
      ],
      SCREEN: [...objects.SCREEN, '{"hall":"node/2","number":1}'],
    });
    await load(without, { CITY: objects.CITY });
    await load(within, { CITY: [secret(early)] });
    [plain, marked] = await Promise.all(
      [without, within].map(async (p) => ({ ...(await serve(p)), firstRun: p.firstRun })),
    );
  });
  after(() => Promise.all([plain.stop(), marked.stop()]));

  /** Every page of an answer, with all that may differ between any two stores made equal. */
  async function transcript(server, ask) {
    const response = await ask(server);
    const text = await response.text();
    const next = /"next":"([^"]*)"/.exec(text)?.[1];
    const own = [response.status, response.headers.get('etag'), response.headers.get('link'), text].join('\n');
    const shown = own.replace(/\d{8}-\d{6}-[0-9a-f]{6}/g, 'RUN').replace(/"time":"[^"]*"/g, 'TIME');
    return next ? [shown, ...(await transcript(server, (again) => again.ask(next)))] : [shown];
  }

  const expectSame = async (label, ask) =>
    expect(await transcript(marked, ask), label).to.eql(await transcript(plain, ask));

  it('gives the same answers as a store that never had it', async () => {
    const tails = ['', '/history', '/links', '/why/name'];
    for (const path of [
      ...[
        '/objects',
        '/openapi.json',
        '/changes?limit=2',
        '/objects/CITY?count=exact&limit=1',
        '/objects/SCREEN?count=exact',
      ],
      ...[
        'order=seats',
        'order=city.desc',
        'order=serves',
        'search=hush',
        'city=is.null',
        'city=gt.a',
        'serves=ov.{hush,late}',
        '_marking=neq.PUBLIC',
        'bbox=0,0,9,60',
        'format=csv',
      ].map((query) => `/objects/HALL?limit=1&count=exact&${query}`),
      ...['HALL/node%2F2', 'HALL/node%2F4', 'CITY/hush', 'CITY/late', 'CITY/par'].flatMap((object) =>
        tails.map((tail) => `/objects/${object}${tail}`),
      ),
      ...[
        'SCREEN/node%2F2/1',
        'SCREEN/node%2F2/1/history',
        'SCREEN/node%2F2/1/why/note',
        'CITY/hush/links/HALL/city',
        'CITY/hush/why/nothing',
      ].map((rest) => `/objects/${rest}`),
      ...['links/city', 'links/serves', 'why/city', 'why/serves'].map((tail) => `/objects/HALL/node%2F4/${tail}`),
    ]) {
      await expectSame(path, (server) => server.ask(path));
    }
    await expectSame('changes since', (server) => server.ask(`/changes?since=${server.firstRun}`));
  });

  it('leaves the ETag of an object alone when a link to it comes or goes', async () => {
    const path = '/objects/HALL/node%2F4';
    const token = await marked.issue('auditor', { clearance: ['SECRET'], edit: true });
    const etagOf = async (options) => (await marked.ask(path, options)).headers.get('etag');
    const [etag, clearedEtag] = [await etagOf(), await etagOf({ token })];
    for (const set of [
      { city: null, serves: ['par'] },
      { city: 'hush', serves: ['hush', 'par', 'late'] },
    ]) {
      expect((await marked.patch(path, { set, reason: 'moved' }, { token })).status).to.equal(200);
      expect(await etagOf()).to.equal(etag);
      expect(await etagOf({ token })).not.to.equal(clearedEtag);
    }
    const headers = { 'if-match': etag };
    const edit = async (server, more) => (await server.patch(path, { set: { seats: 9 }, reason: 'x' }, more)).status;
    expect([await edit(marked, { headers }), await edit(marked, { headers }), await edit(plain)]).to.eql([
      200, 412, 200,
    ]);
  });

  it('can no more be edited or linked to than a missing one', async () => {
    for (const [object, set] of [
      ['HALL/node%2F2', { seats: 1 }],
      ['HALL/node%2F2', { seats: -1, seets: 1 }],
      ['SCREEN/node%2F2/1', { note: 'x' }],
      ['HALL/node%2F1', { city: 'hush' }],
      ['HALL/node%2F1', { serves: ['par', 'late'], seats: -1 }],
    ]) {
      await expectSame(object, (server) => server.patch(`/objects/${object}`, { set, reason: 'a try' }));
    }
  });

  it('keeps its links when an editor who cannot see them sends the rest back', async () => {
    await expectSame('edit', (server) =>
      server
        .patch('/objects/HALL/node%2F4', { set: { city: null, serves: ['suv'] }, reason: 'a form' })
        .then(() => server.ask('/objects/HALL?id=eq.node/4')),
    );
    const token = await marked.issue('cleared', { clearance: ['SECRET'] });
    expect(await marked.json('/objects/HALL/node%2F4', { token })).to.deep.include({
      city: 'hush',
      serves: ['suv', 'hush', 'late'],
    });
  });
});
