import path from 'node:path';
import { expect } from 'chai';
import { project, root } from '../support/project.js';

describe('the split-loop sample', () => {
  it('writes the bicycles and the scooters as one array, with prices as text', async () => {
    const folder = project();
    const { code, stderr } = await folder.cli(['run', path.join(root, 'graphs/split-loop.json'), '--var', 'out=out']);
    expect(code, stderr).to.equal(0);
    expect(JSON.parse(folder.read('out/items.json')).items).to.deep.equal([
      { make: 'HERON', description: 'Steel touring bike', price: '1149.5' },
      { make: 'WREN', description: '16" folding bike', price: '429.95' },
      { make: 'SWIFT', description: 'Commuter scooter with two brakes', price: '615.0' },
      { make: 'FINCH', description: "Child's three-wheeled scooter", price: '58.25' },
    ]);
  });
});
