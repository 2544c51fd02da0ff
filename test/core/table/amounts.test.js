import { expect } from 'chai';
import { read, refusal } from '../../connectors/formats/csv/support.js';
import { resultOf } from '../../language/support.js';
import { pipeline, project } from '../../support/project.js';

const column = (type, values, options) =>
  read(`id;v\n${values.map((value) => `a;${value}\n`).join('')}`, { columns: { v: type }, ...options });

async function valuesOf(...args) {
  const { rows, errors } = await column(...args);
  expect(errors).to.eql([]);
  return rows.map(([, value]) => value);
}

describe('amounts in typed columns', () => {
  for (const [written, values] of [
    [
      ['1 234,50 €', '1\u202F234,50\u00A0€', '-5€', '€ 5,-', '5,- €', '(2,5 €)', '2,5- €', '0'],
      [1234.5, 1234.5, -5, 5, 5, -2.5, -2.5, 0],
    ],
    [
      ['$1,234.50', '-$5', '$-5', '($5)', '$(5)', '$ (5)', '+$.5', '$5-'],
      [1234.5, -5, -5, -5, -5, -5, 0.5, -5],
    ],
    [
      ["CHF 1'234.50", 'CHF-5.25', '7.– CHF'],
      [1234.5, -5.25, 7],
    ],
    [['R$ 1.234,50'], [1234.5]],
    [['12,50 $ US'], [12.5]],
    [['₹12,34,567.50'], [1234567.5]],
    [
      ['1.234,50 kr.', 'kr 3'],
      [1234.5, 3],
    ],
    [['9,99 zł'], [9.99]],
  ]) {
    it(`reads ${written.join(' | ')}, and so does to_number`, async () => {
      expect(await valuesOf('DOUBLE', written)).to.eql(values);
      expect(written.map((text) => Number(resultOf(`to_number("${text}")`)))).to.eql(values);
    });
  }

  it('reads what Intl writes for money, in many countries', async () => {
    const amounts = [1234567.89, -0.5, 12];
    const currencies = {
      USD: 'en-US fr-CA es-MX',
      EUR: 'fr de nl de-AT fi it',
      CHF: 'de-CH fr-CH',
      SEK: 'sv',
      BRL: 'pt',
      INR: 'hi',
      ILS: 'he',
      PLN: 'pl',
      GBP: 'en-GB',
    };
    for (const [currency, locales] of Object.entries(currencies)) {
      for (const locale of locales.split(' ')) {
        for (const more of [{}, { currencyDisplay: 'code' }, { currencySign: 'accounting' }]) {
          const written = amounts.map(new Intl.NumberFormat(locale, { style: 'currency', currency, ...more }).format);
          expect(await valuesOf('DECIMAL(12,2)', written), written.join(' ')).to.eql(['1234567.89', '-0.50', '12.00']);
        }
      }
    }
  });

  it('takes no other word or sign for a currency', async () => {
    const written = ['10 ft', '12 kg', 'ABC 12', '$5 €', '--$5', '$', '5k€', '$1.5M', '-$-5'];
    expect((await column('DOUBLE', ['$1.5', ...written])).errors).to.have.length(written.length);
  });

  it('stops at two currencies in one column, and in two files', async () => {
    const { message, details } = await refusal(column('INT', ['5 €', '7', '$6']));
    expect(message).to.equal('in column "v", "5 €" at in.csv:2 and "$6" at in.csv:4 have different signs');
    expect(details.hint).to.contain('"currency"');
    const folder = project({ 'a.csv': 'id,v\na,$5\n', 'b.csv': 'id,v\nb,£5\n' });
    const error = await folder.fails(pipeline(['readCSV', { path: '*.csv', columns: { v: 'INT' } }]));
    expect(error.message).to.equal('column "v" is in $ in a.csv and in £ in b.csv');
  });

  it('lets each column have its own currency, whose totals are seen', async () => {
    const text = 'id;a;b\nx;CHF 1.50;$2.00\ny;CHF 2.25;$3.00\nTotal;CHF 3.75;$5.00\n';
    const { rows } = await read(text, { columns: { a: 'DOUBLE', b: 'DOUBLE' } });
    expect(rows).to.eql([
      ['x', 1.5, 2],
      ['y', 2.25, 3],
    ]);
  });

  it('makes a bad row of a sign that the first rows do not have', async () => {
    const after = (first, last, options) => column('INT', [...Array(10_000).fill(first), last], options);
    expect((await after('5 €', '$6')).errors[0]).to.contain('"$6" does not fit this column, which is in €');
    expect((await after('5', '$6')).errors[0]).to.contain('set "currency"');
    expect((await after('5', '6%')).errors[0]).to.contain('set "percent"');
    expect((await after('5', '$6', { currency: '$' })).errors).to.eql([]);
  });

  it('asks for the decimal mark of 1.234 €, even between commas', async () => {
    const { message } = await refusal(read('id,v\na,1.234 €\n', { columns: { v: 'DOUBLE' } }));
    expect(message).to.contain('"1.234 €" at in.csv:2 could be 1.234 or 1234; "decimal" decides');
  });

  it('asks what a percent sign means, and then reads it exactly', async () => {
    const written = ['12,5 %', '%7', '-0,07%', '(200%)'];
    const { message, details } = await refusal(column('DOUBLE', written, { decimal: ',' }));
    expect(message).to.contain('"percent" decides');
    expect(details.hint).to.match(/12\.5.*0\.125/);
    expect(await valuesOf('DOUBLE', written, { percent: 'number' })).to.eql([12.5, 7, -0.07, -200]);
    expect(await valuesOf('DOUBLE', written, { percent: 'fraction' })).to.eql([0.125, 0.07, -0.0007, -2]);
    expect(await valuesOf('DECIMAL(5,4)', written, { percent: 'fraction' })).to.eql([
      '0.1250',
      '0.0700',
      '-0.0007',
      '-2.0000',
    ]);
    const { rows, errors } = await column('INT', ['200%', '50%'], { percent: 'fraction' });
    expect([rows, errors]).to.eql([[['a', 2]], ['3: column "v": "50%" is not a whole number (INT)']]);
  });

  const wording = { currency: '€', percent: 'fraction', language: 'hr' };
  const columns = { v: 'INT', p: 'DOUBLE', d: 'DATE' };
  const expected = [{ v: 5, p: 0.5, d: '2026-06-03' }];

  it('is told the currency, the percent and the language in every reader of tables', async () => {
    const rows = [{ v: '5 €', p: '50%', d: '3 lip 2026' }];
    const folder = project({ 'in.csv': 'v,p,d\n5 €,50%,3 lip 2026\n$5,1%,\n', 'in.txt': '5 €50%3 lip 2026\n' });
    await folder.succeeds(pipeline(['InlineTable', { rows }], ['writeExcel', { path: 'in.xlsx' }]));
    for (const [action, params] of [
      ['readCSV', { path: 'in.csv' }],
      ['readExcel', { path: 'in.xlsx' }],
      ['readFixedWidth', { path: 'in.txt', widths: { v: 3, p: 3, d: 10 } }],
    ]) {
      const nodes = pipeline(
        [action, { ...params, columns, ...wording }],
        ['Select', { columns: ['_error'] }, { from: 'n0.rejects' }],
      );
      expect(await folder.rows(nodes, { port: 'n0' }), action).to.eql(expected);
    }
  });

  it('is told them for files that are ingested', async () => {
    const properties = Object.fromEntries(Object.entries(columns).map(([name, type]) => [name, { type }]));
    const folder = project({
      'in.csv': 'v,p,d\n5 €,50%,3 lip 2026\n',
      'ontologies/T.json': { name: 'T', key: 'v', properties },
    });
    await folder.succeeds(
      pipeline(['InlineTable', { rows: [{ C1: 'in.csv', C2: 'T' }] }], ['ingestAndStoreFiles', wording]),
    );
    expect((await folder.rows(pipeline(['readObjects', { ontology: 'T' }])))[0]).to.include(expected[0]);
  });

  it('gives the same rows on any number of threads', async () => {
    const line = (row) =>
      `${row};${row % 900} 234,50 €;${1 + (row % 28)} ${row % 2 ? 'stycznia' : 'listopada'} 2026;${'x'.repeat(150)}\n`;
    const folder = project({
      'in.csv': `n;v;d;pad\n${Array.from({ length: 30_000 }, (_, row) => line(row + 1).replace(';0 ', ';')).join('')}`,
    });
    const reader = ['readCSV', { path: 'in.csv', columns: { v: 'DECIMAL(9,2)', d: 'DATE' } }];
    const totals = ['Aggregate', { columns: { sum: 'sum(v)', last: 'max(d)' } }];
    const [one, two] = [
      await folder.rows(pipeline(reader, totals), { threads: 1 }),
      await folder.rows(pipeline(reader, totals), { threads: 2 }),
    ];
    expect(one[0].last).to.equal('2026-11-27');
    expect(two).to.eql(one);
  });
});

