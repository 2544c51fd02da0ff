import path from 'node:path';
import { expect } from 'chai';
import { project, root } from '../support/project.js';

describe('the reconcile sample', () => {
  it('stores one object for each cinema, whose values lead back to the lines of both lists', async () => {
    const p = project();
    const run = () => p.cli(['run', path.join(root, 'graphs/reconcile.json'), '--var', 'out=out']);
    const stored = async () =>
      (
        await p.cli([
          'store',
          'query',
          'SELECT id, name, cncId, seats FROM KNOWN_CINEMA ORDER BY id',
          '--format',
          'csv',
        ])
      ).stdout;
    expect((await run()).code).to.equal(0);
    const objects = await stored();
    expect(objects.trim().split('\n'))
      .to.have.length(13)
      .and.include('1,Le Phare Bleu,101,552')
      .and.include('12,LE KIOSQUE,511,140');

    const why = JSON.parse((await p.cli(['store', 'why', 'KNOWN_CINEMA', '7', 'seats', '--json'])).stdout);
    const claims = why.claims.map(({ source, value, origins }) => [
      source,
      value,
      ...origins.map(({ file, line }) => `${path.basename(file)}:${line}`),
    ]);
    expect(claims).to.eql([
      ['cnc', 298, 'cinema-register.csv:7'],
      ['osm', 305, 'cinemas.csv:8'],
    ]);

    expect((await run()).code).to.equal(0);
    expect(await stored()).to.equal(objects);
  });
});
