import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { limits } from '../../../src/core/diagnostics/limits.ts';
import { pipeline, project, root } from '../../support/project.js';

const stopAt = `--import ${new URL('../../runtime/commit/stop-at.js', import.meta.url).href}`;
const rowsOf = (...towns) => towns.map((town, n) => ({ town, n }));
const table = (...towns) => ['InlineTable', { rows: rowsOf(...towns) }];
const byTown = (params, action = 'writeCSV') => [action, { path: 'out/{town}.csv', partitionBy: ['town'], ...params }];
const namesIn = (p, folder = 'out') => fs.readdirSync(p.at(folder)).sort();
const firstError = async (p, graph) => (await p.check(graph)).diagnostics.find(({ severity }) => severity === 'error');

describe('partitionBy', () => {
  for (const [name, ending] of Object.entries({
    CSV: 'csv',
    JSON: 'json',
    Excel: 'xlsx',
    Parquet: 'parquet',
    Logfmt: 'logfmt',
  })) {
    it(`writes ${name}, also packed, and a node that waits reads the files`, async () => {
      for (const suffix of [ending, `${ending}.gz`]) {
        const p = project();
        const nodes = pipeline(table('Nice', 'Lyon', 'Nice'), byTown({ path: `out/{town}.${suffix}` }, `write${name}`));
        const params = { path: `out/*.${suffix}`, columns: { n: 'INT' } };
        nodes.push({ id: 'back', action: `read${name}`, after: ['n1'], params });
        const rows = await p.rows({ plugins: [path.join(root, 'examples/format/logfmt.mjs')], nodes });
        expect(rows.map(({ town, n }) => town + n)).to.eql(['Lyon1', 'Nice0', 'Nice2']);
        expect(namesIn(p)).to.eql([`Lyon.${suffix}`, `Nice.${suffix}`]);
      }
    });
  }

  it('lets a node that waits read one of the files', async () => {
    const back = { id: 'back', action: 'readCSV', after: ['n1'], params: { path: 'out/Lyon.csv' } };
    expect(await project().rows([...pipeline(table('Nice', 'Lyon'), byTown()), back])).to.eql([
      { town: 'Lyon', n: '1' },
    ]);
  });

  it('keeps the order of rows that do not fit in memory at once', async () => {
    const lines = Array.from({ length: 20_000 }, (_, n) => `t${n % 3},${n},${'x'.repeat(1000)}\n`);
    const p = project({ 'in.csv': `town,n,text\n${lines.join('')}` });
    await p.succeeds(pipeline(['readCSV', { path: 'in.csv' }], byTown()));
    expect(p.read('out/t1.csv') === `town,n,text\n${lines.filter((_, n) => n % 3 === 1).join('')}`).to.equal(true);
  });

  it('appends, makes folders, and leaves the files of values that no longer occur', async () => {
    const p = project();
    const write = byTown({ path: 'out/{town}/{n}.csv.gz', partitionBy: ['n', 'town'], append: true });
    await p.succeeds(pipeline(table('Nice', 'Lyon'), write));
    await p.succeeds(pipeline(table('Nice'), write));
    expect(String(gunzipSync(fs.readFileSync(p.at('out/Nice/0.csv.gz'))))).to.equal('town,n\nNice,0\nNice,0\n');
    expect(namesIn(p, 'out/Lyon')).to.eql(['1.csv.gz']);
  });

  it('gives every value a name of its own inside the folder', async () => {
    const p = project();
    const names = new Map([
      ['..', '~2E~2E'],
      ['../x', '~2E.~2Fx'],
      ['a\\b\0', 'a~5Cb~00'],
      ['', '~empty'],
      [null, '~null'],
      ['~null', '~7Enull'],
      ['.git', '~2Egit'],
      ['*[a]{n}', '~2A~5Ba~5D~7Bn~7D'],
      ['%2F?#', '~252F~3F~23'],
      ['Saint-Étienne 2', 'Saint-Étienne 2'],
    ]);
    await p.succeeds(pipeline(table(...names.keys()), byTown({ path: 'out/{town}/n.txt', column: 'n' }, 'writeText')));
    expect(namesIn(p)).to.eql([...names.values()].sort());
    [...names.values()].forEach((name, n) => expect(p.read(`out/${name}/n.txt`)).to.equal(`${n}\n`));
  });

  it('fails, and writes nothing, where names would meet, are too long or are too many', async () => {
    const many = Array.from({ length: limits.partitionFiles + 1 }, (_, n) => `t${n}`);
    for (const [towns, words] of [
      [['Lyon', 'LYON'], 'would share'],
      [['\u00e9', 'e\u0301'], 'would share'],
      [['a', 'x'.repeat(300)], '255 bytes'],
      [many, `limit of ${limits.partitionFiles}`],
    ]) {
      const p = project();
      expect((await p.fails(pipeline(table(...towns), byTown()))).message).to.include(words);
      expect(p.exists('out')).to.equal(false);
    }
  });

  it('holds the path and the list to each other', async () => {
    for (const [params, words] of [
      [{ path: 'out.csv' }, 'no {town}'],
      [{ path: '-' }, 'no {town}'],
      [{ path: '{town}/{n}.csv' }, 'has {n}'],
      [{ partitionBy: undefined }, 'has {town}'],
      [{ partitionBy: ['city'] }, '"city"'],
      [{ path: 's3://{town}/a.csv' }, 'bucket'],
      [{ path: undefined, stream: 'n0' }, '"stream"'],
    ]) {
      expect((await firstError(project(), pipeline(table('a'), byTown(params)))).message).to.include(words);
    }
  });

  it('clashes with another writer of one of its files', async () => {
    expect((await firstError(project(), pipeline(table('a'), byTown(), byTown()))).code).to.equal('output-clash');
    for (const append of [false, true]) {
      const graph = (town) => pipeline(table(town), byTown({ append }), ['writeCSV', { path: 'out/all.csv' }]);
      await project().succeeds(graph('a'));
      expect((await project().fails(graph('all'))).code).to.equal('output-clash');
    }
  });

  it('replaces no file by new rows alone', async () => {
    const p = project({ 'in/a.csv': 'town,n\nLyon,1\n' });
    const graph = (path) => ({
      variables: { day: 'mon' },
      nodes: pipeline(['readCSV', { path: 'in/*.csv', onlyNew: true }], byTown({ path })),
    });
    expect((await firstError(p, graph('out/{town}.csv'))).code).to.equal('replaces-with-new');
    await p.succeeds(graph('out/{town}/${day}.csv'));
    expect((await firstError(p, graph('out/{town}/${day}.csv'))).code).to.equal('replaces-with-new');
  });

  it('has its commit completed after a kill between two files', async function () {
    this.timeout(60_000);
    const files = { 'graph.json': { nodes: pipeline(table('a', 'b', 'c'), byTown()) } };
    const { stdout } = await project(files).cli(['run', 'graph.json'], { env: { NODE_OPTIONS: stopAt } });
    const step = stdout.split('\n').findIndex((line) => line.startsWith('rename journal')) + 3;
    const p = project(files);
    const { signal } = await p.cli(['run', 'graph.json'], { env: { NODE_OPTIONS: stopAt, STOP_AT: String(step) } });
    expect([signal, p.exists('out/a.csv'), p.exists('out/c.csv')]).to.eql(['SIGKILL', true, false]);
    await p.succeeds(pipeline(table('a')));
    expect(namesIn(p)).to.eql(['a.csv', 'b.csv', 'c.csv']);
  });
});
