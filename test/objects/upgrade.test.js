import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { expect } from 'chai';
import { withDatabase } from '../../src/engine/index.ts';
import { databaseFileOf, storeFolderOf } from '../../src/objects/store/format.ts';
import { listRuns, readStore } from '../../src/objects/read/index.ts';
import { cliFile, root } from '../support/project.js';
import { everyTypeRows } from './every-type.js';
import { released } from './released.js';
import { storeProject } from './support.js';

const EXPORT = ['store', 'export', 'THING', '--clearance', 'INTERNAL'];

const about = (p, query) =>
  withDatabase(databaseFileOf(p.home), { readOnly: true }, async (database) => (await database.rows(query))[0][0]);

const leftIn = (p) => fs.readdirSync(storeFolderOf(p.home)).filter((name) => !name.endsWith('.lock'));

describe('the upgrade of a store from format 1', function () {
  this.timeout(300_000);

  it('gives a file of format 2, in a storage version that is set, whose old objects take claims and rollbacks', async () => {
    const p = released('format-1');
    const runs = await readStore(p.home, listRuns);
    expect(await about(p, 'FROM format')).to.equal(2);
    expect(await about(p, "SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL")).to.equal(
      'v2.0.0+',
    );
    await p.rollBack(runs[6].run);
    expect((await p.values('VISIT'))[0]).to.include(4);
    const { code, stdout } = await p.cli(['store', 'changes', runs[1].run]);
    expect([code, stdout]).to.eql([0, 'changed TOWN 01\nremoved TOWN 02\n']);
  });

  it('leaves the old store or the new one, whichever step it is killed at', async () => {
    const stopping = async (env) => {
      const p = released('format-1');
      p.write('graph.json', '{}');
      const NODE_OPTIONS = `--import=${path.join(root, 'test/runtime/commit/stop-at.js')}`;
      return {
        p,
        ...(await p.cli(['store', 'export', 'TOWN', '-o', 'out'], {
          env: { NODE_OPTIONS, STOP_FROM: 'create writer.lock', ...env },
        })),
      };
    };
    const lines = (await stopping()).stdout
      .trim()
      .split('\n')
      .map((line) => line.split('\t'));
    const swap = lines.findIndex(([step]) => step === 'rename next.duckdb');
    const points = [...lines.keys()].filter((at) => at <= swap + 1 && lines[at][1] !== lines[at - 1]?.[1]);
    expect(points.length).to.be.above(5);
    for (const STOP_AT of points) {
      const { p, signal } = await stopping({ STOP_AT });
      expect([signal, await about(p, 'FROM format')], lines[STOP_AT][0]).to.eql(['SIGKILL', STOP_AT > swap ? 2 : 1]);
      expect(`${(await p.lines('THING', { clearance: ['INTERNAL'] })).join('\n')}\n`).to.equal(everyTypeRows);
      expect(leftIn(p)).to.have.members(['files', 'objects.duckdb']);
    }
  });

  it('changes nothing where the new file does not fit, and is made once by commands that start together', async () => {
    const p = released('format-1');
    const before = fs.readFileSync(databaseFileOf(p.home));
    const limited = `trap '' XFSZ; ulimit -f 600; exec "$@"`;
    const full = spawnSync('bash', ['-c', limited, '-', process.execPath, cliFile, ...EXPORT, '--home', p.home], {
      encoding: 'utf8',
    });
    expect([full.status, full.stderr.match(/error\[[\w-]+\]/)?.[0]]).to.eql([1, 'error[store-upgrade]']);
    expect(fs.readFileSync(databaseFileOf(p.home)).equals(before)).to.equal(true);
    expect(leftIn(p)).to.have.members(['files', 'objects.duckdb']);
    for (const { stdout } of await Promise.all([1, 2, 3].map(() => p.cli(EXPORT))))
      expect(stdout).to.equal(everyTypeRows);
  });

  function killedProject() {
    const p = storeProject();
    const files = JSON.parse(
      zlib.gunzipSync(fs.readFileSync(path.join(root, 'test/fixtures/store/format-1-pending.json.gz'))),
    );
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(p.at(name)), { recursive: true });
      fs.writeFileSync(p.at(name), Buffer.from(content, 'base64'));
    }
    const name = Object.keys(files).find((one) => one.endsWith('journal.json'));
    const journal = JSON.parse(p.read(name).replaceAll('/project', fs.realpathSync(p.folder)));
    // The journal knows each file that it replaces by its time, which the copy has not kept.
    for (const step of journal.steps.filter(({ target }) => target)) {
      step.replaces = step.replaces.replace(/[\d.]+$/, fs.statSync(step.target).mtimeMs);
    }
    p.write(name, journal);
    return p;
  }

  for (const isReadFirst of [false, true]) {
    it(`completes a pending commit, with the state of onlyNew and InsertKey${isReadFirst ? ', after a reader has upgraded the store' : ''}`, async () => {
      const p = killedProject();
      if (isReadFirst) expect(await p.objects('TOWN')).to.have.length(2);
      p.write('in/3.csv', 'code,name,people\n04,Hautefontaine,9\n03,Sourcevive,70\n');
      const { code, stderr } = await p.cli(['run', 'graph.json']);
      expect(code, stderr).to.equal(0);
      expect(stderr).to.include('completed the interrupted commit');
      expect(await p.values('TOWN')).to.eql([
        ['01', 'Valbrume', 1, null, 'PUBLIC'],
        ['02', 'Port-Neuf', 2, 8, 'PUBLIC'],
        ['03', 'Sourcevive', 3, 70, 'PUBLIC'],
        ['04', 'Hautefontaine', 4, 9, 'PUBLIC'],
      ]);
      expect((await p.history('TOWN', ['02'])).versions.map(({ source }) => source)).to.eql([
        'in/1.csv:3',
        'in/2.csv:3',
      ]);
    });
  }
});
