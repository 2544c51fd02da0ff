import { expect } from 'chai';
import { pipeline } from '../../support/project.js';
import { FILMS, projectWith, rejectsOf } from './engine.js';

const SHOWS = `${FILMS}; CREATE TABLE shows (id BIGINT PRIMARY KEY, film BIGINT REFERENCES films (id));
  INSERT INTO shows VALUES (10, 1)`;

const idsIn = async (folder, table = 'films') =>
  (await folder.select(`SELECT id FROM ${table} ORDER BY id`)).map(({ id }) => id);

/** Two nodes that write these rows. */
const writing = (folder, id, rows, params, extra) => [
  { id: `${id}_rows`, action: 'InlineTable', params: { rows } },
  { id, action: 'writeSQL', from: `${id}_rows`, params: folder.writing({ key: 'id', ...params })[1], ...extra },
];

/** How `remove` behaves on every engine. */
export function removesAlike(create) {
  const remove = { mode: 'remove', key: 'id' };

  it('removes by key, whatever else the input has, and counts what was there', async () => {
    const folder = await projectWith(create, FILMS);
    const graph = folder.loading(
      [1, 1, 7].map((id) => ({ why: 'gone', id: String(id) })),
      remove,
    );
    expect((await folder.succeeds(graph, { dryRun: true })).nodes.n1.counts.removed).to.equal(1);
    expect(await idsIn(folder)).to.eql([1, 2]);
    expect((await folder.succeeds(graph)).nodes.n1).to.deep.include({ out: 3 });
    expect(await idsIn(folder)).to.eql([2]);
  });

  it('removes by a key of several columns, and by no other spelling of it', async () => {
    const folder = await projectWith(
      create,
      "CREATE TABLE films (id BIGINT, a VARCHAR(9), b INT); INSERT INTO films VALUES (1, 'x', 1), (2, 'x', 2), (3, 'y', 1), (4, 'x', NULL)",
    );
    const byBoth = { mode: 'remove', key: ['b', 'a'] };
    await folder.run(folder.loading([{ a: 'Y', b: 1 }], byBoth));
    await folder.succeeds(folder.loading([{ a: 'x', b: 1 }], byBoth));
    expect(await idsIn(folder)).to.eql([2, 3, 4]);
  });

  it('removes nothing without a key, from a missing table, by NULL or past maxRemoved', async () => {
    const folder = await projectWith(create, FILMS);
    const codeOf = async (rows, params) => (await folder.fails(folder.loading(rows, { ...remove, ...params }))).code;
    expect(await codeOf([{ id: 1 }], { key: undefined })).to.equal('missing-parameter');
    expect(await codeOf([{ id: 1 }], { table: 'flims' })).to.equal('missing-table');
    const { diagnostics } = await folder.check(folder.loading([{ id: 1 }], { ...remove, table: 'flims' }));
    expect(diagnostics.map(({ code }) => code)).to.eql(['missing-table']);
    expect(await codeOf([{ id: 1 }, { id: null }])).to.equal('bad-row');
    for (const maxRemoved of [1, '60%'])
      expect(await codeOf([{ id: 1 }, { id: 2 }], { maxRemoved })).to.equal('unsafe-remove');
    expect(await idsIn(folder)).to.eql([1, 2]);
    await folder.succeeds(folder.loading([{ id: 1 }], { ...remove, maxRemoved: '50%' }));
  });

  it('takes a row that another refers to for a bad row', async () => {
    const folder = await projectWith(create, SHOWS);
    const graph = folder.loading([{ id: 2 }, { id: 1 }], remove);
    expect((await folder.fails(graph)).message).to.include('refuses in.jsonl:2');
    await folder.succeeds([...graph, rejectsOf('n1')]);
    expect(JSON.parse(folder.read('bad.json')).map(({ id }) => id)).to.eql([1]);
    expect(await idsIn(folder)).to.eql([1]);
  });

  if (!create.seesOldLinks) {
    it('removes the rows that refer to a row before it', async () => {
      const folder = await projectWith(create, SHOWS);
      await folder.succeeds([
        ...writing(folder, 'a', [{ id: 1 }], remove),
        ...writing(folder, 'b', [{ id: 10 }], { ...remove, table: 'shows' }),
      ]);
      expect([await idsIn(folder), await idsIn(folder, 'shows')]).to.eql([[2], []]);
    });
  }

  it('asks which comes last where one node writes a key and another removes it', async () => {
    const folder = await projectWith(create);
    const graph = (afterRemoval, afterUpsert, id = 1) => [
      ...writing(folder, 'a', [{ id }], remove, afterRemoval),
      ...writing(folder, 'b', [{ id: 1 }, { id: 2 }], { mode: 'upsert' }, afterUpsert),
    ];
    await folder.succeeds(graph({}, {}, 9));
    expect((await folder.fails(graph())).code).to.equal('contested-key');
    await folder.succeeds(graph({ after: ['b'] }));
    expect(await idsIn(folder)).to.eql([2]);
    await folder.succeeds(graph({}, { after: ['a'] }));
    expect(await idsIn(folder)).to.eql([1, 2]);
  });
}

