import fs from 'node:fs';
import { expect } from 'chai';
import { project } from '../../../support/project.js';
import { labelsOf } from '../reshape.js';
import { finding, matching, pairsOf } from './lists.js';

const NAMES = { a: 'Marta Lindqvist', b: 'Omar Haddad', c: 'Yuki Tanabe', d: 'Pedro Quiroga' };
/** `a1` and `a2` are the same person. */
const rowsOf = (ids) => ids.split(' ').map((id) => ({ id, name: NAMES[id[0]] }));
const graphOf = (ids, params) => finding(rowsOf(ids), { by: ['name'], key: 'id', ...params });
const numbers = async (p, ids, params, options) =>
  (await p.rows(graphOf(ids, params), options)).map((row) => row.entity);
const said = (...lines) => ({ 'said.csv': ['left,right,same', ...lines, ''].join('\n') });
const decided = { decisions: 'said.csv' };

describe('FindDuplicates', () => {
  it('keeps every row in its order, and numbers the entities as they appear', async () => {
    const nodes = finding(rowsOf('b1 a1 b2 c1 a2'), { by: ['name'], column: 'person' });
    const rows = await project().rows(nodes);
    expect(rows.map(({ id, person }) => id + person).join(' ')).to.equal('b11 a12 b21 c13 a22');
    expect((await project().succeeds(nodes)).nodes.find.counts).to.include({ duplicates: 2 });
  });

  it('takes no rows, or one', async () => {
    const [table, find] = graphOf('a1');
    const none = { id: 'none', action: 'Filter', from: 'rows', params: { where: 'false' } };
    expect(await project().rows([table, none, { ...find, from: 'none' }])).to.eql([]);
    expect(await numbers(project(), 'a1')).to.eql([1]);
  });

  it('joins only rows whose "equal" columns are equal, and not NULL', async () => {
    const rows = ['FR', 'SE', 'FR', null, null].map((country) => ({ name: NAMES.a, country }));
    const found = await project().rows(finding(rows, { by: ['name'], equal: ['country'] }));
    expect(found.map(({ entity }) => entity)).to.eql([1, 2, 1, 3, 4]);
  });

  it('explains why a row is in its entity, with the labels of the row that it shows', async () => {
    const rows = [
      { name: 'Marta Lindqvist', _marking: 'PUBLIC' },
      { name: 'Omar Haddad', _marking: 'PUBLIC' },
      { name: 'Martha Lindqvist', _marking: 'HR' },
    ];
    const nodes = finding(rows, { by: ['name'], explain: true });
    const [first, second] = await project().rows(nodes);
    expect(first._evidence[0]).to.include({ left: 'Marta Lindqvist', right: 'Martha Lindqvist' });
    expect(second).to.include({ _score: null, _evidence: null });
    expect(await labelsOf(nodes)).to.eql(['HR', '', 'HR']);
    expect(await labelsOf(finding(rows, { by: ['name'] }))).to.eql(['', '', 'HR']);
  });

  it('sends a pair that misses the threshold narrowly to review', async () => {
    const rows = [...rowsOf('a1 b1 c1'), { id: 'a2', name: 'Martha Lindquist' }];
    const nodes = finding(rows, { by: ['name'], key: 'id', threshold: 1 });
    const review = await project().rows(nodes, { port: 'find.review' });
    expect(review.map(({ left, right, matched }) => [left, right, matched])).to.eql([['a1', 'a2', false]]);
  });
});

describe('entity numbers with a key', () => {
  it('last from run to run, through new rows, a new order and an absence', async () => {
    const p = project();
    expect(await numbers(p, 'a1 b1 c1')).to.eql([1, 2, 3]);
    expect(await numbers(p, 'd1 c2 c1 a1')).to.eql([4, 3, 3, 1]);
    expect(await numbers(p, 'c2 b1')).to.eql([3, 2]);
  });

  it('keep the older where two entities merge, and go with the larger part of a split', async () => {
    const p = project(said());
    expect(await numbers(p, 'a1 b1 b2', decided)).to.eql([1, 2, 2]);
    p.write('said.csv', said('b1,a1,yes')['said.csv']);
    expect(await numbers(p, 'a1 b1 b2', decided)).to.eql([1, 1, 1]);
    p.write('said.csv', said()['said.csv']);
    expect(await numbers(p, 'a1 b1 b2', decided)).to.eql([3, 1, 1]);
  });

  it('change only at the finish line', async () => {
    const p = project();
    const failing = { id: 'fail', action: 'Calculator', from: 'find', params: { columns: { x: 'CAST(name AS INT)' } } };
    await p.fails([...graphOf('a1 b1'), failing]);
    await p.succeeds(graphOf('c1'), { dryRun: true });
    expect(await numbers(p, 'd1 b1')).to.eql([1, 2]);
  });

  it('are shared by the name in "state", though not with another kind of node', async () => {
    const p = project();
    await numbers(p, 'a1 b1', { state: 'people' });
    const [table, find] = graphOf('b1', { state: 'people' });
    expect((await p.rows([table, { ...find, id: 'other' }]))[0].entity).to.equal(2);
    await p.succeeds([table, { ...find, action: 'InsertKey', params: { column: 'n', by: 'id', state: 'keys' } }]);
    expect((await p.fails(graphOf('a1', { state: 'keys' }))).code).to.equal('state-format');
  });

  it('keep no secret in the home folder', async () => {
    process.env.MATCH_TEST_TOKEN = 'a-very-secret-key';
    const p = project();
    const graph = (ids) => ({ variables: { token: { env: 'MATCH_TEST_TOKEN' } }, nodes: graphOf(ids) });
    try {
      await p.succeeds(graph('b1 a-very-secret-key'));
      expect((await p.rows(graph('a-very-secret-key')))[0].entity).to.equal(2);
    } finally {
      delete process.env.MATCH_TEST_TOKEN;
    }
    const files = fs.readdirSync(p.home, { recursive: true }).map((name) => `${p.home}/${name}`);
    const texts = files.filter((file) => fs.statSync(file).isFile()).map((file) => fs.readFileSync(file, 'utf8'));
    expect(texts.join()).to.contain('0:b1').and.not.contain('very-secret');
  });

  it('are given by Match to pairs and to single rows, and stay when a row finds its partner', async () => {
    const p = project();
    const params = { on: ['name'], type: 'full', key: { left: 'id', right: 'id' }, column: 'n', state: 'both' };
    const numbered = async (left, right) =>
      (await p.rows(matching(rowsOf(left), rowsOf(right), params))).map(({ id, r_id, n }) => `${id} ${r_id} ${n}`);
    expect(await numbered('a1 b1', 'c1 b1')).to.eql(['a1 null 1', 'b1 b1 2', 'null c1 3']);
    expect(await numbered('c7 d1 a1', 'c1 b1')).to.eql(['c7 c1 3', 'd1 null 4', 'a1 null 1', 'null b1 2']);
  });

  it('need a key of its own in every row', async () => {
    expect((await project().fails(graphOf('a1 b1 a1'))).message).to.match(/the key id is "a1" at .*:\d+ and .*:\d+/);
    const rows = [...rowsOf('a1'), { id: null, name: 'Nobody' }];
    expect((await project().fails(finding(rows, { by: ['name'], key: 'id' }))).code).to.equal('missing-key');
  });
});

