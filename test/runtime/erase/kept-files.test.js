import { gunzipSync, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import iconv from 'iconv-lite';
import { pipeline } from '../../support/project.js';
import { ontology, rejectsTo } from '../../objects/support.js';
import { erasingProject, person } from './support.js';

const csv = 'id,name,age\r\nb,Zoé à Orléans,1\r\na,"Qzx7\r\nsecond",2\r\nc,a,3\r\n';
const csvAfter = 'id,name,age\r\nb,Zoé à Orléans,1\r\n\r\n\r\nc,a,3\r\n';
const [a, b] = ['{"id":"a","name":"Qzx7"}', '{"id":"b","name":"a"}'];
const utf16 = (text) => iconv.encode(text, 'utf-16be', { addBOM: true });

describe('forgetting, in the kept files', () => {
  const cases = [
    ['CSV with a record of two lines', 'in.csv', csv, csvAfter],
    ['UTF-16', 'in.csv', utf16(csv), utf16(csvAfter)],
    ['Latin-1', 'in.csv', Buffer.from(csv, 'latin1'), Buffer.from(csvAfter, 'latin1')],
    ['gzip', 'in.csv.gz', gzipSync(csv), csvAfter],
    ['a last line without an end', 'in.txt', 'id;name\nb;Bo\na;Qzx7', 'id;name\nb;Bo\n'],
    [
      'a title',
      'in.csv',
      'About Qzx7\nid:name\na:Qzx7\nb:Bo\n',
      '\nid:name\n\nb:Bo\n',
      { skipLines: 1, delimiter: ':' },
    ],
    [
      'rows that were rejected',
      'in.csv',
      'id,age\na,1\na,2\na,Qzx7\nb,x\nc,1\na,Qzx7,1\n',
      'id,age\n\n\n\nb,x\nc,1\n\n',
    ],
    [
      'a footnote',
      'in.csv',
      'id,name,age\na,Qzx7,1\nb,Bo,2\n\nAsk Qzx7\n',
      'id,name,age\n\nb,Bo,2\n\n\n',
      { stopAtBlankRow: true },
    ],
    ['JSON Lines', 'in.jsonl', `\ufeff${a}\n${b}\n`, `\ufeff\n${b}\n`],
    ['a JSON array on one line', 'in.json', `[${a},${b},${a}]`, `[${b}]`],
    ['a JSON array on several', 'in.dat', `[\n${b},\n${a}\n]\n`, `[\n${b}\n\n]\n`, { format: 'json' }],
  ];
  for (const [title, file, before, after, params] of cases) {
    it(`leaves every other byte and line of ${title}`, async () => {
      const p = erasingProject(person);
      await p.succeeds([...p.ingesting('PERSON', before, params, { file }), rejectsTo('save')]);
      await p.forget('PERSON', 'a');
      const [kept] = await p.kept();
      expect((file.endsWith('.gz') ? gunzipSync(kept) : kept).toString('latin1')).to.equal(
        Buffer.from(after).toString('latin1'),
      );
      expect(await p.traces('Qzx7')).to.eql([]);
    });
  }

  it('finds a key however the file spells it, also where it changed nothing and under an earlier name', async () => {
    const p = erasingProject(ontology('VISIT', ['n', 'day'], { n: 'INT', day: 'DATE' }));
    await p.ingest('VISIT', 'n,day\n7,2024-02-01\n7,2024-01-02\n');
    await p.ingest('VISIT', 'N,Day\n7,02/01/2024\n007,01/02/2024\n', { dateFormat: 'dd/MM/yyyy' });
    p.define(ontology('VISIT', ['number', 'day'], { number: { type: 'INT', renamedFrom: 'n' }, day: 'DATE' }));
    await p.ingest('VISIT', 'number,day\n8,2024-02-01\n');
    await p.forget('VISIT', ['7', '2024-02-01']);
    expect((await p.kept()).map(String)).to.eql([
      'n,day\n\n7,2024-01-02\n',
      'N,Day\n7,02/01/2024\n\n',
      'number,day\n8,2024-02-01\n',
    ]);
  });

  for (const [writer, ending] of [
    ['writeParquet', 'parquet'],
    ['writeExcel', 'xlsx'],
  ]) {
    it(`erases the whole of a ${ending} file that holds it, and says so`, async () => {
      const p = erasingProject(person);
      for (const [name, ids] of Object.entries({ with: ['a', 'b'], without: ['c'] })) {
        const rows = ids.map((id) => ({ id, name: id === 'a' ? 'Qzx7' : id }));
        await p.succeeds(pipeline(['InlineTable', { rows }], [writer, { path: `${name}.${ending}` }]));
      }
      await p.succeeds(
        pipeline(['InlineTable', { rows: [{ C1: `*.${ending}`, C2: 'PERSON' }] }], ['ingestAndStoreFiles']),
      );
      await p.forget('PERSON', 'a');
      expect((await p.files()).map(({ state }) => state)).to.eql(['forgotten', 'whole']);
      expect(await p.cli(['store', 'file', `with.${ending}`]))
        .to.include({ code: 1 })
        .and.property('stderr')
        .contains('store forget');
      expect((await p.values('PERSON')).map(([id]) => id)).to.eql(['b', 'c']);
    });
  }

  it('takes a second object out of a file that has lost one', async () => {
    const p = erasingProject(person);
    await p.ingest('PERSON', 'id\na\nb\nc\n');
    for (const key of ['a', 'c']) await p.forget('PERSON', key);
    expect(await p.cli(['store', 'file', 'in.csv']))
      .to.include({ stdout: 'id\n\nb\n\n' })
      .and.property('stderr')
      .contains('forgotten');
  });

  it('keeps the labels that a file needs', async () => {
    const p = erasingProject(person);
    await p.ingest('PERSON', 'id\na\nb\n');
    await p.succeeds(p.writing('PERSON', [{ id: 'b', _marking: 'HR' }]));
    await p.forget('PERSON', 'a');
    expect((await p.files())[0]).to.deep.include({ state: 'redacted', needs: ['HR'] });
  });
});
