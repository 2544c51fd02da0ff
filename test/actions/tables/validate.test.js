import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { csvOf, inline, mistakesOf, through } from './graphs.js';
import { besideDuckDb, onSomeRows, rejectsOf, sameOnDisk } from './reshape.js';

describe('Validate', () => {
  const rules = { positive: 'x > 0', small: 'y < 3' };

  it("passes the rows that DuckDB's conditions do", () =>
    onSomeRows(async (some) => {
      const rows = [{ g: 'z', k: 0, x: 1, y: 0.5 }, ...some];
      for (const allowNull of [false, true]) {
        const holds = Object.values(rules).map((rule) => `coalesce(${rule}, ${allowNull})`);
        const query = `FROM t QUALIFY (g IS NULL OR k IS NULL OR row_number() OVER (PARTITION BY g, k ORDER BY n) = 1) AND ${holds.join(' AND ')} ORDER BY n`;
        const [ours, theirs] = await besideDuckDb(rows, ['Validate', { rules, unique: ['g', 'k'], allowNull }], query, [
          rejectsOf('n1'),
        ]);
        expect(ours).to.eql(theirs);
      }
    }, 5));

  it('names every rule that a row breaks, also one that fails on it, and counts each', async () => {
    const rows = [
      { x: 1, y: '1' },
      { x: null, y: 'one' },
      { x: -1, y: '2' },
    ];
    const nodes = pipeline(inline(rows), ['Validate', { rules: { ...rules, kept: 'true' } }], rejectsOf('n1'));
    expect((await project().succeeds(nodes)).nodes.n1).to.deep.include({
      out: 1,
      rejected: 2,
      counts: { positive: 2, small: 1, kept: 0 },
    });
    const [first, second] = await project().rows(nodes);
    expect(first._error).to.match(/^"positive" is NULL \(x NULL\); "small": .*"one"/);
    expect(second._error).to.equal('"positive" is false (x "-1")');
  });

  it('gives its counts to the nodes that wait for it', async () => {
    const later = ['Calculator', { columns: { broken: '$n1.positive' } }, { from: 'n0', after: ['n1'] }];
    const rows = await through(
      [
        { x: 1, y: 1 },
        { x: 0, y: 1 },
      ],
      ['Validate', { rules }],
      rejectsOf('n1'),
      later,
    );
    expect(rows[0].broken).to.equal(1);
  });

  it('holds several keys, in memory and on disk', async () => {
    const text = csvOf('id,mail', 20_000, (n) => `i${n % 19_990},m${n === 19_995 ? 7 : n}`);
    const written = await sameOnDisk(text, {}, ['Validate', { unique: [['id'], ['mail']] }], 'n1.rejects');
    expect(written.trim().split('\n')).to.have.length(11);
    expect(written).to.contain('an earlier row has id ""i5"", and one has mail ""m7"")",n1,in.csv:19997');
  });

  it('refuses no rules, and a rule named as another count', async () => {
    for (const [params, code] of [
      [{}, 'no-rules'],
      [{ rules: { out: 'x > 0' } }, 'bad-parameter'],
      [{ rules: { unique: 'x > 0' }, unique: ['x'] }, 'bad-parameter'],
      [{ unique: [['x'], ['y']] }, 'unknown-column'],
    ]) {
      expect(
        (await mistakesOf(pipeline(inline([{ x: 1 }]), ['Validate', params]))).map((mistake) => mistake.code),
      ).to.eql([code]);
    }
  });
});

describe('OntologyMap', () => {
  it('names every rule that a row breaks, but none of a value that it could not make', async () => {
    const properties = {
      code: { type: 'STRING', pattern: '^[A-Z]+$', enum: ['AB'] },
      seats: { type: 'INT', required: true },
      name: { type: 'STRING', required: true },
      screens: { type: 'INT', min: 1 },
    };
    const folder = project({ 'ontologies/T.json': { name: 'T', key: 'code', properties } });
    const good = { code: 'AB', seats: '1', name: 'Rex', screens: 1 };
    const mapping = Object.fromEntries(Object.keys(good).map((name) => [name, name]));
    const rows = inline([good, { code: 'x', seats: 'many', name: 'Lux', screens: 0 }]);
    const [{ _error }] = await folder.rows(
      pipeline(rows, ['OntologyMap', { ontology: 'T', mapping }], rejectsOf('n1')),
    );
    expect(_error).to.match(
      /"x" is not one of AB, and does not match .*; "seats": .*"many".*; property "screens" of T: "0" is below/,
    );
    expect(_error).to.not.contain('required');
  });
});
