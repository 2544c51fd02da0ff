import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { pipeline, project, root } from '../../support/project.js';
import { useServers } from '../../support/server.js';
import { cinemaProject, useStudios } from '../support.js';

const CINEMA = 'graphs/poi-cinema.json';
const rowsOf = (...rows) => ['InlineTable', { rows }];
const withGraph = (nodes, rest, files) => project({ 'g.json': { ...rest, nodes }, ...files });

describe('the studio, on a graph', () => {
  const serve = useStudios();
  const serveHttp = useServers();

  it('gives rows with types, what the node did to the columns, and their lineage', async () => {
    const own = cinemaProject();
    const { ask } = await serve(own);
    const { columns, rows, changes } = await ask('rows', CINEMA, { port: 'derive', limit: 2 });
    expect(rows).to.have.length(2);
    expect(columns.at(-1)).to.eql({ name: 'MOTS_CLES', type: 'ARRAY<STRING>' });
    expect(rows[0].at(-1).entries.map(([, value]) => value)).to.eql(['cinema', 'cinéma']);
    expect(changes.filter(Boolean)).to.eql(Array(6).fill('added'));
    const steps = await ask('lineage', CINEMA, { port: 'derive', column: 'osmid' });
    expect(steps.map(({ node, column }) => `${node}.${column}`)).to.eql([
      'derive.osmid',
      'rename.osmid',
      'read.osm_id',
    ]);
    expect(own.exists('out')).to.equal(false);
  });

  it('shows values exactly as they are, and rejects with their reasons', async () => {
    const nodes = pipeline(['readJSON', { path: 'a.json' }], ['Calculator', { columns: { n: 'CAST(n AS INT)' } }]);
    const own = withGraph(nodes, {}, { 'a.json': '[{"id":9007199254740993,"n":"01"},{"id":2,"n":"x"}]' });
    const { rows, changes, rejects } = await (await serve(own)).ask('rows', 'g.json', { port: 'n1', limit: 5 });
    expect([rows, changes]).to.eql([[['9007199254740993', '1']], [null, 'changed']]);
    expect(rejects.rows[0].at(-3)).to.include('"x"');
  });

  it('places a mistake within its parameter, and types and samples the expressions beside it', async () => {
    const columns = { wrong: `'"' // nope`, twice: 'a * $factor', ratio: '12 / twice' };
    const own = withGraph(pipeline(rowsOf({ a: 1 }, { a: 0 }), ['Calculator', { columns }]), {
      variables: { factor: 2 },
    });
    const { ask } = await serve(own, { variables: { factor: '3', ofAnotherGraph: 'x' } });
    const { findings, nodes } = await ask('analyse', 'g.json');
    expect(findings).to.have.length(1);
    expect(findings[0]).to.deep.include({ path: ['nodes', 1, 'params', 'columns', 'wrong'], range: [7, 11] });
    expect(nodes[1].expressions[2]).to.deep.include({ type: 'DOUBLE', reads: ['twice'] });
    const [first, second] = await ask('samples', 'g.json', { node: 'n1', param: ['columns', 'ratio'] });
    expect(first).to.eql({ value: '4.0' });
    expect(second.error).to.include('zero');
  });

  it('sends no secret', async () => {
    const columns = {
      plain: '$key',
      nested: "named_struct('k', array($key))",
      bad: "CAST(if(a = '2', $key, a) AS INT)",
    };
    const nodes = pipeline(rowsOf({ a: '1' }, { a: '2' }), ['Calculator', { columns }]);
    const own = withGraph(nodes, { variables: { key: { env: 'STUDIO_KEY' } } });
    const { ask, event } = await serve(own, { variables: { key: 'hunter2hunter2' } });
    await ask('run', 'g.json', { isDry: false });
    const answers = [
      await ask('rows', 'g.json', { port: 'n1', limit: 5 }),
      await ask('samples', 'g.json', { node: 'n1', param: ['columns', 'nested'] }),
      await ask('samples', 'g.json', { node: 'n1', param: ['columns', 'bad'] }),
      await event(({ run }) => run?.phase === 'ended'),
    ];
    for (const answer of answers) expect(JSON.stringify(answer)).to.include('***').and.not.include('hunter2');
    expect(JSON.stringify(await event(({ project }) => project))).not.to.include('hunter2');
  });

  it('delivers rows in a run, and not in a plan or a preview', async () => {
    const service = await serveHttp(() => ({}));
    const { ask, event } = await serve(withGraph(pipeline(rowsOf({ a: 1 }), ['writeHTTP', { url: service.url }])));
    await ask('rows', 'g.json', { port: 'n1', limit: 5 });
    for (const mode of ['dry-run', 'run']) {
      expect(service.requests).to.eql([]);
      await ask('run', 'g.json', { isDry: mode !== 'run' });
      await event(({ run }) => run?.report?.mode === mode);
    }
    expect(service.requests.map(({ body }) => body)).to.eql(['{"a":1}']);
  });

  it('asks a service once for a preview that is repeated, and again on request', async () => {
    const service = await serveHttp(() => ({ body: [{ a: 1 }] }));
    const { ask } = await serve(withGraph(pipeline(['readHTTP', { url: service.url }])));
    const preview = async (refresh) =>
      expect((await ask('rows', 'g.json', { port: 'n0', limit: 5, refresh })).rows).to.eql([['1']]);
    await preview();
    await preview();
    expect(service.requests).to.have.length(1);
    await preview(true);
    expect(service.requests).to.have.length(2);
  });

  it('picks up a plugin that is edited on disk', async () => {
    const plugin = (name) => `import { defineFunction } from '${pathToFileURL(`${root}/dist/index.js`)}';
      export default defineFunction({ signature: '${name}()', summary: 'One.', examples: [], parameters: [], returns: 'INT', run: () => 1 });`;
    const own = withGraph(pipeline(rowsOf({ a: 1 })), { plugins: ['./p.mjs'] }, { 'p.mjs': plugin('first_name') });
    const { ask, event } = await serve(own);
    const names = async () => (await ask('catalog', 'g.json')).functions.map(({ name }) => name);
    const { stamps } = (await event(({ project }) => project)).project;
    expect(await names()).to.include('first_name');
    own.write('p.mjs', plugin('second_name'));
    await event(({ project }) => project && project.stamps.modules !== stamps.modules);
    expect(await names()).to.include('second_name');
  });

  it('outlives a script that ends its process', async () => {
    const nodes = pipeline(rowsOf({ a: 1 }), ['Script', { file: 's.mjs' }]);
    const own = withGraph(nodes, {}, { 's.mjs': 'process.exit(3);' });
    const { post, ask } = await serve(own);
    const { body } = await post('rows', { file: 'g.json', text: own.read('g.json'), port: 'n1', limit: 1 });
    expect(body.code).to.equal('engine-ended');
    expect((await ask('rows', 'g.json', { port: 'n0', limit: 1 })).rows).to.eql([['1']]);
  });

  it('cancels a run, which then commits nothing', async () => {
    let arrive;
    const asked = new Promise((resolve) => (arrive = resolve));
    const service = await serveHttp(() => void arrive());
    const own = withGraph(pipeline(['readHTTP', { url: service.url }], ['writeCSV', { path: 'out.csv' }]));
    const { ask, call, post, event } = await serve(own);
    await ask('run', 'g.json', { isDry: false });
    await asked;
    expect((await post('run', { file: 'g.json', text: '', isDry: false })).body.code).to.equal('already-running');
    await call('cancel', { file: 'g.json' });
    expect((await event(({ run }) => run?.phase === 'ended')).run.report.cause).to.equal('cancelled');
    expect(own.exists('out.csv')).to.equal(false);
  });
});
