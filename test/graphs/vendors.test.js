import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import Database from 'libsql';
import { project, root } from '../support/project.js';

describe('the vendors sample', () => {
  it('lists and stores the restaurants with three or more stars, each with its city', async () => {
    const folder = project();
    const { code, stderr } = await folder.cli(['run', path.join(root, 'graphs/vendors.json'), '--var', 'out=out']);
    expect(code, stderr).to.equal(0);
    const text = folder.read('out/vendors.json');
    expect(JSON.parse(text).Date).to.match(/^\d\d\/\d\d\/\d{4} \d\d:\d\d:\d\d\.\d{6}$/);
    expect(JSON.parse(text).vendors).to.deep.equal([
      { name: 'The Copper Ladle', location: 'Fernhollow, NV', desc: 'Restaurants, Soup', stars: 4 },
      { name: 'Mo\'s "Half & Half" Diner', location: 'Port Alder, ME', desc: 'Diners, Restaurants', stars: 3 },
      { name: 'Café Brindille', location: 'Sainte-Brume, QC', desc: 'Restaurants, Bakeries', stars: 5 },
    ]);
    expect(text).to.contain('"stars": 4.0');

    const sql = 'SELECT v.name, t.name AS town, categories, stars FROM VENDOR v JOIN TOWN t ON town = t.postalCode';
    const { stdout } = await folder.cli(['store', 'query', `${sql} ORDER BY stars`, '--format', 'jsonl']);
    expect(stdout.trim().split('\n').map(JSON.parse)).to.deep.equal([
      { name: 'Mo\'s "Half & Half" Diner', town: 'Port Alder, ME', categories: ['Diners', 'Restaurants'], stars: 3 },
      { name: 'The Copper Ladle', town: 'Fernhollow, NV', categories: ['Restaurants', 'Soup'], stars: 4 },
      { name: 'Café Brindille', town: 'Sainte-Brume, QC', categories: ['Restaurants', 'Bakeries'], stars: 5 },
    ]);
  });

  it('reads the database that the SQL beside it makes', () => {
    const copy = project({ 'copy.db': fs.readFileSync(path.join(root, 'fixtures/businesses.db')) }).at('copy.db');
    const [kept, made] = [new Database(copy), new Database(':memory:')];
    made.exec(fs.readFileSync(path.join(root, 'fixtures/businesses.sql'), 'utf8'));
    const rowsOf = (database) => database.prepare('SELECT hex(payload) AS payload FROM businesses').all();
    expect(rowsOf(kept)).to.deep.equal(rowsOf(made));
    for (const database of [kept, made]) database.close();
  });
});
