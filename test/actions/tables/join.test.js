import assert from 'node:assert/strict';
import { expect } from 'chai';
import { project } from '../../support/project.js';
import { csvOf, mistakesOf } from './graphs.js';

const joined = (params) => ({ id: 'join', action: 'Join', from: { left: 'a', right: 'b' }, params });
const inlineJoin = (left, right, params) => [
  { id: 'a', action: 'InlineTable', params: { rows: left } },
  { id: 'b', action: 'InlineTable', params: { rows: right } },
  joined(params),
];
const csvJoin = (params, left, right) => [
  { id: 'a', action: 'readCSV', params: { path: 'a.csv', columns: left } },
  { id: 'b', action: 'readCSV', params: { path: 'b.csv', columns: right } },
  joined(params),
];
const valuesOf = (rows) => rows.map(Object.values);

describe('Join', () => {
  const files = { 'a.csv': 'id,l\n2,a\n,b\n1,c\n007,d\n', 'b.csv': 'r,id\nw,1\nx,7\ny,2\nz,1\nv,\n' };
  const rowsOf = async (type, port) => valuesOf(await project(files).rows(csvJoin({ on: ['id'], type }), { port }));
  const lines = (rows) => rows.map((row) => row.join()).join(' ');

  it('keeps the left order, then the right, and never matches NULL', async () => {
    expect(lines(await rowsOf('inner'))).to.equal('2,a,y 1,c,w 1,c,z');
    expect(lines(await rowsOf('left'))).to.equal('2,a,y ,b, 1,c,w 1,c,z 007,d,');
    expect(lines(await rowsOf('full'))).to.equal('2,a,y ,b, 1,c,w 1,c,z 007,d, 7,,x ,,v');
  });

  it('sends rows without a partner to their ports, and counts them when nothing is connected', async () => {
    expect(lines(await rowsOf('inner', 'join.unmatchedLeft'))).to.equal(',b 007,d');
    expect(lines(await rowsOf('left', 'join.unmatchedRight'))).to.equal('x,7 v,');
    const { join } = (await project(files).succeeds(csvJoin({ on: ['id'] }))).nodes;
    expect(join).to.deep.include({ in: 9, out: 3, notes: ['left rows with more than one partner: 1'] });
    expect(join.counts).to.eql({ unmatchedLeft: 2, unmatchedRight: 2 });
  });

  it('names the key and both its lines when `expect` does not hold', async () => {
    const error = await project(files).fails(csvJoin({ on: ['id'], expect: 'many-to-one' }));
    expect(error.message).to.contain('the right input has id "1" at b.csv:2 and b.csv:5');
    await project(files).succeeds(csvJoin({ on: ['id'], expect: 'one-to-many' }));
  });

  it('lets a later bad row name the line of either side', async () => {
    const failing = (text) => [
      ...csvJoin({ on: ['id'], type: 'full' }),
      {
        id: 'cast',
        action: 'Select',
        from: 'join',
        params: { columns: { n: `CAST(IF(r = '${text}', r, '1') AS INT)` } },
      },
    ];
    expect((await project(files).fails(failing('z'))).message).to.contain('a.csv:4');
    expect((await project(files).fails(failing('x'))).message).to.contain('b.csv:3');
  });

  it('matches numbers of different types by their exact value', async () => {
    const folder = project({
      'a.csv': 'x\n100\n9007199254740993\n0\n',
      'b.csv': 'y,n\n9007199254740992,a\n100.0,b\n0,c\n',
    });
    for (const y of ['DOUBLE', 'DECIMAL(20,2)']) {
      const rows = await folder.rows(csvJoin({ on: { x: 'y' } }, { x: 'INT' }, { y }));
      expect(rows.map(({ n }) => n)).to.eql(['b', 'c']);
    }
  });

  it('matches a date with its midnight, and nested values by content', async () => {
    const folder = project({ 'a.csv': 'x\n2024-02-29\n', 'b.csv': 'y\n2024-02-29 00:00:01\n2024-02-29 00:00:00\n' });
    const rows = await folder.rows(csvJoin({ on: { x: 'y' } }, { x: 'DATE' }, { y: 'TIMESTAMP' }));
    expect(rows).to.eql([{ x: '2024-02-29', y: '2024-02-29T00:00:00Z' }]);
    const nested = inlineJoin([{ k: ['a', 'b'] }, { k: ['a,b'] }], [{ k: ['a,b'], n: 1 }], { on: ['k'] });
    expect(await project().rows(nested)).to.eql([{ k: ['a,b'], n: 1 }]);
  });

  it('refuses to match text with numbers', async () => {
    const [mistake] = await mistakesOf(inlineJoin([{ a: '007' }], [{ b: 7 }], { on: { a: 'b' } }));
    expect(mistake.message).to.equal('"a" on the left is STRING and "b" on the right is INT');
  });

  it('asks for a prefix where other columns clash', async () => {
    const sides = [[{ id: 1, name: 'l' }], [{ id: 1, name: 'r' }]];
    const [mistake] = await mistakesOf(inlineJoin(...sides, { on: ['id'] }));
    expect(mistake.hint).to.contain('"prefix"');
    const rows = await project().rows(inlineJoin(...sides, { on: ['id'], prefix: 'r_' }));
    expect(rows).to.eql([{ id: 1, name: 'l', r_name: 'r' }]);
  });

  it('agrees with nested loops on two keys across many batches', async () => {
    const folder = project({
      'a.csv': csvOf('p,q,l,unused', 12_000, (n) => `${n % 50},${n % 7},${n},x`),
      'b.csv': csvOf('q,p,r,spare', 600, (n) => `${n % 9},${n % 40},${n},y`),
    });
    const expected = [];
    for (let l = 0; l < 12_000; l++) {
      for (let r = 0; r < 600; r++) if (l % 50 === r % 40 && l % 7 === r % 9) expected.push({ l: `${l}`, r: `${r}` });
    }
    const select = { id: 'pairs', action: 'Select', from: 'join', params: { columns: ['l', 'r'] } };
    assert.deepEqual(await folder.rows([...csvJoin({ on: ['p', 'q'] }), select]), expected);
  });
});
