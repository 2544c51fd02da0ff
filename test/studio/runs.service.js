import { expect } from 'chai';
import { stop } from '../support/cluster.js';
import { pipeline, project } from '../support/project.js';
import { useServers } from '../support/server.js';
import { eventually, usePages } from './browser.js';
import { button, choose, countOn, field, heading, node, succeeded, tab } from './page.js';
import { cinemaProject } from './support.js';

const numbers = (count, cell = (index) => index) =>
  `n\n${Array.from({ length: count }, (_, index) => `${cell(index)}\n`).join('')}`;

const copying = {
  variables: { input: { path: 'few.csv' } },
  nodes: pipeline(['readCSV', { path: '${input}' }], ['writeCSV', { path: 'out.csv' }]),
};

describe('the studio in a browser, which shows runs as they were', function () {
  this.timeout(180_000);
  const open = usePages();
  const serve = useServers();

  it('runs what was planned, also after a reload, and nothing once an input has changed', async () => {
    const own = project({ 'g.json': copying, 'few.csv': numbers(2), 'many.csv': numbers(9) });
    const page = await open(own);
    await field(page, 'Try another input').fill('many.csv');
    await button(page, 'Plan').click();
    await page.getByText('input = many.csv').waitFor();
    own.write('many.csv', numbers(7));
    await page.getByText('What has changed since: many.csv').waitFor();
    expect(await button(page, 'Run it').count()).to.equal(0);
    await button(page, 'Plan again').click();
    await button(page, 'Run it').waitFor();
    await page.reload();
    await tab(page, 'Run').click();
    await button(page, 'Run it').click();
    await succeeded(page);
    expect(own.read('out.csv')).to.equal(numbers(7));
  });

  it('marks a result as out of date once the graph is edited, also after a visit to another', async () => {
    const own = project({ 'g.json': copying, 'h.json': copying, 'few.csv': numbers(2) });
    const page = await open(own, 'graph=g.json');
    await button(page, 'Run').click();
    await succeeded(page);
    expect(await countOn(page, 'n0', 'n1')).to.equal('2');
    await field(page, 'description').fill('edited');
    await page.getByRole('link', { name: 'h', exact: true }).click();
    await page.getByRole('link', { name: /^g\b/ }).click();
    await page.getByText('The last run is out of date').waitFor();
    expect(await page.locator('[data-line], .corner.succeeded').count()).to.equal(0);
  });

  it('shows the error and the bad row on the node where a run failed, and profiles its columns', async () => {
    const nodes = pipeline(
      ['readCSV', { path: 'in.csv' }],
      ['Calculator', { columns: { m: 'CAST(n AS INT)' } }],
      ['logRows', {}],
    );
    const own = project({
      'g.json': { nodes },
      'in.csv': numbers(30_000, (index) => (index === 29_000 ? 'oops' : index % 10)),
    });
    const page = await open(own);
    await button(page, 'Run').click();
    await heading(page, 'Failed').waitFor();
    await node(page, 'n1').click();
    await heading(page, 'The last run failed here').waitFor();
    await page.getByRole('cell', { name: 'in.csv:29002', exact: true }).waitFor();
    await page.getByRole('cell', { name: 'oops', exact: true }).waitFor();

    await tab(page, 'Profile').click();
    await page.getByText('Of all 29,999 rows').waitFor();
    const cells = page.getByRole('row', { name: /^m INT/ }).getByRole('cell');
    expect((await cells.allInnerTexts()).slice(0, 3)).to.eql(['0', '10', '0 to 9']);
    await cells.getByRole('img', { name: /^0: 2,999 rows; 1: 3,000 rows/ }).waitFor();
  });

  it('says what a node without rows checks, stores or opens', async () => {
    const own = cinemaProject();
    const table = ['InlineTable', { rows: [{ a: 1 }] }, { after: ['open'] }];
    const stream = { id: 'open', action: 'openStream', params: { path: 'all.txt' } };
    own.write('stream.json', { nodes: [stream, ...pipeline(table, ['writeCSV', { stream: 'open' }])] });
    const page = await open(own, 'graph=graphs/poi-cinema.json');
    await button(page, 'Plan').click();
    await heading(page, 'Planned').waitFor();
    await choose(page, 'finish');
    await page.getByLabel('What finish does').getByText('Commits only if $map.out > 0 held in the last plan').waitFor();
    await choose(page, 'ingest');
    await page.getByLabel('What ingest does').getByText('10 added').waitFor();
    await page.getByRole('cell', { name: 'POI-CINEMA', exact: true }).waitFor();
    await page.getByRole('link', { name: 'stream' }).click();
    await choose(page, 'open');
    await page.getByText('It opens all.txt').waitFor();
    await page.getByText('These nodes write to it: n1').waitFor();
  });

  const stuck = () =>
    project({
      'g.json': {
        nodes: pipeline(
          ['InlineTable', { rows: [{ a: 1 }] }],
          ['Script', { file: 'stuck.mjs' }],
          ['writeCSV', { path: 'out.csv' }],
        ),
      },
      'stuck.mjs': `import fs from 'node:fs';
        export default () => {
          fs.writeFileSync('is-stuck', '');
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
        };`,
    });

  it('says that a run which was stopped by force committed nothing, and lists it', async () => {
    const own = stuck();
    const page = await open(own);
    await button(page, 'Run').click();
    await eventually(() => expect(own.exists('is-stuck')).to.equal(true));
    await button(page, 'Cancel').click();
    await button(page, 'Stop by force').press('Enter');
    await heading(page, 'Stopped by force · nothing was committed').waitFor();
    await page.getByRole('link', { name: 'Runs', exact: true }).click();
    await page.getByLabel('Report').getByText('killed before its commit').waitFor();
  });

  for (const [signal, said] of [
    ['SIGTERM', 'Cancelled'],
    ['SIGKILL', 'this page cannot tell whether it committed'],
  ]) {
    it(`does not show a run for ever once the studio has got ${signal}`, async () => {
      const silent = await serve(() => undefined);
      const own = project({
        'g.json': { nodes: pipeline(['readHTTP', { url: silent.url }], ['writeCSV', { path: 'out.csv' }]) },
      });
      const page = await open(own);
      await button(page, 'Run').click();
      await eventually(() => expect(silent.requests).to.have.length(1));
      await stop(page.studio, signal);
      await page.getByText(said).waitFor();
      const again = await open(own, 'runs=');
      await heading(again, 'Cancelled').waitFor();
    });
  }

  it('says that a run is committed although the API refused a row', async () => {
    const server = await serve(({ body }) => (body.includes('"1"') ? { status: 422, body: 'no such vendor' } : {}));
    const nodes = pipeline(['readCSV', { path: 'in.csv' }], ['writeHTTP', { url: server.url }]);
    const page = await open(project({ 'g.json': { nodes }, 'in.csv': numbers(3) }));
    await button(page, 'Run').click();
    await heading(page, 'Committed, but not all delivered').waitFor();
    const report = await page.getByLabel('Results').first().innerText();
    expect(report).to.include('no such vendor').and.not.include('Nothing was changed');
  });

  it('geocodes through a server, and asks it only for the rows that are shown', async () => {
    const address = { road: 'Rue Inventée', town: 'Valbrume', country_code: 'fr' };
    const server = await serve(({ url }) => {
      const { lat, lon } = Object.fromEntries(new URL(url, 'http://any').searchParams);
      return { body: { lat, lon, place_rank: 26, display_name: 'Rue Inventée', address } };
    });
    const geocode = [
      'nominatimGeocoding',
      { service: server.url, lat: 'CAST(n AS INT) / 100', lon: '2.5', rate: 1000 },
    ];
    const own = project({
      'g.json': { nodes: pipeline(['readCSV', { path: 'in.csv' }], geocode) },
      'in.csv': numbers(300, (index) => 4500 + index),
    });
    const page = await open(own);
    await choose(page, 'n1');
    await page.getByRole('cell', { name: 'Rue Inventée', exact: true }).first().waitFor();
    await tab(page, 'Profile').click();
    await page.getByText('Of the first 20 rows. No more are taken').waitFor();
    expect(server.requests).to.have.length(20);
  });
});
