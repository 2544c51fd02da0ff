import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { runCase } from '../../src/authoring/testing/run-case.ts';
import { loadSuite } from '../../src/authoring/testing/suite.ts';
import { builtins } from '../../src/builtins.ts';
import { pipeline, project, root } from '../support/project.js';

const graph = {
  variables: { out: { path: 'out' } },
  nodes: pipeline(
    ['readCSV', { path: 'in.csv', columns: { n: 'INT' } }],
    ['Calculator', { columns: { twice: 'n * 2', day: 'current_date()' } }],
    ['writeCSV', { path: '${out}/a.csv' }],
  ),
};
const now = '2024-02-29T13:05:09Z';

async function resultOf(testCase, files = {}, options = {}) {
  const p = project({
    'g.json': graph,
    'in.csv': 'code,n\n01,1\n02,2\n',
    'g.test.json': { cases: [{ name: 'a case', now, ...testCase }] },
    ...files,
  });
  return {
    p,
    ...(await runCase(loadSuite(p.at('g.test.json'), p.folder), 0, {
      registry: builtins(),
      cwd: p.folder,
      ...options,
    })),
  };
}

describe('a graph test', () => {
  it('passes on the rows and counts that it names, at its own time, and commits nothing', async () => {
    const { p, differences, diagnostics } = await resultOf({
      expect: { rows: { n1: [{ day: '2024-02-29' }, { twice: 4 }] }, counts: { n2: { out: 2 } } },
    });
    expect([differences, diagnostics, p.exists('out'), p.exists('.finishline')]).to.deep.equal([[], [], false, false]);
  });

  it('shows differences by row and column, and tells a text from a number', async () => {
    const { differences } = await resultOf({
      expect: { rows: { n1: [{ code: 1, n: '1', twice: 3 }] }, counts: { n2: { out: 1 } } },
    });
    expect(differences).to.deep.equal([
      'n1: expected 1 row, got 2',
      'n1, row 1, code: expected 1, got "01"',
      'n1, row 1, n: expected "1", got 1',
      'n1, row 1, twice: expected 3, got 2',
      'n1, row 2: not expected, got {"code":"02","n":2,"twice":4,"day":"2024-02-29"}',
      'n2.out: expected 1, got 2',
    ]);
  });

  it('compares a golden file by row and column, and rewrites it on request', async () => {
    const testCase = { expect: { files: { '${out}/a.csv': 'golden.csv' } } };
    const golden = { 'golden.csv': 'code,n,twice,day\n01,1,2,2024-02-29\n02,2,5,2024-02-29\n' };
    expect((await resultOf(testCase, golden)).differences).to.deep.equal([
      'a.csv, row 2, twice: expected "5", got "4"',
    ]);
    const { p, updated } = await resultOf(testCase, golden, { update: true });
    expect([updated, p.read('golden.csv')]).to.deep.equal([['golden.csv'], golden['golden.csv'].replace(',5,', ',4,')]);
  });

  it('fails when an expected error does not come, or another does', async () => {
    expect((await resultOf({ expect: { error: 'bad-row' } })).differences[0]).to.contain('but the run succeeded');
    expect((await resultOf({}, { 'in.csv': 'code,n\n01,x\n' })).diagnostics[0].code).to.equal('bad-row');
  });

  it('needs neither the file nor the database of a node that it stands in for', async () => {
    const sources = [
      ['readCSV', { path: 'none.csv', columns: { n: 'DOUBLE' } }],
      ['readSQL', { connection: 'sqlite:none.db', query: 'SELECT n FROM t', columns: { n: 'DOUBLE' } }],
    ];
    for (const source of sources) {
      const files = { 'g.json': { nodes: pipeline(source, ['Select', { columns: { text: "n // ''" } }]) } };
      const result = await resultOf({ given: { n0: [{ n: 4 }] }, expect: { rows: { n1: [{ text: '4.0' }] } } }, files);
      expect([result.differences, result.diagnostics]).to.deep.equal([[], []]);
    }
  });

  it('leaves out what only fed a stand-in', async () => {
    const result = await resultOf(
      { given: { n1: [{ twice: 8 }] }, expect: { rows: { n2: [{ twice: 8 }] } } },
      { 'in.csv': 'code,n\n01,x\n' },
    );
    expect([result.differences, result.diagnostics]).to.deep.equal([[], []]);
  });

  it('points at a slip in the case itself', async () => {
    const slips = [
      { given: { n0: [{ cod: '1' }] } },
      { given: { n9: [] } },
      { expect: { rows: { 'n2.rejects': [] } } },
    ];
    for (const slip of slips)
      expect((await resultOf(slip)).diagnostics[0])
        .to.include({ file: 'g.test.json' })
        .and.have.property('hint');
  });

  it('fails on a request that has no mock', async () => {
    const files = {
      'g.json': {
        nodes: pipeline(
          ['InlineTable', { rows: [{ a: 1 }] }],
          ['httpRequest', { url: 'http://api.test/x', column: 'reply' }],
        ),
      },
    };
    expect((await resultOf({}, files)).diagnostics[0].message).to.contain('http://api.test/x');
  });
});

