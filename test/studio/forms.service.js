import { expect } from 'chai';
import { builtinActions } from '../../src/builtins.ts';
import { project } from '../support/project.js';
import { usePages } from './browser.js';

describe('the forms of the studio, in a browser', function () {
  this.timeout(300_000);
  const open = usePages();

  it('has a field for every parameter of every action', async () => {
    const nodes = builtinActions.map(({ name }) => ({ id: name.replace('-', '_'), action: name }));
    const page = await open(project({ 'g.json': { nodes } }));
    const settings = page.getByLabel('Settings');
    const missing = [];
    for (const [index, { name, params }] of builtinActions.entries()) {
      await page.getByLabel(`Node ${nodes[index].id}`, { exact: true }).press('Enter');
      await settings.locator(`input[value="${nodes[index].id}"]`).waitFor();
      const more = settings.locator('summary', { hasText: /^More .*description/ });
      if (!(await more.evaluate(({ parentElement }) => parentElement.open))) await more.click();
      await settings.getByLabel('description', { exact: true }).waitFor();
      const labels = (await settings.locator('.field > .label').allInnerTexts()).map((text) => text.split(/\s/)[0]);
      missing.push(...Object.keys(params.shape).flatMap((one) => (labels.includes(one) ? [] : `${name}: ${one}`)));
    }
    expect(missing).to.eql([]);
  });
});
