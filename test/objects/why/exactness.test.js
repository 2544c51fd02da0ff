import { expect } from 'chai';
import { useServers } from '../../support/server.js';
import { node, read, save, whyProject } from './support.js';

const files = { 'names.csv': 'id,a\nx,Rex\ny,Vox\n', 'seats.csv': 'id,b\nz,1\ny,2\nx,364\n' };
const joined = [read('names'), read('seats'), node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'] })];

describe('store why tells no more than is so', () => {
  const serve = useServers();

  it('names only the field that is taken from the entry of a lookup', async () => {
    const p = whyProject(files);
    const table = node('table', 'Lookup', 'both', { key: 'id', return: ['a', 'b'] });
    const columns = { a: "LOOKUP('table', 'x').a", b: "lookup('table', 'x').B", c: "to_json(LOOKUP('table', 'x'))" };
    await p.succeeds([...joined, table, node('made', 'Calculator', 'names', { columns }, ['table']), save('made')]);
    expect(await p.linesBehind('y', 'a')).to.eql(['names.csv:2']);
    expect(await p.linesBehind('y', 'b')).to.eql(['seats.csv:4']);
    expect(await p.linesBehind('y', 'c')).to.eql(['names.csv:2', 'seats.csv:4']);
  });

  it('names for each of two lookups of one table the field that is taken from its entry', async () => {
    const p = whyProject(files);
    const table = node('table', 'Lookup', 'both', { key: 'id', return: ['a', 'b'] });
    const columns = {
      a: "LOOKUP('table', 'x').a // LOOKUP('table', 'y').b",
      entry: "LOOKUP('table', 'x')",
      b: 'entry.b',
      c: "named_struct('p', LOOKUP('table', 'x').a, 'q', LOOKUP('table', 'y')).q.b",
    };
    await p.succeeds([...joined, table, node('made', 'Calculator', 'names', { columns }, ['table']), save('made')]);
    expect(await p.linesBehind('y', 'a')).to.eql(['names.csv:2', 'seats.csv:3']);
    expect(await p.linesBehind('y', 'b')).to.eql(['seats.csv:4']);
    expect(await p.linesBehind('y', 'c')).to.eql(['seats.csv:3']);
  });

  it('names only what a field of a STRUCT column was made of', async () => {
    const p = whyProject(files, { d: 'STRING', e: 'STRING', f: 'STRING' });
    const made = { s: "named_struct('name', a, 'more', struct(b, both.a))" };
    const columns = {
      id: 'id',
      a: 'r.name',
      b: "r['more'].b",
      c: 'r.more.a',
      d: 'to_json(r)',
      e: 'r.name // r.MORE.b',
      f: 'to_json(r.more)',
    };
    await p.succeeds([
      ...joined,
      node('made', 'Calculator', 'both', { columns: made }),
      node('renamed', 'Select', 'made', { columns: { id: 'id', r: 's' } }),
      node('sorted', 'Sort', 'renamed', { by: ['id'] }),
      node('taken', 'Select', 'sorted', { columns }),
      save('taken'),
    ]);
    const found = [];
    for (const property of 'abcdef') found.push((await p.linesBehind('x', property)).join());
    const [name, seats] = ['names.csv:2', 'seats.csv:4'];
    expect(found).to.eql([name, seats, name, ...Array(3).fill(`${name},${seats}`)]);
  });

  it('has no step for a Select that keeps a column as it is, and one for a new name', async () => {
    const p = whyProject(files);
    const picked = node('picked', 'Select', 'names', { columns: { id: 'id', a: 'a', b: 'a' } });
    await p.succeeds([read('names'), picked, save('picked')]);
    const nodesBehind = async (property) => (await p.claim('x', property)).steps.map((step) => step.node);
    expect([await nodesBehind('a'), await nodesBehind('b')]).to.eql([['names'], ['picked', 'names']]);
  });

  it('names no line of an ingested file for a property that it has no column for', async () => {
    const p = whyProject({ 'one.csv': 'id,a\nx,Rex\n', 'two.csv': 'id,b\ny,2\n' });
    const rows = ['one.csv', 'two.csv'].map((C1) => ({ C1, C2: 'THING' }));
    await p.succeeds([node('files', 'InlineTable', undefined, { rows }), node('save', 'ingestAndStoreFiles', 'files')]);
    const found = [];
    for (const words of ['x a', 'x b', 'y a', 'y b']) found.push((await p.linesBehind(...words.split(' '))).join());
    expect(found).to.eql(['one.csv:2', '', '', 'two.csv:2']);
  });

  it('keeps no secret that a reply has escaped twice, or for a page', async () => {
    const secret = 'Hush"a/b&c';
    const inner = JSON.stringify({ said: secret, access_token: 'a"Hush', name: 'Rex' });
    const slashed = (value) => JSON.stringify(value).replaceAll('/', '\\/');
    const body = [
      JSON.stringify(inner),
      slashed(slashed(secret)),
      'Hush&quot;a/b&amp;c',
      slashed('Hush/undeclared'),
    ].join(' ');
    const server = await serve(() => ({ body }));
    const p = whyProject(files);
    const headers = { 'x-said': '${token}', 'x-api-key': 'Hush/undeclared' };
    const ask = node('ask', 'httpRequest', 'names', { url: server.url, headers, column: 'reply', format: 'text' });
    const sized = node('sized', 'Calculator', 'ask', { columns: { b: 'CAST(length(reply) AS STRING)' } });
    const nodes = [read('names'), ask, sized, save('sized')];
    process.env.WHY_TOKEN = secret;
    await p
      .succeeds({ name: 'test', variables: { token: { env: 'WHY_TOKEN' } }, nodes })
      .finally(() => delete process.env.WHY_TOKEN);
    const { reply } = (await p.claim('x', 'b')).steps.find((step) => step.reply);
    expect(reply.body).to.contain('Rex').and.not.to.contain('Hush');
  });
});
