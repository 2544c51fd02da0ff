import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';

const inline = (...rows) => ['InlineTable', { rows }];

describe('Calculator', () => {
  it('keeps the order of the file, also for names that are numbers', async () => {
    const p = project();
    await p.succeeds(`{"nodes": [
      {"id": "a", "action": "InlineTable", "params": {"rows": [{"z": 4.0, "7": 9007199254740993}]}},
      {"id": "b", "action": "Calculator", "from": "a", "params": {"columns": {"x": "z", "2024": "x + 1", "Z": "1"}}},
      {"id": "c", "action": "writeCSV", "from": "b", "params": {"path": "out.csv"}}]}`);
    expect(p.read('out.csv')).to.equal('z,7,x,2024,Z\n4.0,9007199254740993,4.0,5.0,1\n');
  });
});

describe('ColumnRename', () => {
  it('can swap two names', async () => {
    const rows = await project().rows(
      pipeline(
        inline({ a: 1, b: 2 }),
        ['ColumnRename', { columns: { a: 'b', b: 'a' } }],
        ['Select', { columns: ['a'] }],
      ),
    );
    expect(rows).to.deep.equal([{ a: 2 }]);
  });
});

describe('InsertKey with by', () => {
  const number = (...keys) =>
    pipeline(inline(...keys.map((key) => ({ key }))), ['InsertKey', { column: 'n', by: 'key' }]);
  const numbers = async (p, keys, options) => (await p.rows(number(...keys), options)).map(({ n }) => n);

  it('keeps each number from run to run, and never gives one out again', async () => {
    const p = project();
    expect(await numbers(p, ['a', 'b', 'c'])).to.deep.equal([1, 2, 3]);
    expect(await numbers(p, ['new', 'a', 'b'])).to.deep.equal([4, 1, 2]);
    expect(await numbers(p, ['c', 'last'])).to.deep.equal([3, 5]);
  });

  it('remembers nothing of a dry or a failed run', async () => {
    const p = project();
    await numbers(p, ['a'], { dryRun: true });
    expect((await p.fails(number('b', null))).message).to.contain('key is NULL');
    expect(await numbers(p, ['c'])).to.deep.equal([1]);
  });
});

describe('Union', () => {
  const union = (left, right) => [
    { id: 'left', action: 'InlineTable', params: { rows: [left] } },
    { id: 'right', action: 'InlineTable', params: { rows: [right] } },
    { id: 'both', action: 'Union', from: ['right', 'left'] },
  ];

  it('keeps the order of its inputs, matches names across case, and widens numbers', async () => {
    expect(await project().rows(union({ Price: 1 }, { price: 2.5 }))).to.deep.equal([{ price: 2.5 }, { price: 1 }]);
  });

  it('does not widen a long integer to a double that would change it', async () => {
    const text = JSON.stringify({ nodes: union({ id: 7 }, { id: 2.5 }) }).replace('7', '9007199254740993');
    expect((await project().fails(text)).message).to.contain('9007199254740993');
  });

  it('keeps name and NAME apart', async () => {
    const rows = await project().rows(union({ NAME: 'B', name: 'b' }, { name: 'a' }));
    expect(rows).to.deep.equal([
      { name: 'a', NAME: null },
      { name: 'b', NAME: 'B' },
    ]);
  });

  it('refuses text beside a number, which would lose leading zeros', async () => {
    expect((await project().fails(union({ code: '01' }, { code: 1 }))).code).to.equal('type-mismatch');
  });
});

describe('Explode', () => {
  it('counts the rows with nothing in them, or keeps them', async () => {
    const nodes = (keepEmpty) =>
      pipeline(inline({ tags: ['a'] }, { tags: [] }, { tags: null }), ['Explode', { column: 'tags', keepEmpty }]);
    expect((await project().succeeds(nodes(false))).nodes.n1.counts).to.deep.equal({ empty: 2 });
    expect(await project().rows(nodes(true))).to.deep.equal([{ tags: 'a' }, { tags: null }, { tags: null }]);
  });

  it('takes maps, and rejects JSON that is no array', async () => {
    const explode = (expression) =>
      pipeline(inline({ a: 1 }), ['Select', { columns: { c: expression } }], ['Explode', { column: 'c' }]);
    expect(await project().rows(explode("TO_MAP('k', 2)"))).to.deep.equal([{ c: { key: 'k', value: 2 } }]);
    expect((await project().fails(explode("PARSE_JSON('{}')"))).message).to.contain('is not an array');
  });
});

describe('SetVariables', () => {
  it('takes exactly one row, and no name of a count', async () => {
    expect(
      (await project().fails(pipeline(inline({ a: 1 }, { a: 2 }), ['SetVariables', { values: { x: 'a' } }]))).code,
    ).to.equal('not-one-row');
    expect(
      (await project().fails(pipeline(inline({ a: 1 }), ['SetVariables', { values: { out: 'a' } }]))).code,
    ).to.equal('reserved-name');
  });
});

describe('Script', () => {
  const script = (code) => project({ 's.mjs': code });

  it('can be a source of typed rows', async () => {
    const p = script(
      'export default async function* ({ variables }) { yield { at: new Date(0), point: { x: variables.x } }; }',
    );
    const nodes = pipeline(['Script', { file: 's.mjs', columns: { at: 'TIMESTAMP', point: 'STRUCT<x: DOUBLE>' } }]);
    expect(await p.rows({ variables: { x: 3 }, nodes })).to.deep.equal([
      { at: '1970-01-01T00:00:00Z', point: { x: 3 } },
    ]);
  });

  it('makes a bad row of an error, and of a value that does not fit', async () => {
    const p = script(
      "export default ({ a }) => { if (a === 1) throw new Error('no'); return { b: a === 2 ? 'text' : a }; }",
    );
    const nodes = pipeline(
      inline({ a: 1 }, { a: 2 }, { a: 3 }),
      ['Script', { file: 's.mjs', columns: { b: 'INT' } }],
      ['Select', { columns: ['a', '_error'] }, { from: 'n1.rejects' }],
    );
    const [thrown, unfit] = await p.rows(nodes);
    expect([thrown, unfit.a]).to.deep.equal([{ a: 1, _error: 'no' }, 2]);
  });

  it('drops no column silently', async () => {
    const { message } = await script('export default () => ({ extra: 1 })').fails(
      pipeline(inline({ a: 1 }), ['Script', { file: 's.mjs' }]),
    );
    expect(message).to.contain('"extra"');
  });
});
