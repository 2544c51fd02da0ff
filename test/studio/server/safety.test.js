import fs from 'node:fs';
import http from 'node:http';
import { expect } from 'chai';
import { project } from '../../support/project.js';
import { useStudios } from '../support.js';

const GRAPH = '{ "nodes": [] }\n';

/** Unlike `fetch`, it sends the Host header and the path as they are given. */
const request = (url, { path, ...options } = {}) =>
  new Promise((resolve, reject) => {
    const sent = http.request(url, { ...options, ...(path && { path }) }, (response) => resolve(response.destroy()));
    sent.on('error', reject).end();
  });

describe("the studio's server", () => {
  const serve = useStudios();

  it('listens on loopback, with a new token at every start', async () => {
    const [first, second] = [await serve(project()), await serve(project())].map(({ url }) => new URL(url));
    expect(first.hostname).to.equal('127.0.0.1');
    expect(first.searchParams.get('token')).to.match(/^[0-9a-f]{48}$/);
    expect(first.search).not.to.equal(second.search);
  });

  it('answers nothing without the token', async () => {
    const { url, api } = await serve(project());
    const wrong = '0'.repeat(48);
    for (const path of ['/', '/?token=', `/?token=${wrong}`, '/api/events', `/${wrong}/api/events`, '/assets/a.js']) {
      expect((await request(url, { path })).statusCode, path).to.equal(401);
    }
    expect((await request(`${api}/events`)).statusCode).to.equal(200);
  });

  it('refuses another Host or Origin, even with the token', async () => {
    const { url, api } = await serve(project());
    const { origin, port } = new URL(url);
    const statusWith = async (headers) => (await request(`${api}/events`, { headers })).statusCode;
    for (const host of [`site.example:${port}`, `localhost.site.example:${port}`]) {
      expect(await statusWith({ host }), host).to.equal(403);
    }
    for (const other of ['https://site.example', 'http://127.0.0.1:1', 'null']) {
      expect(await statusWith({ origin: other }), other).to.equal(403);
    }
    expect([await statusWith({ origin }), await statusWith({ host: `localhost:${port}` })]).to.eql([200, 200]);
  });

  it('allows no inline script, no other server and no framing', async () => {
    const { headers } = await request(`${(await serve(project())).api}/events`);
    const policy = headers['content-security-policy'];
    expect(policy).to.include("default-src 'none'").and.include("script-src 'self';");
    expect(policy)
      .to.include("frame-ancestors 'none'")
      .and.not.match(/unsafe|\*|http/);
    expect(headers['x-content-type-options']).to.equal('nosniff');
  });

  it('reads, saves and loads no file outside the project, by any path or link', async () => {
    const outer = project({ 'other.json': GRAPH, 'own/.hidden/a.json': GRAPH, 'own/notes.txt': GRAPH });
    fs.symlinkSync(outer.at('other.json'), outer.at('own/link.json'));
    fs.symlinkSync(outer.folder, outer.at('own/graphs'));
    const { api, post, event } = await serve({ ...outer, folder: outer.at('own') });
    const files = [
      '../other.json',
      outer.at('other.json'),
      'link.json',
      'graphs/other.json',
      '.hidden/a.json',
      'notes.txt',
    ];
    for (const file of files) {
      for (const name of ['read', 'save', 'analyse', 'run']) {
        const { status } = await post(name, { file, text: '{}', version: '', isDry: true });
        expect(status, `${name} ${file}`).to.equal(403);
      }
    }
    expect((await post('create', { name: 'new' })).status).to.equal(403);
    expect((await post('create', { name: 'new', copy: { text: '', beside: '../other.json' } })).status).to.equal(403);
    expect((await post('create', { name: '../new' })).body.code).to.equal('bad-name');
    expect((await event(({ type }) => type === 'project')).project.graphs).to.eql([]);
    expect(fs.readdirSync(outer.folder)).to.have.members(['other.json', 'own']);
    expect(outer.read('other.json')).to.equal(GRAPH);
    const path = new URL(api).pathname.replace(/api$/, 'assets/..%2F..%2Fcli.js');
    expect((await request(api, { path })).statusCode).to.equal(404);
  });

  it('writes decisions only into a file of decisions within the project', async () => {
    const outer = project({ 'own/data.csv': 'a,b\n1,2\n' });
    const { post } = await serve({ ...outer, folder: outer.at('own') });
    const pair = { left: 'a', right: 'b', same: 'yes' };
    const codeFor = async (file) => (await post('decide', { file, pair, isOneList: false })).body.code;
    expect([await codeFor('../out.csv'), await codeFor('g.json'), await codeFor('data.csv')]).to.eql([
      'outside-project',
      'outside-project',
      'bad-decisions',
    ]);
    expect([outer.read('own/data.csv'), (await post('read', { file: 'data.csv' })).status]).to.eql(['a,b\n1,2\n', 403]);
  });

  it('never saves over a change made on disk', async () => {
    const own = project({ 'g.json': GRAPH });
    const { call, post } = await serve(own);
    const { version } = await call('read', { file: 'g.json' });
    own.write('g.json', 'theirs');
    expect((await post('save', { file: 'g.json', text: 'mine', version })).status).to.equal(409);
    expect((await post('create', { name: 'g', copy: { text: 'mine', beside: 'g.json' } })).body.code).to.equal(
      'file-exists',
    );
    expect([own.read('g.json'), fs.readdirSync(own.folder)]).to.eql(['theirs', ['g.json']]);
  });

  it("keeps a saved file's byte order mark, permissions and links", async () => {
    const own = project({ 'real.json': `\uFEFF${GRAPH}` });
    fs.chmodSync(own.at('real.json'), 0o640);
    fs.symlinkSync('real.json', own.at('g.json'));
    const { call } = await serve(own);
    const { text, version } = await call('read', { file: 'g.json' });
    await call('save', { file: 'g.json', text: `// é\n${text}`, version });
    expect(own.read('real.json')).to.equal(`\uFEFF// é\n${GRAPH}`);
    expect(fs.statSync(own.at('real.json')).mode & 0o777).to.equal(0o640);
  });

  it('says what is wrong with a request', async () => {
    const { post } = await serve(project());
    expect((await post('read', { file: 5 })).body.code).to.equal('bad-request');
    expect((await post('read', { file: 'absent.json' })).status).to.equal(404);
  });
});
