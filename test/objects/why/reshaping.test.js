import { expect } from 'chai';
import { node, read, save, whyProject } from './support.js';

const files = { 'names.csv': 'id,a\nx,Rex\ny,Vox\n', 'seats.csv': 'id,b\nz,1\ny,2\nx,364\n' };
const joined = [read('names'), read('seats'), node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'] })];

describe('store why, where rows are matched and reshaped', () => {
  it('credits each side of a Match with its own values', async () => {
    const p = whyProject({
      'left.csv': 'id,a\nx,Le Méliès\ny,Odyssée\nz,Nowhere Else\n',
      'right.csv': 'c,b\nQuite Another,1\nL’ODYSSEE,2\nCinema le Melies,3\n',
    });
    const match = node('same', 'Match', { right: 'right', left: 'left' }, { on: { a: 'c' }, type: 'full' });
    const keyed = node('keyed', 'Calculator', 'same', { columns: { id: 'coalesce(id, b)' } });
    await p.succeeds([read('left'), read('right'), match, keyed, save('keyed')]);
    const found = [];
    for (const words of ['x a', 'x b', 'x id', 'y b', 'z b', '1 a', '1 b']) {
      found.push((await p.linesBehind(...words.split(' '))).join());
    }
    expect(found).to.eql(['left.csv:2', 'right.csv:4', 'left.csv:2', 'right.csv:3', '', '', 'right.csv:2']);
    expect((await p.claim('x', 'b')).steps[0]).to.include({ node: 'same', input: 'right' });
  });

  it("keeps a row's own lines through FindDuplicates, and names none for its entity", async () => {
    const p = whyProject({ 'in.csv': 'id,a\nx,Le Rex\ny,Odyssée\nz,LE REX\n' }, { entity: 'INT' });
    await p.succeeds([read('in'), node('same', 'FindDuplicates', 'in', { by: ['a'], explain: true }), save('same')]);
    expect(await p.linesBehind('z', 'a')).to.eql(['in.csv:4']);
    expect(await p.claim('z', 'entity')).to.deep.include({ origins: [], isComplete: false });
  });

  it('follows the column that each row of an Unpivot took', async () => {
    const p = whyProject(files);
    const keyed = node('keyed', 'Select', 'long', { columns: { id: 'id // name', c: 'value' } });
    await p.succeeds([...joined, node('long', 'Unpivot', 'both', { keep: ['id'] }), keyed, save('keyed')]);
    expect(await p.linesBehind('xa', 'c')).to.eql(['names.csv:2']);
    expect(await p.linesBehind('xb', 'c')).to.eql(['seats.csv:4']);
  });

  it('gives each cell of a Pivot its own count and lines', async () => {
    const p = whyProject({ 'in.csv': 'id,name,value\nx,a,1\ny,b,2\nx,b,3\nx,b,4\n' });
    await p.succeeds([
      read('in'),
      node('wide', 'Pivot', 'in', { by: ['id'], names: 'name', value: 'last(value)' }),
      save('wide'),
    ]);
    expect(await p.linesBehind('x', 'b')).to.eql(['in.csv:4', 'in.csv:5']);
    expect(await p.linesBehind('x', 'id')).to.eql(['in.csv:2']);
    expect(await p.linesBehind('y', 'a')).to.eql([]);
    expect((await p.claim('x', 'a')).steps[0].count).to.equal(1);
  });

  it("follows rows through Window, Validate and Limit, and names no line for a neighbour's value", async () => {
    const p = whyProject(files);
    await p.succeeds([
      ...joined,
      node('beside', 'Window', 'both', { order: ['id DESC'], columns: { c: 'lag(b)' } }),
      node('valid', 'Validate', 'beside', { rules: { named: 'a IS NOT NULL' }, unique: ['id'] }),
      node('few', 'Limit', 'valid', { rows: 1 }),
      save('few'),
    ]);
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:4']);
    expect(await p.claim('x', 'c')).to.deep.include({ origins: [], isComplete: false });
  });

  it('names the line of the graph for a row that stands in it', async () => {
    const p = whyProject();
    await p.succeeds(p.writing('THING', [{ id: 'x', a: 'Rex' }]));
    const [{ file, line }] = (await p.claim('x', 'a')).origins;
    expect(p.read(file).split('\n')[line + 1]).to.contain('Rex');
  });
});
