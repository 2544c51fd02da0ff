import { expect } from 'chai';
import fc from 'fast-check';
import { pipeline, project } from '../support/project.js';

const rows = ['InlineTable', { rows: [{ id: 1, name: 'Rex' }] }];

/** The text under the first diagnostic's underline, with the diagnostic. */
async function mistake(graph, files, options) {
  const p = project(files);
  const [found] = (await p.check(graph, options)).diagnostics;
  const line = found.line && p.read(found.file).split('\n')[found.line - 1];
  return { ...found, underlined: line?.substr(found.column - 1, found.length) };
}

describe('a graph file', () => {
  it('may have comments, trailing commas, a byte-order mark, and its nodes in any order', async () => {
    const text = `\uFEFF{ // made up
      "nodes": [
        { "id": "last", "action": "select", "from": "__proto__", "params": { "columns": ["name"] } },
        { "id": "__proto__", "action": "inline-table", "params": { "rows": [{ "name": "Rex" },] } },
      ],
    }`;
    expect(await project().rows(text, { port: 'last' })).to.deep.equal([{ name: 'Rex' }]);
  });

  const wrong = [
    ['a missing comma', '{"nodes": [] "name": "x"}', 'syntax', '"name"'],
    ['a repeated key', '{"nodes": [], "nodes": []}', 'repeated-key', '"nodes"'],
    ['an unknown key', { nodez: 1, nodes: pipeline(rows) }, 'unknown-key', '"nodez"', /"nodes"/],
    ['an unknown action', pipeline(rows, ['Filtre']), 'unknown-action', '"Filtre"', /"Filter"/],
    ['a slip in a parameter', pipeline(rows, ['Filter', { wher: 'true' }]), 'unknown-parameter', '"wher"', /"where"/],
    [
      'a parameter outside params',
      pipeline(rows, ['Filter', { where: 'true' }, { where: 'x' }]),
      'unknown-key',
      '"where"',
      /params/,
    ],
    [
      'a parameter of the wrong kind',
      pipeline(rows, ['InsertKey', { column: 'n', start: 'one' }]),
      'bad-parameter',
      '"one"',
    ],
    ['an unknown node', pipeline(rows, ['logRows', {}, { from: 'n7' }]), 'unknown-node', '"n7"', /"n0"/],
    ['an unknown port', pipeline(rows, ['logRows', {}, { from: 'n0.rejects' }]), 'unknown-port', '"n0.rejects"'],
    ['a missing input', pipeline(['logRows']), 'bad-input', '"logRows"'],
    ['an input to a source', pipeline(rows, rows), 'bad-input', '"n0"'],
    ['a repeated id', pipeline(rows, ['logRows', {}, { id: 'n0' }]), 'repeated-id', '"n0"'],
    ['a node that waits for itself', pipeline([...rows, { after: ['n0'] }]), 'cycle', '"after"'],
    ['an undeclared variable', pipeline(rows, ['InsertKey', { column: 'a${b}' }]), 'unknown-variable', '${b}'],
    [
      'maxRejects of no known form',
      pipeline(rows, ['Filter', { where: 'true', maxRejects: 'few' }]),
      'bad-parameter',
      '"few"',
    ],
    ['nesting past the limit', `{"nodes": ${'['.repeat(50_000)}`, 'limit', ''],
  ];
  for (const [title, graph, code, underlined, hint] of wrong) {
    it(`is refused at its place for ${title}`, async () => {
      const found = await mistake(graph);
      expect(found.code).to.equal(code);
      if (underlined) expect(found.underlined).to.equal(underlined);
      if (hint) expect(found.hint).to.match(hint);
    });
  }

  it('is refused for an unknown key in a value that has several forms', async () => {
    const found = await mistake({ variables: { token: { env: 'HOME', secret: true } }, nodes: pipeline(rows) });
    expect(found).to.include({ code: 'unknown-key', underlined: '"secret"' });
  });

  it('answers any mutation with a result or a diagnostic', async () => {
    const p = project();
    const text = JSON.stringify({
      variables: { least: 1, out: { path: 'out' } },
      nodes: pipeline(
        rows,
        ['Filter', { where: 'id >= $least', maxRejects: '5%' }],
        ['Select', { columns: ['id'] }, { after: ['n0'] }],
        ['writeCSV', { path: '${out}/a.csv' }],
      ),
    });
    const tokens = text.match(/"[^"]*"|./g);
    const edit = fc.tuple(
      fc.nat(tokens.length - 1),
      fc.constantFrom('', 'null', '[]', '{}', '7', '""', '"${"', '"n1."', ...tokens),
    );
    const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
      const { ok, diagnostics } = await p.check(
        edits.reduce((list, [at, token]) => list.with(at, token), tokens).join(''),
      );
      expect(
        ok || diagnostics.every(({ line, code }) => line > 0 && code !== 'action-error'),
        JSON.stringify(diagnostics),
      ).to.equal(true);
    });
    await fc.assert(property, { seed: 7, numRuns: 600 });
  });
});

