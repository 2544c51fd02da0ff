import os from 'node:os';
import path from 'node:path';
import { expect } from 'chai';
import { loadGraph, preview } from '../../src/index.ts';
import { pipeline, project } from '../support/project.js';

const rows = ['InlineTable', { rows: [{ 'postal code': '01000', town: 'Aube' }] }];
const diagnosticsOf = async (graph, files) => (await project(files).check(graph)).diagnostics;
const codesOf = async (graph) => (await diagnosticsOf(graph)).map(({ code }) => code);

describe('a common slip', () => {
  it('is refused where $name stands for ${name}, but not in the name of a query parameter', async () => {
    const variables = { out: { path: 'out' }, top: 5 };
    const calling = (params) => pipeline(['readHTTP', { url: 'http://api.test/', schema: { a: 'INT' }, ...params }]);
    for (const nodes of [pipeline(rows, ['writeCSV', { path: '$out/a.csv' }]), calling({ headers: { a: 'b $top' } })]) {
      expect(await codesOf({ variables, nodes })).to.deep.equal(['bare-variable']);
    }
    expect(await codesOf({ variables, nodes: calling({ url: 'http://api.test/?$top=${top}' }) })).to.deep.equal([]);
    expect(await codesOf({ variables, nodes: pipeline(['InlineTable', { rows: [{ a: '$top' }] }]) })).to.deep.equal([]);
  });

  it('is told once where a variable has no value, and not again at each parameter that it leaves empty', async () => {
    const codesWith = (params) => codesOf({ variables: { out: null }, nodes: pipeline(rows, ['writeCSV', params]) });
    expect(await codesWith({ path: '${out}' })).to.deep.equal(['missing-variable']);
    expect(await codesWith({ path: '${out}', pth: '${out}' })).to.deep.equal(['missing-variable', 'unknown-parameter']);
  });

  it('gets a warning where a column stands in double quotes', async () => {
    const codesFor = (where) => codesOf(pipeline(rows, ['Filter', { where }]));
    for (const where of [`trim("postal code") = '01000'`, `"town" = 'Aube'`]) {
      expect(await codesFor(where)).to.deep.equal(['quoted-column']);
    }
    for (const where of [`town = "Aube"`, `town = '"postal code"'`, `map("town", 1)[town] = 1`]) {
      expect(await codesFor(where)).to.deep.equal([]);
    }
  });

  it('is told the action that another word means', async () => {
    const [{ hint }] = await diagnosticsOf(pipeline(rows, ['GroupBy']));
    expect(hint).to.equal('did you mean "Aggregate"?');
  });

  it('is told to wait for the writer of a missing file, wherever that stands', async () => {
    const nodes = pipeline(
      ['readCSV', { path: 'a.csv' }],
      [...rows, { from: undefined }],
      ['writeCSV', { path: 'a.csv' }],
    );
    expect((await diagnosticsOf(nodes))[0].hint).to.include('add "after": ["n2"]');
  });

  it('takes ~/ for the home folder of the user', async () => {
    const p = project({ 'g.json': { nodes: pipeline(['readCSV', { path: '~/a.csv' }]) } });
    expect((await loadGraph(p.at('g.json'))).nodes[0].params.path).to.equal(path.join(os.homedir(), 'a.csv'));
  });

  it('is told that the finish line has no rows to preview', async () => {
    const p = project({ 'g.json': { nodes: pipeline(rows, ['RunToFinishLine']) } });
    const error = await preview(await loadGraph(p.at('g.json')), 'n1', { home: p.home }).catch((thrown) => thrown);
    expect(error.code).to.equal('no-rows');
  });

  it('in a plugin is named: an action without inputs, a function that gives another type', async () => {
    const failure = (definition, step) =>
      project({ 'plugin.mjs': `import * as f from 'finishline';\nexport default ${definition};` }).fails({
        plugins: ['./plugin.mjs'],
        nodes: pipeline(rows, step),
      });
    const action = `f.defineAction({ name: 'Head', summary: '', params: f.z.object({}), prepare() {} })`;
    const size = `f.defineFunction({ signature: 'sized(text)', summary: '', parameters: ['STRING'], returns: 'STRING', run: (text) => text.length })`;
    expect((await failure(action, ['Head'])).message).to.match(/"Head".*"inputs" is required/);
    expect((await failure(size, ['Select', { columns: { n: 'sized(town)' } }])).message).to.include(
      'sized must give STRING',
    );
  });
});
