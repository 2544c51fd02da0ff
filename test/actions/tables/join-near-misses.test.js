import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { csvOf } from './graphs.js';

async function notesOf(left, right, params) {
  const folder = project({ 'l.csv': left, 'r.csv': right });
  const reader = (path) => ['readCSV', { path, columns: { year: 'INT' } }, { from: undefined }];
  const join = ['Join', { on: ['town', 'year'], ...params }, { from: { left: 'n0', right: 'n1' } }];
  return (await folder.succeeds(pipeline(reader('l.csv'), reader('r.csv'), join))).nodes.n2.notes;
}

for (const [way, params] of [
  ['in memory', {}],
  ['in DuckDB', { expect: 'one-to-one' }],
]) {
  describe(`a Join ${way} that misses only by case, spaces or accents`, () => {
    const right = 'town,year\nLyon,1\nSaint-Étienne,1\nLe Mans,1\n,1\n';

    it('says how often, with an example', async () => {
      const left = 'town,year\nLyon,1\nParis,1\nSAINT-ETIENNE,1\nLeMans ,1\nlyon,2\n,1\n';
      expect(await notesOf(left, right, params)).to.eql([
        'left rows that miss a partner only by case, spaces or accents: 2, such as "SAINT-ETIENNE", "1" at l.csv:4 and ' +
          '"Saint-Étienne", "1" at r.csv:3; fold_text and squish clean such keys',
      ]);
      expect(await notesOf('town,year\nParis,1\n', right, params)).to.eql([]);
    });

    it('shows no value where rows are marked', async () => {
      const [note] = await notesOf('town,year\nLYON,1\n', 'town,year,_marking\nLyon,1,SECRET\n', params);
      expect(note).to.contain('1, such as l.csv:2 and r.csv:2;');
    });

    it('looks at the first misses only', async () => {
      const [left, many] = ['T', 't'].map((letter) => csvOf('town,year', 12_000, (n) => `${letter}${n},1`));
      expect((await notesOf(left, many, params))[0]).to.contain('at least 10,000');
    });
  });
}