/** How `newColumns` behaves on every engine. */
export function addsColumnsAlike(create) {
  const adding = { mode: 'upsert', key: 'id', newColumns: 'add' };
  const columnsIn = async (folder) => Object.keys((await folder.select('SELECT * FROM films'))[0]);
  const OLD = ['id', 'title', 'price'];

  for (const mode of ['append', 'upsert', 'replace']) {
    it(`adds columns with their types for ${mode}, and in a dry run only says so`, async () => {
      const folder = await projectWith(create, FILMS);
      const row = { 'the "note"': '007', id: 3, title: 'Up', seen: '2024-02-29T13:05:09.000001Z' };
      const graph = folder.loading([row], { ...adding, mode }, { seen: 'TIMESTAMP' });
      const { n1 } = (await folder.succeeds(graph, { dryRun: true })).nodes;
      expect(n1.notes).to.include('new column "seen" (TIMESTAMP) for table "films"');
      expect(n1.counts.inserted).to.equal(1);
      expect(await columnsIn(folder)).to.eql(OLD);
      await folder.succeeds(graph);
      expect(await folder.select('SELECT * FROM films WHERE id = 3')).to.eql([{ ...row, price: null }]);
    });
  }

  it('adds no column in a run that fails', async () => {
    const folder = await projectWith(create, FILMS);
    const rows = [
      { id: 1, price: 2, note: 'a' },
      { id: 2, price: -1, note: 'b' },
    ];
    expect((await folder.fails(folder.loading(rows, adding))).message).to.include('refuses in.jsonl:2');
    const stop = { id: 'end', action: 'RunToFinishLine', params: { checks: ['false'] } };
    await folder.fails([...folder.loading([rows[0]], adding), stop]);
    expect(await columnsIn(folder)).to.eql(OLD);
    await folder.succeeds([...folder.loading(rows, adding), rejectsOf('n1')]);
    expect(await folder.select('SELECT note FROM films ORDER BY id')).to.eql([{ note: 'a' }, { note: null }]);
  });

  it('adds a column to the table that it has read', async () => {
    const folder = await projectWith(create, FILMS);
    await folder.succeeds(pipeline(folder.reading('SELECT id, id * 2 AS twice FROM films'), folder.writing(adding)));
    expect(await folder.select('SELECT twice FROM films ORDER BY id')).to.eql([{ twice: 2 }, { twice: 4 }]);
  });

  it('adds no column unasked, as a key, or in two types', async () => {
    const folder = await projectWith(create, FILMS);
    const row = { id: 1, note: 'a' };
    expect((await folder.fails(folder.loading([row], { mode: 'upsert', key: 'id' }))).hint).to.include('newColumns');
    expect((await folder.fails(folder.loading([row], { ...adding, key: 'note' }))).code).to.equal('unknown-column');
    const both = (note) => [...writing(folder, 'a', [row], adding), ...writing(folder, 'b', [{ id: 2, note }], adding)];
    expect((await folder.fails(both(1.5))).message).to.include('different types');
    await folder.succeeds(both('b'));
    expect(await folder.select('SELECT note FROM films ORDER BY id')).to.eql([{ note: 'a' }, { note: 'b' }]);
  });
}
