import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { expect } from 'chai';
import fc from 'fast-check';
import { feedOf } from '../../../src/actions/tables/aggregate/feed.ts';
import { foldGroups } from '../../../src/actions/tables/aggregate/fold-groups.ts';
import { groupingOf } from '../../../src/actions/tables/aggregate/grouping.ts';
import { keptRows } from '../../../src/actions/tables/grouping/kept-rows.ts';
import { labelsAt, rowOf, withColumns } from '../../../src/core/batch/batch.ts';
import { storedColumns } from '../../../src/core/batch/column.ts';
import { unionOfAll } from '../../../src/core/batch/labels.ts';
import { NumberColumn } from '../../../src/core/batch/number-column.ts';
import { packBatch, unpackBatch } from '../../../src/core/batch/packed-batch.ts';
import { textColumnOf } from '../../../src/core/batch/text-column-builder.ts';
import { BOOLEAN, decimalOf, DOUBLE, INT, STRING } from '../../../src/core/values/types.ts';
import { aggregateFunctions } from '../../../src/language/aggregates/index.ts';
import { pipeline, project } from '../../support/project.js';
import { csvOf } from './graphs.js';

const columns = {
  key: [STRING, [...Array(300).keys()].map(String)],
  few: [INT, [1, 2]],
  whole: [INT, [0, 7, -3, 2 ** 53 - 1, 1 - 2 ** 53, 2n ** 53n]],
  double: [DOUBLE, [0.1, 1e16, -1e16, -0, 0]],
  price: [decimalOf(4, 2), ['19.90', '-0.05']],
  text: [STRING, ['', 'é', 'b']],
  flag: [BOOLEAN, [true, false]],
};
const names = Object.keys(columns);
const schema = names.map((name) => ({ name, type: columns[name][0] }));

function compacted(values, type) {
  if (type === STRING) return textColumnOf(values);
  if (![INT, DOUBLE].includes(type) || values.some((value) => typeof value === 'bigint')) return values;
  const nulls = Uint8Array.from(values, (value) => value === null);
  return new NumberColumn(Float64Array.from(values, Number), nulls);
}

const anyRow = fc.record({
  values: fc.tuple(...names.map((name) => fc.constantFrom(null, ...columns[name][1]))),
  labels: fc.constantFrom(...Array(30).fill(''), 'A', 'B'),
});

/** Batches of both forms, and their rows with a line each. */
const anyInput = fc
  .array(fc.tuple(fc.array(anyRow, { minLength: 1, maxLength: 150, size: 'max' }), fc.boolean()), { maxLength: 6 })
  .map((parts) => {
    const rows = [];
    const batches = parts.map(([part, isCompact]) => {
      const lines = part.map((row) => rows.push({ ...row, line: rows.length + 1 }));
      const stored = schema.map(({ type }, at) => {
        const values = part.map((row) => row.values[at]);
        return isCompact ? compacted(values, type) : values;
      });
      const origins = { file: 'in', lines, labels: part.map(({ labels }) => labels) };
      return withColumns({ length: part.length, origins }, schema, stored);
    });
    return { rows, batches };
  });
const anyKey = fc.constantFrom([], [0], [1], [1, 5], [0, 1]);
const anyRoom = fc.constantFrom(20_000, 2 ** 28).map((bytes) => {
  const { folder } = project();
  return { bytes, folder, scratch: async () => folder, signal: new AbortController().signal };
});

function groupsOf(rows, by) {
  const groups = new Map();
  for (const row of rows) {
    const key = JSON.stringify(by.map((at) => row.values[at]));
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups.values()];
}

const allOf = (items) => Readable.from(items).toArray();
const rowsIn = (batch, rows = batch.origins.lines.keys()) =>
  Array.from(rows, (row) => ({
    values: rowOf(batch, row),
    labels: labelsAt(batch.origins, row),
    line: batch.origins.lines[row],
  }));

const mergeable = [
  ...[
    'count',
    'count text',
    'count_if flag',
    'avg whole',
    'sum few',
    'sum price',
    'avg price',
    'min double',
    'max text',
  ],
  ...['max_by text few', 'first text', 'first text flag', 'last whole flag', 'bool_and flag', 'bool_or flag'],
];
const others = ['sum double', 'variance double', 'median double', 'string_agg text', 'collect_set text'];
const distinct = ['count key DISTINCT', 'sum price DISTINCT'];
const anyCalls = fc.oneof(
  fc.constant(mergeable),
  fc.subarray([...others, ...distinct], { maxLength: 2 }).map((some) => [...mergeable, ...some]),
);

