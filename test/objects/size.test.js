import { expect } from 'chai';
import { readStore } from '../../src/objects/store/workspace.ts';
import { node, read, save, whyProject } from './why/support.js';

const GROUP_ROWS = 122_880;

describe('the size of the store', () => {
  it('has no free blocks after a large load, and keeps the lines of partners as packed numbers', async function () {
    this.timeout(60_000);
    const count = 4 * GROUP_ROWS + 5000;
    const lines = (rowOf) => Array.from({ length: count }, (_, row) => `${rowOf(row)}\n`).join('');
    const scattered = (row) => (row * 7919) % count;
    const p = whyProject({
      'names.csv': `id\n${lines((row) => `h${row}`)}`,
      'seats.csv': `id,b\n${lines((row) => `h${scattered(row)},1`)}`,
    });
    const join = node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'] });
    await p.succeeds([read('names'), read('seats'), join, save('both')]);
    const [[free], [texts], [numbers]] = await readStore(p.home, async ({ database }) => [
      ...(await database.rows("SELECT free_blocks FROM pragma_database_size() WHERE database_name = 'store'")),
      ...(await database.rows("SELECT count(*) FROM store.versions_1 WHERE trail <> '0'")),
      ...(await database.rows(`SELECT list(DISTINCT compression) FROM pragma_storage_info('store.versions_1')
        WHERE column_name = 'trail_numbers' AND segment_type = 'BIGINT'`)),
    ]);
    expect([free, texts, numbers]).to.eql([0, 0, ['BitPacking']]);
    expect(await p.linesBehind(`h${scattered(400_000)}`, 'b')).to.eql(['seats.csv:400002']);
  });
});
