import { expect } from 'chai';
import fc from 'fast-check';
import { Numerals } from '../../../src/core/values/undeclared-text.ts';
import { pipeline, project } from '../../support/project.js';

const read = (columns) => ['readCSV', { path: 'in.csv', columns }];
const csv = (values) => ({
  'in.csv': `id,n,m\n${values.map((value, at) => `r${at},"${value}","${values[at - 1] ?? value}"\n`).join('')}`,
});
const gathered = ['Aggregate', { columns: { all: 'collect_list(n)', rows: 'collect_list(struct(n, id))' } }];
const query = (text) => ['SQL', { query: text }, { from: { t: 'n0' } }];
const computing = (expression) => ['Calculator', { columns: { result: expression } }];

const orderings = {
  max: [['Aggregate', { columns: { most: 'max(n)' } }]],
  min_by: [['Aggregate', { columns: { least: 'min_by(id, n)' } }]],
  Window: [['Window', { order: ['n'], columns: { place: 'row_number()' } }]],
  Sort: [['Sort', { by: ['n DESC'] }]],
  'Sort by an expression': [['Sort', { by: ["nullif(n, 'n/a')"] }]],
  '<': [['Filter', { where: 'n < m' }]],
  'a comparison inside TRY': [computing('TRY(n >= m)')],
  BETWEEN: [['Filter', { where: 'n BETWEEN m AND m' }]],
  greatest: [computing('greatest(n, m)')],
  array_sort: [computing('array_sort(array(n, m))')],
  sort_array: [gathered, computing('sort_array(rows)')],
  array_max: [gathered, computing('array_max(all)')],
  'ORDER BY of DSQL': [gathered, ['DSQL', { query: 'FROM rows ORDER BY n SELECT { id }' }]],
  'max of DSQL': [gathered, ['DSQL', { query: 'FROM root SELECT { most = max(all) }' }]],
  'ORDER BY of SQL': [query('WITH w AS (SELECT n AS k FROM t) SELECT * FROM w ORDER BY 1')],
  'max of SQL': [query('SELECT max(t.n) FROM t')],
  'a window of SQL': [query('SELECT rank() OVER (ORDER BY n) FROM t')],
  '< of SQL': [query('FROM t WHERE n < m')],
  '< of a template': [['Template', { template: '{{ n < m }}', format: 'text', column: 'text' }]],
  'sort of a template': [gathered, ['Template', { template: '{{ all | sort }}', format: 'text', column: 'text' }]],
};

const errorsOf = async (files, graph) =>
  (await project(files).check(graph)).diagnostics.filter(({ severity }) => severity === 'error');
const graphOf = (...steps) => pipeline(...steps, ['writeJSON', { path: 'out.jsonl' }]);

