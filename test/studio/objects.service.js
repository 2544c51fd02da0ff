import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';
import { useServers } from '../support/server.js';
import { eventually, usePages } from './browser.js';
import { cinemaProject } from './support.js';

async function stored(graph) {
  const own = cinemaProject();
  expect((await own.cli(['run', `graphs/${graph}.json`])).code).to.equal(0);
  return own;
}

describe('the studio in a browser, on objects', function () {
  this.timeout(180_000);
  const open = usePages();
  const serve = useServers();

  it('finds an object on the map, with its source line and history', async () => {
    const own = await stored('poi-cinema');
    const page = await open(own, 'objects=POI-CINEMA');
    await page.getByText('2 withheld').waitFor();
    await page.getByRole('tab', { name: 'Map' }).click();
    await page.getByText('8 objects on the map').waitFor();
    await page.getByLabel('Search the objects').fill('lanterne ciné 000102');
    await page.getByText('1 object on the map').waitFor();
    await page.getByRole('application').click();
    const object = page.getByLabel('Object', { exact: true });
    await object.getByRole('heading', { name: 'Ciné Lanterne' }).waitFor();
    await object.getByRole('button', { name: 'seats' }).click();
    await object.getByLabel('Why seats').getByText('fixtures/cinemas.csv:3', { exact: true }).waitFor();

    own.write('fixtures/cinemas.csv', own.read('fixtures/cinemas.csv').replace('"120"', '"125"'));
    expect((await own.cli(['run', 'graphs/poi-cinema.json'])).code).to.equal(0);
    await object.getByLabel('History').getByText('seats 120 → 125').waitFor();
  });

  it('follows links from one object to another', async () => {
    const page = await open(await stored('cinema-communes'), 'objects=CINEMA');
    await page.getByLabel('Open row 1', { exact: true }).press('Enter');
    await page.getByLabel('Links').getByRole('link').click();
    await page.getByRole('table', { name: 'Objects of COMMUNE' }).waitFor();
    await page.getByLabel('Links').getByText('CINEMA', { exact: true }).waitFor();
  });

  it('loads tiles from the URL that it is given, tells that server no token, and says when it fails', async () => {
    // One red pixel.
    const tile = Buffer.from(
      'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
      'base64',
    );
    let isDown = false;
    const tiles = await serve(() =>
      isDown ? { status: 503 } : { headers: { 'content-type': 'image/png' }, body: tile },
    );
    const flags = ['--clearance', 'SEASONAL', '--tiles', `${tiles.url}/{z}/{x}/{y}.png`];
    const page = await open(await stored('poi-cinema'), 'objects=POI', flags);
    await page.getByRole('tab', { name: 'Map' }).click();
    await page.getByText('10 objects on the map').waitFor();
    await eventually(() => expect(tiles.requests[0].target).to.match(/^\/\d+\/\d+\/\d+\.png$/));
    expect(JSON.stringify(tiles.requests)).not.to.include(new URL(page.url()).searchParams.get('token'));
    expect(await page.getByRole('alert').count()).to.equal(0);
    // A canvas that has drawn another server's picture may no longer be read.
    await eventually(() =>
      page.getByRole('application').evaluate((canvas) => {
        try {
          canvas.toDataURL();
        } catch {
          return;
        }
        throw new Error('no tile has been drawn');
      }),
    );
    isDown = true;
    await page.getByRole('button', { name: 'Zoom in' }).click();
    await page.getByRole('alert').getByText('did not give some tiles').waitFor();
  });

  it('shows HTML in a cell, a heading, a key and a message as text', async () => {
    const html = '<img src=x onerror="document.title=1"><b id=b>';
    const nodes = pipeline(
      ['InlineTable', { rows: [{ code: html, [html]: [html] }] }],
      ['writeObjects', { ontology: 'A', otherColumns: 'ignore' }],
    );
    const own = project({ 'ontologies/a.json': { name: 'A', key: 'code', properties: { code: { type: 'STRING' } } } });
    await own.succeeds(nodes);
    own.write('graph.json', { nodes: [...nodes, { id: 'wrong', action: html }] });
    const page = await open(own);
    async function showsText(within) {
      await within.getByText(html).first().waitFor();
      expect(await page.locator('main img, #b').count()).to.equal(0);
    }
    await page.getByLabel('Node n0').click();
    await showsText(page.getByRole('columnheader'));
    await showsText(page.getByRole('cell'));
    await page.getByRole('tab', { name: 'Problems' }).click();
    await showsText(page.locator('.problem'));
    await page.getByRole('link', { name: 'A 1' }).click();
    await page.getByLabel('Open row 1').click();
    await showsText(page.getByLabel('Object', { exact: true }));
    expect(await page.title()).to.include('Finishline');
  });
});
