import { expect } from 'chai';
import { load, loadedProject, objects, problemOf, serve } from './support.js';

const PATH = '/objects/HALL/node%2F3';

describe('serve: editing', () => {
  let p, server;
  before(async () => {
    p = await loadedProject();
    server = await serve(p);
  });
  after(() => server.stop());

  it("records an edit in the token's name, with every digit, until it is taken back", async () => {
    const set = '{"seats":301,"visits":9007199254740995,"takings":1234567890123456789012.35}';
    const text = await (await server.patch(PATH, `{"set":${set},"reason":"counted"}`)).text();
    expect(text).to.include('"visits":9007199254740995,"takings":1234567890123456789012.35');
    await load(p, { HALL: [objects.HALL[2].replace('Zenith', 'Zénith')] });
    expect(await server.json(PATH)).to.include({ name: 'Zénith', seats: 301 });
    const { claims } = await server.json(`${PATH}/why/seats`);
    expect(claims[0]).to.include({ source: 'edit', value: 301, editor: 'editor', reason: 'counted' });
    expect(claims[1].origins).to.eql([{ file: 'HALL.jsonl', line: 1 }]);
    expect(await (await server.patch(PATH, { unset: ['seats'], reason: 'miscounted' })).json()).to.include({
      seats: 300,
    });
  });

  it('lets only one of two editors through who saw the same ETag', async () => {
    const headers = { 'if-match': (await server.ask(PATH)).headers.get('etag') };
    const answers = await Promise.all(
      [1, 2].map((seats) => server.patch(PATH, { set: { seats }, reason: 'race' }, { headers })),
    );
    expect(answers.map(({ status }) => status)).to.have.members([200, 412]);
    const winner = answers.find(({ ok }) => ok);
    const now = await server.ask(PATH);
    expect([now.headers.get('etag'), await now.text()]).to.eql([winner.headers.get('etag'), await winner.text()]);
  });

  it('refuses a bad edit with its cause, and changes nothing', async () => {
    const before = await (await server.ask(`${PATH}/history`)).text();
    const setting = (set) => ({ set, reason: 'a try' });
    for (const [body, expected, options] of [
      [setting({ seats: 1 }), /^403 the token "reader" may not edit/, { token: server.reader }],
      [setting({ seats: -1 }), /^422 .*"seats"/],
      [setting({ seats: 'many' }), /^422 .*"many"/],
      [setting({ takings: 1.234 }), /^422 .*decimals/],
      [setting({ name: null }), /^422 .*"name"/],
      [setting({ id: 'other' }), /^422 .*"id"/],
      [setting({ city: 'nowhere' }), /^422 .*CITY has no object with the key "nowhere"/],
      [setting({ seets: 1 }), /^400 .*"seets"/],
      [setting({ _marking: 'SECRET' }), /^400 .*"_marking"/],
      [{ set: { seats: 1 } }, /^400 an edit needs a "reason"/],
      [{ ...setting({ seats: 1 }), editor: 'somebody' }, /^400 .*"editor"/],
      [setting({}), /^400 .*nothing/],
      ['{"set":', /^400 the body is not JSON/],
      ['['.repeat(100_000), /^400 the body is not JSON/],
      [setting({ name: 'x'.repeat(1_100_000) }), /^413/],
      [setting({ seats: 1 }), /^415/, { headers: { 'content-type': 'text/plain' } }],
      [setting({ seats: 1 }), /^412/, { headers: { 'if-match': '"other"' } }],
    ]) {
      expect(await problemOf(server.patch(PATH, body, options)), String(expected)).to.match(expected);
    }
    const unannounced = {
      token: server.editor,
      method: 'PATCH',
      headers: { 'content-type': 'application/json' },
      body: new Blob([' '.repeat(1024 * 1024 + 1)]).stream(),
      duplex: 'half',
    };
    expect(await problemOf(server.ask(PATH, unannounced))).to.match(/^413/);
    expect(await (await server.ask(`${PATH}/history`)).text()).to.equal(before);
  });

  it('answers readers between the edits of a queue', async () => {
    const edits = Promise.all(
      [11, 12, 13, 14].map((seats) => server.patch(PATH, { set: { seats }, reason: 'a queue' })),
    );
    const seen = new Set();
    let isDone = false;
    const reading = (async () => {
      while (!isDone) seen.add((await server.json(PATH)).seats);
    })();
    expect((await edits.finally(() => (isDone = true))).map(({ status }) => status)).to.eql([200, 200, 200, 200]);
    await reading;
    expect([...seen].filter((seats) => seats > 10 && seats < 15)).to.have.length.above(1);
  });

  it('completes the commit of a killed run that stands in its way', async () => {
    p.write(
      'kill.mjs',
      `import fs from 'node:fs/promises';
      const { rename } = fs;
      fs.rename = (from, to) => (to.endsWith('out.csv') ? process.kill(process.pid, 'SIGKILL') : rename(from, to));
      export default () => ({});`,
    );
    const nodes = [
      ...p.writing('CITY', [{ code: 'ams' }]),
      { id: 'kill', action: 'Script', from: 'save_rows', params: { file: 'kill.mjs' } },
      { id: 'out', action: 'writeCSV', from: 'kill', params: { path: 'out.csv' } },
    ];
    await p.cli(['run', p.write('killed.json', { nodes })]);
    expect(p.exists('out.csv')).to.equal(false);
    expect((await server.patch(PATH, { set: { seats: 5 }, reason: 'after a kill' })).status).to.equal(200);
    expect([p.read('out.csv'), (await server.ask('/objects/CITY/ams')).status]).to.eql(['code\nams\n', 200]);
  });

  it('has nothing left of an object that is forgotten, nor changes from before a prune', async () => {
    await server.json(PATH);
    expect((await p.cli(['store', 'forget', 'HALL', 'node/3'])).code).to.equal(0);
    for (const tail of ['', '/history']) expect((await server.ask(PATH + tail)).status).to.equal(404);
    expect(await (await server.ask('/changes')).text()).not.to.include('node/3');

    const { next } = await server.json('/objects/CITY?limit=1');
    await load(p, { CITY: ['{"code":"suv","name":"Other"}'] });
    const { run } = await load(p, { CITY: ['{"code":"new"}'] });
    expect((await p.cli(['store', 'prune', '--before', run])).code).to.equal(0);
    expect(await problemOf(server.ask(next))).to.match(/^400 the cursor .* pruned/);
    expect(await problemOf(server.ask(`/changes?since=${p.firstRun}`))).to.match(/^410/);
  });
});
