import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { inline, mistakesOf, through } from './graphs.js';
import { besideDuckDb, labelsOf, marked, onSomeRows, rejectsOf } from './reshape.js';

describe('Unpivot', () => {
  it("gives DuckDB's rows, with NULL or without", () =>
    onSomeRows(async (rows) => {
      for (const dropNulls of [false, true]) {
        const query = `FROM t UNPIVOT ${dropNulls ? 'EXCLUDE' : 'INCLUDE'} NULLS (value FOR name IN (k, x, y)) ORDER BY n, name`;
        const [ours, theirs] = await besideDuckDb(rows, ['Unpivot', { keep: ['n', 'g'], dropNulls }], query);
        expect(ours).to.eql(theirs);
      }
    }, 5));

  it('counts the cells that it drops, and reads columns that only it names', async () => {
    const folder = project({ 'in.csv': 'shop,jan,feb\nA,1,\nB,é,4\n' });
    const nodes = pipeline(
      ['readCSV', { path: 'in.csv' }],
      ['Unpivot', { keep: ['shop'], dropNulls: true }],
      ['Select', { columns: ['shop'] }],
      ['writeCSV', { path: 'out.csv' }],
    );
    expect((await folder.succeeds(nodes)).nodes.n1).to.deep.include({ in: 2, out: 3, counts: { nulls: 1 } });
    expect(folder.read('out.csv')).to.equal('shop\nA\nB\nB\n');
  });

  it('rejects the whole row where a cell does not fit the type, or would change', async () => {
    const rows = [
      { a: '1', b: '2' },
      { a: '3', b: 'many' },
    ];
    const steps = [['Unpivot', { keep: [], type: 'INT' }], rejectsOf('n1')];
    expect(await project().rows(pipeline(inline(rows), ...steps), { port: 'n1' })).to.have.length(2);
    expect((await through(rows, ...steps))[0]._error).to.match(/^"b": "many"/);
    const folder = project({ 'in.csv': 'a,b\n9007199254740993,0.5\n' });
    const error = await folder.fails(
      pipeline(['readCSV', { path: 'in.csv', columns: { a: 'INT', b: 'DOUBLE' } }], ['Unpivot', { keep: [] }]),
    );
    expect(error.message).to.contain('9007199254740993 would change');
  });

  it('keeps the marking beside each value', async () => {
    const nodes = pipeline(
      marked([
        { a: 1, b: 2, m: 'SECRET' },
        { a: 3, b: 4 },
      ]),
      ['Unpivot', { keep: [] }],
    );
    expect((await project().rows(nodes))[1]).to.eql({ _marking: 'SECRET', name: 'b', value: 2 });
    expect(await labelsOf(nodes)).to.eql(['SECRET', 'SECRET', '', '']);
  });

  it('finds its mistakes in the check', async () => {
    for (const [params, code] of [
      [{}, 'missing-parameter'],
      [{ keep: [] }, 'type-mismatch'],
      [{ keep: ['name'] }, 'repeated-column'],
      [{ keep: ['name', 'x'] }, 'no-columns'],
      [{ keep: ['x'], columns: ['x'] }, 'repeated-column'],
    ]) {
      const mistakes = await mistakesOf(pipeline(inline([{ name: 'a', x: 1 }]), ['Unpivot', params]));
      expect(mistakes.map((mistake) => mistake.code)).to.eql([code]);
    }
  });
});
