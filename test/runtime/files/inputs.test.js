import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { Failure, Mistake } from '../../../src/core/diagnostics/problems.ts';
import { isReadOnce } from '../../../src/runtime/files/index.ts';
import { project } from '../../support/project.js';
import { errorOf, startRun, textOf, wouldRead } from '../commit/rig.js';

const withFiles = (...names) => project(Object.fromEntries(names.map((name) => [name, name])));
const list = (scratch, path) => startRun(scratch).node().list(path);
const labels = async (scratch, path) => (await list(scratch, path)).map(({ label }) => label);
const read = async (name, content) => textOf((await list(project({ [name]: content }), name))[0]);

describe('finding input files', () => {
  it('sorts a glob by code point', async () => {
    const sorted = ['B.csv', 'a10.csv', 'a2.csv', 'é.csv', 'ｚ.csv', '😀.csv'];
    expect(await labels(withFiles(...sorted, 'a.txt'), '*.csv')).to.eql(sorted);
  });

  it('leaves out folders, hidden files and the lock files of Office', async () => {
    const scratch = withFiles('a.xlsx', '~$a.xlsx', '._a.xlsx', 'b.xlsx/inside', '.git/c.xlsx');
    expect(await labels(scratch, '**/*.xlsx')).to.eql(['a.xlsx']);
    expect(await labels(scratch, '.*.xlsx')).to.eql(['._a.xlsx']);
  });

  it('takes a name that exists as it is spelled', async () => {
    const scratch = withFiles('[2024] (old) */a[1].csv', '[2024] (old) */a1.csv', '2 (old) x/b.csv');
    expect(await labels(scratch, '[2024] (old) */a[1].csv')).to.eql(['[2024] (old) */a[1].csv']);
    expect(await labels(scratch, '[2024] (old) */*.csv')).to.have.length(2);
  });

  for (const [pattern, expected] of [
    ['report (1)*.csv', ['report (1) b.csv']],
    ['{a,c}+?.csv', ['a+b.csv']],
    ['!*.csv', ['!x.csv']],
    ['[!r!]*.csv', ['a+b.csv']],
    ['*/*.csv', ['in/a.csv']],
    ['in/**', ['in/a.csv', 'in/deep/b.csv']],
    ['**/b.csv', ['in/deep/b.csv']],
    ['in/**.csv', ['in/a.csv']],
  ]) {
    it(`matches ${pattern}`, async () => {
      const scratch = withFiles('report (1) b.csv', 'report 1.csv', 'a+b.csv', '!x.csv', 'in/a.csv', 'in/deep/b.csv');
      fs.symlinkSync('..', scratch.at('in/deep/circle'));
      expect(await labels(scratch, pattern)).to.eql(expected);
    });
  }

  it('labels a file outside the current folder by its whole path', async () => {
    const outside = withFiles('a.csv').at('a.csv');
    expect(await labels(project(), outside)).to.eql([outside]);
  });

  it('suggests a close name for a missing file or folder', async () => {
    const scratch = withFiles('data/cinemas.csv');
    for (const slip of ['data/cinema.csv', 'data/cinemas', 'dta/cinemas.csv']) {
      const error = await errorOf(list(scratch, slip));
      expect(error).to.be.instanceOf(Mistake);
      expect([error.message, error.details.hint]).to.eql([
        `${slip} does not exist`,
        'did you mean "data/cinemas.csv"?',
      ]);
    }
    expect((await errorOf(list(scratch, 'data/*.tsv'))).message).to.equal('no file matches data/*.tsv');
    expect((await errorOf(list(scratch, 'data'))).details.hint).to.include('"data/*"');
  });

  it('spells a suggested path as the graph must, from its own folder', async () => {
    const scratch = withFiles('data/cinemas.csv');
    const hintFor = async (path) => {
      scratch.write('graphs/g.json', { nodes: [{ id: 'read', action: 'readCSV', params: { path } }] });
      return JSON.parse((await scratch.cli(['check', 'graphs/g.json', '--json'])).stdout).diagnostics[0].hint;
    };
    for (const slip of ['data/cinemas.csv', '../data/cinema.csv']) {
      expect(await hintFor(slip)).to.equal(
        'did you mean "data/cinemas.csv"? In the graph, that is "../data/cinemas.csv"',
      );
    }
    expect(await hintFor('nowhere/else.csv')).to.include('starts at its own folder, graphs,');
  });

  it('knows whether a glob would take in a file that is not written yet', async () => {
    const { at } = project();
    expect(await wouldRead(at('out/**/*.csv'), at('out/new/a.csv'))).to.equal(true);
    expect(await wouldRead(at('out/*.csv'), at('out/new/a.csv'))).to.equal(false);
    expect(await wouldRead(at('a[1].csv'), at('a[1].csv'))).to.equal(true);
  });
});