describe('decisions', () => {
  const matched = (lines, params) => [
    project(said(...lines)),
    matching(rowsOf('a1 b1'), rowsOf('a2 b2 c2'), { on: ['name'], key: 'id', ...decided, ...params }),
  ];

  it('overrule the model in Match, both ways', async () => {
    const [p, nodes] = matched(['a1,c2,yes', 'b1,b2,No', 'a1,a2,']);
    const rows = await p.rows(nodes);
    expect(pairsOf(rows)).to.eql([['a1', 'c2']]);
    expect(rows[0]._score).to.equal(1);
  });

  it('keep two rows apart even where a third is like both', async () => {
    const [first, second, third] = await numbers(project(said('a1,a3,no')), 'a1 a2 a3', decided);
    expect(first).not.to.equal(third);
    expect(second).to.be.oneOf([first, third]);
  });

  it('may come from a spreadsheet, with other columns', async () => {
    const p = project({ 'said.csv': '\ufeffSame;note;left;right\r\nTRUE;"asked; sure";a1;b1\r\n' });
    expect(await numbers(p, 'a1 b1', decided)).to.eql([1, 1]);
  });

  it('may have spaces around their cells, blank lines and any line end', async () => {
    for (const text of ['left, right, same\r  \ra1, b1, yes\r', 'note\tleft\tright\tsame\n\ta1 \tb1\tyes\n']) {
      expect(await numbers(project({ 'said.csv': text }), 'a1 b1', decided), text).to.eql([1, 1]);
    }
  });

  it('fail the run where a spreadsheet has taken a key for a number', async () => {
    const rows = ['007', '8', '123456789012'].map((id) => ({ id, name: 'Rex' }));
    for (const key of ['7', '8.0', '1.23457E+11']) {
      const error = await project(said(`${key},8,no`)).fails(finding(rows, { by: ['name'], key: 'id', ...decided }));
      expect(error.message).to.contain(`the key "${key}" at said.csv:2`);
    }
  });

  it('are counted in the summary where no row has their keys', async () => {
    const report = await project(said('a1,gone,yes')).succeeds(graphOf('a1 b1', decided));
    expect(report.nodes.find.notes).to.include('decisions on keys that no row has: 1, the first at said.csv:2');
  });

  it('fail the check where the file is missing or unclear', async () => {
    const errorOf = async (files) => (await project(files).check(graphOf('a1 b1', decided))).diagnostics[0];
    expect((await errorOf({})).hint).to.contain('left,right,same');
    expect((await errorOf({ 'said.csv': 'a,b,c\n' })).message).to.contain('no column "left"');
    expect((await errorOf(said('a1,b1,maybe'))).message).to.equal('"same" is "maybe" at said.csv:2');
    expect((await errorOf(said('a1,b1,yes', 'b1,a1,no'))).message).to.contain('said.csv:2 and said.csv:3 disagree');
  });

  it('fail the run where they cannot all be followed', async () => {
    const error = await project(said('a1,b1,yes', 'b1,c1,yes', 'a1,c1,no')).fails(graphOf('a1 b1 c1', decided));
    expect(error.message).to.contain('said.csv:4 says that "a1" is not "c1"');
    const lines = ['a1,a2,yes', 'a1,c2,yes'];
    const [p, nodes] = matched(lines);
    expect((await p.fails(nodes)).message).to.contain('give the left row "a1" two partners');
    expect(await p.rows(matched(lines, { partners: 'one-to-many' })[1])).to.have.length(3);
  });
});
