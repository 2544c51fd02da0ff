import { expect } from 'chai';
import { formatType } from '../../src/index.ts';
import { pipeline, project } from '../support/project.js';

const rows = ['InlineTable', { rows: [{ osm_id: 'node/1', seats: 120 }] }];
const diagnosticsOf = async (graph, files) => (await project(files).check(graph)).diagnostics;

describe('check', () => {
  it('lets columns and types flow from the header', async () => {
    const nodes = pipeline(
      ['readCSV', { path: 'in.csv', columns: { n: 'INT' } }],
      ['Calculator', { columns: { half: 'n / 2' } }],
    );
    const { schemas } = await project({ 'in.csv': 'code,n\n01,4\n' }).check(nodes);
    expect(schemas.get('n1').map(({ name, type }) => `${name} ${formatType(type)}`)).to.deep.equal([
      'code STRING',
      'n INT',
      'half DOUBLE',
    ]);
  });

  it('reports every mistake in file order, and none that only follows from another', async () => {
    const nodes = pipeline(
      rows,
      ['Calculator', { columns: { a: 'nope', b: 'a + 1', c: 'seets' } }],
      ['Filter', { where: 'c > other' }],
    );
    const found = await diagnosticsOf(nodes.toReversed());
    expect(found.map(({ message }) => message.match(/"(\w+)"/)[1])).to.deep.equal(['other', 'nope', 'seets']);
  });

  it('points past the escapes in an expression', async () => {
    const p = project();
    const [found] = (await p.check(pipeline(rows, ['Filter', { where: '"a\\b" = nope' }]))).diagnostics;
    const lines = p.read('graph.json').split('\n');
    expect(lines[found.line - 1].substr(found.column - 1, found.length)).to.equal('nope');
  });

  it('says which node renamed or dropped a column', async () => {
    const start = [rows, ['ColumnRename', { columns: { osm_id: 'osmid' } }], ['Select', { columns: ['osmid'] }]];
    const found = await diagnosticsOf(pipeline(...start, ['Calculator', { columns: { a: 'osm_id', b: 'seats' } }]));
    expect(found.map(({ hint }) => hint)).to.deep.equal([
      'node "n1" renamed it to "osmid"',
      'node "n2" does not pass it on',
    ]);
  });

  it('refuses two columns of one name', async () => {
    expect((await diagnosticsOf(pipeline(rows, ['InsertKey', { column: 'seats' }])))[0].code).to.equal(
      'repeated-column',
    );
  });

  it('lets only the nodes that wait for a node read what it publishes', async () => {
    const share = ['Calculator', { columns: { total: '$n0.out' } }];
    expect((await diagnosticsOf(pipeline(rows, share)))[0].hint).to.equal('add "after": ["n0"]');
    expect(await diagnosticsOf(pipeline(rows, ['logRows', {}, { after: ['n0'] }], share))).to.deep.equal([]);
  });

  it('refuses two writers of one file, unless they append in a stated order', async () => {
    const twice = (params, extra) =>
      pipeline(rows, ['writeCSV', { path: 'a.csv', ...params }], ['writeCSV', { path: 'a.csv', ...params }, extra]);
    expect((await diagnosticsOf(twice({}, { after: ['n1'] })))[0].code).to.equal('output-clash');
    expect((await diagnosticsOf(twice({ append: true })))[0].hint).to.contain('"after"');
    expect(await diagnosticsOf(twice({ append: true }, { after: ['n1'] }))).to.deep.equal([]);
  });

  describe('of a node that reads what the run writes', () => {
    const reread = (after, where = 'seats > 100') =>
      pipeline(
        rows,
        ['writeCSV', { path: 'a.csv' }],
        ['readCSV', { path: 'a.csv' }, { from: undefined, after }],
        ['Filter', { where }],
      );

    it('is deferred, and listed', async () => {
      const { ok, diagnostics } = await project().check(reread(['n1']));
      expect([ok, ...diagnostics.map(({ code, node }) => `${code} ${node}`)]).to.deep.equal([
        true,
        'deferred n2',
        'deferred n3',
      ]);
    });

    it('happens in the run, on the new content', async () => {
      const result = await project({ 'a.csv': 'old\n1\n' }).rows(reread(['n1']));
      expect(result).to.deep.equal([{ osm_id: 'node/1', seats: '120' }]);
    });

    it('still keeps a mistake from committing anything', async () => {
      const p = project();
      const report = await p.run(reread(['n1'], 'seets > 1'));
      expect([report.cause, report.diagnostics.map(({ code }) => code), p.exists('a.csv')]).to.deep.equal([
        'graph',
        ['unknown-column'],
        false,
      ]);
    });

    it('asks for "after" when the file does not exist yet', async () => {
      expect((await diagnosticsOf(reread([])))[0].hint).to.contain('"after": ["n1"]');
    });
  });

  it("refuses a pattern that would read the graph's own output, but not an edit in place", async () => {
    const copy = (from, to) =>
      diagnosticsOf(pipeline(['readCSV', { path: from }], ['writeCSV', { path: to }]), { 'in/a.csv': 'n\n1\n' });
    expect((await copy('in/*.csv', 'in/all.csv'))[0].code).to.equal('reads-own-output');
    expect(await copy('in/a.csv', 'in/a.csv')).to.deep.equal([]);
    expect((await copy('in/a.csv', 'out/'))[0].message).to.contain('folder');
  });

  it('creates nothing', async () => {
    const p = project();
    await p.check(pipeline(rows, ['writeCSV', { path: 'out/a.csv' }]));
    expect([p.exists('out'), p.exists('.finishline')]).to.deep.equal([false, false]);
  });
});
