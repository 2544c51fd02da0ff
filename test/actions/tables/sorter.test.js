import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { ByteWriter } from '../../../src/actions/tables/packed-rows/byte-writer.ts';
import { recordWriterOf, unpackRecords } from '../../../src/actions/tables/sort/records.ts';
import { Sorter } from '../../../src/actions/tables/sort/sorter.ts';
import { batchOfRows, consecutiveOrigins, withColumns } from '../../../src/core/batch/batch.ts';
import { valueAt } from '../../../src/core/batch/column.ts';
import { textColumnOf } from '../../../src/core/batch/text-column-builder.ts';
import { comparatorOf } from '../../../src/core/values/compare.ts';
import { formatType, INT, STRING } from '../../../src/core/values/types.ts';
import { anyType, anyValue, characters } from '../../engine/arbitrary-tables.js';
import { project } from '../../support/project.js';

/** Each row with its line, as the sorter gives them. Every other block has its text as bytes. */
async function sorted(types, keys, rows, memory, folder) {
  const sorter = new Sorter({ scratch: async () => folder, signal: new AbortController().signal }, memory);
  const [schema, writer] = [types.map((type, index) => ({ name: `c${index}`, type })), new ByteWriter()];
  for (let start = 0; start < rows.length; start += 7) {
    const part = rows.slice(start, start + 7);
    const batch = batchOfRows(schema, part, consecutiveOrigins('in', start, part.length));
    const columns = batch.columns.map(
      (column, index) => (start % 2 === 0 && types[index].kind === 'STRING' && textColumnOf(column)) || column,
    );
    const writeRecord = recordWriterOf(withColumns(batch, schema, columns), keys, columns);
    for (const row of part.keys()) writeRecord(writer, row);
    await sorter.add(writer.take(), 0);
  }
  const found = [];
  for await (const block of sorter.sorted()) {
    const { columns, lines } = unpackRecords(block, types);
    found.push(...lines.map((line, row) => [columns.map((column) => valueAt(column, row)), line]));
  }
  await sorter.close();
  return found;
}

function expected(keys, rows) {
  const compareBy = ({ index, type, isDescending, hasNullsFirst }, { [index]: left }, { [index]: right }) =>
    left === null || right === null
      ? (Number(right === null) - Number(left === null)) * (hasNullsFirst ? 1 : -1)
      : comparatorOf(type)(left, right) * (isDescending ? -1 : 1);
  return rows
    .map((row, line) => [row, line])
    .sort(([left], [right]) => keys.reduce((order, key) => order || compareBy(key, left, right), 0));
}

describe('the sorter', () => {
  const alphabet = [...characters, '\x01', '\ud800', 'x\udc00', 'long'.repeat(70)];
  const anyKey = fc.record({
    type: anyType().filter((type) => !/JSON|MAP/.test(formatType(type))),
    isDescending: fc.boolean(),
    hasNullsFirst: fc.boolean(),
  });
  // Rows draw on a few values, so that keys tie.
  const anyCase = fc.tuple(fc.array(anyKey, { minLength: 1, maxLength: 3 }), anyType()).chain(([keys, other]) => {
    const types = [...keys.map(({ type }) => type), other];
    const pools = types.map((type) => fc.array(anyValue(type, alphabet), { minLength: 12, maxLength: 12 }));
    const picks = fc.array(fc.tuple(...types.map(() => fc.nat(11))), { maxLength: 150, size: 'max' });
    return fc.tuple(fc.tuple(...pools), picks).map(([values, rows]) => ({
      types,
      keys: keys.map((key, index) => ({ ...key, index })),
      rows: rows.map((row) => row.map((pick, index) => values[index][pick])),
    }));
  });

  it('agrees with a stable sort by comparison, in memory and from disk, and changes no value', () => {
    const folder = project().at('.');
    return fc.assert(
      fc.asyncProperty(anyCase, fc.constantFrom(3000, 2 ** 20), async ({ types, keys, rows }, memory) =>
        assert.deepEqual(await sorted(types, keys, rows, memory, folder), expected(keys, rows)),
      ),
      { seed: 14, numRuns: 200 },
    );
  });

  it('merges rows that are larger than its memory, and leaves no file', async () => {
    const folder = project().at('.');
    const before = fs.readdirSync(folder);
    const rows = Array.from({ length: 30 }, (_, row) => [(row * 7) % 11, 'x'.repeat(row * 3000)]);
    const keys = [{ index: 0, type: INT, isDescending: false, hasNullsFirst: true }];
    assert.deepEqual(await sorted([INT, STRING], keys, rows, 1000, folder), expected(keys, rows));
    assert.deepEqual(fs.readdirSync(folder), before);
  });
});
