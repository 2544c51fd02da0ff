import { expect } from 'chai';
import fc from 'fast-check';
import { foldText, unaccent } from '../../../src/core/text/fold.ts';

describe('foldText', () => {
  const alike = [
    ['elysee', 'Élysée', 'E\u0301LYSE\u0301E', 'ｅｌｙｓｅｅ', 'Ély\u00ADsée'],
    ['strasse', 'Straße', 'STRAẞE', 'STRASSE'],
    ['lodz', 'Łódź', 'ŁÓDŹ'],
    ['aero', 'Ærø', 'ǼRǾ'],
    ['diyarbakir', 'Diyarbakır', 'DİYARBAKIR'],
    ['da nang', 'Đà Nẵng', 'ĐÀ\u00A0NẴNG'],
    ['office', 'oﬃce'],
    ['οδοσ', 'Οδός', 'ΟΔΟΣ'],
    ['елка', 'Ёлка', 'е\u0301лка'],
    ['שלום', 'שָׁלוֹם'],
    ['احمد', 'أَحْمَد', 'احـــمد'],
    ['ガス', 'ｶﾞｽ', 'カ\u3099ス'],
    ['서울', '서울'.normalize('NFD')],
  ];
  for (const [folded, ...spellings] of alike) {
    it(`makes ${folded} of ${spellings[0]}`, () => {
      for (const spelling of spellings) expect(foldText(spelling), spelling).to.equal(folded);
    });
  }

  it('keeps the marks that make another word', () => {
    for (const word of ['कुल', 'काल', 'ข้าว', 'がす', 'мой', 'київ', 'a≠b']) expect(foldText(word)).to.equal(word);
  });

  it('gives one form for a text, its capitals, its decomposition and its own result', () => {
    const letter = fc.oneof(fc.integer({ min: 0x20, max: 0x2af }), fc.integer({ min: 0x390, max: 0x45f }));
    const texts = fc.array(letter).map((codes) => String.fromCharCode(...codes));
    fc.assert(
      fc.property(texts, (text) => {
        const folded = foldText(text);
        for (const other of [text.toUpperCase(), text.normalize('NFD'), folded, `\u200B${text}`]) {
          expect(foldText(other)).to.equal(folded);
        }
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('unaccent', () => {
  it('keeps the case, and all that is no accent', () => {
    expect(unaccent('Łódź, ÆRØ, Straße, İzmir, Ｘ², कुल')).to.equal('Lodz, AERO, Strasse, Izmir, Ｘ², कुल');
  });
});
