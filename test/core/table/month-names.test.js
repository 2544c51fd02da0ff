import { expect } from 'chai';
import { read, refusal } from '../../connectors/formats/csv/support.js';
import { resultOf } from '../../language/support.js';
import { pipeline, project } from '../../support/project.js';

const column = (values, options) =>
  read(`id;v\n${values.map((value) => `a;${value}\n`).join('')}`, { columns: { v: 'DATE' }, ...options });

async function datesOf(...args) {
  const { rows, errors } = await column(...args);
  expect(errors).to.eql([]);
  return rows.map(([, value]) => value);
}

describe("dates with a month's name", () => {
  it('may be shortened, and lack dots, accents and small letters', async () => {
    const written = [
      '3 févr. 2026',
      '03-FEVR-2026',
      '3 Févr 2026',
      'mardi 3 février 2026',
      '3. Feb. 2026',
      '3 февраля 2026 г.',
      '3 Φεβρουαρίου 2026',
      '3 ŞUBAT 2026',
      'Tuesday February 3rd, 2026',
      'Tue, 03 Feb 2026',
      '3rd of Febr 2026',
      '2026年2月3日',
    ];
    expect(await datesOf(written)).to.eql(written.map(() => '2026-02-03'));
    expect(await datesOf(['1er août 2026', '5. Mrz 2026', '7. Jänner 2026'])).to.eql([
      '2026-08-01',
      '2026-03-05',
      '2026-01-07',
    ]);
  });

  const locales =
    'fr de es it pt pt-BR nl sv da nb fi et lv lt pl cs sk hr sl sr sr-Latn hu ro bg ru uk el tr ca ga cy is he hi id ms vi ja ko zh sw en-GB en-US';
  it('are read as Intl writes them', async () => {
    const days = Array.from({ length: 12 }, (_, month) => new Date(Date.UTC(2026, month, 13)));
    const unread = [];
    for (const locale of locales.split(' ')) {
      for (const month of ['long', 'short']) {
        const { format } = new Intl.DateTimeFormat(locale, { day: 'numeric', month, year: 'numeric', timeZone: 'UTC' });
        const { rows, errors } = await column(days.map(format));
        unread.push(...errors.slice(0, 1).map((error) => `${locale} ${error}`));
        if (errors.length === 0)
          expect(
            rows.map(([, date]) => date),
            locale,
          ).to.eql(days.map((day) => day.toISOString().slice(0, 10)));
      }
    }
    expect(unread).to.eql([]);
  });

  it('may have a time', async () => {
    const { rows } = await column(['3 févr. 2026 à 13:05', '3. Februar 2026, 13:05'], { columns: { v: 'TIMESTAMP' } });
    expect(rows.map(([, instant]) => instant)).to.eql(Array(2).fill(BigInt(Date.parse('2026-02-03T13:05Z')) * 1000n));
  });

  it('stop at a name that is two months, unless the column or the user says which', async () => {
    const { message } = await refusal(column(['5 listopada 2026']));
    expect(message).to.contain('"listopada" is October in hr and November in pl; "language" decides');
    expect(await datesOf(['5 listopada 2026', '1 stycznia 2026'])).to.eql(['2026-11-05', '2026-01-01']);
    expect(await datesOf(['5 listopada 2026', '1 veljače 2026'])).to.eql(['2026-10-05', '2026-02-01']);
    expect(await datesOf(['5 listopada 2026'], { language: 'hr' })).to.eql(['2026-10-05']);
    const late = await column([...Array(10_000).fill('2026-01-01'), '5 lip 2026']);
    expect(late.errors[0]).to.contain('"language" decides');
  });

  it('may be cut anywhere in a language that is named', async () => {
    expect(await datesOf(['3 juill. 2026', '3 aoû 2026'], { language: 'fr' })).to.eql(['2026-07-03', '2026-08-03']);
    expect((await column(['3 jui 2026'], { language: 'fr' })).errors[0]).to.contain('June in fr and July in fr');
  });

  it('are not made of other words', async () => {
    const written = ['avant 3 février 2026', '31 février 2026', '3 pommes 2026', 'février 2026'];
    expect((await column(written)).errors).to.have.length(written.length);
  });

  it('fit a dateFormat, in a language that must exist', async () => {
    const folder = project({ 'in.csv': 'id;v\na;lip-26\n' });
    const reader = (language) =>
      pipeline(['readCSV', { path: 'in.csv', columns: { v: 'DATE' }, dateFormat: 'MMM-yy', language }]);
    expect((await folder.rows(reader('pl')))[0].v).to.equal('2026-07-01');
    expect((await folder.fails(reader())).message).to.contain('"language" decides');
    expect((await folder.fails(reader('Polish'))).message).to.contain('not the code of a known language');
  });

  it('are read by expressions too', () => {
    expect(resultOf("to_date('3 FÉVR 2026', 'd MMM yyyy')")).to.equal('2026-02-03');
    expect(resultOf("to_date('mardi 3 février 2026', 'EEEE d MMMM yyyy')")).to.equal('2026-02-03');
    expect(resultOf("try_to_date('lundi 3 février 2026', 'EEEE d MMMM yyyy')")).to.equal('NULL');
    expect(resultOf("to_timestamp('3 de marzo de 2026 13:05')")).to.equal('2026-03-03 13:05:00');
    expect(resultOf("to_date('listopad 2026', 'MMMM yyyy', 'cs')")).to.equal('2026-11-01');
    expect(() => resultOf("to_date('5 listopada 2026')")).to.throw('"language" decides');
    expect(() => resultOf("to_date('5 pommes 2026', 'd MMMM yyyy')")).to.throw('not a date of the form');
  });
});