describe('variables', () => {
  const show = (variables, columns) => ({ variables, nodes: pipeline(rows, ['Select', { columns }]) });

  it('keep the type of their default when they are overridden', async () => {
    const graph = show({ n: 1, code: '01', on: false }, { next: '$n + 1', code: '$code', off: 'NOT $on' });
    const variables = { n: '41', code: '007', on: 'true' };
    expect(await project().rows(graph, { variables })).to.deep.equal([{ next: 42, code: '007', off: false }]);
    expect((await mistake(graph, {}, { variables: { n: 'many' } })).code).to.equal('bad-variable');
  });

  it('are bound as values, and never pasted into an expression', async () => {
    const graph = show({ who: "x' OR '1" }, { who: '$who' });
    expect(await project().rows(graph)).to.deep.equal([{ who: "x' OR '1" }]);
    expect(await mistake(show({ who: 'x' }, { a: "'${who}'" }))).to.include({
      code: 'pasted-variable',
      underlined: '${who}',
    });
  });

  it('fill a number parameter, and leave $${ as it is', async () => {
    const nodes = pipeline(rows, ['InsertKey', { column: '$${n}', start: '${n}' }]);
    expect(await project().rows({ variables: { n: 5 }, nodes })).to.deep.equal([{ id: 1, name: 'Rex', '${n}': 5 }]);
  });

  it('take a path relative to the graph, or when given, to the current folder', async () => {
    const graph = { variables: { out: { path: 'a.csv' } }, nodes: pipeline(rows, ['writeCSV', { path: '${out}' }]) };
    const p = project({ 'graphs/g.json': graph });
    await p.cli(['run', 'graphs/g.json']);
    await p.cli(['run', 'graphs/g.json', '--var', 'out=b.csv']);
    expect([p.exists('graphs/a.csv'), p.exists('b.csv')]).to.deep.equal([true, true]);
  });

  it('must be given when they have no default, and declared when they are given', async () => {
    expect((await mistake(show({ day: null }, { day: '$day' }))).hint).to.contain('--var day=');
    expect((await mistake(show({ day: 'x' }, ['id']), {}, { variables: { dey: 'y' } })).hint).to.contain('"day"');
  });

  it('hide a secret in the error of a rejected row', async () => {
    const nodes = pipeline(
      ['InlineTable', { rows: [{ t: '1' }, { t: null }] }],
      ['Filter', { where: 'CAST(coalesce(t, $token) AS INT) > 0' }],
      ['logRows', {}, { from: 'n1.rejects' }],
    );
    const [{ _error }] = await project().rows(
      { variables: { token: { env: 'MADE_UP' } }, nodes },
      { variables: { token: 'hush-77' } },
    );
    expect(_error).to.contain('***').and.not.contain('hush-77');
  });

  it('hide a secret in messages and in kept rejects', async () => {
    const p = project();
    const nodes = pipeline(
      rows,
      ['Calculator', { columns: { t: '$token' } }],
      ['Filter', { where: 'CAST(t AS INT) > 0' }],
    );
    const report = await p.run(
      { variables: { token: { env: 'MADE_UP' } }, nodes },
      { variables: { token: 'hush-77' } },
    );
    expect(report.diagnostics[0].message).to.contain('***');
    expect(JSON.stringify(report) + p.read(`${report.rejects}/n2.jsonl`)).to.not.contain('hush-77');
  });
});

describe('a subgraph', () => {
  const clean = {
    inputs: ['rows'],
    outputs: { kept: 'large', small: 'large.unmatched' },
    variables: { least: 0 },
    nodes: [{ id: 'large', action: 'Filter', from: 'rows', params: { where: 'n >= $least' } }],
  };
  const numbers = ['InlineTable', { rows: [{ n: 1 }, { n: 2 }, { n: 3 }] }];
  const use = (least, extra) => ['Subgraph', { file: 'lib/clean.json', variables: { least } }, extra];

  it('can be used twice with other variables, and offers its further outputs', async () => {
    const p = project({ 'lib/clean.json': clean });
    const nodes = pipeline(numbers, use(2), use(3), [
      'Calculator',
      { columns: { kept: '$n2.out' } },
      { from: 'n2.small', after: ['n2'] },
    ]);
    expect(await p.rows(nodes)).to.deep.equal([{ n: 2, kept: 1 }]);
    expect((await p.run(nodes)).nodes['n1/large']).to.include({ in: 3, out: 2 });
  });

  it('publishes the rows that it took, rejected and gave on each output', async () => {
    const divide = { id: 'divide', action: 'Filter', from: 'rows', params: { where: '6 / (n - 1) > 3' } };
    const outputs = { out: 'divide', small: 'divide.unmatched', bad: 'divide.rejects' };
    const p = project({ 'lib/clean.json': { ...clean, outputs, nodes: [divide] } });
    const counts = { columns: { counts: 'array($n1.in, $n1.out, $n1.rejected, $n1.small, $n1.bad)' } };
    const nodes = pipeline(numbers, use(0), ['Select', counts, { from: 'n1.bad', after: ['n1'] }]);
    expect(await p.rows(nodes)).to.deep.equal([{ counts: [3, 1, 1, 1, 1] }]);
    expect((await p.run(nodes)).nodes.n1).to.deep.include({ in: 3, out: 1, rejected: 1, counts: { small: 1, bad: 1 } });
  });

  it('has a wrong value for a variable shown where it is given', async () => {
    const found = await mistake(pipeline(numbers, use('many')), { 'lib/clean.json': clean });
    expect(found).to.include({ code: 'bad-variable', file: 'graph.json' });
  });

  it('has its mistakes shown in its own file', async () => {
    const found = await mistake(pipeline(rows, use(1)), { 'lib/clean.json': clean });
    expect(found).to.include({ file: 'lib/clean.json', node: 'n1/large', underlined: 'n' });
  });

  it('cannot include itself', async () => {
    const loop = { nodes: [{ id: 'again', action: 'Subgraph', params: { file: 'loop.json' } }] };
    expect((await mistake(loop, { 'loop.json': loop })).code).to.equal('cycle');
  });
});
