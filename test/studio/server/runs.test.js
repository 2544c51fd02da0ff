import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { useStudios } from '../support.js';

describe("the studio's server, on a run that follows a plan", () => {
  const serve = useStudios();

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
});
