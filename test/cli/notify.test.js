import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';
import { useServers } from '../support/server.js';

const read = ['readCSV', { path: 'in.csv' }];
const cast = ['Calculator', { columns: { n: 'CAST(name AS INT)' } }];

describe('run --notify', () => {
  const serve = useServers();

  async function notified(nodes, { csv = 'name\nWexford\n', reply = {}, file = 'g.json', env } = {}) {
    const hook = await serve(() => reply);
    const variables = env && { key: { env: 'API_KEY' } };
    const p = project({ 'in.csv': csv, 'g.json': { name: 'night', variables, nodes } });
    const result = await p.cli(['run', file, '--notify', `${hook.url}/hooks/xyzzy`], { env });
    return { ...result, posted: hook.requests.map(({ body }) => JSON.parse(body)) };
  }

  it('posts nothing for a run that succeeds', async () => {
    expect(await notified(pipeline(read))).to.deep.include({ code: 0, posted: [] });
  });

  it('posts the report of a run that fails, without its secrets', async () => {
    const { code, posted } = await notified(pipeline(read, cast), {
      csv: 'name\nplugh-1\n',
      env: { API_KEY: 'plugh-1' },
    });
    expect([code, posted.length]).to.eql([1, 1]);
    expect(posted[0]).to.include({ graph: 'night', status: 'failed', cause: 'run' });
    expect(posted[0].text).to.match(/^Run \S+ of night failed with error\[bad-row\]$/);
    expect(JSON.stringify(posted)).to.include('***').and.not.include('plugh');
  });

  it('posts no credential that is written in the graph', async () => {
    const api = await serve(() => ({ status: 404 }));
    for (const step of [
      ['readHTTP', { url: `${api.url}/rows?api_key=plugh-written` }],
      ['readSQL', { connection: 'postgress://me:plugh-written@localhost/shop', query: 'SELECT 1' }],
    ]) {
      const { posted } = await notified(pipeline(step));
      expect(JSON.stringify(posted)).to.include('failed').and.not.include('plugh');
    }
  });

  it('posts for a wrong graph, a missing one, and rows that are not delivered', async () => {
    const api = await serve(() => ({ status: 403 }));
    const results = [
      await notified(pipeline(['readCVS', {}])),
      await notified([], { file: 'missing.json' }),
      await notified(pipeline(read, ['writeHTTP', { url: api.url }])),
    ];
    expect(results.map(({ code, posted }) => [code, ...posted.map(({ cause }) => cause)])).to.eql([
      [2, 'graph'],
      [2, 'graph'],
      [1, 'delivery'],
    ]);
  });

  it('posts no message that may quote a marked row', async () => {
    const api = await serve(({ body }) => ({ status: 422, body }));
    for (const step of [cast, ['writeHTTP', { url: api.url }]]) {
      const { stderr, posted } = await notified(pipeline(read, step), { csv: 'name,_marking\nWexford,HR\n' });
      expect(stderr).to.include('Wexford');
      expect(JSON.stringify(posted)).to.include('not sent').and.not.include('Wexford');
    }
  });

  it('posts none about a marked row that its reader rejects, in the check or in the run', async () => {
    const typed = ['readCSV', { path: 'in.csv', columns: { pay: 'DOUBLE' } }];
    for (const rows of ['1,HR\nabout 7531,HR', '€7531,HR\n$1,HR']) {
      const { stderr, posted } = await notified(pipeline(typed), { csv: `pay,_marking\n${rows}\n` });
      expect(stderr).to.include('7531');
      expect(JSON.stringify(posted[0].diagnostics)).to.include('not sent').and.not.include('7531');
    }
  });

  it("keeps the run's error and exit code when the hook fails, and does not show its path", async () => {
    const { code, stderr } = await notified(pipeline(read, cast), {
      reply: { status: 302, headers: { location: '/' } },
    });
    expect(code).to.equal(1);
    expect(stderr).to.include('error[bad-row]').and.include('warning[not-notified]').and.not.include('xyzzy');
  });

  it('refuses what is no URL before the run', async () => {
    const { code, stderr } = await project().cli(['run', 'g.json', '--notify', 'hooks/xyzzy']);
    expect(code).to.equal(2);
    expect(stderr).to.include('--notify takes a URL').and.not.include('xyzzy');
  });
});
