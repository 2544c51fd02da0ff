import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { freePort, printed, startRedis, startWorker, stop } from '../../support/cluster.js';
import { cliFile, pipeline, project, root } from '../../support/project.js';

const transform = path.join(root, 'bench/transform.json');
const cinema = path.join(root, 'graphs/poi-cinema.json');
const md5 = (file) => createHash('md5').update(fs.readFileSync(file)).digest('hex');

describe('a cluster', function () {
  this.timeout(240_000);
  let inputs, p, redis, children;

  before(() => {
    inputs = project();
    for (const rows of [40_000, 300_000])
      execFileSync(process.execPath, [path.join(root, 'bench/generate.mjs'), String(rows), inputs.at(`${rows}.csv`)]);
  });

  beforeEach(async () => {
    p = project();
    redis = await startRedis(p.folder);
    children = [];
  });

  afterEach(() => Promise.all([...children, redis.child].map((child) => stop(child))));

  async function worker(options, file = cliFile) {
    children.push(await startWorker(file, redis.url, options));
    return children.at(-1);
  }

  /** A worker on which `fs` behaves as if the files that match were on another machine. */
  function workerWithout(pattern, replacement = '/nowhere') {
    const code = `const fs = require('node:fs');
      for (const [api, name] of [[fs, 'openSync'], [fs.promises, 'open'], [fs.promises, 'readFile'], [fs, 'readFileSync']]) {
        const real = api[name];
        api[name] = (file, ...rest) => real(${pattern}.test(String(file)) ? ${JSON.stringify(replacement)} : file, ...rest);
      }`;
    return worker({ env: { NODE_OPTIONS: `--require ${p.write('elsewhere.cjs', code)}` } });
  }

  const results = () =>
    (p.exists('.finishline/cluster') ? fs.readdirSync(p.at('.finishline/cluster'), { recursive: true }) : []).filter(
      (name) => /result-\w+$/.test(name),
    );
  const untilResults = async (count) => {
    while (results().length < count) await sleep(5);
  };
  const keys = () =>
    execFileSync('redis-cli', ['-p', String(redis.port), 'keys', '*'], { encoding: 'utf8' })
      .split('\n')
      .filter(Boolean);
  const leftInRedis = () => keys().filter((key) => !/:(meta|marker|workers|stalled-check|stalled)$/.test(key));

  it('works for a Redis user without the rights of an administrator, on any database', async () => {
    const rights = ['on', '>pw', '~bull:finishline:*', '+@all', '-@admin'];
    execFileSync('redis-cli', ['-h', '127.0.0.1', '-p', String(redis.port), 'acl', 'setuser', 'clerk', ...rights]);
    redis.url = `redis://clerk:pw@127.0.0.1:${redis.port}/2`;
    await worker();
    const contacts = path.join(root, 'examples/plugin/contacts.json');
    const { stdout, stderr } = await p.cli(['run', contacts, '--queue', redis.url]);
    expect(stdout, stderr).to.contain('+33199000001');
  });

  it('finds two currencies that no one worker meets', async () => {
    await worker();
    await worker();
    p.write('euros.csv', 'paid\n5 €\n');
    p.write('pounds.csv', 'paid\n£9\n');
    const nodes = pipeline(['readCSV', { path: '*.csv' }], ['Calculator', { columns: { n: 'to_number(paid)' } }]);
    const { code, stderr } = await p.cli(['run', p.write('graph.json', { nodes }), '--queue', redis.url]);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.contain('two currencies, in "5 €" and "£9"');
  });

  it('knows which right rows of a Join found a partner, where only counts come back', async () => {
    await worker();
    for (const id of ['a', 'b']) p.write(`halls/${id}.csv`, `id\n${id}\n`);
    p.write('seats.csv', 'id\na\nb\nc\n');
    const nodes = [
      { id: 'halls', action: 'readCSV', params: { path: 'halls/*.csv' } },
      { id: 'seats', action: 'readCSV', params: { path: 'seats.csv' } },
      { id: 'both', action: 'Join', from: { left: 'halls', right: 'seats' }, params: { on: ['id'] } },
      { id: 'found', action: 'writeCSV', from: 'both', params: { path: 'found.csv' } },
      { id: 'spare', action: 'writeCSV', from: 'both.unmatchedRight', params: { path: 'spare.csv' } },
    ];
    const { code, stderr } = await p.cli(['run', p.write('graph.json', { nodes }), '--queue', redis.url]);
    expect(code, stderr).to.equal(0);
    expect([p.read('found.csv'), p.read('spare.csv')]).to.eql(['id\na\nb\n', 'id\nc\n']);
  });

  it('keeps the lines behind a value through a join, a lookup and a written file', async () => {
    await worker();
    const properties = { id: { type: 'STRING' }, seats: { type: 'STRING' }, town: { type: 'STRING' } };
    p.write('ontologies/hall.json', { name: 'HALL', key: 'id', properties });
    p.write('halls.csv', 'id,code\na,1\nb,2\n');
    p.write('seats.csv', 'id,seats\nz,1\ny,2\nb,364\n');
    p.write('towns.csv', 'code,town\n0,Nice\n1,Metz\n3,Pau\n2,Lyon\n');
    const columns = { id: 'id', seats: 'seats', town: "LOOKUP('table', code)" };
    const nodes = [
      ...['halls', 'seats', 'towns'].map((id) => ({ id, action: 'readCSV', params: { path: `${id}.csv` } })),
      { id: 'table', action: 'Lookup', from: 'towns', params: { key: 'code', return: 'town' } },
      { id: 'both', action: 'Join', from: { left: 'halls', right: 'seats' }, params: { on: ['id'] } },
      { id: 'found', action: 'Select', from: 'both', after: ['table'], params: { columns } },
      { id: 'write', action: 'writeCSV', from: 'found', params: { path: 'out.csv' } },
      { id: 'again', action: 'readCSV', after: ['write'], params: { path: 'out.csv' } },
      { id: 'save', action: 'writeObjects', from: 'again', params: { ontology: 'HALL' } },
    ];
    const { code, stderr } = await p.cli(['run', p.write('graph.json', { nodes }), '--queue', redis.url]);
    expect(code, stderr).to.equal(0);
    const why = async (property) => (await p.cli(['store', 'why', 'HALL', 'b', property])).stdout;
    expect(await why('seats')).to.contain('from seats.csv:4\n');
    expect(await why('town')).to.contain('from halls.csv:3, towns.csv:5\n');
  });

  it('keeps the labels of rows and of what they look up', async () => {
    await worker();
    p.write('ontologies/note.json', {
      name: 'NOTE',
      key: 'id',
      properties: { id: { type: 'STRING' }, text: { type: 'STRING' } },
    });
    p.write('in.csv', 'id,other,text,_marking\n1,1,open,PUBLIC\n2,3,open,PUBLIC\n3,1,hush,SECRET\n');
    const columns = { id: 'id', text: "LOOKUP('texts', other)" };
    const nodes = [
      { id: 'all', action: 'readCSV', params: { path: 'in.csv' } },
      { id: 'texts', action: 'Lookup', from: 'all', params: { key: 'id', return: 'text' } },
      { id: 'found', action: 'Select', from: 'all', after: ['texts'], params: { columns } },
      { id: 'save', action: 'writeObjects', from: 'found', params: { ontology: 'NOTE' } },
      { id: 'bad', action: 'writeCSV', from: 'save.rejects', params: { path: 'bad.csv' } },
    ];
    const { code, stderr } = await p.cli(['run', p.write('graph.json', { nodes }), '--queue', redis.url]);
    expect(code, stderr).to.equal(0);
    expect((await p.cli(['store', 'export', 'NOTE'])).stdout).to.equal(
      '{"id":"1","text":"open","_marking":"PUBLIC"}\n',
    );
  });

  const jobs = {
    'the reference job': {
      args: () => [transform, '--var', `input=${inputs.at('300000.csv')}`, '--var', 'output=out/a.csv'],
      output: 'out/a.csv',
    },
    'the cinema graph': {
      args: () => [cinema, '--var', `input=${inputs.at('40000.csv')}`, '--var', 'out=out'],
      output: 'out/poi-cinema.csv',
    },
  };
  const local = {};
  async function localRun(name) {
    if (!local[name]) {
      const alone = project();
      const { code, stderr } = await alone.cli(['run', ...jobs[name].args(), '--report', 'report.json']);
      expect(code, stderr).to.equal(0);
      local[name] = { md5: md5(alone.at(jobs[name].output)), nodes: JSON.parse(alone.read('report.json')).nodes };
    }
    return local[name];
  }

  function startRun(args, ...flags) {
    const running = p.start(['run', ...args, '--queue', redis.url, '--report', 'report.json', ...flags]);
    children.push(running.child);
    return running;
  }

  async function expectEqual(name, running) {
    const { code, stderr } = await running.done;
    expect(code, stderr).to.equal(0);
    expect(md5(p.at(jobs[name].output))).to.equal((await localRun(name)).md5);
    expect([leftInRedis(), results()]).to.deep.equal([[], []]);
    return JSON.parse(p.read('report.json'));
  }

  for (const [name, { args }] of Object.entries(jobs)) {
    it(`gives the bytes and the report of a local run for ${name}`, async () => {
      await Promise.all([worker(), worker()]);
      expect((await expectEqual(name, startRun(args()))).nodes).to.deep.equal((await localRun(name)).nodes);
    });

    it(`loses and doubles nothing of ${name} when a worker is killed`, async () => {
      const first = await worker();
      const working = printed(first, 'stderr', 'Working');
      const running = startRun(args(), '--wait', '60');
      await working;
      await stop(first);
      await worker();
      await expectEqual(name, running);
    });

    it(`finishes ${name} when Redis restarts from its append-only file`, async () => {
      const working = printed(await worker(), 'stderr', 'Working');
      const running = startRun(args(), '--wait', '60');
      await working;
      await stop(redis.child);
      await sleep(500);
      redis = await startRedis(p.folder, redis.port);
      await expectEqual(name, running);
    });
  }

  const reference = () => jobs['the reference job'].args();

  it('commits nothing when the coordinator is killed, and the rerun reuses what was finished', async () => {
    await worker();
    const killed = startRun(reference());
    await untilResults(2);
    await stop(killed.child);
    expect(p.exists('out/a.csv')).to.equal(false);
    const { nodes } = await expectEqual('the reference job', startRun(reference()));
    expect(nodes.read.notes.join()).to.match(/reused \d+ finished parts/);
  });

  it('reuses nothing that read the clock, or whose input has changed', async () => {
    await worker();
    const graph = (column) => ({
      nodes: pipeline(
        ['readCSV', { path: 'in.csv' }],
        ['Calculator', { columns: { b: column } }],
        ['writeCSV', { path: 'out.csv' }],
        ['RunToFinishLine', { checks: ['$ok'] }],
      ),
      variables: { ok: false },
    });
    for (const [column, contents, reuses] of [
      ['a', ['1', '1'], true],
      ['a', ['1', '2'], false],
      ['current_timestamp()', ['1', '1'], false],
    ]) {
      p.write('g.json', graph(column));
      fs.rmSync(p.home, { recursive: true, force: true });
      let stderr;
      for (const content of contents) {
        p.write('in.csv', `a\n${content}\n`);
        ({ stderr } = await startRun(['g.json']).done);
      }
      expect(stderr.includes('reused'), stderr).to.equal(reuses);
    }
  });

  it('leaves nothing in Redis when it is cancelled', async () => {
    await worker();
    const running = startRun(reference());
    await untilResults(1);
    running.child.kill('SIGINT');
    expect([(await running.done).code, p.exists('out'), leftInRedis()]).to.deep.equal([1, false, []]);
  });

  it('keeps line numbers, rejects, lookups and secrets, and fails once for a bad row', async () => {
    await worker();
    p.write('in/a.csv', 'k,n\n"two\nlines",1\nb,x\n');
    p.write('in/b.csv', 'n,k\n3,b\n');
    const nodes = [
      { id: 'codes', action: 'InlineTable', params: { rows: [{ k: 'b', v: 'bee' }] } },
      { id: 'names', action: 'Lookup', from: 'codes', params: { key: 'k', return: 'v' } },
      ...pipeline(
        ['readCSV', { path: 'in/*.csv' }],
        ['Select', { columns: { n: 'CAST(n AS INT) * $by', v: "LOOKUP('names', k)" } }, { after: ['names'] }],
        ['InsertKey', { column: 'id' }],
        ['Calculator', { columns: { size: 'length($token)' } }],
        ['writeCSV', { path: 'out.csv' }],
      ),
    ];
    const variables = { by: 2, token: { env: 'MADE_UP' } };
    const args = ['g.json', '--var', 'token=hush-77'];
    p.write('g.json', { variables, nodes });
    const failed = await startRun(args).done;
    expect([failed.code, leftInRedis()]).to.deep.equal([1, []]);
    expect(failed.stderr).to.contain('in/a.csv:4');
    const written = fs.readdirSync(p.folder, { recursive: true }).filter((name) => fs.statSync(p.at(name)).isFile());
    expect(written.filter((name) => p.read(name).includes('hush-77'))).to.deep.equal([]);

    p.write('g.json', {
      variables,
      nodes: [...nodes, { id: 'bad', action: 'writeCSV', from: 'n1.rejects', params: { path: 'bad.csv' } }],
    });
    expect((await startRun(args).done).code).to.equal(0);
    expect(p.read('out.csv')).to.equal('n,v,id,size\n2,,1,7\n6,bee,2,7\n');
    expect(p.read('bad.csv')).to.match(/,n1,in\/a\.csv:4\n$/);
  });

  it('sends the bytes to a worker that cannot see the input', async () => {
    await workerWithout(/300000\.csv$/);
    const refused = printed(children[0], 'stderr', 'cannot see an input file');
    await expectEqual('the reference job', startRun(reference()));
    await refused;
  });

  it('writes the parts of a worker that cannot see the output', async () => {
    await workerWithout(/\/out\/\./);
    const refused = printed(children[0], 'stderr', 'cannot write to an output file');
    await expectEqual('the reference job', startRun(reference()));
    await refused;
  });

  it('appends, packs and numbers the lines of a large file as a local run does', async () => {
    await worker();
    const rows = Array.from({ length: 20_000 }, (_, row) => `k${row},"a\r\n${'é'.repeat(400)}\nb",${row}\r\n`);
    p.write('in.csv', `id,name,seats\r\n${rows.join('')}k,late,many\r\n`);
    const outputs = { 'added.csv': 'read', 'packed.csv.gz': 'read', 'bad.csv': 'read.rejects' };
    const writers = Object.entries(outputs).map(([file, from], at) => ({
      id: `write${at}`,
      action: 'writeCSV',
      from,
      params: { path: file, append: at === 0 },
    }));
    const read = { id: 'read', action: 'readCSV', params: { path: 'in.csv', columns: { seats: 'INT' } } };
    p.write('g.json', { nodes: [read, ...writers] });
    const checksums = [];
    for (const flags of [[], ['--queue', redis.url]]) {
      p.write('added.csv', 'id,name,seats\nold,,1\n');
      const { code, stderr } = await p.cli(['run', 'g.json', ...flags]);
      expect(code, stderr).to.equal(0);
      checksums.push(Object.keys(outputs).map((file) => md5(p.at(file))));
    }
    expect(checksums[1]).to.deep.equal(checksums[0]);
    expect(p.read('bad.csv')).to.contain('in.csv:60002');
  });

  describe('says what is wrong', () => {
    async function errorOf(args = reference(), ...flags) {
      const { code, stderr } = await startRun(args, '--wait', '2', ...flags).done;
      expect([code, p.exists('out')], stderr).to.deep.equal([1, false]);
      return stderr;
    }

    it('when Redis cannot be reached, without its password', async () => {
      const url = `redis://:hush-77@127.0.0.1:${await freePort()}`;
      expect(await errorOf(reference(), '--queue', url))
        .to.contain('error[queue-unreachable]')
        .and.not.contain('hush-77');
      expect((await p.cli(['worker', '--queue', url])).code).to.equal(1);
    });

    it('when Redis goes away for good', async () => {
      const working = printed(await worker(), 'stderr', 'Working');
      void working.then(() => stop(redis.child));
      expect(await errorOf()).to.contain('error[queue-unreachable]');
    });

    it('when there is no worker', async () => {
      expect(await errorOf()).to.contain('error[no-worker]');
    });

    it('when the only worker is on another database of that Redis', async () => {
      children.push(await startWorker(cliFile, `${redis.url}/1`));
      expect(await errorOf()).to.contain('error[no-worker]');
    });

    it('when the only worker is frozen', async () => {
      (await worker()).kill('SIGSTOP');
      expect(await errorOf()).to.contain('error[no-worker]');
    });

    it('when Redis goes silent', async () => {
      const failing = startRun([path.join(root, 'examples/plugin/contacts.json'), '--wait', '3']).done;
      while (!keys().some((key) => key.endsWith(':meta'))) await sleep(10);
      redis.child.kill('SIGSTOP');
      expect((await failing).stderr)
        .to.contain('error[queue-unreachable]')
        .and.not.to.contain('unexpected');
    });

    it('when Redis has no database of that number', async () => {
      await worker();
      redis.url += '/99';
      expect(await errorOf()).to.contain('DB index is out of range');
    });

    it('when a worker cannot see the shared folder', async () => {
      await workerWithout(/\/cluster\/run-/);
      expect(await errorOf()).to.match(/worker-folder.*cannot see the shared folder/);
      expect(leftInRedis()).to.deep.equal([]);
    });

    it('when a worker has another version', async () => {
      await workerWithout(/dist\/thread\.js$/, p.write('other.js', 'another build'));
      expect(await errorOf()).to.contain('error[worker-version]');
    });

    it('when a worker has other code for a plugin', async () => {
      const contacts = path.join(root, 'examples/plugin/contacts.json');
      const same = await worker();
      expect((await startRun([contacts]).done).stdout).to.contain('+33199000001');
      await stop(same, 'SIGTERM');
      await workerWithout(/plugin\.mjs$/, p.write('other.mjs', 'export {};'));
      expect(await errorOf([contacts])).to.contain('error[worker-plugins]');
    });
  });
});
