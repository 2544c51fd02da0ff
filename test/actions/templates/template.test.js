import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';

const placeOf = ({ code, file, line, column }) => `${code} ${file}:${line}:${column}`;

describe('Template', () => {
  const graphOf = (params, rows = [{ name: 'Ann', raw: '{"n": 4.0}' }]) =>
    pipeline(['InlineTable', { rows }], ['Template', { format: 'text', column: 'text', ...params }]);
  const textsOf = async (...args) => (await project().rows(...args)).map(({ text }) => text);

  it('binds names in order, over the columns of the same name', async () => {
    const bind = { name: 'upper(name)', doc: 'PARSE_JSON(raw)', both: 'name // doc.n' };
    const [row] = await project().rows(graphOf({ bind, template: '{{ name }} {{ doc.n }} {{ both }}' }));
    expect(row).to.include({ name: 'Ann', text: 'ANN 4.0 ANN4.0' });
  });

  it('reads variables and counts as values, never as template text', async () => {
    for (const [engine, template] of [
      ['velocity', '${who} $n0.out'],
      ['nunjucks', '{{ vars.who }} {{ vars.first.out }}'],
    ]) {
      const id = engine === 'velocity' ? 'n0' : 'first';
      const nodes = [
        { id, action: 'InlineTable', params: { rows: [{ a: 1 }, { a: 2 }] } },
        { id: 'one', action: 'InlineTable', after: [id], params: { rows: [{ b: 1 }] } },
        { id: 'render', action: 'Template', from: 'one', params: { engine, template, format: 'text', column: 'text' } },
      ];
      expect(await textsOf({ name: 'test', variables: { who: '#stop {{ 1 }}' }, nodes })).to.deep.equal([
        '#stop {{ 1 }} 2',
      ]);
    }
  });

  it('starts each row afresh, and leaves the row as it was', async () => {
    const template = '$!seen#set($seen = 1)#set($ignored = $l.add(0))$l';
    const rows = await project().rows(graphOf({ engine: 'velocity', template }, [{ l: [1] }, { l: [2] }]));
    expect(rows).to.deep.equal([
      { l: [1], text: '[1, 0]' },
      { l: [2], text: '[2, 0]' },
    ]);
  });

  it('reports mistakes at their line and column in the template file', async () => {
    const folder = project({ 't.vm': '\uFEFFone\r\n  #if($nmae)#end', 't.njk': 'one\n{{ name }} {{ nmae }}' });
    const check = async (params) => (await folder.check(graphOf(params))).diagnostics;
    expect((await check({ engine: 'velocity', file: 't.vm' })).map(placeOf)).to.deep.equal(['unknown-name t.vm:2:7']);
    const diagnostics = await check({ file: 't.njk' });
    expect(diagnostics.map(placeOf)).to.deep.equal(['unknown-name t.njk:2:15']);
    expect(diagnostics[0].hint).to.equal('did you mean "name"?');
  });

  it('needs exactly one of template and file', async () => {
    for (const params of [{}, { template: '', file: 't.njk' }]) {
      const { diagnostics } = await project({ 't.njk': '' }).check(graphOf(params));
      expect(diagnostics.map(({ message }) => message).join()).to.match(/"template" (or|and) "file"/);
    }
  });

  it('rejects the rows that cannot be rendered, saying where in the template', async () => {
    const folder = project({ 't.njk': '\n{{ n * 2 }}' });
    const nodes = [
      ...graphOf({ file: 't.njk' }, [{ n: '4' }, { n: 'four' }]),
      { id: 'bad', action: 'Select', from: 'n1.rejects', params: { columns: ['n', '_error'] } },
    ];
    expect(await folder.rows(nodes)).to.deep.equal([{ n: 'four', _error: '"four" is not a number (at t.njk:2:4)' }]);
  });
});

describe('DSQL', () => {
  const graphOf = (params) =>
    pipeline(
      ['InlineTable', { rows: [{ l: [1, 2] }, { l: [] }, { l: [0] }] }],
      ['DSQL', params],
      ['Select', { columns: ['n'] }],
    );

  it('reports one mistake, at its line and column in the query file', async () => {
    const folder = project({ 'q.dsql': 'FROM l AS x\nSELECT { n = y }' });
    expect((await folder.check(graphOf({ file: 'q.dsql' }))).diagnostics.map(placeOf)).to.deep.equal([
      'unknown-column q.dsql:2:14',
    ]);
  });

  it('accounts for every input row', async () => {
    const nodes = graphOf({ query: 'FROM l AS x SELECT { n = 2 DIV x }' });
    nodes.push({ id: 'bad', action: 'Select', from: 'n1.rejects', params: { columns: ['_error'] } });
    const { n1 } = (await project().succeeds(nodes)).nodes;
    expect(n1).to.deep.include({ in: 3, out: 2, rejected: 1, counts: { withoutResult: 1 } });
  });
});