describe('reading input files', () => {
  const packed = gzipSync('id\n'.repeat(1000));

  it('unpacks every member of a gzip file, and ignores padding', async () => {
    expect(await read('a.GZ', Buffer.concat([gzipSync('a'), gzipSync('b'), Buffer.alloc(9)]))).to.equal('ab');
  });

  for (const [fault, content, reason] of [
    ['cut short', packed.subarray(0, -5), 'cut short'],
    ['empty', '', 'empty'],
    ['not packed', 'id\n1\n', 'not gzip'],
    ['wrong in its checksum', Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8)]), 'damaged'],
    ['damaged between members', Buffer.concat([packed, Buffer.alloc(1), packed]), 'damaged'],
  ]) {
    it(`refuses a .gz file that is ${fault}`, async () => {
      const error = await errorOf(read('a.csv.gz', content));
      expect(error).to.be.instanceOf(Failure);
      expect(error.message).to.include('a.csv.gz').and.include(reason);
    });
  }

  it('refuses a file that unpacks past the limit', async () => {
    const bomb = Buffer.concat(Array(400).fill(gzipSync(Buffer.alloc(4 * 1024 * 1024))));
    const [file] = await list(project({ 'a.gz': bomb }), 'a.gz');
    let bytes = 0;
    const error = await errorOf(Readable.from(file.open()).forEach((chunk) => (bytes += chunk.length)));
    expect(error.message).to.include('the limit is 500 times');
    expect(bytes).to.be.at.most(256 * 1024 * 1024);
  });

  it('lets standard input, packed or not, be read any number of times', async () => {
    for (const content of ['a\n', gzipSync('a\n')]) {
      const run = startRun(project(), { stdin: Readable.from([content]) });
      const [[first], [second]] = await Promise.all([run.node().list('-'), run.node().list('/dev/stdin')]);
      expect([await textOf(first), await textOf(first), await textOf(second)]).to.eql(['a\n', 'a\n', 'a\n']);
      await run.close();
    }
  });

  it('reads a named pipe once', async () => {
    const scratch = project();
    execFileSync('mkfifo', [scratch.at('pipe')]);
    expect(await isReadOnce(scratch.at('pipe'))).to.equal(true);
    const run = startRun(scratch);
    await Promise.all([run.node().list('pipe'), fs.promises.writeFile(scratch.at('pipe'), 'a\n')]);
    expect(await textOf((await run.node().list('pipe'))[0])).to.equal('a\n');
    await run.close();
  });

  it('stops waiting for the writer of a named pipe when the run is aborted', async () => {
    const scratch = project();
    execFileSync('mkfifo', [scratch.at('pipe')]);
    const run = startRun(scratch);
    setTimeout(run.abort, 50);
    expect((await errorOf(run.node().list('pipe'))).name).to.equal('AbortError');
    await run.close();
  });

  for (const mode of ['run', 'dry-run']) {
    it(`shows a node what those that it waits for have staged, in a ${mode}`, async () => {
      const run = startRun(project({ 'out/a.csv': 'old\n', 'out/log.csv': 'id\n1' }), { mode });
      await run.write('out/a.csv', 'new\n');
      await run.write('out/new/b.csv.gz', 'packed\n');
      await run.write('out/log.csv', '2\n', { append: true, header: 'id\n' });
      const seenBy = async (files) => Promise.all((await files.list('out/**/*.csv*')).map(textOf));
      expect(await seenBy(run.node('later', 'node'))).to.eql(['new\n', 'id\n1\n2\n', 'packed\n']);
      expect(await seenBy(run.node('beside'))).to.eql(['old\n', 'id\n1']);
      await run.close();
    });
  }
});
