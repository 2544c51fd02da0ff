import { expect } from 'chai';
import fc from 'fast-check';
import { through } from '../actions/tables/graphs.js';
import { resultOf } from './support.js';

describe('the distances between texts', () => {
  const names = ['levenshtein', 'damerau_levenshtein', 'jaro_similarity', 'jaro_winkler_similarity', 'jaccard'];
  const calls = {
    ...Object.fromEntries(names.map((name) => [name, `${name}(a, b)`])),
    hamming: 'hamming(a || b, b || a)',
  };
  const word = fc.string({ unit: fc.constantFrom(...'abcd'), minLength: 1, maxLength: 12 });
  const pairs = fc.sample(fc.record({ a: word, b: word }), { seed: 1, numRuns: 2000 });

  it("are DuckDB's, and count characters where that counts bytes", async () => {
    const list = Object.entries(calls).map(([name, call]) => `${call} AS ${name}`);
    const expected = await through(pairs, [
      'SQL',
      { query: `SELECT ${list.join()} FROM pairs` },
      { from: { pairs: 'n0' } },
    ]);
    const widen = (text) => text.replaceAll('a', '😀').replaceAll('b', 'é');
    const wide = pairs.map(({ a, b }) => ({ a: widen(a), b: widen(b) }));
    (await through(wide, ['Calculator', { columns: calls }])).forEach((row, at) => {
      for (const name in calls) expect(row[name], `${name} ${row.a} ${row.b}`).to.be.closeTo(expected[at][name], 1e-12);
    });
  });

  it('take empty texts, and refuse very long ones', () => {
    expect(names.map((name) => Number(resultOf(`${name}('', 'ab')`)))).to.eql([2, 2, 0, 0, 0]);
    for (const name of names.slice(0, 4)) {
      expect(() => resultOf(`${name}(repeat('a', 200000), repeat('b', 200000))`)).to.throw(
        `past the limit for ${name}`,
      );
    }
    expect(() => resultOf("hamming('a', 'ab')")).to.throw('texts of one length');
  });
});

describe('the functions that clean keys', () => {
  it('give the usual Soundex codes', () => {
    const names = ['Ashcraft', 'Tymczak', 'Pfister', 'Honeyman', 'lee', '9 lives'];
    expect(names.map((name) => resultOf(`soundex('${name}')`))).to.eql([
      'A261',
      'T522',
      'P236',
      'H555',
      'L000',
      '9 lives',
    ]);
  });

  it('refuse a form that Unicode does not have', () => {
    expect(() => resultOf("normalize('a', 'NFX')")).to.throw('NFC, NFD, NFKC and NFKD');
  });
});
