import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { useServers } from '../../support/server.js';
import { useStudios } from '../support.js';

describe("the studio's server, on a run that follows a plan", () => {
  const serve = useStudios();
  const listen = useServers();

  it('refuses it once the text, a variable, a template or an input is another', async () => {
    const template = ['Template', { file: 't.njk', format: 'text', column: 'text' }];
    const nodes = pipeline(['readCSV', { path: 'in/*.csv' }], template, ['writeCSV', { path: '${out}' }]);
    const own = project({ 'g.json': { variables: { out: 'a.csv' }, nodes }, 'in/1.csv': 'a\n1\n', 't.njk': 'old' });
    const { call, post, event } = await serve(own);
    const draft = { file: 'g.json', text: own.read('g.json'), variables: { out: 'b.csv' } };
    await call('run', { ...draft, codeTexts: { 't.njk': 'new' }, isDry: true });
    const plan = (await event(({ run }) => run?.phase === 'ended')).run.report.run;
    const refusalOf = async (change) => (await post('run', { ...draft, isDry: false, plan, ...change })).body.message;
    expect(await refusalOf({ variables: {} })).to.include('the graph or a trial value changed');
    expect(await refusalOf({ text: `${draft.text} ` })).to.include('the graph or a trial value changed');
    expect(await refusalOf()).to.include('because t.njk changed');
    own.write('t.njk', 'new');
    own.write('in/2.csv', 'a\n2\n');
    await event(({ run }) => run?.changedFiles);
    expect(await refusalOf()).to.include('because in changed');
    expect([own.exists('a.csv'), own.exists('b.csv')]).to.eql([false, false]);
  });

  it('commits it only if a server still gives what the plan counted', async () => {
    let rows = [{ id: 1, name: 'Rex' }];
    const api = await listen(() => ({ body: rows }));
    const schema = { id: 'INT', name: 'STRING' };
    const nodes = pipeline(['readHTTP', { url: api.url, schema }], ['writeObjects', { ontology: 'HALL' }]);
    const hall = { name: 'HALL', key: 'id', properties: { id: { type: 'INT' }, name: { type: 'STRING' } } };
    const own = project({ 'g.json': { nodes }, 'ontologies/hall.json': hall });
    const { ask, event } = await serve(own);
    const seen = [];
    async function reportOf(request) {
      await ask('run', 'g.json', request);
      const { run } = await event(({ run }) => run?.phase === 'ended' && !seen.includes(run.report.run));
      seen.push(run.report.run);
      return run.report;
    }
    async function runAfter(change) {
      const plan = (await reportOf({ isDry: true })).run;
      rows = change ?? rows;
      const { status, diagnostics } = await reportOf({ isDry: false, plan });
      return diagnostics.at(-1)?.message ?? status;
    }
    expect(await runAfter([...rows, { id: 2, name: 'Lux' }])).to.equal('the rows of "n1" are 2, where the plan had 1');
    expect((await own.cli(['store', 'list'])).stdout).not.to.include('HALL');
    expect(await runAfter()).to.equal('succeeded');
    expect(await runAfter([rows[0], { id: 2, name: 'Eden' }])).to.equal(
      'the objects of HALL are 0 added, 1 changed and 0 removed, where the plan had 0 added, 0 changed and 0 removed',
    );
  });
});
