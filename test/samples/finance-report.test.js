import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { project, root } from '../support/project.js';

describe('the finance report', () => {
  const graph = path.join(root, 'graphs/finance-report.json');
  const header = 'cinema;opened;budget;déc. 2025;janv. 2026;avril 2026\n';
  const runOn = async (text) => {
    const p = project({ 'in.csv': text });
    return { ...p, ...(await p.cli(['run', graph, '--var', 'input=in.csv', '--var', 'out=out'])) };
  };

  it('reports the made-up quarter, and says all that is wrong with one row', async () => {
    const { code, stderr, read } = await runOn(fs.readFileSync(path.join(root, 'fixtures/takings.csv')));
    expect(code, stderr).to.equal(0);
    expect(read('out/finance/report.csv')).to.equal(read(path.join(root, 'fixtures/golden/finance-report.csv')));
    expect(read('out/finance/faults.csv')).to.match(/hasBudget.*isOpen.*unique.*in\.csv:7/);
  });

  it('takes other months without a change to the graph, but no other currency', async () => {
    const { read } = await runOn(`${header}Rex;3 mai 2020;10 €;1 €;2 €;3,50 €\n`);
    expect(read('out/finance/report.csv')).to.match(/2025-12,2026-01,2026-04\n.*,1\.00,3\.00,6\.50\n$/);
    const mixed = await runOn(`${header}Rex;3 mai 2020;10 €;1 €;2 $;3 €\n`);
    expect(mixed.stderr).to.contain('"2 $" is not in €');
    expect(mixed.exists('out')).to.equal(false);
  });
});