describe('grouping', () => {
  it('gives what folding row by row does, whether groups are merged from parts or wait on disk', () =>
    fc.assert(
      fc.asyncProperty(anyInput, anyKey, anyCalls, anyRoom, async ({ rows, batches }, by, texts, room) => {
        const sources = [];
        const calls = texts.map((text) => {
          const [name, ...words] = text.split(' ');
          const reads = words.map((word) => names.indexOf(word)).filter((at) => at >= 0);
          const definition = aggregateFunctions.get(name);
          const isDistinct = words.includes('DISTINCT') || definition.isDistinct === true;
          const args = reads.map((at) => by.length + sources.push(at) - 1);
          return {
            text,
            definition,
            isDistinct,
            reads,
            args,
            fold: definition.fold(...reads.map((at) => schema[at].type)),
          };
        });
        function resultOf({ fold, definition, isDistinct, reads: [first, second] }, group) {
          const taken = (isDistinct ? groupsOf(group, [first]).map(([row]) => row) : group)
            .map(({ values }) => values)
            .filter((values) => values[first] !== null || definition.takesNull);
          return fold.finish(
            taken.reduce((state, row) => fold.add(state, row[first], row[second] ?? null), fold.start()),
          );
        }
        const expected = groupsOf(rows, by).map((group) => ({
          values: [...by.map((at) => group[0].values[at]), ...calls.map((call) => resultOf(call, group))],
          labels: unionOfAll(group.map(({ labels }) => labels)),
          line: group[0].line,
        }));

        const grouping = groupingOf('node', ...[by, sources].map((indexes) => indexes.map((at) => schema[at])), calls);
        const args = sources.map((at) => ({ quickColumn: (batch) => storedColumns(batch)[at] }));
        const feed = feedOf(grouping, args, (stored) => by.map((at) => stored[at])).start();
        const fed = batches.map((batch) => unpackBatch(structuredClone(packBatch(feed(batch).out)), grouping.schema));
        const found = await allOf(foldGroups(grouping, fed, room, ({ batch }) => batch));
        assert.deepEqual(
          found.flatMap((batch) => rowsIn(batch)),
          expected,
        );
        expect(fs.readdirSync(room.folder)).to.eql([]);
      }),
      { seed: 14, numRuns: 40 },
    ));

  it('keeps the first or last row of each key, in memory or past it', () => {
    const anyKeeping = fc.record({ by: anyKey, keep: fc.constantFrom('first', 'last'), dropsOthers: fc.boolean() });
    return fc.assert(
      fc.asyncProperty(anyInput, anyKeeping, anyRoom, async ({ rows, batches }, keeping, room) => {
        const judged = await allOf(keptRows(batches, keeping, { ...room, bytes: room.bytes / 4 }));
        const expected = groupsOf(rows, keeping.by).map((group) => group.at(keeping.keep === 'first' ? 0 : -1));
        assert.deepEqual(
          judged.flatMap(({ batch, kept }) => rowsIn(batch, kept)),
          expected.sort((left, right) => left.line - right.line),
        );
        const all = judged.flatMap(({ batch }) => rowsIn(batch));
        assert.deepEqual(keeping.dropsOthers ? all.sort((left, right) => left.line - right.line) : all, rows);
      }),
      { seed: 14, numRuns: 40 },
    );
  });

  it('gives the same rows, rejects and counts on one thread and on three', async () => {
    const line = (n) => `${n % 7},${n % 9001 === 0 ? 'x' : n},${'-'.repeat(100)}`;
    const folder = project({ 'in.csv': csvOf('k,v,pad', 60_000, line) });
    const write = (from) => ({
      id: `to_${from.replace('.', '_')}`,
      action: 'writeCSV',
      from,
      params: { path: `${from}.csv` },
    });
    const outputs = ['n1', 'n1.rejects', 'n2'];
    const nodes = pipeline(
      ['readCSV', { path: 'in.csv' }],
      ['Aggregate', { by: ['k'], columns: { n: 'count(*)', total: 'sum(CAST(v AS INT))', last: 'last(v)' } }],
      ['Deduplicate', { by: ['k'], keep: 'last' }, { from: 'n0' }],
    );
    folder.write('graph.json', { nodes: [...nodes, ...outputs.map(write)] });
    const runs = [];
    for (const threads of ['1', '3']) {
      const { code, stderr } = await folder.cli(['run', 'graph.json', '--threads', threads, '--report', 'report.json']);
      expect(code, stderr).to.equal(0);
      const { n1, n2 } = JSON.parse(folder.read('report.json')).nodes;
      expect([n1.in, n1.out, n1.rejected, n2.in, n2.counts.duplicates]).to.eql([60_000, 7, 7, 60_000, 59_993]);
      runs.push(outputs.map((name) => folder.read(`${name}.csv`)));
    }
    expect(runs[1]).to.eql(runs[0]);
    expect(runs[0][0]).to.match(/^k,n,total,last\n1,8571,\d+,59998\n/);
  });
});
