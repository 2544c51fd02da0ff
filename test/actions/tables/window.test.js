import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { csvOf, inline, mistakesOf, through } from './graphs.js';
import { besideDuckDb, labelsOf, marked, onSomeRows, rejectsOf, sameOnDisk } from './reshape.js';

const aggregates = [
  'count(*)',
  'count(x)',
  'sum(x)',
  'sum(y)',
  'avg(y)',
  'min(x)',
  'max(g)',
  'median(y)',
  'count(DISTINCT x)',
  'bool_or(x > 0)',
];
const byPlace = [
  'row_number()',
  'ntile(3)',
  'lag(x)',
  'lag(x, 2, k)',
  'lead(g)',
  'lead(x, 3, -1)',
  'lag(x, 0)',
  'lead(x, 0)',
];
const byRank = ['rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()'];

/** `groups` has lists of calls, each with the window that means the same to DuckDB. */
async function agree(rows, params, ...groups) {
  const calls = groups.flatMap(([list, over]) => list.map((call) => [call, over]));
  const columns = Object.fromEntries(calls.map(([call], at) => [`c${at}`, call]));
  const query = `SELECT *, ${calls.map(([call, over], at) => `${call} OVER (${over}) AS c${at}`)} FROM t ORDER BY n`;
  const [ours, theirs] = await besideDuckDb(rows, ['Window', { ...params, columns }], query);
  expect(ours).to.eql(theirs);
}

