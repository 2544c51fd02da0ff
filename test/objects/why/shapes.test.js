import { expect } from 'chai';
import fc from 'fast-check';
import { markText } from '../../../src/core/batch/trails.ts';
import { Shapes, wholeTrail } from '../../../src/objects/provenance/shapes.ts';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { node, read, save, whyProject } from './support.js';

const partner = (file, line) => markText(['both', 'with', [file, line]]);

describe('the shapes of stored trails', () => {
  it('give back every trail as it was', () => {
    const file = fc.constantFrom('a.csv', ',5.csv', ',007', ',12345678901234567', 'x",1', '(a+$&', 'é\n\\');
    const line = fc.oneof(fc.nat(300), fc.maxSafeNat());
    const rows = fc.array(fc.tuple(fc.array(fc.tuple(file, line), { minLength: 1, maxLength: 3 }), fc.nat(300)));
    const check = (all) => {
      const shapes = new Shapes();
      for (const [partners, own] of all) {
        const trail = partners.map((one) => partner(...one)).join('');
        const stored = shapes.shortened(trail, own, () => true);
        expect(wholeTrail(stored, own, JSON.parse(JSON.stringify(shapes.all)))).to.equal(trail);
      }
    };
    fc.assert(fc.property(rows, check), { seed: 1, numRuns: 300 });
  });

  it('take only so much room, and no trail that may not be shared', () => {
    const shapes = new Shapes();
    expect(shapes.shortened(partner('secret.csv', 2), 2, () => false)).to.equal(undefined);
    for (let at = 0; at < 5000; at++) shapes.shortened(partner(`${at}.csv`, 2), 2, () => true);
    expect(JSON.stringify(shapes.all).length).to.be.below(80_000);
    expect(shapes.shortened(partner('0.csv', 517), 2, () => true)).to.equal('0 517');
  });

  it("count from the claim's own line only where the lines keep in step", () => {
    const shapes = new Shapes();
    const stored = [9000, 500, 501, 502, 7000, 504].map((line, at) =>
      shapes.shortened(partner('a.csv', line), 500 + at, () => true),
    );
    expect(stored).to.eql(['0 9000', '0 500', '0 -1', '0 -1', '0 7000', '0 504']);
  });

  it('leave a joined claim only the line of its partner', async () => {
    const p = whyProject({ 'names.csv': 'id,a\nx,Rex\ny,Vox\n', 'seats.csv': 'id,b\ny,2\nx,364\n' });
    const join = node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'] });
    await p.succeeds([read('names'), read('seats'), join, save('both')]);
    const trails = await readStore(p.home, ({ database, catalog }) =>
      database.rows(`SELECT trail, trail_numbers FROM store.${catalog.layouts.get('THING').table} ORDER BY line`),
    );
    expect(trails).to.eql([
      ['0', [3]],
      ['0', [2]],
    ]);
    expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:3']);
  });
});
