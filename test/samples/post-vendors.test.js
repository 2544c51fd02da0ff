import path from 'node:path';
import { expect } from 'chai';
import { range, textIn, useApis } from '../support/api.js';
import { project, root } from '../support/project.js';

describe('the sample that posts vendors', () => {
  const startApi = useApis();

  it('gets each of 44,400 to an API that expires tokens, throttles, and fails half way', async () => {
    const ids = range(0, 44_400).map((number) => `V-${number}`);
    const p = project({
      'in.csv': `id,name,postal_code,stars\n${ids.map((id) => `${id},Made Up,00410,4\n`).join('')}`,
    });
    const api = await startApi({ secret: 'plugh-plugh', tokenUses: 50 });
    let isDown = true;
    api.answer = (rows, { number }) => {
      if (isDown && rows[0].ref === 'V-21000') return { status: 503 };
      return number % 150 === 0 && { status: 429, headers: { 'retry-after': '0.05' } };
    };
    const variables = ['input=in.csv', 'out=out', `api=${api.url}`].flatMap((setting) => ['--var', setting]);
    const night = () =>
      p.cli(['run', path.join(root, 'graphs/post-vendors.json'), ...variables], {
        env: { VENDORS_CLIENT_SECRET: api.secret },
      });

    const first = await night();
    expect(first.code).to.equal(1);
    expect(first.stderr).to.include('is committed, but').and.not.include('Nothing was');
    expect(textIn(p.home)).not.to.match(/plugh|xyzzy/);
    isDown = false;
    expect((await night()).code).to.equal(0);
    expect(api.accepted.toSorted()).to.eql(ids.toSorted());
    expect(api.tokens.length).to.be.within(9, 12);
  });
});