describe('Window', () => {
  const [params, tied] = [{ by: ['g'], order: ['k DESC'] }, 'PARTITION BY g ORDER BY k DESC NULLS LAST'];

  it('runs up to the row, as DuckDB does over rows', () =>
    onSomeRows((rows) =>
      agree(
        rows,
        params,
        [[...aggregates, 'first(x)', 'last(x)'], `${tied}, n ROWS UNBOUNDED PRECEDING`],
        [byPlace, `${tied}, n`],
        [byRank, tied],
      ),
    ));

  it('takes ties, the whole group or the last few rows, as DuckDB does', () =>
    onSomeRows(async (rows) => {
      await agree(rows, { ...params, frame: 'ties' }, [aggregates, tied]);
      await agree(rows, { by: ['g', 'k'] }, [aggregates, 'PARTITION BY g, k']);
      await agree(rows, { order: ['x * x', 'g'], preceding: 2 }, [
        aggregates,
        'ORDER BY x * x NULLS FIRST, g NULLS FIRST, n ROWS 2 PRECEDING',
      ]);
      await agree(rows, {}, [aggregates, ''], [byPlace, 'ORDER BY n']);
    }, 4));

  it('gives the same on disk, with groups that span many batches', async () => {
    const text = csvOf(
      'n,g,x,pad',
      12_000,
      (n) => `${n},${n % 5 ? 'large' : n % 700},${(n * 7919) % 1000},${'-'.repeat(20)}`,
    );
    const columns = { place: 'row_number()', size: 'count(*)', next: 'lead(n, 3000)', rank: 'rank()' };
    const written = await sameOnDisk(text, { n: 'INT', x: 'INT' }, [
      'Window',
      { by: ['g'], order: ['n DESC'], frame: 'group', columns },
    ]);
    const lines = written.trim().split('\n');
    expect(lines[2]).to.match(/^1,large,919,-+,9600,9600,,9600$/);
    expect(lines.at(-1)).to.match(/^11999,large,81,-+,1,9600,8249,1$/);
  });

  it('computes around its functions, replaces a column, and sees earlier ones', async () => {
    const columns = { x: 'x * 100 / sum(x)', label: "x // '%'", all: 'collect_list(g)' };
    const rows = await through(
      [
        { g: 'a', x: 1 },
        { g: 'b', x: 3 },
      ],
      ['Window', { columns }],
    );
    expect(rows).to.eql([
      { g: 'a', x: 25, label: '25.0%', all: ['a', 'b'] },
      { g: 'b', x: 75, label: '75.0%', all: ['a', 'b'] },
    ]);
  });

  it('gives each row its own running list, and groups by any type', async () => {
    const rows = [[1], [2], [1], null, null].map((g, x) => ({ g, x }));
    const out = await through(rows, ['Window', { by: ['g'], order: ['x'], columns: { list: 'collect_list(x)' } }]);
    expect(out.map(({ list }) => list)).to.eql([[0], [1], [0, 2], [3], [3, 4]]);
  });

  it('leaves a bad row out of its group, and rejects one whose result fails', async () => {
    const step = ['Window', { columns: { total: 'sum(int(x))', ratio: 'total / int(x)' } }];
    const nodes = pipeline(inline(['2', 'two', '0', '4'].map((x) => ({ x }))), step, rejectsOf('n1'));
    expect((await project().rows(nodes, { port: 'n1' })).map(({ ratio }) => ratio)).to.eql([3, 1.5]);
    expect((await project().rows(nodes)).map(({ _error }) => _error.split(':')[0])).to.eql(['sum(int(x))', '"ratio"']);
  });

  it('fails on a group whose sum overflows, or that is too long for a running median', async () => {
    const folder = project({
      'a.csv': 'g,x\na,1\nb,9223372036854775807\nb,1\nc,1\n',
      'b.csv': csvOf('g,x', 5001, () => 'a,'),
    });
    const failure = (path, total) =>
      folder.fails(
        pipeline(
          ['readCSV', { path, columns: { x: 'INT' } }],
          ['Window', { by: ['g'], order: ['x'], columns: { total } }],
        ),
      );
    expect((await failure('a.csv', 'sum(x)')).message).to.match(/group of the row at a.csv:4: sum\(x\): .*overflows/);
    expect((await failure('b.csv', 'median(x)')).message).to.contain('at most 5,000 rows');
  });

  it("gives each row its group's labels", async () => {
    const rows = marked([{ g: 'a' }, { g: 'b' }, { g: 'a', m: 'SECRET' }]);
    expect(await labelsOf(pipeline(rows, ['Window', { by: ['g'], columns: { n: 'count(*)' } }]))).to.eql([
      'SECRET',
      '',
      'SECRET',
    ]);
  });

  it('says what each column comes from', async () => {
    const nodes = pipeline(inline([{ g: 'a', k: 1, x: 2, other: 3 }]), [
      'Window',
      { by: ['g'], order: ['k'], columns: { sofar: 'sum(x)', twice: '2 * sofar' } },
    ]);
    const { stdout } = await project({ 'g.json': { nodes } }).cli(['explain', 'g.json', 'n1.twice']);
    for (const name of ['g', 'k', 'x']) expect(stdout).to.contain(`n0.${name}`);
    expect(stdout).to.not.contain('other');
  });

  it("says where SQL's OVER goes", async () => {
    const [{ hint }] = await mistakesOf(pipeline(inline([{ x: 1 }]), ['Window', { columns: { a: 'sum(x) OVER ()' } }]));
    expect(hint).to.contain('takes "by" and "order"');
  });

  for (const [given, code] of [
    [{ columns: { a: 'rank()' } }, 'no-order'],
    [{ columns: { a: 'sum(lag(x))' } }, 'nested-aggregate'],
    [{ columns: { a: 'lag(x)', b: 'sum(a)' } }, 'nested-aggregate'],
    [{ columns: { a: 'lag(x, x)' } }, 'not-constant'],
    [{ columns: { a: 'lag()' } }, 'wrong-arguments'],
    [{ columns: { a: 'rownumber()' } }, 'unknown-function'],
    [{ columns: { a: 'lag(x, 1, array(1))' } }, 'type-mismatch'],
    [{ order: ['y'], columns: { a: 'sum(x)' } }, 'unknown-column'],
    [{ frame: 'group', preceding: 1, columns: { a: 'sum(x)' } }, 'bad-parameter'],
  ]) {
    it(`finds ${code} in ${JSON.stringify(given)}`, async () => {
      const mistakes = await mistakesOf(pipeline(inline([{ x: 1 }]), ['Window', given]));
      expect(mistakes.map((mistake) => mistake.code)).to.eql([code]);
    });
  }
});
