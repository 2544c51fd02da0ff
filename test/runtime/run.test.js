import { expect } from 'chai';
import fc from 'fast-check';
import { pipeline, project } from '../support/project.js';

const table = (count, row, header = 'id,n') =>
  `${header}\n${Array.from({ length: count }, (_, i) => `${row(i)}\n`).join('')}`;
const read = ['readCSV', { path: 'in.csv' }];
const double = (params) => ['Calculator', { columns: { m: 'CAST(n AS INT) * 2' }, ...params }];
const write = ['writeCSV', { path: 'out.csv' }];
const keepRejects = (from) => ({ id: 'bad', action: 'writeCSV', from: `${from}.rejects`, params: { path: 'bad.csv' } });

describe('a bad row', () => {
  const files = { 'in.csv': 'id,n\n1,5\n2,many\n3,7\n4,x\n', 'out.csv': 'old\n' };

  it('fails the run, naming node, file, line, column and value, and leaves the output as it was', async () => {
    const p = project(files);
    const { message } = await p.fails(pipeline(read, double(), write));
    expect(message).to.match(/"n1".*in\.csv:3.*"m".*n is "many"/);
    expect(p.read('out.csv')).to.equal('old\n');
  });

  it('goes whole to a connected rejects port, even if no other node reads its columns', async () => {
    const p = project(files);
    await p.succeeds([...pipeline(read, double(), ['Select', { columns: ['m'] }], write), keepRejects('n1')]);
    expect(p.read('out.csv')).to.equal('m\n10\n14\n');
    expect(p.read('bad.csv')).to.match(/^id,n,_error,_node,_source\n2,many,.*,n1,in\.csv:3\n4,x,.*,n1,in\.csv:5\n$/);
  });

  for (const [maxRejects, status] of [
    [2, 'succeeded'],
    [1, 'failed'],
    ['50%', 'succeeded'],
    ['49.9%', 'failed'],
  ]) {
    it(`twice in four rows, with maxRejects ${maxRejects}, has ${status}`, async () => {
      const report = await project(files).run([...pipeline(read, double({ maxRejects })), keepRejects('n1')]);
      expect(report.status).to.equal(status);
    });
  }

  it('fails the run when every row is one, and is kept for reading', async () => {
    const p = project({ 'in.csv': 'id,n\n1,a\n2,b\n' });
    const report = await p.run([...pipeline(read, double()), keepRejects('n1')]);
    const kept = p.read(`${report.rejects}/n1.jsonl`).trim().split('\n').map(JSON.parse);
    expect(report.diagnostics[0].code).to.equal('all-rejected');
    expect(kept.map(({ n, _source }) => [n, _source])).to.deep.equal([
      ['a', 'in.csv:2'],
      ['b', 'in.csv:3'],
    ]);
  });

  it('carries its latest error when it is rejected twice', async () => {
    const again = ['Calculator', { columns: { m: "CAST(replace(n, 'many', '9') AS INT)" } }, { from: 'n1.rejects' }];
    const p = project(files);
    await p.succeeds([...pipeline(read, double(), again), keepRejects('n2')]);
    expect(p.read('bad.csv')).to.match(/^id,n,_error,_node,_source\n4,x,.*,n2,in\.csv:5\n$/);
  });
});