describe('to_number', () => {
  it('takes two currencies only when it is told to', async () => {
    const rows = [{ paid: '5,50 €' }, { paid: '7' }, { paid: '$2.25' }];
    const reading = (n) => pipeline(['InlineTable', { rows }], ['Calculator', { columns: { n } }]);
    expect((await project().fails(reading('to_number(paid)'))).message).to.include('"5,50 €" and "$2.25"');
    expect((await project().rows(reading("to_number(paid, 'any')"))).map(({ n }) => n)).to.eql([5.5, 7, 2.25]);
  });

  describe('with currencies that lie far apart', () => {
    const paid = (row) => ({ 0: '5 €', 15_000: '$7', 29_999: '£9' })[row] ?? '1';
    const lines = Array.from({ length: 30_000 }, (_, row) => `${paid(row)};${'x'.repeat(150)}\n`);
    const files = { 'in.csv': `paid;pad\n${lines.join('')}` };
    const reader = ['readCSV', { path: 'in.csv' }];

    for (const step of [
      ['Calculator', { columns: { n: 'to_number(paid)' } }],
      ['Aggregate', { columns: { n: 'sum(to_number(paid))' } }],
      ['Window', { columns: { n: 'sum(to_number(paid))' } }],
    ]) {
      it(`names the first two in ${step[0]}, on any number of threads`, async () => {
        for (const threads of [1, 3]) {
          const error = await project(files).fails(pipeline(reader, step), { threads });
          expect(error).to.include({ node: 'n1', message: 'to_number meets two currencies, in "5 €" and "$7"' });
        }
      });
    }

    it('compares no values of two calls', async () => {
      const only = (sign) => `sum(CASE WHEN contains(paid, '${sign}') THEN to_number(paid) END)`;
      const totals = ['Aggregate', { columns: { euros: only('€'), pounds: only('£') } }];
      expect(await project(files).rows(pipeline(reader, totals), { threads: 3 })).to.eql([{ euros: 5, pounds: 9 }]);
    });
  });

  for (const [expression, result] of [
    ["to_number('1.234', ',', 'INT')", '1234'],
    ["to_number('12.5%', 'number')", '12.5'],
    ["to_number('€ 12345678901234567,89', 'DECIMAL(20,2)')", '12345678901234567.89'],
    ["to_number(' ')", 'NULL'],
    ['to_number(1.234)', '1.234'],
    ["to_number(parse_json('1.234'))", '1.234'],
    ["try(to_number('many'))", 'NULL'],
  ]) {
    it(`gives ${result} for ${expression}`, () => expect(resultOf(expression)).to.equal(result));
  }

  for (const [expression, cause] of [
    ["to_number('$1,234')", 'could be 1234 or 1.234'],
    ["to_number('12.5%')", "'number' for 12.5, or 'fraction' for 0.125"],
    ["to_number('$5', '€')", 'is not in €'],
    ["to_number('1.25', 'DECIMAL(3,1)')", '1.25'],
    ["to_number('5', '999D99')", 'not an option'],
    ["to_number('5', '.', ',')", 'earlier option'],
  ]) {
    it(`refuses ${expression}`, () => expect(() => resultOf(expression)).to.throw(cause));
  }
});