describe('the order of a column that is not declared', () => {
  const late = csv([...Array.from({ length: 1200 }, (_, at) => 100 + (at % 900)), 1000, 99]);
  for (const [name, steps] of Object.entries(orderings)) {
    it(`needs a type for ${name}, in the check or else in the run`, async () => {
      const [error] = await errorsOf(csv([9, 100]), graphOf(read(), ...steps));
      expect(error.code).to.equal('undeclared-order');
      expect(error.message).to.contain('"100" and "9"');
      expect(error.hint).to.match(/"columns".*CAST/);

      expect(await errorsOf(late, graphOf(read(), ...steps))).to.eql([]);
      expect((await project(late).fails(graphOf(read(), ...steps))).code).to.equal('undeclared-order');
      await project(csv([9, 100])).succeeds(graphOf(read({ n: 'STRING', m: 'STRING' }), ...steps));
    });
  }

  it('is refused for signs, decimal commas, groups of digits and a marker among numbers', async () => {
    for (const values of [
      ['-1', '-2'],
      ['9,5', '10,25'],
      ['999', '1,200'],
      ['7', '007'],
      ['9', 'n/a', '100'],
    ])
      expect(await errorsOf(csv(values), graphOf(read(), ...orderings.max)), String(values)).to.have.length(1);
  });

  it('is refused for amounts, and for dates that end in their year, also past the first rows', async () => {
    for (const values of [
      ['999,50 €', '1.234,50 €'],
      ['€9', '€10'],
      ["CHF 1'234.50", 'CHF 999.00'],
      ['(1.00)', '(2.00)'],
      ['9%', '10%'],
      ['03/02/2026', '15/01/2026'],
      ['03.02.2026 10:00', '15.01.2026 10:00'],
      ['3 févr. 2026', '5 janv. 2026'],
      ['January 5, 2026', 'February 3, 2026'],
    ]) {
      const graph = graphOf(read(), ...orderings.Window);
      expect(await errorsOf(csv(values), graph), String(values)).to.have.length(1);
      const late = csv([...Array(1200).fill(values[0]), values[1]]);
      expect((await project(late).fails(graph)).code, String(values)).to.equal('undeclared-order');
    }
  });

  it('is that of text for codes of one width, dates and names', async () => {
    for (const values of [
      ['01000', '2A004', '75001', '12E45'],
      ['12345678901234567890', '12345678901234567891'],
      ['2024-10-01', '2024-09-30'],
      ['1.2.10', '1.10.2', '12 Rue Haute', '9 Quai Est 2000'],
      ['node/100000777', 'node/9', 'way/10'],
      ['Rex', '9', 'Lux', '100', 'Eden'],
    ]) {
      const rows = await project(csv(values)).rows(pipeline(read(), ['Sort', { by: ['n'] }]));
      expect(rows.map(({ n }) => n)).to.eql(values.toSorted());
    }
  });

  it('is that of text after a CAST or a text function, and against a word', async () => {
    const columns = { cast: 'max(CAST(n AS STRING))', padded: "max(lpad(n, 3, '0'))", below: "count_if(n < 'A')" };
    const rows = await project(csv([9, 100])).rows(pipeline(read(), ['Aggregate', { columns }]));
    expect(rows).to.eql([{ cast: '9', padded: '100', below: 2 }]);
    await project(csv([9, 100])).succeeds(graphOf(read(), query('FROM t ORDER BY n::VARCHAR')));
    await project(csv([9, 100])).succeeds(graphOf(read(), ['Filter', { where: 'array(n) = array(m) OR n < 50' }]));
  });

  it('is refused against a numeral in quotes', async () => {
    for (const step of [['Filter', { where: "n > '50'" }], query("FROM t WHERE n > '50'")])
      expect(await errorsOf(csv([100, 200]), graphOf(read(), step))).to.have.length(1);
  });

  it('follows a column through renames, joins, unions, queries and subgraphs', async () => {
    const files = {
      'in.csv': 'id,n\na,9\n',
      'more.csv': 'id,k\nb,100\n',
      'part.json': {
        name: 'part',
        inputs: ['rows'],
        outputs: { out: 'pick' },
        nodes: [{ id: 'pick', action: 'Select', from: 'rows', params: { columns: { id: 'id', z: 'k' } } }],
      },
    };
    const graph = [
      { id: 'one', action: 'readCSV', params: { path: 'in.csv' } },
      { id: 'two', action: 'readCSV', params: { path: 'more.csv' } },
      { id: 'renamed', action: 'ColumnRename', from: 'one', params: { columns: { n: 'k' } } },
      { id: 'all', action: 'Union', from: ['renamed', 'two'] },
      { id: 'part', action: 'Subgraph', from: { rows: 'all' }, params: { file: 'part.json' } },
      { id: 'joined', action: 'Join', from: { left: 'one', right: 'part' }, params: { on: ['id'], type: 'full' } },
      { id: 'query', action: 'SQL', from: { t: 'joined' }, params: { query: 'SELECT z AS y FROM t' } },
      { id: 'sorted', action: 'Sort', from: 'query', params: { by: ['y'] } },
    ];
    const errors = await errorsOf(files, graph);
    expect(errors.map(({ node, message }) => `${node}: ${message}`)).to.eql([
      'sorted: no type is declared for "n" and "k", and "100" and "9" have one order as text and another as numbers',
    ]);
  });

  it('needs a type for the text cells of a workbook, and none after Parquet', async () => {
    const folder = project(csv([9, 100]));
    await folder.succeeds(pipeline(read(), ['writeExcel', { path: 'in.xlsx' }]));
    await folder.succeeds(pipeline(read(), ['writeParquet', { path: 'in.parquet' }]));
    const error = await folder.fails(graphOf(['readExcel', { path: 'in.xlsx' }], ...orderings.Sort));
    expect(error.code).to.equal('undeclared-order');
    await folder.succeeds(graphOf(['readParquet', { path: 'in.parquet' }], ...orderings.Sort));
  });

  it('is judged from a few numerals as it would be from all', () => {
    const numeral = fc
      .tuple(fc.integer({ min: -30, max: 1200 }), fc.nat(4))
      .map(([n, width]) => (n < 0 ? String(n) : String(n).padStart(width, '0')));
    const differ = (texts) => texts.some((a) => texts.some((b) => a < b && Number(a) >= Number(b)));
    const agrees = (texts) => {
      const numerals = new Numerals();
      for (const text of texts) numerals.add(text);
      return differ(numerals.telling()) === differ(texts);
    };
    fc.assert(fc.property(fc.array(numeral, { maxLength: 5 }), agrees), { seed: 1, numRuns: 2000 });
  });
});

describe('a variable in a sort key', () => {
  const sorting = (key, value) => ({
    name: 'test',
    variables: { t: value },
    nodes: pipeline(['readCSV', { path: 'in.csv' }], ['Sort', { by: [key] }]),
  });
  const files = { 'in.csv': "name,first name\nRex,b\nJoe's,a\nZoe,c\n" };
  const namesBy = async (...args) => (await project(files).rows(sorting(...args))).map(({ name }) => name);

  it('is bound as a value, and never pasted in as code', async () => {
    expect(await namesBy('name = $t DESC', "Joe's")).to.eql(["Joe's", 'Rex', 'Zoe']);
    expect((await errorsOf(files, sorting("name = '${t}'", 'Rex')))[0].code).to.equal('pasted-variable');
    expect((await errorsOf(files, sorting('name ${t}', "|| 'x'")))[0].code).to.equal('pasted-variable');
    expect((await errorsOf(files, sorting('${t}', 'name` || `name')))[0].code).to.equal('unknown-column');
  });

  it('may choose the column or the direction', async () => {
    expect(await namesBy('${t} DESC', 'first name')).to.eql(['Zoe', 'Rex', "Joe's"]);
    expect(await namesBy('name ${t}', 'desc')).to.eql(['Zoe', 'Rex', "Joe's"]);
    expect((await errorsOf(files, sorting('$t DESC', 'name')))[0].hint).to.contain('${t}');
  });
});