describe('a run', () => {
  it('accounts for every row: in equals out plus filtered plus rejected', async () => {
    const p = project();
    const cells = fc.array(fc.oneof(fc.integer({ min: -9, max: 9 }), fc.constantFrom('', 'x')), { maxLength: 40 });
    const property = fc.asyncProperty(cells, async (values) => {
      const all = [1, ...values];
      p.write(
        'in.csv',
        table(all.length, (i) => `${i},${all[i]}`),
      );
      const rest = { id: 'rest', action: 'writeCSV', from: 'n1.unmatched', params: { path: 'rest.csv' } };
      const { nodes } = await p.succeeds(
        [...pipeline(read, ['Filter', { where: 'CAST(n AS INT) > 0' }], write), rest, keepRejects('n1')],
        { dryRun: true },
      );
      const expected = [
        all.filter((n) => n > 0).length,
        all.filter((n) => n === '' || n <= 0).length,
        all.filter((n) => n === 'x').length,
      ];
      expect([nodes.n1.out, nodes.n1.counts.unmatched, nodes.n1.rejected]).to.deep.equal(expected);
      expect([nodes.n1.in, nodes.n2.in, nodes.rest.in, nodes.bad.in]).to.deep.equal([all.length, ...expected]);
    });
    await fc.assert(property, { seed: 3, numRuns: 30 });
  });

  it('finishes when a stream splits and meets again', async () => {
    const p = project({ 'in.csv': table(300_000, (i) => `${i},${i % 2}`) });
    const nodes = [
      ...pipeline(read, ['Filter', { where: "n = '0'" }]),
      { id: 'both', action: 'Union', from: ['n1', 'n1.unmatched'] },
      {
        id: 'share',
        action: 'Filter',
        from: 'both',
        after: ['n0'],
        params: { where: 'id IN (0, 1, $n0.out - 2, $n0.out - 1)' },
      },
    ];
    expect((await p.rows(nodes, { threads: 1 })).map(({ id }) => id)).to.deep.equal(['0', '299998', '1', '299999']);
  });

  it('finishes when two streams each wait for the source of the other', async () => {
    const p = project({ 'in.csv': table(3, (i) => `${i},1`) });
    const side = (id, other) => [
      { id, action: 'readCSV', params: { path: 'in.csv' } },
      { id: `${id}2`, action: 'Calculator', from: id, after: [other], params: { columns: { rows: `$${other}.out` } } },
    ];
    expect(await p.rows([...side('a', 'b'), ...side('b', 'a')])).to.have.length(3);
  });

  it('commits nothing when a check at the finish line is false, and only warns for a warning', async () => {
    const p = project({ 'in.csv': table(2, (i) => `${i},1`) });
    const finish = (params) => [{ id: 'finish', action: 'RunToFinishLine', params }, ...pipeline(read, write)];
    expect((await p.fails(finish({ checks: ['$n1.out > 2'] }))).message).to.equal(
      '$n1.out > 2 does not hold ($n1.out is 2)',
    );
    expect(p.exists('out.csv')).to.equal(false);
    expect((await p.succeeds(finish({ warnings: ['$n1.out > 2'] }))).diagnostics[0].severity).to.equal('warning');
  });

  it('commits nothing when it is dry or cancelled', async () => {
    const p = project({ 'in.csv': table(2, (i) => `${i},1`) });
    const dry = await p.succeeds(pipeline(read, write), { dryRun: true });
    const controller = new AbortController();
    const onEvent = ({ type }) => type === 'finishing' && controller.abort();
    const cancelled = await p.run(pipeline(read, write), { signal: controller.signal, onEvent });
    expect([dry.nodes.n1.out, dry.files, cancelled.cause, p.exists('out.csv')]).to.deep.equal([
      2,
      ['out.csv'],
      'cancelled',
      false,
    ]);
  });

  it('has one clock', async () => {
    const nodes = pipeline(
      ['InlineTable', { rows: [{ a: 1 }] }],
      ['Select', { columns: { at: 'current_timestamp()' } }],
    );
    expect(await project().rows(nodes, { now: new Date('2024-02-29T13:05:09Z') })).to.deep.equal([
      { at: '2024-02-29T13:05:09Z' },
    ]);
  });
});

describe('threads', () => {
  const content = table(
    120_000,
    (i) => `${i},${i % 1000 === 999 ? 'x' : i},"${i % 7 ? 'é, some longer text' : 'two\n""lines""'} ${i}",k${i % 5000}`,
    'id,n,text,group',
  );

  it('give the bytes, numbers and rejects of one thread, with lookups, variables and plugins', async () => {
    const plugin = `import { defineAction, INT, withColumns, z } from 'finishline';
      export const ones = defineAction({ name: 'Ones', group: 'Test', summary: 'Adds a 1.', inputs: 'one', params: z.object({}), examples: [],
        prepare: (_, { input }) => ({ kind: 'pure', schema: [...input, { name: 'one', type: INT }],
          start: () => (batch) => ({ out: withColumns(batch, [], [...batch.columns, Array(batch.length).fill(1)]) }) }) });`;
    const nodes = [
      { id: 'codes', action: 'InlineTable', params: { rows: [{ k: 'k1', v: 'first' }] } },
      { id: 'names', action: 'Lookup', from: 'codes', params: { key: 'k', return: 'v' } },
      ...pipeline(
        read,
        ['Filter', { where: 'id % 3 <> $rest' }],
        double(),
        ['InsertKey', { column: 'row' }],
        ['InsertKey', { column: 'lasting', by: 'group' }],
        ['Calculator', { columns: { name: "LOOKUP('names', `group`) // $codes.out" } }, { after: ['names'] }],
        ['Ones'],
        write,
      ),
      keepRejects('n2'),
    ];
    const results = [];
    for (const threads of ['1', '3']) {
      const p = project({
        'in.csv': content,
        'ones.mjs': plugin,
        'graph.json': { plugins: ['./ones.mjs'], variables: { rest: 0 }, nodes },
      });
      const { code, stderr } = await p.cli(['run', 'graph.json', '--threads', threads, '--report', 'report.json']);
      expect(code, stderr).to.equal(0);
      const report = JSON.parse(p.read('report.json'));
      expect(report.threads).to.equal(Number(threads));
      results.push([p.read('out.csv'), p.read('bad.csv'), JSON.stringify(report.nodes)]);
    }
    expect(results[0].every((text, index) => text === results[1][index])).to.equal(true);
    expect(results[1][0]).to.match(/\n119998,.*,239996,79920,\d+,1,1\n$/);
  });

  it('report the first bad row of the file', async () => {
    const { message } = await project({ 'in.csv': content }).fails(pipeline(read, double(), write), { threads: 2 });
    expect(message).to.contain('in.csv:1144:');
  });

  it('are not started for a small file', async () => {
    const report = await project({ 'in.csv': table(1000, (i) => `${i},1`) }).succeeds(pipeline(read, double(), write), {
      threads: 4,
    });
    expect(report.threads).to.equal(1);
  });
});
