import { expect } from 'chai';
import { project } from '../../support/project.js';

describe('Lookup', () => {
  const towns = [
    { code: '01000', town: 'Northwick' },
    { code: '1000', town: 'Southport' },
    { code: '1000', town: 'Southport' },
    { code: null, town: 'Nowhere' },
  ];
  const select = { action: 'Select', params: { columns: { found: "LOOKUP('table', key)" } } };
  const graphOf = ({ rows = towns, keys, params, user = select, after = ['table'] }) => [
    { id: 'rows', action: 'InlineTable', params: { rows } },
    { id: 'table', action: 'Lookup', from: 'rows', params: { key: 'code', return: 'town', ...params } },
    { id: 'keys', action: 'InlineTable', params: { rows: keys.map((key) => ({ key })) } },
    { id: 'user', from: 'keys', after, ...user },
  ];
  const found = async (options) => (await project().rows(graphOf(options))).map((row) => row.found);
  const rendering = (engine, template) => ({
    action: 'Template',
    params: { engine, template, format: 'text', column: 'found' },
  });
  const users = [
    select,
    rendering('nunjucks', "{{ lookup('table', key) }}"),
    rendering('velocity', "$function.call(':lkp.table', $key)"),
    { action: 'DSQL', params: { query: "SELECT { found = LOOKUP('table', key) }" } },
  ];

  it('keeps 01000 apart from 1000, and counts misses, in expressions, templates and queries', async () => {
    for (const user of users) {
      const options = { keys: ['01000', '1000', '001000', null], params: { default: 'none' }, user };
      expect(await found(options)).to.deep.equal(['Northwick', 'Southport', 'none', 'none']);
      const { nodes } = await project().succeeds(graphOf(options));
      expect(nodes.table.counts).to.deep.equal({ keys: 2, withoutKey: 1 });
      expect(nodes.user.counts.misses).to.equal(2);
    }
  });

  it('fails the check of a node that does not wait for it', async () => {
    for (const user of users) {
      const { diagnostics } = await project().check(graphOf({ keys: ['1'], user, after: [] }));
      expect(diagnostics.map(({ hint }) => hint)).to.deep.equal(['add "after": ["table"]']);
    }
  });

  it('refuses one key with two values, unless told which to keep', async () => {
    const rows = [
      { code: 1, town: null },
      { code: 1, town: 'B' },
    ];
    const { message } = await project().fails(graphOf({ rows, keys: [1] }));
    expect(message).to.contain('the key "1" has two values, NULL and "B"');
    expect(await found({ rows, keys: [1], params: { duplicates: 'first', default: 'none' } })).to.deep.equal([null]);
    expect(await found({ rows, keys: [1], params: { duplicates: 'last' } })).to.deep.equal(['B']);
  });

  it('gives several columns as a STRUCT', async () => {
    expect(await found({ keys: ['01000'], params: { return: ['town', 'code'] } })).to.deep.equal([towns[0]]);
  });

  it('refuses a default of another type than the values', async () => {
    const graph = graphOf({ rows: [{ code: 1, town: 2 }], keys: [1], params: { default: 'none' } });
    expect((await project().check(graph)).diagnostics[0].message).to.contain('"none" is not');
  });
});
