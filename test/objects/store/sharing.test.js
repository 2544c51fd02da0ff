import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { findObjects } from '../../../src/objects/read/index.ts';
import { databaseFileOf, storeFolderOf } from '../../../src/objects/store/format.ts';
import { LiveStore } from '../../../src/objects/store/live-store.ts';
import { openScratchDatabase, replacingStore, writingStore } from '../../../src/objects/store/session.ts';
import { cliFile, root } from '../../support/project.js';
import { errorOf, storeProject, town } from '../support.js';

const towns = (name) => ['a', 'b', 'c'].map((code) => ({ code, name }));

describe('sharing the store between readers and writers', () => {
  let p, store;
  const namesIn = async (session) =>
    (await findObjects(session, 'TOWN', {}, [])).objects.map(({ values }) => values[1]).join('');
  const names = () => store.read(namesIn);
  const load = (name) => p.succeeds(p.writing('TOWN', towns(name)));
  const graphOf = (name) => p.write(`${name}.json`, { nodes: p.writing('TOWN', towns(name)) });
  const inode = () => fs.statSync(databaseFileOf(p.home)).ino;
  const leftovers = () => fs.readdirSync(storeFolderOf(p.home)).filter((name) => name.startsWith('next'));

  /** A process that stops for good in the middle of `statement`. */
  async function stuckIn(statement) {
    const script = `const { openScratchDatabase, readingStore, writingStore } = await import('./src/objects/store/session.ts');
      const [database, home] = [await openScratchDatabase(), process.argv[1]];
      const stop = () => (console.log('stopped'), new Promise(() => setInterval(() => {}, 1000)));
      await ${statement}`;
    const child = spawn(process.execPath, ['--import=tsx/esm', '--input-type=module', '-e', script, p.home], {
      cwd: root,
    });
    await once(child.stdout, 'data');
    return () => (child.kill('SIGKILL'), once(child, 'close'));
  }

  beforeEach(async () => {
    p = storeProject(town);
    store = new LiveStore(p.home);
    await load('1');
  });
  afterEach(() => store.close());

  it('commits runs of this and other processes beside busy readers, who see whole commits only', async () => {
    const seen = [];
    let isDone = false;
    const readers = Array.from({ length: 3 }, async () => {
      for (; !isDone; await sleep(5)) seen.push(await names());
    });
    try {
      expect((await p.cli(['run', graphOf('2')])).code).to.equal(0);
      expect(await names()).to.equal('222');
      await load('3');
      expect(await names()).to.equal('333');
    } finally {
      isDone = true;
      await Promise.all(readers);
    }
    expect(['111', '222', '333']).to.include.members([...new Set(seen)]);
  });

  it('commits while a program that has read the store is blocked', async () => {
    await names();
    const { status } = spawnSync(process.execPath, [cliFile, 'run', graphOf('2'), '--home', p.home], {
      timeout: 50_000,
    });
    expect([status, await names(), leftovers()]).to.eql([0, '222', []]);
    expect(fs.statSync(databaseFileOf(p.home)).mode & 0o777).to.equal(0o600);
  });

  it('commits past a read that does not end, which keeps the state that it began with', async () => {
    const during = await store.read(async (session) => {
      await load('2');
      return [await namesIn(session), await names()];
    });
    expect(during).to.eql(['111', '222']);
  });

  it('answers readers during a long commit, and takes no copy for a short one', async () => {
    await names();
    const database = await openScratchDatabase();
    const first = inode();
    const rename = (name) => database.run(`UPDATE store.versions_1 SET c2 = '${name}'`);
    await writingStore(
      database,
      p.home,
      async () => void (await rename('2'), expect(await names()).to.equal('111')),
      1_000_000,
    );
    expect([await names(), inode() === first]).to.eql(['222', false]);
    await store.close();
    const second = inode();
    await writingStore(database, p.home, () => rename('3'), 1_000_000);
    database.close();
    expect(inode()).to.equal(second);
  });

  it('goes on after a writer is killed, in place or in a copy', async () => {
    for (const objects of [1, 1e6]) {
      await names();
      const change = `database.run("BEGIN; UPDATE store.versions_1 SET c2 = 'x'").then(stop)`;
      const kill = await stuckIn(`writingStore(database, home, () => ${change}, ${objects})`);
      const waiting = names();
      await kill();
      expect(await waiting).to.equal('111');
    }
    await load('2');
    expect([await names(), leftovers()]).to.eql(['222', []]);
  });

  it("keeps what only a killed writer's log holds when the file is replaced", async () => {
    const kill = await stuckIn(
      `writingStore(database, home, () => database.run("UPDATE store.versions_1 SET c2 = '2'").then(stop))`,
    );
    await kill();
    expect(fs.existsSync(`${databaseFileOf(p.home)}.wal`)).to.equal(true);
    expect(await names()).to.equal('222');
    await replacingStore(p.home, async (draft) => (fs.copyFileSync(databaseFileOf(p.home), draft), true));
    expect(await names()).to.equal('222');
  });

  it("commits past a killed reader, and past a blocked one who has read a killed writer's log", async () => {
    const killReader = await stuckIn('readingStore(database, home, stop)');
    await killReader();
    const killWriter = await stuckIn(
      `writingStore(database, home, () => database.run("UPDATE store.versions_1 SET c2 = '2'").then(stop))`,
    );
    await killWriter();
    expect(await names()).to.equal('222');
    const { status } = spawnSync(process.execPath, [cliFile, 'run', graphOf('3'), '--home', p.home], {
      timeout: 30_000,
    });
    expect([status, await names()]).to.eql([0, '333']);
  });

  it('finds a store that is created, removed or restored while it is open', async () => {
    const folder = storeFolderOf(p.home);
    await names();
    fs.renameSync(folder, path.join(p.folder, 'away'));
    expect((await errorOf(names())).code).to.equal('unknown-ontology');
    fs.renameSync(path.join(p.folder, 'away'), folder);
    expect(await names()).to.equal('111');
  });

  it('stops a query at its time limit, and answers the next', async () => {
    await store.close();
    store = new LiveStore(p.home, 0.5);
    const endless = ({ database }) => database.rows('SELECT sum(hash(range)) FROM range(1000000000000)');
    expect((await errorOf(store.read(endless))).message).to.equal('the query was stopped at the limit of 0.5 s');
    expect(await store.read(({ database }) => database.rows('SELECT 1'))).to.eql([[1]]);
  });
});
