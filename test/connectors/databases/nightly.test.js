import fs from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import Libsql from 'libsql';
import { Window } from '../../../src/actions/databases/incremental/window.ts';
import { SqliteCursors } from '../../../src/connectors/databases/sqlite/cursors.ts';
import { preview, loadGraph } from '../../../src/index.ts';
import { plainQuery } from '../../../src/sdk/databases.ts';
import { useApis } from '../../support/api.js';
import { duckdbFile, sqliteFile } from '../../support/database-files.js';
import { pipeline, project } from '../../support/project.js';
import { addsColumnsAlike, removesAlike } from './changing.js';
import { FILMS, projectWith } from './engine.js';
import { ordersWith, readsNewRowsAlike } from './incremental.js';

describe('a nightly load on SQLite', () => {
  const create = Object.assign((folder) => sqliteFile(folder), { longDecimal: 'DECIMAL_TEXT(30,10)' });
  readsNewRowsAlike(create, { caseless: 'TEXT COLLATE NOCASE' });
  removesAlike(create);
  addsColumnsAlike(create);

  for (const type of ['TEXT', 'DATETIME', '']) {
    it(`orders times by their instant, in any zone and spelling, in a column of type "${type}"`, async () => {
      const { add, night } = await ordersWith(create, type, { overlap: '1 minute' });
      await add("(1, '2024-03-02T01:00:00+09:00')");
      expect(await night()).to.eql([1]);
      await add("(2, '2024-03-01 17:00:00'), (3, '2024-03-01T12:00:00-05:00')");
      expect(await night()).to.eql([2, 3]);
      await add("(4, '2024-03-01T16:59:30Z')");
      expect(await night()).to.eql([4]);
    });
  }

  it('orders digits in a text as numbers where the column is declared so', async () => {
    const { add, night, fails, graph } = await ordersWith(create, 'TEXT');
    await add("(1, '9')");
    await night();
    await add("(2, '10')");
    expect((await fails(graph())).hint).to.include('"columns"');
    expect(await night({ columns: { changed: 'INT' } })).to.eql([2]);
  });

  it('keeps the types of computed columns in a night without rows', async () => {
    const folder = await ordersWith(create, 'BIGINT');
    const graph = folder.graph({ query: 'SELECT id / 2.0 AS half, coalesce(changed, 0) AS changed FROM orders' });
    await folder.add('(1, 9)');
    await folder.succeeds(graph);
    await folder.add('(3, 10)');
    expect(await folder.rows(graph)).to.eql([{ half: 1.5, changed: 10 }]);
    await folder.sql('DELETE FROM orders');
    expect((await folder.check(graph)).schemas.get('n0').map(({ type }) => type.kind)).to.eql(['DOUBLE', 'INT']);
  });

  it('uses the index, without statistics too', () => {
    const database = new Libsql(':memory:');
    database.exec('CREATE TABLE orders (id INTEGER PRIMARY KEY, changed); CREATE INDEX by_change ON orders (changed)');
    for (const [kind, value] of Object.entries({ number: '7', time: '2024-03-01 12:00:00', text: 'a' })) {
      const window = new Window(
        new SqliteCursors(),
        plainQuery('SELECT * FROM orders'),
        { name: 'changed', kind },
        value,
      );
      for (const { text } of [window.rows(), window.markedRows(value, ''), window.highestValue(value)]) {
        const plan = String(database.prepare(`EXPLAIN QUERY PLAN ${text}`).raw().all());
        expect(plan, text).to.include('by_change').and.not.to.include('SCAN');
      }
    }
  });
});

describe('a nightly load on DuckDB', () => {
  const create = Object.assign((folder) => duckdbFile(folder), { seesOldLinks: true });
  readsNewRowsAlike(create, { timestamp: 'TIMESTAMPTZ', caseless: 'VARCHAR COLLATE NOCASE' });
  removesAlike(create);
  addsColumnsAlike(create);
});

