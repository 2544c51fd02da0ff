import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { withSession } from '../../../src/runtime/databases/drivers.ts';
import { projectWith, stagedRow } from './engine.js';
import { postgresDatabases, startProxy } from '../../support/postgres.js';
import { errorOf } from '../../runtime/commit/rig.js';

const patience = 1200;

describe('a PostgreSQL server that goes silent', function () {
  this.timeout(30_000);
  const create = postgresDatabases();
  let proxy;
  afterEach(() => proxy.close());

  async function behindProxy(isCut, setup) {
    const folder = await projectWith(create, setup);
    proxy = await startProxy(folder.connection, isCut);
    return { ...folder, database: { ...folder.database, location: proxy.url } };
  }

  const countRows = ({ database }, text) =>
    withSession(database, { access: 'read', patience }, async (session) => {
      const query = { text, slots: [], values: [] };
      let count = 0;
      for await (const { length } of session.read(query, await session.describe(query))) count += length;
      return count;
    });

  const ROWS = 'SELECT md5(n::text) FROM generate_series(1, 50000) n';
  const CURSOR = '?options=-c%20statement_timeout%3D1h';
  // The end of the client's Close message: P for a portal, and the start of its name.
  const CLOSE_PORTAL = 'PC_';
  let isDown = false;
  for (const [when, isCut, parameters = ''] of [
    ['in the middle of a result', (_, passed) => passed > 100_000],
    ['for new connections too', (_, passed) => (isDown ||= passed > 100_000)],
    ['after the last row', (chunk, passed) => passed > 100_000 && chunk.includes('COPY 50000')],
    ['after the last row of a cursor', (chunk, passed) => passed > 100_000 && chunk.includes(CLOSE_PORTAL), CURSOR],
  ]) {
    it(`fails a read when it does so ${when}`, async () => {
      const { database } = await behindProxy(isCut);
      const error = await errorOf(
        countRows({ database: { ...database, location: database.location + parameters } }, ROWS),
      );
      expect(error.message).to.contain('the server has gone silent');
    });
  }

  it('fails a write, and leaves the table neither changed nor locked', async () => {
    const folder = await behindProxy((chunk) => chunk.includes('SET CONSTRAINTS'), 'CREATE TABLE films (id bigint)');
    const service = await stagedRow(folder, { patience });
    const error = await errorOf(service.participant.validate());
    await service.close(false);
    expect(error.message).to.contain('the server has gone silent');
    await folder.sql('BEGIN; LOCK films; COMMIT');
    expect(await folder.select('TABLE films')).to.eql([]);
  });

  it('is told from one that a slow reader holds back', async () => {
    const { database, connection: direct } = await behindProxy(() => false);
    const query = { text: 'SELECT repeat(n::text, 200) FROM generate_series(1, 50000) n', slots: [], values: [] };
    const counted = withSession({ ...database, location: direct }, { access: 'read', patience }, async (session) => {
      let count = 0;
      for await (const { length } of session.read(query, await session.describe(query))) {
        if (count === 0) await sleep(2 * patience);
        count += length;
      }
      return count;
    });
    expect(await counted).to.equal(50000);
  });

  it('fails a write when it does so among the rows', async () => {
    const folder = await behindProxy((chunk) => chunk.includes('d\0\0\0\x067\n'), 'CREATE TABLE films (id bigint)');
    const service = await stagedRow(folder, { patience });
    const error = await errorOf(service.participant.validate());
    await service.close(false);
    expect(error.message).to.contain('the server has gone silent');
  });

  it('is told from one that works on a slow query', async () => {
    expect(await countRows(await behindProxy(() => false), 'SELECT 1 FROM pg_sleep(3)')).to.equal(1);
  });
});
