import fs from 'node:fs';
import { expect } from 'chai';
import { createDatabases } from '../../../src/runtime/databases/index.ts';
import { secretsOf } from '../../../src/runtime/services/secrets.ts';
import { applyDatabaseStep } from '../../support/database-files.js';
import { pipeline, project } from '../../support/project.js';

/** A project with a new database, on which `create` has run `setup`. */
export async function projectWith(create, setup) {
  const folder = project();
  const { connection, database, sql } = await create(folder);
  if (setup) await sql(setup);
  const reading = (query, params) => ['readSQL', { connection, query, ...params }];
  const writing = (params, extra) => ['writeSQL', { connection, table: 'films', mode: 'append', ...params }, extra];
  return {
    ...folder,
    connection,
    database,
    sql,
    reading,
    writing,
    select: (query, params) => folder.rows(pipeline(reading(query, params))),
    /** A graph that writes these rows, which are lines 1, 2… of in.jsonl. */
    loading(rows, params, columns) {
      folder.write('in.jsonl', rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\n'));
      return pipeline(['readJSON', { path: 'in.jsonl', columns }], writing(params));
    },
  };
}

export const rejectsOf = (node) => ({
  id: 'bad',
  action: 'writeJSON',
  from: `${node}.rejects`,
  params: { path: 'bad.json' },
});

/** The database service on its own, with one row for the table `films` staged. */
export async function stagedRow(folder, { patience, secrets = [], run = 'the-run', write } = {}) {
  const setting = {
    run,
    mode: 'run',
    home: folder.home,
    signal: new AbortController().signal,
    secrets: secretsOf(secrets),
    async folder(label) {
      fs.mkdirSync(folder.at('run'), { recursive: true });
      return fs.mkdtempSync(folder.at(`run/${label}`));
    },
  };
  const service = createDatabases(setting, patience);
  const node = { id: 'save', waitsFor: new Set(), upstream: new Set(), setCount() {}, sourceWithoutState() {} };
  const schema = [{ name: 'id', type: { kind: 'INT' } }];
  const { database } = folder;
  const writer = await service
    .forNode(node)
    .write({ database, table: { name: 'films' }, mode: 'append', schema, key: [], ...write });
  await writer.append({ schema, length: 1, columns: [[7]], origins: { file: 'in', lines: [1] } });
  await writer.close();
  return service;
}

export const FILMS = `CREATE TABLE films (id BIGINT PRIMARY KEY, title TEXT NOT NULL, price DECIMAL(6,2) CHECK (price > 0));
  INSERT INTO films VALUES (1, 'Dune', 9.5), (2, 'Heat', NULL)`;

const OLD_FILMS = [
  { id: 1, title: 'Dune', price: 9.5 },
  { id: 2, title: 'Heat', price: null },
];

const ALL_FILMS = 'SELECT * FROM films ORDER BY id';

/** How reading behaves on every engine. */
export function readsAlike(create) {
  it('binds variables as values, and leaves strings, names and comments alone', async () => {
    const folder = await projectWith(create, FILMS);
    const query = `SELECT $who AS who, '$who;' AS "$it" /* $no */ FROM films WHERE id > $least LIMIT $least; -- $no`;
    const graph = { name: 'test', variables: { who: "x'; --", least: 1 }, nodes: pipeline(folder.reading(query)) };
    expect(await folder.rows(graph)).to.deep.equal([{ who: "x'; --", $it: '$who;' }]);
  });

  it('lets a text variable stand beside a number or a date', async () => {
    const folder = await projectWith(
      create,
      "CREATE TABLE t (n INT, day DATE); INSERT INTO t VALUES (10, '2024-02-29')",
    );
    const nodes = pipeline(folder.reading('SELECT n FROM t WHERE n > $least AND day > $since'));
    const variables = { least: '9', since: '2024-01-31' };
    expect(await folder.rows({ name: 'test', variables, nodes })).to.deep.equal([{ n: 10 }]);
  });

  it('fails, and does not end early, when the database does in the middle of a result', async () => {
    const folder = await projectWith(create, FILMS);
    const query = `WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 5000)
      SELECT abs(-9223372036854770808 - n) AS n FROM up`;
    expect((await folder.fails(pipeline(folder.reading(query)))).message).to.match(/overflow|out of range/i);
  });

  it('binds what an earlier node publishes', async () => {
    const folder = await projectWith(create, FILMS);
    const later = [...folder.reading('SELECT title FROM films WHERE id = $n0.out'), { from: undefined, after: ['n0'] }];
    expect(await folder.rows(pipeline(folder.reading(ALL_FILMS), later))).to.deep.equal([{ title: 'Heat' }]);
  });

  it('keeps the order of a result of many batches', async () => {
    const folder = await projectWith(create, FILMS);
    const query = `WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 5000)
      SELECT n FROM up ORDER BY n DESC`;
    const numbers = (await folder.select(query)).map(({ n }) => n);
    expect(numbers).to.deep.equal(Array.from({ length: 5000 }, (_, index) => 5000 - index));
  });

  it('reports a mistake in a query at its place in the graph file', async () => {
    const folder = await projectWith(create, FILMS);
    for (const [query, word] of [
      ["SELECT 'é titel', $who,\n  titel FROM films", 'titel FROM'],
      ['SELECT id FROM flims', 'flims'],
      ['SELECT id FROM films WHERE WHERE', 'WHERE"'],
      ['SELECT $whom', '$whom'],
      ['SELECT $1', '$1'],
      ['SELECT 1; DROP TABLE films', '; DROP'],
      ['DELETE FROM films', 'DELETE'],
    ]) {
      const graph = { name: 'test', variables: { who: 'x' }, nodes: pipeline(folder.reading(query)) };
      const [{ line, column, message }] = (await folder.check(graph)).diagnostics;
      const lines = folder.read('graph.json').split('\n');
      const pointedAt = lines[line - 1].slice(column - 1);
      expect(pointedAt.slice(0, word.length), message).to.equal(word);
    }
  });

  it('lets no query write', async () => {
    const folder = await projectWith(create, FILMS);
    await folder.fails(pipeline(folder.reading('WITH one AS (SELECT 1) DELETE FROM films RETURNING id')));
    expect(await folder.select(ALL_FILMS)).to.deep.equal(OLD_FILMS);
  });

  it('refuses two columns with one name', async () => {
    const folder = await projectWith(create, FILMS);
    const query = 'SELECT a.id, b.id FROM films a, films b WHERE a.id > $n';
    const graph = { name: 'test', variables: { n: 0 }, nodes: pipeline(folder.reading(query)) };
    expect((await folder.check(graph)).diagnostics[0].code).to.equal('duplicate-column');
  });

  it('rejects a value that its declared type would change', async () => {
    const folder = await projectWith(create, FILMS);
    await folder.succeeds([...pipeline(folder.reading(ALL_FILMS, { columns: { price: 'INT' } })), rejectsOf('n0')]);
    const [{ id, _error, _source }] = JSON.parse(folder.read('bad.json'));
    expect(id).to.equal('1');
    expect(_error).to.match(/column "price": "9\.50?" is not a whole number/);
    expect(_source).to.equal(`${folder.database.label}:1`);
  });
}

/** How writing behaves on every engine. */
export function writesAlike(create) {
  it('creates a table from which every value comes back as it went in', async () => {
    const cells = {
      STRING: ['"01000"', '"Joe\'s \\"Bar\\" \\\\ é😀\\n"', '""'],
      INT: ['9007199254740993', '-9223372036854775808', '0'],
      DOUBLE: ['4.0', '0.30000000000000004', create.lacksInfinity ? '1.0E308' : '"Infinity"'],
      'DECIMAL(6,2)': ['19.90', '-0.01', '5.00'],
      'DECIMAL(38,10)': ['1234567890123456789012345678.0123456789', '0.0000000000', '-1.0000000001'],
      BOOLEAN: ['true', 'false', 'true'],
      DATE: ['"2024-02-29"', '"0001-01-01"', '"9999-12-31"'],
      TIMESTAMP: ['"2024-02-29T13:05:09.000001Z"', '"1800-01-01T00:00:00Z"', '"1970-01-01T00:00:00Z"'],
      BINARY: ['"AP8="', '""', '"dA=="'],
      JSON: ['{"a":[4.0,123456789012345678901234567890]}', '"7"', '4.0'],
      'ARRAY<STRING>': ['["a,\\"b\\\\",null,"NULL"]', '[]', '[""]'],
      'ARRAY<STRUCT<a: INT>>': ['[{"a":1}]', '[]', '[null]'],
    };
    const names = Object.keys(cells).map((_, index) => `c${index}`);
    const lines = [0, 1, 2, 3].map(
      (row) => `{${Object.values(cells).map((values, at) => `"c${at}":${values[row] ?? null}`)}}`,
    );
    const columns = Object.fromEntries(Object.keys(cells).map((type, index) => [names[index], type]));
    const folder = await projectWith(create);
    await folder.succeeds(folder.loading(lines, {}, columns));
    await folder.succeeds(pipeline(folder.reading('SELECT * FROM films'), ['writeJSON', { path: 'out.jsonl' }]));
    expect(folder.read('out.jsonl').trim().split('\n')).to.deep.equal(lines);
  });

  it('keeps the names of a table and its columns as text', async () => {
    const folder = await projectWith(create, FILMS);
    const row = { 'a"; DROP TABLE films; --': 1, "it's $1 ?": 2, select: 3 };
    for (let time = 0; time < 2; time++) await folder.succeeds(folder.loading([row], { table: 'My "odd\' one' }));
    const name = create.quote?.('My "odd\' one') ?? '"My ""odd\' one"';
    expect(await folder.select(`SELECT * FROM ${name}`)).to.deep.equal([row, row]);
  });

  it('upserts, leaving the columns that it does not bring', async () => {
    const folder = await projectWith(create, FILMS);
    const rows = [
      { ID: '3', title: 'Alien' },
      { ID: '1', title: 'Dune II' },
    ];
    const { n1 } = (await folder.succeeds(folder.loading(rows, { mode: 'upsert', key: ['id'] }))).nodes;
    expect(n1.counts).to.include({ inserted: 1, updated: 1, removed: 0 });
    expect(await folder.select(ALL_FILMS)).to.deep.equal([
      { id: 1, title: 'Dune II', price: 9.5 },
      OLD_FILMS[1],
      { id: 3, title: 'Alien', price: null },
    ]);
  });

  it('names both rows that have one key', async () => {
    const folder = await projectWith(create, FILMS);
    const rows = [1, 5, 1].map((id) => ({ id, title: 'x' }));
    const { message } = await folder.fails(folder.loading(rows, { mode: 'upsert', key: 'id' }));
    expect(message).to.include('in.jsonl:3 ("id" = 1) has the same key as in.jsonl:1');
  });

  it('replaces the rows, but not by nothing or by what rejects have left', async () => {
    const folder = await projectWith(create, FILMS);
    const columns = { id: 'INT', title: 'STRING' };
    const replace = { mode: 'replace' };
    const partly = (params) => [...folder.loading([{ id: 1, title: 'Up' }, '{'], params), rejectsOf('n0')];
    expect((await folder.fails(folder.loading([], replace, columns))).message).to.include('brought no rows');
    expect((await folder.fails(partly(replace))).message).to.include('1 row was rejected');
    expect(await folder.select(ALL_FILMS)).to.deep.equal(OLD_FILMS);
    const { n1 } = (await folder.succeeds(partly({ ...replace, force: true }))).nodes;
    expect(n1.counts).to.include({ inserted: 1, removed: 2 });
    expect(await folder.select(ALL_FILMS)).to.deep.equal([{ id: 1, title: 'Up', price: null }]);
  });

  it('names the row that breaks a constraint, and changes neither table nor file', async () => {
    const folder = await projectWith(create, FILMS);
    const rows = Array.from({ length: 3000 }, (_, index) => ({ id: index + 10, title: 'x', price: 1 }));
    for (const [mode, fault] of [
      ['replace', { price: -1 }],
      ['append', { id: 2 }],
    ]) {
      const graph = folder.loading(rows.with(2500, { ...rows[2500], ...fault }), { mode });
      const { message } = await folder.fails([
        ...graph,
        { id: 'copy', action: 'writeJSON', from: 'n1', params: { path: 'copy.json' } },
      ]);
      expect(message).to.include('node "n1": table "films" refuses in.jsonl:2501');
      expect(folder.exists('copy.json')).to.equal(false);
      expect(await folder.select(ALL_FILMS)).to.deep.equal(OLD_FILMS);
    }
  });

  it('rejects values that a column would round or refuse', async () => {
    const folder = await projectWith(create, FILMS);
    const rows = [
      { id: '3', title: 'Alien', price: 0.1 + 0.2 },
      { id: 'four', title: 'Up', price: 1 },
      { id: '5', title: null, price: 1 },
      { id: '6', title: 'Jaws', price: 1.005 },
      { id: '7', title: '\ud83d', price: 1 },
    ];
    await folder.succeeds([...folder.loading(rows), rejectsOf('n1')]);
    const columns = JSON.parse(folder.read('bad.json')).map(({ _error }) => /column "(\w+)"/.exec(_error)[1]);
    expect(columns).to.deep.equal(['id', 'title', 'price', 'title']);
    expect(await folder.select(ALL_FILMS)).to.deep.equal([...OLD_FILMS, { id: 3, title: 'Alien', price: 0.3 }]);
  });

  it('finds at the check what the table cannot take', async () => {
    const folder = await projectWith(create, FILMS);
    const codes = async (...args) => (await folder.check(folder.loading(...args))).diagnostics.map(({ code }) => code);
    expect(await codes([{ id: [1], titel: 'x' }])).to.have.members([
      'type-mismatch',
      'unknown-column',
      'missing-column',
    ]);
    expect(await codes([{ name: 1, NAME: 2 }], { table: 'other' })).to.deep.equal(['duplicate-column']);
    expect(await codes([{ id: 1 }], { mode: 'upsert' })).to.deep.equal(['missing-parameter']);
  });

  it('fills a table before those that refer to it, and names a link to nothing', async () => {
    const folder = await projectWith(create, `${FILMS}; CREATE TABLE shows (film BIGINT REFERENCES films (id))`);
    expect((await folder.fails(folder.loading([{ film: 1 }, { film: 3 }], { table: 'shows' }))).message).to.include(
      ':2',
    );
    folder.write('film.json', { id: 3, title: 'Alien' });
    const film = ['readJSON', { path: 'film.json' }, { from: undefined, after: ['n1'] }];
    await folder.succeeds(
      pipeline(['readJSON', { path: 'in.jsonl' }], folder.writing({ table: 'shows' }), film, folder.writing()),
    );
    expect(await folder.select('SELECT * FROM shows')).to.deep.equal([{ film: 1 }, { film: 3 }]);
  });

  it('counts in a dry run, and changes nothing', async () => {
    const folder = await projectWith(create, FILMS);
    const { n1 } = (
      await folder.succeeds(folder.loading([{ id: 3, title: 'x' }], { mode: 'replace' }), { dryRun: true })
    ).nodes;
    expect(n1.counts).to.include({ inserted: 1, removed: 2 });
    expect(await folder.select(ALL_FILMS)).to.deep.equal(OLD_FILMS);
  });

  it('appends once, however often its step is applied and whether or not the run lived', async () => {
    for (const setup of [undefined, 'CREATE TABLE films (id BIGINT)']) {
      for (const lives of [true, false]) {
        const folder = await projectWith(create, setup);
        const service = await stagedRow(folder);
        const [step] = JSON.parse(JSON.stringify(await service.participant.validate()));
        if (!lives) await service.close(false);
        for (let time = 0; time < 2; time++) await applyDatabaseStep(step, folder.home);
        await service.close(true);
        expect(await folder.select('SELECT * FROM films')).to.deep.equal([{ id: 7 }]);
      }
    }
  });
}
