import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { csvOf, inline, mistakesOf, through } from './graphs.js';
import { besideDuckDb, labelsOf, marked, onSomeRows, rejectsOf, sameOnDisk } from './reshape.js';

const sales = [
  { shop: 'A', month: 'jan', amount: 1 },
  { shop: 'B', month: 'feb', amount: 2 },
];
const step = (more) => ['Pivot', { by: ['shop'], names: 'month', value: 'sum(amount)', ...more }];

describe('Pivot', () => {
  it("gives DuckDB's cells, with rows and columns as they first appear", () =>
    onSomeRows(async (all) => {
      const rows = all.map((row) => ({ ...row, k: row.k ?? 9 }));
      const names = [...new Set(rows.map(({ k }) => k))];
      for (const value of ['sum(x)', 'count(DISTINCT y)', 'median(y)']) {
        const cells = names.map((name) => `${value} FILTER (k = ${name}) AS k${name}`);
        const query = `SELECT g, ${cells} FROM t GROUP BY g ORDER BY min(n)`;
        const [ours, theirs] = await besideDuckDb(
          rows,
          ['Pivot', { by: ['g'], names: 'k', value, prefix: 'k' }],
          query,
        );
        expect(ours.map(Object.entries)).to.eql(theirs.map(Object.entries));
      }
    }, 5));

  it('gives the same on disk', async () => {
    const text = csvOf('shop,month,amount', 30_000, (n) => `s${(n * 7919) % 6000},m${n % 7},${n}`);
    const lines = (await sameOnDisk(text, { amount: 'INT' }, step())).trim().split('\n');
    expect(lines).to.have.length(6001);
    expect(lines.slice(0, 2)).to.eql(['shop,m0,m1,m2,m3,m4,m5,m6', 's0,0,6000,12000,18000,24000,,']);
  });

  it('has the nodes after it checked in the run, and those after them', async () => {
    const nodes = pipeline(
      inline(sales),
      step(),
      ['Calculator', { columns: { all: 'coalesce(jan, 0) + coalesce(feb, 0)' } }],
      ['Unpivot', { keep: ['shop'] }],
      ['Pivot', { names: 'name', value: 'sum(value)' }],
      ['Sort', { by: ['jan'] }],
    );
    const { ok, diagnostics } = await project().check(nodes);
    expect(ok).to.equal(true);
    expect(diagnostics[0].message).to.contain('the rows decide which columns "n1" gives');
    expect(await project().rows(nodes)).to.eql([{ jan: 1, feb: 2, all: 3 }]);
  });

  it('meets its own input again, and another Pivot', async () => {
    const folder = project({ 'in.csv': csvOf('shop,month,amount', 100_000, (n) => `s${n % 3},m${n % 2},1`) });
    const nodes = pipeline(
      ['readCSV', { path: 'in.csv', columns: { amount: 'INT' } }],
      step(),
      [...step({ value: 'count(*)', prefix: 'n_' }), { from: 'n0' }],
      ['Join', { on: ['shop'] }, { from: { left: 'n1', right: 'n2' } }],
      ['Join', { on: ['shop'] }, { from: { left: 'n0', right: 'n3' } }],
      ['Aggregate', { columns: { rows: 'count(*)', same: 'bool_and(m0 = n_m0)' } }],
    );
    expect(await folder.rows(nodes)).to.eql([{ rows: 100_000, same: true }]);
  });

  it('writes nothing where a later node names a column that the rows do not give', async () => {
    const folder = project();
    const nodes = pipeline(inline(sales), ['writeCSV', { path: 'copy.csv' }], step(), ['Select', { columns: ['mar'] }]);
    expect(await folder.fails(nodes)).to.include({ code: 'unknown-column', node: 'n3' });
    expect(folder.exists('copy.csv')).to.equal(false);
  });

  it('gives only the columns of by for no rows, and shows all in a preview', async () => {
    const folder = project({ 'g.json': { nodes: pipeline(inline(sales), step()) } });
    await folder.succeeds(
      pipeline(inline(sales), ['Filter', { where: 'false' }], step(), ['writeCSV', { path: 'out.csv' }]),
    );
    expect(folder.read('out.csv')).to.equal('shop\n');
    expect((await folder.cli(['preview', 'g.json', 'n1'])).stdout).to.match(/shop.*jan.*feb/);
  });

  it('is checked at once with values, and rejects the rows that have no column', async () => {
    const mistakes = await mistakesOf(
      pipeline(inline(sales), step({ values: ['jan'] }), ['Select', { columns: ['feb'] }]),
    );
    expect(mistakes.map(({ code }) => code)).to.eql(['unknown-column']);
    const rows = [...sales, { shop: 'C', month: null, amount: 3 }];
    const errors = await through(rows, step({ values: ['jan'] }), rejectsOf('n1'));
    expect(errors.map(({ _error }) => _error)).to.eql([
      '"month" is "feb", which is not in "values"',
      '"month" is NULL, which names no column; coalesce gives it a name',
    ]);
  });

  it('fills an empty cell as its expression does, and takes any text for a name', async () => {
    const folder = project();
    const rows = ['__proto__', '2024', 'a,b'].map((month, amount) => ({
      shop: `s${amount}`,
      month,
      amount: amount + 1,
    }));
    await folder.succeeds(
      pipeline(inline(rows), step({ value: 'coalesce(sum(amount), 0)' }), ['writeCSV', { path: 'out.csv' }]),
    );
    expect(folder.read('out.csv')).to.equal('shop,__proto__,2024,"a,b"\ns0,1,0,0\ns1,0,2,0\ns2,0,0,3\n');
  });

  it('refuses a name that by has, and warns of names that differ in case', async () => {
    const named = (month) => pipeline(inline([...sales, { shop: 'C', month, amount: 3 }]), step());
    expect(await project().fails(named('shop'))).to.include({
      code: 'repeated-column',
      hint: 'give this node a "prefix"',
    });
    const { diagnostics } = await project().succeeds(named('Jan'));
    expect(diagnostics.map(({ code }) => code)).to.eql(['case-clash']);
  });

  it('stops at the limit of columns', async () => {
    const folder = project({ 'in.csv': csvOf('shop,month,amount', 20_000, (n) => `s,m${n},1`) });
    expect((await folder.fails(pipeline(['readCSV', { path: 'in.csv' }], step()))).message).to.contain(
      'limit of 20,000 columns',
    );
  });

  it('marks a row for its own cells, and every row for a name that only marked rows have', async () => {
    const rows = (month) => marked([...sales, { shop: 'B', month, amount: 3, m: 'SECRET' }]);
    expect(await labelsOf(pipeline(rows('jan'), step()))).to.eql(['', 'SECRET']);
    expect(await labelsOf(pipeline(rows('merger'), step()))).to.eql(['SECRET', 'SECRET']);
    expect(await labelsOf(pipeline(rows('merger'), step({ values: ['jan', 'feb', 'merger'] })))).to.eql(['', 'SECRET']);
  });

  it('needs an aggregate, and a column for names that is not in by', async () => {
    for (const [more, code] of [
      [{ value: 'amount' }, 'not-aggregated'],
      [{ value: '1' }, 'not-aggregated'],
      [{ names: 'shop' }, 'bad-parameter'],
      [{ values: ['jan', 'jan'] }, 'repeated-column'],
    ]) {
      expect((await mistakesOf(pipeline(inline(sales), step(more)))).map((mistake) => mistake.code)).to.eql([code]);
    }
  });
});
