import { expect } from 'chai';
import { hierarchyOf, standingSql, unionSql } from '../../src/objects/store/hierarchy.ts';
import { readStore } from '../../src/objects/store/workspace.ts';
import { claimColumnsSql } from '../../src/objects/write/plan/claims.ts';
import { lotsOf } from '../../src/objects/write/plan/lots.ts';
import { resolutionSql, savedResolution } from '../../src/objects/write/plan/resolve.ts';
import { countsOf, ontology, storeProject } from './support.js';

const sources = ['a', 'b', 'c'];
const csvOf = (header, count, rowOf) => [header, ...Array.from({ length: count }, (_, row) => rowOf(row))].join('\n');

describe('claims that are worked out in lots', () => {
  let p;
  before(async () => {
    p = storeProject(ontology('HALL', 'id', { id: 'INT', seats: 'INT' }, { sources }));
    for (const [at, source] of sources.entries()) {
      const rowOf = (row) => `${row * (at + 1)},${row % 4 === at ? '' : row + at}`;
      await p.ingest('HALL', csvOf('id,seats', 60, rowOf), { source });
    }
  });

  /** Each of these sources changes some of its claims, and takes back others. */
  const resolved = (changing, limits) =>
    readStore(p.home, async (session) => {
      const hierarchy = hierarchyOf(session.catalog, session.catalog.ontologies[0]);
      const columns = claimColumnsSql(hierarchy, {
        ...{ source: 'old.source', ontology: 'if(old.s0 % 5 = 0, NULL, old.ontology)', marking: 'old.marking' },
        ...{ oldClaim: 'old.ontology', keyOf: 'old', value: () => 'old.s1 + old.s0 % 2' },
      });
      const sets = [];
      for (const source of changing) {
        sets.push(
          await session.save(`SELECT ${columns} FROM ${standingSql(hierarchy)} old WHERE source = '${source}'`),
        );
      }
      const lots = await lotsOf(session, hierarchy, sets, changing.length === 1, limits);
      const files = [];
      for (const lot of lots) files.push(await savedResolution(session, resolutionSql(hierarchy, lot, changing)));
      return { lots: lots.length, rows: await session.database.rows(`FROM ${unionSql(files)} ORDER BY part, s0`) };
    });

  for (const changing of [['a'], ['b', 'c']]) {
    it(`give what one lot gives, for ${changing.join(' and ')}`, async () => {
      const whole = await resolved(changing);
      expect([whole.lots, whole.rows.length]).to.eql([1, 60 * changing.length]);
      for (const limits of [
        { claims: 25, bytes: 1e9 },
        { claims: 1e9, bytes: 4000 },
        { claims: 45, bytes: 4000 },
      ]) {
        const { lots, rows } = await resolved(changing, limits);
        expect(lots).to.be.above(1);
        expect(rows).to.eql(whole.rows);
      }
    });
  }

  it('take a second source of long rows, which DuckDB cannot spill', async function () {
    this.timeout(120_000);
    const [count, names] = [40_000, ['t0', 't1', 't2', 't3']];
    const properties = Object.fromEntries(names.map((name) => [name, 'STRING']));
    const wide = storeProject(ontology('PAGE', 'id', { id: 'INT', ...properties }, { sources }));
    const load = (source) => {
      const rowOf = (row) => [row, ...names.map((name) => `${source}${name}${row}`.padEnd(1000, '.'))].join();
      return wide.ingest('PAGE', csvOf(`id,${names}`, count, rowOf), { source });
    };
    await load('b');
    expect(countsOf(await load('a'))).to.eql([0, count, 0, 0]);
  });
});