describe('the cursor of readSQL', () => {
  const startApi = useApis();
  const orders = async (params) => {
    const folder = await ordersWith(sqliteFile, 'BIGINT', params);
    await folder.add('(1, 10), (2, 20)');
    return folder;
  };
  const warningsOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

  it('gives every row exactly once, however rows arrive within the overlap', async () => {
    const row = fc.tuple(fc.nat(2), fc.option(fc.integer({ min: -3, max: 4 })));
    const arrivals = fc.array(fc.array(row, { maxLength: 4 }), { minLength: 2, maxLength: 4 });
    const property = fc.asyncProperty(arrivals, async (nights) => {
      const folder = await ordersWith(sqliteFile, 'BIGINT', { overlap: 3 });
      let highest = 0;
      for (const steps of nights) {
        const rows = steps.map(([id, step]) => ({ id, changed: step === null ? null : highest + step }));
        for (const { id, changed } of rows) await folder.add(`(${id}, ${changed})`);
        highest = Math.max(highest, ...rows.map(({ changed }) => changed));
        expect(await folder.rows(folder.graph())).to.have.deep.members(rows);
      }
    });
    await fc.assert(property, { seed: 18, numRuns: 12 });
  });

  it('stays where it is in a check, a preview, a dry run and a run that fails', async () => {
    const folder = await orders();
    await folder.check(folder.graph());
    await preview(await loadGraph(folder.at('graph.json')), 'n0', { home: folder.home });
    await folder.night({}, { dryRun: true });
    await folder.fails([...folder.graph(), { id: 'end', action: 'RunToFinishLine', params: { checks: ['false'] } }]);
    expect(await folder.night()).to.eql([1, 2]);
  });

  it('gives the rows to only one of several runs at once', async () => {
    const folder = await orders();
    const [read] = folder.graph();
    folder.write('g.json', {
      nodes: pipeline([read.action, read.params], ['writeCSV', { path: 'log.csv', append: true }]),
    });
    const runs = await Promise.all([1, 2, 3].map(() => folder.cli(['run', 'g.json'])));
    expect(runs.map(({ code }) => code)).to.eql([0, 0, 0]);
    expect(folder.read('log.csv')).to.equal('id,changed\n1,10\n2,20\n');
  });

  it('moves with the commit of a delivery that then fails, and each row arrives once', async () => {
    const [folder, api] = [await orders(), await startApi({ answer: ([{ id }]) => id === 2 && { status: 503 } })];
    const [{ action, params }] = folder.graph();
    const graph = pipeline([action, params], ['writeHTTP', { url: api.url, retries: 0, concurrency: 1 }]);
    expect((await folder.run(graph)).cause).to.equal('delivery');
    await folder.add('(3, 20)');
    api.answer = undefined;
    await folder.succeeds(graph);
    expect(api.accepted).to.eql([1, 2, 3]);
  });

  it('does not move past rows that a Limit would drop', async () => {
    const folder = await orders();
    const [{ action, params }] = folder.graph();
    expect((await folder.fails(pipeline([action, params], ['Limit', { rows: 1 }]))).code).to.equal('limits-new-rows');
  });

  it('says that it has none, that it was renamed, or that the table is behind it', async () => {
    const folder = await orders();
    expect(warningsOf(await folder.succeeds(folder.graph()))).to.eql(['no-cursor']);
    const renamed = [{ ...folder.graph()[0], id: 'read' }];
    const report = await folder.succeeds(renamed);
    expect([warningsOf(report), report.nodes.read.out]).to.eql([[], 0]);
    expect(report.nodes.read.notes).to.include('goes on with what "graph.json#n0" has kept');
    await folder.sql('DELETE FROM orders WHERE id = 2');
    expect(warningsOf(await folder.succeeds(renamed))).to.eql(['cursor-ahead']);
    fs.rmSync(folder.home, { recursive: true });
    expect(warningsOf(await folder.succeeds(renamed))).to.eql(['no-cursor']);
  });

  it('holds for a query that selects the same rows, and is questioned for any other', async () => {
    const folder = await orders();
    await folder.night();
    expect(await folder.night({ query: 'select changed, id, 1 AS one\nfrom orders /* all */ ORDER BY id' })).to.eql([]);
    fs.copyFileSync(folder.database.location, folder.at('other.db'));
    for (const change of [
      { query: 'SELECT *, 1 AS one FROM orders WHERE id > 0' },
      { query: 'SELECT id, id AS changed, 1 AS one FROM orders' },
      { query: 'SELECT *, 1 AS one FROM orders', incremental: 'id' },
      { query: 'SELECT *, 1 AS one FROM orders', connection: 'sqlite:other.db' },
    ]) {
      expect((await folder.fails(folder.graph(change))).code, JSON.stringify(change)).to.equal('changed-source');
    }
  });

  it('is kept for each value of a variable where `state` says so', async () => {
    const folder = await orders({ query: undefined });
    const graph = (state) => ({
      name: 'test',
      variables: { id: 2 },
      nodes: folder
        .graph()
        .map((node) => ({ ...node, params: { ...node.params, query: 'SELECT * FROM orders WHERE id = $id', state } })),
    });
    await folder.succeeds(graph());
    expect((await folder.fails(graph(), { variables: { id: 1 } })).hint).to.include('"state"');
    expect(await folder.rows(graph('order-${id}'))).to.eql([]);
    expect(await folder.rows(graph('order-${id}'), { variables: { id: 1 } })).to.eql([{ id: 1, changed: 10 }]);
  });

  it('refuses at the check what would lose rows, or means nothing', async () => {
    const folder = await orders();
    const codeOf = async (params, ...steps) => {
      const [{ action, params: all }] = folder.graph(params);
      return (await folder.check(pipeline([action, all], ...steps))).diagnostics[0]?.code;
    };
    expect(await codeOf({ query: 'SELECT * FROM orders ORDER BY changed LIMIT 5' })).to.equal('invalid-query');
    expect(await codeOf({ incremental: 'chnaged' })).to.equal('unknown-column');
    expect(await codeOf({ overlap: '1 hour' })).to.equal('bad-parameter');
    expect(await codeOf({ overlap: 0.5 })).to.equal('bad-parameter');
    expect(await codeOf({ overlap: 1, incremental: undefined })).to.equal('conflicting-parameters');
    expect(await codeOf({}, folder.writing({ mode: 'replace' }))).to.equal('replaces-with-new');
    expect(await codeOf({}, ['writeCSV', { path: 'out.csv' }])).to.equal('replaces-with-new');
  });
});

