import { expect } from 'chai';
import { linesOf, node, read, save, whyProject } from './support.js';

const files = {
  'names.csv': 'id,a\nx,Rex\ny,Vox\n',
  'seats.csv': 'id,b\nz,1\nw,2\nx,364\n',
};
const joined = (params) => [
  read('names'),
  read('seats'),
  node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'], ...params }),
];
const compute = (from, columns, after) => node('made', 'Calculator', from, { columns }, after);

async function expectUntold(p, key, property, words) {
  const { origins, isComplete, steps } = await p.claim(key, property);
  expect([origins, isComplete]).to.eql([[], false]);
  expect(steps.at(-1).cannotTell).to.match(words);
}

describe('store why, step by step', () => {
  for (const [path, params] of Object.entries({ 'in memory': {}, 'on disk': { expect: 'one-to-one' } })) {
    it(`credits each side of a full join ${path} with its own values`, async () => {
      const p = whyProject(files);
      await p.succeeds([...joined({ type: 'full', ...params }), save('both')]);
      const asked = ['x a', 'x b', 'x id', 'y b', 'w id', 'w a', 'w b'];
      const found = [];
      for (const words of asked) found.push((await p.linesBehind(...words.split(' '))).join());
      expect(found).to.eql(['names.csv:2', 'seats.csv:4', 'names.csv:2', '', 'seats.csv:3', '', 'seats.csv:3']);
    });
  }

  it('gives the graph and each expression, and no line for a constant', async () => {
    const p = whyProject(files);
    await p.succeeds([...joined(), compute('both', { big: 'upper(a)', a: "big // '!'", c: "'same'" }), save('made')]);
    const claim = await p.claim('x', 'a');
    expect(claim).to.include({ graph: 'test', graphFile: 'graph.json', value: 'REX!', isComplete: true });
    expect(claim.steps.map(({ node, column, expressions, from }) => [node, column, expressions, from])).to.eql([
      ['made', 'a', ["big // '!'"], [1]],
      ['made', 'big', ['upper(a)'], [2]],
      ['names', 'a', undefined, []],
    ]);
    expect(await p.claim('x', 'c')).to.deep.include({ origins: [], isComplete: true });
  });

  it('follows only the branch that a choice took', async () => {
    const p = whyProject(files);
    const columns = { c: 'coalesce(b, a)', a: "CASE WHEN id = 'x' THEN a ELSE b END" };
    await p.succeeds([...joined({ type: 'left' }), compute('both', columns), save('made')]);
    expect(await p.linesBehind('x', 'c')).to.eql(['seats.csv:4']);
    expect(await p.linesBehind('y', 'c')).to.eql(['names.csv:3']);
    expect(await p.linesBehind('x', 'a')).to.eql(['names.csv:2']);
  });

  it('names the entry of a lookup for the column that asked, and none for a miss', async () => {
    const p = whyProject(files);
    const table = node('table', 'Lookup', 'seats', { key: 'id', return: 'b', default: 'none' });
    const columns = { b: "LOOKUP('table', id)", c: "LOOKUP('table', 'w')" };
    const report = await p.succeeds([
      read('names'),
      read('seats'),
      table,
      compute('names', columns, ['table']),
      save('made'),
    ]);
    expect(report.nodes.made.counts.misses).to.equal(1);
    expect(await p.linesBehind('x', 'b')).to.eql(['names.csv:2', 'seats.csv:4']);
    expect(await p.linesBehind('x', 'c')).to.eql(['seats.csv:3']);
    const miss = await p.claim('y', 'b');
    expect([linesOf(miss), miss.steps[0].notes]).to.eql([
      ['names.csv:3'],
      ['"table" has no entry for the key, and gave its default'],
    ]);
  });

  it('gives the count of an aggregate, and its first lines in the column that it reads', async () => {
    const sales = Array.from({ length: 9000 }, (_, row) => `${row % 3 === 0 ? 'x' : 'w'},${row}\n`);
    const p = whyProject({ ...files, 'sales.csv': `id,n\n${sales.join('')}` }, { total: 'INT', rows: 'INT' });
    await p.succeeds([
      read('sales', { columns: { n: 'INT' } }),
      read('seats'),
      node('both', 'Join', { left: 'sales', right: 'seats' }, { on: ['id'] }),
      node('sums', 'Aggregate', 'both', {
        by: ['id'],
        columns: { total: 'sum(n) + 1', rows: 'count(*)', b: 'max(b)' },
      }),
      save('sums'),
    ]);
    const total = await p.claim('x', 'total');
    expect(total.steps[0]).to.deep.include({ count: 3000, isSample: true, expressions: ['sum(n) + 1'] });
    expect(total.origins.map(({ line }) => line)).to.eql([2, 5, 8, 11, 14]);
    expect(await p.linesBehind('x', 'rows')).to.eql(linesOf(total));
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:4']);
    expect(await p.linesBehind('w', 'id')).to.eql(['sales.csv:3']);
  });

  it('names no line for an aggregate of no rows', async () => {
    const p = whyProject({ 'none.csv': 'id\n' }, { rows: 'INT' });
    await p.succeeds([
      read('none'),
      node('sums', 'Aggregate', 'none', { columns: { id: "'x'", rows: 'count(*)' } }),
      save('sums'),
    ]);
    const { origins, steps } = await p.claim('x', 'rows');
    expect([origins, steps[0].count]).to.eql([[], 0]);
  });

  it('follows the columns of a template, and what it binds in their place', async () => {
    const p = whyProject(files);
    const params = { template: '{{ a }}', format: 'text', bind: { a: 'b' }, column: 'c' };
    await p.succeeds([...joined(), node('text', 'Template', 'both', params), save('text')]);
    expect(await p.linesBehind('x', 'c')).to.eql(['seats.csv:4']);
  });

  it('follows a rejected row', async () => {
    const p = whyProject(files);
    const bad = node('made', 'Calculator', 'both', { columns: { n: "CAST(if(id = 'x', a, '1') AS INT)" } });
    await p.succeeds([...joined({ type: 'left' }), bad, save('made.rejects')]);
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:4']);
  });

  it('goes on through one writer of objects to the next', async () => {
    const p = whyProject(files);
    p.define({ name: 'FIRST', key: 'id', properties: { id: { type: 'STRING' } } });
    await p.succeeds([...joined(), { ...save('both', { ontology: 'FIRST' }), id: 'first' }, save('first')]);
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:4']);
  });

  it('follows a chain of nodes that is longer than the stack', async function () {
    this.timeout(60_000);
    const p = whyProject(files);
    const chain = Array.from({ length: 1500 }, (_, at) =>
      node(`c${at + 1}`, 'Calculator', at ? `c${at}` : 'names', { columns: { a: 'trim(a)' } }),
    );
    await p.succeeds([read('names'), ...chain, save('c1500')]);
    expect(await p.linesBehind('y', 'a')).to.eql(['names.csv:3']);
  });

  describe('where a step cannot tell', () => {
    const plugin = (plan) => `import { defineAction, withColumns, z } from 'finishline';
      export const swap = defineAction({ name: 'Swap', summary: 'Swaps.', inputs: 'one', params: z.object({}), examples: [],
        prepare: (_, { input }) => ({ kind: 'pure', schema: input, tracksOrigins: true, ${plan} }) });`;
    const steps = {
      SQL: { query: 'SELECT id, b AS a FROM both_sides' },
      DSQL: { query: 'FROM root SELECT { id, a = b }' },
    };

    for (const [action, params] of Object.entries(steps)) {
      it(`names no line after ${action}`, async () => {
        const p = whyProject(files);
        await p.succeeds([
          ...joined(),
          node('odd', action, action === 'SQL' ? { both_sides: 'both' } : 'both', params),
          save('odd'),
        ]);
        await expectUntold(p, 'x', 'a', new RegExp(`^${action} cannot tell`));
      });
    }

    it('names no line after Script', async () => {
      const p = whyProject({ ...files, 'swap.mjs': 'export default (row) => ({ c: row.b });' });
      const odd = node('odd', 'Script', 'both', { file: 'swap.mjs', columns: { c: 'STRING' } });
      await p.succeeds([...joined(), odd, save('odd')]);
      await expectUntold(p, 'x', 'c', /^Script cannot tell/);
    });

    it('names no line after a plugin that does not declare it', async () => {
      const start =
        'start: () => (batch) => ({ out: withColumns(batch, input, [0, 2, 1].map((at) => batch.columns[at])) })';
      const p = whyProject({ ...files, 'swap.mjs': plugin(start) });
      await p.succeeds({
        name: 'test',
        plugins: ['./swap.mjs'],
        nodes: [...joined(), node('odd', 'Swap', 'both'), save('odd')],
      });
      await expectUntold(p, 'x', 'a', /^Swap cannot tell/);
    });

    it('names no line after a plugin that declares it, and drops the trails', async () => {
      const start = `trace: 'rows', start: () => ({ origins: { file, lines }, ...batch }) => ({ out: { ...batch, origins: { file, lines } } })`;
      const p = whyProject({ ...files, 'swap.mjs': plugin(start) });
      await p.succeeds({
        name: 'test',
        plugins: ['./swap.mjs'],
        nodes: [...joined(), node('odd', 'Swap', 'both'), save('odd')],
      });
      await expectUntold(p, 'x', 'b', /"odd" did not hand on/);
    });

    it('still follows the columns that came by another way', async () => {
      const p = whyProject(files);
      const odd = node('odd', 'SQL', { names: 'names' }, { query: 'FROM names' });
      const both = node('both', 'Join', { left: 'odd', right: 'seats' }, { on: ['id'] });
      await p.succeeds([read('names'), read('seats'), odd, both, compute('both', { c: 'a // b' }), save('made')]);
      expect(await p.claim('x', 'b')).to.deep.include({ isComplete: true, origins: [{ file: 'seats.csv', line: 4 }] });
      expect(await p.claim('x', 'c')).to.deep.include({ isComplete: false, origins: [{ file: 'seats.csv', line: 4 }] });
    });

    it('does not take a published variable for a constant', async () => {
      const p = whyProject(files);
      await p.succeeds([
        read('names'),
        read('seats'),
        compute('names', { b: 'CAST($seats.out AS STRING)' }, ['seats']),
        save('made'),
      ]);
      await expectUntold(p, 'x', 'b', /"seats" published/);
    });
  });

  it('says that a value came from stored objects or a database, and names no line', async () => {
    const p = whyProject(files);
    const connection = 'sqlite:things.db';
    await p.succeeds([
      read('names'),
      save('names'),
      node('table', 'writeSQL', 'names', { connection, table: 't', mode: 'append' }),
    ]);
    await p.succeeds([
      node('old', 'readObjects', undefined, { ontology: 'THING' }),
      compute('old', { b: 'a' }),
      save('made'),
    ]);
    const stored = await p.claim('x', 'b');
    expect([stored.origins, stored.steps.at(-1).source]).to.eql([[], 'the stored ontology THING']);
    await p.succeeds([node('db', 'readSQL', undefined, { connection, query: 'SELECT id, a AS c FROM t' }), save('db')]);
    const queried = await p.claim('x', 'c');
    expect(queried.origins).to.eql([]);
    expect(queried.steps[0].source).to.contain('things.db');
    expect((await p.history('THING', ['x'])).versions.at(-1).source).to.equal(queried.steps[0].source);
  });

  it('credits a value that a merge left alone to the run that brought it', async () => {
    const p = whyProject(files);
    const first = await p.succeeds([read('names'), save('names')]);
    await p.succeeds([read('seats'), save('seats', { mode: 'merge' })]);
    expect(await p.claim('x', 'a')).to.deep.include({ run: first.run, origins: [{ file: 'names.csv', line: 2 }] });
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:4']);
  });

  it('keeps the origins of what a rollback restores', async () => {
    const p = whyProject(files);
    await p.succeeds([...joined(), save('both')]);
    await p.rollBack((await p.succeeds([read('names'), save('names')])).run);
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:4']);
  });
});
