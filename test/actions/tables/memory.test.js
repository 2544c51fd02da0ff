import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';

const memory = 64;
const rows = ['InlineTable', { rows: [{ k: 'a' }, { k: 'b' }, { k: 'a' }] }];

describe('the parameter memory', () => {
  it('is the limit of the database in which a node works', async () => {
    const query = 'SELECT list(n) AS all_of_them FROM range(30000000) numbers(n)';
    const error = await project().fails(pipeline(['SQL', { query, memory }]));
    expect(error).to.include({ code: 'out-of-memory', hint: 'raise its limit of 64 MB, as with "memory": 256' });
  });

  it('is enough at its lowest for every action that has it', async () => {
    const nodes = pipeline(
      rows,
      ['Join', { on: ['k'], memory }, { from: { left: 'n0', right: 'n0' } }],
      ['Aggregate', { by: ['k'], columns: { pairs: 'count(*)' }, memory }],
      ['Deduplicate', { by: ['k'], memory }],
      ['writeParquet', { path: 'out.parquet', memory }],
      ['readParquet', { path: 'out.parquet', memory }, { from: undefined, after: ['n4'] }],
      ['Validate', { unique: ['k'], memory }],
      ['Window', { by: ['k'], columns: { name: "first('pairs')" }, memory }],
      ['Pivot', { by: ['k'], names: 'name', value: 'sum(pairs)', memory }],
    );
    expect(await project().rows(nodes)).to.eql([
      { k: 'a', pairs: 4 },
      { k: 'b', pairs: 1 },
    ]);
  });
});