describe('a query in a file', () => {
  it('is run by readSQL and SQL, with its variables', async () => {
    const folder = await projectWith(sqliteFile, FILMS);
    folder.write('sql/films.sql', '-- the later ones\nSELECT id FROM films WHERE id > $least;\n');
    folder.write('sql/twice.sql', 'SELECT id * 2 AS twice FROM f');
    const nodes = pipeline(folder.reading(undefined, { file: 'sql/films.sql' }), [
      'SQL',
      { file: 'sql/twice.sql' },
      { from: { f: 'n0' } },
    ]);
    expect(await folder.rows({ variables: { least: 1 }, nodes })).to.eql([{ twice: 4 }]);
  });

  it('has its mistakes shown in that file', async () => {
    for (const [action, params, extra] of [
      ['readSQL', { connection: 'sqlite::memory:' }, { from: undefined }],
      ['SQL', {}, { from: { t: 'n0' } }],
    ]) {
      for (const word of ['nope', '$nope', '${least}']) {
        const folder = project({ 'q.sql': `SELECT 1 AS a,\n  ${word} AS b` });
        const nodes = pipeline(['InlineTable', { rows: [{ a: 1 }] }], [action, { ...params, file: 'q.sql' }, extra]);
        const [mistake] = (await folder.check({ variables: { least: 1 }, nodes })).diagnostics;
        expect(mistake, `${action} ${word}`).to.include({ file: 'q.sql', line: 2, column: 3 });
      }
    }
  });
});
