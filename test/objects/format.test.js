import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { expect } from 'chai';
import { withDatabase } from '../../src/engine/index.ts';
import { databaseFileOf, keptFileOf } from '../../src/objects/store/format.ts';
import { listFiles, listRuns, readStore } from '../../src/objects/read/index.ts';
import { whyOf } from '../../src/objects/read/why.ts';
import { everyTypeRows } from './every-type.js';
import { released } from './released.js';
import { countsOf, errorOf, town } from './support.js';

const clearance = ['INTERNAL'];

describe('a store of format 1', () => {
  it('opens with every value, version and marking', async () => {
    const p = released('format-1');
    const runs = await readStore(p.home, listRuns);
    const story = async (name, ...key) =>
      (await p.history(name, key, clearance)).versions.map(({ run, change, ontology, marking, source, values }) =>
        [runs.findIndex((one) => one.run === run) + 1, change, ontology, marking, source, ...values].join('|'),
      );
    expect([runs.length, runs[6].undoes]).to.eql([7, runs[5].run]);
    expect(`${(await p.lines('THING', { clearance })).join('\n')}\n`).to.equal(everyTypeRows);
    expect(await p.objects('TOWN')).to.eql([{ code: '01', name: 'Valbrume', _marking: 'PUBLIC' }]);
    expect((await p.objects('TOWN', { asOf: runs[0].run })).map(({ name }) => name)).to.eql(['Valbrume', 'Gone']);
    expect([
      await story('TOWN', '01'),
      await story('TOWN', '02'),
      await story('TOWN', 'a/b c'),
      await story('VISIT', '01', '2024-02-29'),
    ]).to.eql([
      ['1|added|TOWN|PUBLIC|towns.csv:2|01|Valbrume|Toujours', '2|changed|TOWN|PUBLIC|towns.csv:2|01|Valbrume'],
      ['1|added|TOWN|PUBLIC|towns.csv:3|02|Gone', '2|removed|TOWN|PUBLIC|'],
      [
        '2|added|TOWN|PUBLIC|towns.csv:3|a/b c|Port-Méandre',
        '3|changed|PORT|INTERNAL|ports.csv:2|a/b c|Port-Méandre|4',
      ],
      ['5|added', '6|changed', '7|changed'].map(
        (start, at) => `${start}|VISIT|PUBLIC|visits.csv:2|01|2024-02-29|${at === 1 ? 4 : 3}`,
      ),
    ]);
  });

  it('holds its ingested files', async () => {
    const { home } = released('format-1');
    const files = await readStore(home, (session) => listFiles(session, []));
    expect(files.map(({ name, needs }) => [name, ...needs].join())).to.eql([
      'towns.csv',
      'towns.csv,INTERNAL',
      'ports.csv,INTERNAL',
      'things.jsonl,INTERNAL',
      'visits.csv',
      'visits.csv',
    ]);
    for (const { sha256 } of files) {
      expect(
        createHash('sha256')
          .update(fs.readFileSync(keptFileOf(home, sha256)))
          .digest('hex'),
      ).to.equal(sha256);
    }
  });

  it('takes further runs, by the definitions that it holds', async () => {
    const p = released('format-1');
    expect(countsOf(await p.ingest('THING', everyTypeRows, {}, { file: 'in.jsonl' }))).to.eql([0, 0, 3, 0]);
    expect(countsOf(await p.ingest('TOWN', 'code,name\n01,Renamed\n02,Back\n'))).to.eql([1, 1, 0, 0]);
    expect((await p.refuses('THING', 'id,colour\n5,green\n')).message).to.contain('red, blue');
  });
});

describe('a store of format 2', () => {
  const why = async (p, property) => {
    const { claims } = await readStore(p.home, (session) => whyOf(session, 'HALL', ['zhall7'], property, []));
    return claims.map(({ source, value, reason, origins }) =>
      [source, value, reason ?? origins.map(({ file, line }) => `${file}:${line}`)].join('|'),
    );
  };

  it('opens with every claim, edit, origin, version and file', async () => {
    const p = released('format-2');
    const runs = await readStore(p.home, listRuns);
    expect([runs.length, runs[5].undoes]).to.eql([6, runs[4].run]);
    expect(await p.values('HALL', { clearance })).to.eql([
      ['b', 'Vox', 90, 'PORT-NEUF', 'INTERNAL'],
      ['zhall7', 'Grand Rexq', 364, 'VALBRUME', 'PUBLIC'],
    ]);
    const { versions } = await p.history('HALL', ['zhall7']);
    expect(versions.map(({ values }) => values[2])).to.eql([null, 364, 364, 1, 364]);
    expect([await why(p, 'name'), (await why(p, 'seats'))[0], (await why(p, 'town'))[1]]).to.eql([
      ['edit|Grand Rexq|read off the door', 'map|Rex Quillon|map.csv:2', 'state|REXQ ET CIE|names.csv:2'],
      'state|364|state.csv:2',
      'map|VALBRUME|towns.csv:3',
    ]);
    const files = await readStore(p.home, (session) => listFiles(session, []));
    expect(files.map(({ name, needs, sha256 }) => [name, needs, fs.existsSync(keptFileOf(p.home, sha256))])).to.eql([
      ['state.csv', ['INTERNAL'], true],
      ['names.csv', [], true],
    ]);
  });

  it('keeps the lines of partners in a table that has no column for their numbers', async () => {
    const p = released('format-2');
    p.write('a.csv', 'id\nzhall7\n');
    p.write('b.csv', 'id,seats\nb,1\nzhall7,2\n');
    await p.succeeds([
      ...['a', 'b'].map((id) => ({ id, action: 'readCSV', params: { path: `${id}.csv` } })),
      { id: 'both', action: 'Join', from: { left: 'a', right: 'b' }, params: { on: ['id'] } },
      {
        id: 'save',
        action: 'writeObjects',
        from: 'both',
        params: { ontology: 'HALL', source: 'state', mode: 'merge' },
      },
    ]);
    expect((await why(p, 'seats'))[0]).to.equal('state|2|b.csv:3');
  });

  it('takes further runs, and rolls back its own', async () => {
    const p = released('format-2');
    await p.rollBack((await readStore(p.home, listRuns))[3].run);
    await p.ingest('HALL', 'id,name\nb,VOX\n', { source: 'state', mode: 'replace' });
    expect(await p.values('HALL')).to.eql([['zhall7', 'Rex Quillon', null, 'VALBRUME', 'PUBLIC']]);
  });
});

describe('a store that this version cannot read', () => {
  async function refusals(spoil) {
    const p = released('format-1');
    const file = databaseFileOf(p.home);
    await spoil(file);
    const before = fs.readFileSync(file);
    p.define(town);
    const errors = [
      await errorOf(p.objects('TOWN')),
      await p.refuses('TOWN', 'code\n9\n'),
      await errorOf(p.rollBack('any')),
    ];
    expect(fs.readFileSync(file).equals(before)).to.equal(true);
    return [...new Set(errors.map(({ code }) => code))];
  }

  it('is refused and left untouched if its format is newer', async () => {
    const upgrade = (file) =>
      withDatabase(file, {}, (database) => database.run('UPDATE format SET version = 3; DROP TABLE runs'));
    expect(await refusals(upgrade)).to.eql(['store-format']);
  });

  it('is refused and left untouched if it is no database', async () => {
    expect(await refusals((file) => fs.writeFileSync(file, 'something else'))).to.eql(['store-unreadable']);
  });
});
