import { expect } from 'chai';
import fc from 'fast-check';
import { foldText } from '../../../src/core/text/fold.ts';
import { findObjects } from '../../../src/objects/read/index.ts';
import { LiveStore } from '../../../src/objects/store/live-store.ts';
import { errorOf, ontology, storeProject } from '../support.js';

const names = [
  ...[
    'Élysée',
    'E\u0301lyse\u0301e',
    'Straße',
    'STRASSE',
    'Œuvre',
    'Łódź',
    'İSTANBUL',
    'ﬁlm',
    'ＣＩＮＥ',
    'Việt',
    'Ki\u00adno',
  ],
  ...['ΟΔΌΣ', 'Ёлка', 'мой', 'мои', 'مُحَمَّد', 'שָׁלוֹם', 'हिन्दी', 'ｶﾞｽ', 'カス', '한국', '映画館', 'a.c', "100% 'x' \\"],
];

describe('searching objects', () => {
  let store;
  const found = async (search, name = 'WORD') =>
    (await store.read((session) => findObjects(session, name, { search }, []))).objects.map(({ key }) => key[0]);

  before(async () => {
    const nested = {
      id: 'STRING',
      list: 'ARRAY<STRUCT<street: STRING>>',
      map: 'MAP<STRING, STRING>',
      any: 'JSON',
      seats: 'INT',
    };
    const p = storeProject(ontology('WORD', 'text', { text: 'STRING' }), ontology('NESTED', 'id', nested));
    await p.succeeds(
      p.writing(
        'WORD',
        names.map((text) => ({ text })),
      ),
    );
    const rows = [
      { id: 'p', list: [{ street: 'Rue Cléry' }, { street: 'Quai' }], seats: 1234 },
      { id: 'q', map: { colour: 'Doré' }, any: { outer: [{ inner: 'Pathé "x"' }] } },
      { id: 'r', any: 'Été' },
    ];
    await p.succeeds(
      p.ingesting('NESTED', rows.map((row) => JSON.stringify(row)).join('\n'), {}, { file: 'in.jsonl' }),
    );
    store = new LiveStore(p.home);
  });
  after(() => store.close());

  it('ignores case and accents in every script', async () => {
    for (const [search, expected] of Object.entries({
      ELYSEE: ['Élysée', 'E\u0301lyse\u0301e'],
      straße: ['Straße', 'STRASSE'],
      oeuvre: ['Œuvre'],
      lodz: ['Łódź'],
      istanbul: ['İSTANBUL'],
      οδος: ['ΟΔΌΣ'],
      елка: ['Ёлка'],
      МОЙ: ['мой'],
      محمد: ['مُحَمَّد'],
      ガス: ['ｶﾞｽ'],
      '.': ['a.c'],
      "% '": ["100% 'x' \\"],
    })) {
      expect(await found(search), search).to.have.members(expected);
    }
  });

  it('finds any part of a folded text wherever foldText does', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...names),
        fc.nat(6),
        fc.integer({ min: 2, max: 6 }),
        async (name, start, length) => {
          const word = foldText(name).slice(start, start + length);
          fc.pre(/^\S\S+$/.test(word));
          expect(await found(word)).to.have.members(names.filter((each) => foldText(each).includes(word)));
        },
      ),
      { seed: 1, numRuns: 60 },
    ));

  it('looks into the values of nested properties, and not at their field names', async () => {
    const results = [];
    for (const search of ['clery quai 234', 'dore PATHE', 'ete', 'street', 'colour', 'inner', 'cleryquai']) {
      results.push((await found(search, 'NESTED')).join());
    }
    expect(results).to.eql(['p', 'q', 'r', '', '', '', '']);
  });

  it('refuses a search past its limit', async () => {
    expect((await errorOf(found('x'.repeat(201)))).message).to.include('at most 200 characters');
  });
});
