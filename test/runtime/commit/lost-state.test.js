import fs from 'node:fs';
import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';

const columns = { id: 'INT', day: 'DATE', paid: 'DECIMAL(6,2)' };
const reading = (more) => ['readCSV', { path: 'in/*.csv', onlyNew: true, columns, ...more }];
const csvOf = (...ids) => `id,day,paid\n${ids.map((id) => `${id},2026-02-03,1.50\n`).join('')}`;

describe('an append after a source has lost its state', () => {
  for (const [action, params] of [
    ['writeCSV', { path: 'all.csv', append: true }],
    ['writeJSON', { path: 'all.jsonl.gz', append: true }],
    ['writeSQL', { connection: 'sqlite:all.db', table: 'paid', mode: 'append' }],
    ['writeSQL', { connection: 'duckdb:all.duckdb', table: 'paid', mode: 'append' }],
  ]) {
    it(`stops where ${params.path ?? params.connection} has the rows, and only there`, async () => {
      const p = project({ 'in/a.csv': csvOf(1), 'other/a.csv': csvOf(8, 9) });
      const graph = pipeline(reading(), [action, params]);
      await p.succeeds(graph);
      p.write('in/b.csv', csvOf(2, 3, 4));
      fs.rmSync(p.home, { recursive: true });
      for (const options of [{ dryRun: true }, {}]) expect((await p.fails(graph, options)).code).to.equal('lost-state');
      await p.succeeds(pipeline(reading({ path: 'other/*.csv' }), [action, params]), { home: p.at('second') });
      await p.succeeds(pipeline(reading(), [action, { ...params, force: true }]));
      expect((await p.cli(['state', 'reset', 'n0'])).code).to.equal(0);
      expect((await p.succeeds(graph)).nodes.n1.in).to.equal(4);
    });
  }

  it('knows JSON lines from before their source gained a field', async () => {
    const p = project({
      'in.jsonl': '{"id":1}\n{"id":2}\n{"id":3,"note":"new"}\n',
      'all.jsonl': '{"id":1}\n{"id":2}\n',
    });
    const read = ['readJSON', { path: 'in.jsonl', onlyNew: true }];
    expect((await p.fails(pipeline(read, ['writeJSON', { path: 'all.jsonl', append: true }]))).code).to.equal(
      'lost-state',
    );
  });
});