describe('finishline test', () => {
  it('passes on every sample graph and on the example plugin', async () => {
    const graphs = fs.readdirSync(path.join(root, 'graphs')).filter((name) => /^[^.]+\.json$/.test(name));
    const { code, stdout, stderr } = await project().cli([
      'test',
      ...graphs.map((name) => path.join(root, 'graphs', name)),
      path.join(root, 'examples'),
    ]);
    expect(code, stdout + stderr).to.equal(0);
    expect(stdout).to.match(/^\d+ passed, 0 failed$/m);
  });

  it('exits with 1 for a failed case, and with 2 when there is none', async () => {
    const { p } = await resultOf({ expect: { counts: { n0: { out: 9 } } } });
    expect([(await p.cli(['test'])).code, (await p.cli(['test', '--grep', 'other'])).code]).to.deep.equal([1, 2]);
  });
});

describe('a graph test with bad rows', () => {
  const toNumber = { id: 'cast', action: 'Calculator', from: 'rows', params: { columns: { n: 'CAST(n AS INT)' } } };
  const clean = { inputs: ['rows'], outputs: { out: 'cast', bad: 'cast.rejects' }, nodes: [toNumber] };
  const rows = [{ n: '1' }, { n: 'x' }];
  const table = { id: 'rows', action: 'InlineTable', params: { rows } };
  const problemsOf = async (testCase, files) => {
    const { differences, diagnostics } = await resultOf(testCase, files);
    return [...differences, ...diagnostics.map(({ code }) => code)];
  };

  it('runs a subgraph alone, on the rows given for its inputs', async () => {
    const expected = { rows: { cast: [{ n: 1 }], 'cast.rejects': [{ n: 'x' }] } };
    expect(await problemsOf({ given: { rows }, expect: expected }, { 'g.json': clean })).to.deep.equal([]);
    expect(await problemsOf({ expect: expected }, { 'g.json': clean })).to.deep.equal(['subgraph']);
  });

  it('sees the further outputs of a subgraph', async () => {
    const nodes = [
      table,
      { id: 'clean', action: 'Subgraph', from: 'rows', params: { file: 'clean.json' } },
      { id: 'bad', action: 'writeCSV', from: 'clean.bad', params: { path: 'bad.csv' } },
    ];
    const testCase = { expect: { rows: { 'clean.bad': [{ n: 'y' }] } } };
    expect(await problemsOf(testCase, { 'g.json': { nodes }, 'clean.json': clean })).to.deep.equal([
      'clean.bad, row 1, n: expected "y", got "x"',
    ]);
  });

  it('lets them go to a node that has a stand-in', async () => {
    const params = { connection: 'sqlite:bad.db', table: 'bad', mode: 'append' };
    const nodes = [table, toNumber, { id: 'save', action: 'writeSQL', from: 'cast.rejects', params }];
    const testCase = { given: { save: [] }, expect: { counts: { cast: { rejected: 1 } } } };
    expect(await problemsOf(testCase, { 'g.json': { nodes } })).to.deep.equal([]);
  });
});
