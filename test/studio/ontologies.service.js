import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';
import { usePages } from './browser.js';
import { add, button, choose, field, save, succeeded } from './page.js';

const HALLS = 'hall_code,Full Name,seats,lat,lon\nh1,Le Faux Rex,120,45.1,2.5\nh2,Le Faux Vox,80,45.2,2.6\n';

describe('the studio in a browser, on ontologies', function () {
  this.timeout(180_000);
  const open = usePages();

  it('takes a file to stored objects, through an ontology that is drafted from its columns and then changed', async () => {
    const own = project({
      'halls.csv': HALLS,
      'graphs/g.json': { nodes: pipeline(['readCSV', { path: '../halls.csv' }]) },
    });
    const page = await open(own);
    await choose(page, 'n0');
    await add(page, 'OntologyMap', 'ontologyMap');
    await page.keyboard.type('HALL');
    await button(page, 'Create HALL from the columns of n0').click();
    await page.getByRole('cell', { name: 'Le Faux Rex' }).waitFor();
    await page.getByRole('link', { name: 'Edit HALL' }).click();

    await page.getByLabel('More of properties seats').click();
    const least = page.getByLabel('properties seats, in detail').getByLabel('min', { exact: true });
    await least.fill('few');
    await page.getByLabel('properties seats, in detail').locator('.problem').waitFor();
    await least.fill('0');
    await button(page, 'Add to properties').click();
    await page.keyboard.type('remark');
    await page.getByRole('link', { name: /go back to g$|^Back to g$/ }).click();
    await field(page, 'mapping remark').waitFor();
    expect(JSON.parse(own.read('ontologies/hall.json').replace(/^ *\/\/.*/m, ''))).to.eql({
      name: 'HALL',
      key: 'hallCode',
      properties: {
        hallCode: { type: 'STRING' },
        fullName: { type: 'STRING' },
        seats: { type: 'INT', min: 0 },
        lat: { type: 'DOUBLE' },
        lon: { type: 'DOUBLE' },
        location: { type: 'GEOPOINT' },
        remark: { type: 'STRING' },
      },
    });

    await add(page, 'writeObjects', 'writeObjects');
    await page.keyboard.type('HALL');
    await button(page, 'Save and run').click();
    await succeeded(page);
    const [first] = (await own.cli(['store', 'export', 'HALL'])).stdout.split('\n');
    expect(JSON.parse(first)).to.include({ hallCode: 'h1', fullName: 'Le Faux Rex', seats: 120 });
  });

  it('makes an ontology from nothing, and says what is wrong with it', async () => {
    const own = project();
    const page = await open(own);
    await button(page, 'New ontology').click();
    await page.getByLabel('Name').fill('TOWN');
    await page.keyboard.press('Enter');
    await field(page, 'key').fill('code');
    await page.getByLabel('Settings').locator('.problem', { hasText: 'code' }).waitFor();
    await page.getByLabel('Name 1 of properties').fill('code');
    await save(page);
    await page.locator('.problem').waitFor({ state: 'detached' });
    expect(JSON.parse(own.read('ontologies/town.json'))).to.eql({
      name: 'TOWN',
      key: 'code',
      properties: { code: { type: 'STRING' } },
    });
  });
});
