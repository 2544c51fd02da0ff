import { expect } from 'chai';
import fc from 'fast-check';
import { coercionOf } from '../../src/core/values/cast.ts';
import { BadValue } from '../../src/core/diagnostics/problems.ts';
import { decimalOf, DOUBLE, STRING } from '../../src/core/values/types.ts';
import { exactConversion } from '../../src/sdk/database/conversion.ts';
import { cellReader } from '../../src/core/table/cell-reader.ts';
import { resultOf } from '../language/support.js';
import { pipeline, project } from '../support/project.js';

describe('a DOUBLE that becomes a DECIMAL', () => {
  const ways = {
    'a database': (value, type) => exactConversion(DOUBLE, type)(value),
    'a workbook': (value, type) =>
      cellReader({ name: 'n', type }, '.', {}, {})({ kind: 'number', text: String(value) }),
  };
  for (const [place, convert] of Object.entries(ways)) {
    it(`keeps every digit in ${place}`, () => {
      expect(convert(12345678901234.56, decimalOf(20, 2))).to.equal('12345678901234.56');
      expect(convert(1700000000.123456, decimalOf(16, 6))).to.equal('1700000000.123456');
      const comesBack = (value) => Number(convert(value, decimalOf(38, 20))) === value;
      fc.assert(fc.property(fc.double({ min: 0.001, max: 1e17, noNaN: true }), comesBack), { seed: 1 });
    });

    it(`drops only the noise of binary arithmetic in ${place}`, () => {
      expect(convert(0.1 + 0.2, decimalOf(5, 2))).to.equal('0.30');
      expect(() => convert(1700000000.123456, decimalOf(16, 5))).to.throw(BadValue, 'more decimals');
      expect(() => convert(1700000000.000001, decimalOf(16, 2))).to.throw(BadValue, 'more decimals');
      expect(() => convert(1.005, decimalOf(5, 2))).to.throw(BadValue, 'more decimals');
    });
  }
});

describe('a long number that becomes a DOUBLE', () => {
  const read = coercionOf(STRING, DOUBLE);

  it('is refused where it would be another whole number', () => {
    for (const text of ['9007199254740993', '-9007199254740993', '9007199254740993.0', '12345678901234567.89', '1e999'])
      expect(() => read(text), text).to.throw(BadValue, 'DOUBLE');
  });

  it('is read where only a fraction is rounded, or nothing', () => {
    for (const text of ['0.1', '48.856614000000003', '9007199254740992', '18446744073709551616', `1${'0'.repeat(23)}`])
      expect(read(text), text).to.equal(Number(text));
  });

  it('is a bad row in a file', async () => {
    const files = { 'in.csv': 'n\n9007199254740993\n', 'in.json': '[{"n": 9007199254740993}]' };
    for (const [action, path] of Object.entries({ readCSV: 'in.csv', readJSON: 'in.json' })) {
      const error = await project(files).fails(pipeline([action, { path, columns: { n: 'DOUBLE' } }], ['logRows']));
      expect(error.message).to.contain('more digits than a DOUBLE holds');
    }
  });

  it('is rounded by CAST alone', () => {
    for (const value of ["'9007199254740993'", '9007199254740993', "parse_json('9007199254740993')"])
      expect(resultOf(`CAST(${value} AS DOUBLE)`)).to.equal('9007199254740992.0');
    for (const text of ["from_json('[9007199254740993]', 'ARRAY<DOUBLE>')", 'coalesce(9007199254740993, 0.5D)'])
      expect(() => resultOf(text), text).to.throw('more digits than a DOUBLE holds');
  });
});
