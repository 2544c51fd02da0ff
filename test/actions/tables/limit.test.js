import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { useServers } from '../../support/server.js';
import { csvOf, inline, mistakesOf } from './graphs.js';
import { besideDuckDb, onSomeRows } from './reshape.js';

describe('Limit', () => {
  const count = 60_000;
  const text = csvOf('n,pad', count, (n) => `${n},${'-'.repeat(100)}`);
  const reader = ['readCSV', { path: 'in.csv', columns: { n: 'INT' } }];
  const writer = ['writeCSV', { path: 'out.csv' }];

  it("gives DuckDB's rows", () =>
    onSomeRows(async (rows) => {
      const [most, skip] = [rows[0].k ?? 50, Math.abs(rows[0].x ?? 0)];
      const [ours, theirs] = await besideDuckDb(
        rows,
        ['Limit', { rows: most, skip }],
        `FROM t ORDER BY n LIMIT ${most} OFFSET ${skip}`,
      );
      expect(ours).to.eql(theirs);
    }));

  it('stops the reading, at the same row on any number of threads, and says so', async () => {
    const folder = project({ 'in.csv': text });
    const nodes = pipeline(
      reader,
      ['Filter', { where: 'n % 2 = 0' }],
      ['Limit', { rows: 6000, skip: 5 }],
      ['Sort', { by: ['n DESC'] }],
      writer,
    );
    const { nodes: one } = await folder.succeeds(nodes, { threads: 1 });
    expect(one.n0.out).to.be.below(count / 2);
    expect(one.n0.notes).to.include('not read to the end, since "n2" had its rows');
    expect(one.n2).to.deep.include({ out: 6000, counts: { rest: one.n2.in - 6000 } });
    expect(folder.read('out.csv')).to.match(/^n,pad\n12008,/);
    expect((await folder.succeeds(nodes, { threads: 2 })).nodes).to.eql(one);
  });

  for (const [who, other] of [
    ['another node takes the rows', [...writer, { from: 'n0' }]],
    ['a node takes the bad rows', [...writer, { from: 'n0.rejects' }]],
    ['a node takes the rest', [...writer, { from: 'n1.rest' }]],
    ['a node reads the count', ['Calculator', { columns: { all: '$n0.out' } }, { after: ['n0'] }]],
  ]) {
    it(`reads all where ${who}`, async () => {
      const { nodes } = await project({ 'in.csv': text }).succeeds(pipeline(reader, ['Limit', { rows: 1 }], other));
      expect(nodes.n1).to.deep.include({ in: count, out: 1, counts: { rest: count - 1 } });
    });
  }

  const endless = 'WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t';
  const query = ['readSQL', { connection: 'sqlite::memory:', query: endless, columns: { n: 'INT' } }];
  for (const source of [query, ['readParquet', { path: 'in.parquet' }]]) {
    it(`stops ${source[0]} straight before it, and does not let replace take that for all rows`, async () => {
      const folder = project({ 'in.csv': text });
      await folder.succeeds(pipeline(reader, ['writeParquet', { path: 'in.parquet' }]));
      const table = (mode) => ['writeSQL', { connection: 'sqlite:db.sqlite', table: 't', mode }];
      const nodes = (mode) => pipeline(source, ['Limit', { rows: 2, skip: 20_000 }], table(mode), writer);
      const { n0 } = (await folder.succeeds(nodes('append'))).nodes;
      expect(n0.out).to.be.below(count);
      expect(n0.notes).to.include('not read to the end, since "n1" had its rows');
      expect(folder.read('out.csv').match(/^\d+/gm)).to.eql(['20000', '20001']);
      expect((await folder.fails(nodes('replace'))).code).to.equal('unsafe-replace');
    });
  }

  const serve = useServers();
  it('stops the paging of an API', async () => {
    const api = await serve(({ query: { page = 1 } }) => ({ body: [{ n: Number(page) }] }));
    const pages = ['readHTTP', { url: api.url, next: 'page + 1', nextParam: 'page', schema: { n: 'INT' } }];
    expect(await project().rows(pipeline(pages, ['Limit', { rows: 2 }]))).to.eql([{ n: 1 }, { n: 2 }]);
    expect(api.requests.length).to.be.within(3, 4);
  });

  it('does not drop rows that no later run would give, unless that is meant', async () => {
    const files = { 'in.csv': text };
    const nodes = (params, ...more) =>
      pipeline(['readCSV', { path: 'in.csv', onlyNew: true }], ['Limit', { rows: 1, ...params }], ...more);
    expect((await mistakesOf(nodes(), files)).map(({ code }) => code)).to.eql(['limits-new-rows']);
    expect(
      await mistakesOf(nodes({}, ['writeCSV', { path: 'rest.csv', append: true }, { from: 'n1.rest' }]), files),
    ).to.eql([]);
    const folder = project(files);
    expect((await folder.succeeds(nodes({ force: true }))).nodes.n0.out).to.equal(count);
    expect((await folder.succeeds(nodes({ force: true }))).nodes.n0.out).to.equal(0);
  });

  it('does not let replace remove the rows that it left out, unless that is meant', async () => {
    const folder = project();
    const table = ['writeSQL', { connection: 'sqlite:db.sqlite', table: 't', mode: 'replace' }];
    const nodes = (params) => pipeline(inline([{ n: 1 }, { n: 2 }]), ['Limit', params], table);
    await folder.succeeds(nodes({ rows: 2 }));
    const error = await folder.fails(nodes({ rows: 1 }));
    expect(error.code).to.equal('unsafe-replace');
    expect(error.message).to.contain('node "n1" left rows out');
    await folder.succeeds(nodes({ rows: 1, force: true }));
  });
});
