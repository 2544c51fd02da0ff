import fs from 'node:fs';
import { expect } from 'chai';
import { ontology, storeProject } from '../objects/support.js';
import { pipeline, project } from '../support/project.js';
import { eventually, usePages } from './browser.js';
import { button, choose, heading, save, tab } from './page.js';

const town = ontology('TOWN', 'code', { code: 'STRING', name: 'STRING' }, { title: 'name' });
const hall = ontology(
  'HALL',
  'id',
  {
    id: 'INT',
    name: 'STRING',
    seats: { type: 'INT', min: 0 },
    note: 'STRING',
    place: 'GEOPOINT',
    town: { type: 'STRING', link: 'TOWN' },
  },
  { title: 'name', sources: ['registry', 'map'] },
);

/** Made up: 250 halls around one town, of which one lies an ocean away. */
async function halls() {
  const own = storeProject(town, hall);
  const rows = Array.from({ length: 250 }, (_, id) => {
    const place = id === 249 ? '-21_55' : `${45 + (id % 25) / 50}_${2 + Math.floor(id / 25) / 20}`;
    return `${id},${id === 7 ? 'Élysée' : `Hall ${id}`},${id},"${place}",t1`;
  });
  await own.succeeds([
    ...own.writing('TOWN', [{ code: 't1', name: 'Valbrume' }], {}, { id: 'towns' }),
    ...own.ingesting('HALL', `id,name,seats,place,town\n${rows.join('\n')}\n`, { source: 'map' }, { file: 'map.csv' }),
  ]);
  return own;
}

const panel = (page) => page.getByLabel('Object', { exact: true });
const status = (page, text) => page.getByRole('status').getByText(text).waitFor();

describe('the studio in a browser, at work among objects', function () {
  this.timeout(180_000);
  const open = usePages();

  it('searches, filters, sorts, pages and downloads, with all of it in the address', async () => {
    const page = await open(await halls(), 'objects=HALL');
    await page.getByLabel('Search the objects').fill('elysee');
    await status(page, '1–1 of 1');
    await page.getByLabel('Search the objects').fill('hall');
    await button(page, 'Filter').click();
    await page.getByLabel('Property', { exact: true }).selectOption('seats');
    await page.getByLabel('Test').selectOption('gte');
    await page.getByLabel('Value').fill('100');
    await page.keyboard.press('Enter');
    await status(page, '1–100 of 150');
    for (let clicks = 0; clicks < 2; clicks++) await page.getByRole('button', { name: /^seats INT/ }).click();
    await page.locator('.data-table').evaluate((table) => table.scrollTo({ top: 900 }));
    await button(page, 'Next page').click();
    await page.getByRole('cell', { name: 'Hall 149' }).waitFor();
    expect(await page.locator('.data-table').evaluate((table) => table.scrollTop)).to.equal(0);

    await page.getByRole('link', { name: 'Valbrume' }).first().click();
    await heading(panel(page), 'Valbrume').waitFor();
    await page.goBack();
    await page.reload();
    await status(page, '101–150 of 150');
    expect(await page.getByLabel('Search the objects').inputValue()).to.equal('hall');

    await page.getByText('Download').click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'CSV' }).click(),
    ]);
    const lines = fs
      .readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\n');
    expect([download.suggestedFilename(), lines.length, lines[1].slice(0, 12)]).to.eql([
      'HALL.csv',
      151,
      '249,Hall 249',
    ]);
  });

  it('pages through all links, works by the keyboard, and bears a mistyped address', async () => {
    const page = await open(await halls(), 'objects=TOWN&key=t1&page=x&filters=%5B&sort=');
    await status(panel(page), '1–50 of 250');
    await button(panel(page), 'Last page').click();
    await panel(page).getByRole('link', { name: 'Hall 249' }).click();
    await heading(panel(page), 'Hall 249').waitFor();
    await page.keyboard.press('Escape');
    await panel(page).waitFor({ state: 'detached' });
    await page.getByLabel('Open row 1', { exact: true }).press('ArrowDown');
    await page.keyboard.press('Enter');
    await heading(panel(page), 'Hall 1').waitFor();
    await page.keyboard.press('Tab');
    expect(await page.locator(':focus').getAttribute('aria-label')).to.equal('Close the object');
    await page.keyboard.press('Escape');
    await eventually(async () =>
      expect(await page.locator(':focus').getAttribute('aria-label')).to.equal('Open row 2'),
    );
    await page.goto(page.url().replace(/#.*/, '#objects=HALL&key=%5B%22oops&view=nothing'));
    await heading(panel(page), 'The object cannot be shown').waitFor();
  });

  it('shows titles for a list of links, and for a link with a key of two parts', async () => {
    const screen = ontology(
      'SCREEN',
      ['hall', 'number'],
      { hall: 'INT', number: 'INT', name: 'STRING' },
      { title: 'name' },
    );
    const film = ontology('FILM', 'id', {
      id: 'INT',
      towns: { type: 'ARRAY<STRING>', link: 'TOWN' },
      screen: { type: 'STRUCT<hall: INT, number: INT>', link: 'SCREEN' },
    });
    const own = storeProject(town, screen, film);
    const towns = [...'abcdefgh'].map((code) => ({ code, name: `Town ${code}` }));
    await own.succeeds([
      ...own.writing('TOWN', towns, {}, { id: 'towns' }),
      ...own.writing('SCREEN', [{ hall: 1, number: 2, name: 'Balcony' }], {}, { id: 'screens' }),
      ...own.writing('FILM', [{ id: 1, towns: [...'hgfedcba'], screen: { hall: 1, number: 2 } }, { id: 2 }]),
    ]);
    const page = await open(own, 'objects=FILM');
    await page.getByText('Town h, Town g, Town f, Town e, Town d, Town c and 2 more').waitFor();
    await page.getByRole('link', { name: 'Balcony' }).click();
    await heading(panel(page), 'Balcony').waitFor();
  });

  it('opens the map on where the objects are, with a scale, and keeps its zoom over a reload', async () => {
    const page = await open(await halls(), 'objects=HALL&view=map');
    await page.getByText('250 objects on the map, 1 of them out of view').waitFor();
    const scale = page.getByRole('img', { name: 'Scale' });
    expect(await scale.innerText()).to.equal('5 km');
    await button(page, 'Show all').click();
    await page.waitForURL(/&map=/);
    await page.reload();
    await page.getByText('250 objects on the map', { exact: true }).waitFor();
    expect(await scale.innerText()).to.equal('1,000 km');
  });

  it('goes from a conflict to its claims, corrects the value, and shows a rollback as one', async () => {
    const own = await halls();
    const long = (word) => `${'A made-up remark. '.repeat(400)}${word} and so on`;
    await own.ingest('HALL', `id,note\n7,${long('before')}\n`, { source: 'registry' });
    const { run } = await own.ingest(
      'HALL',
      `id,seats,note\n3,3,\n7,364,${long('after')}\n`,
      { source: 'registry' },
      { file: 'registry.csv' },
    );
    const page = await open(own, 'objects=HALL&view=conflicts');
    await page.getByLabel('Conflicts of', { exact: true }).selectOption('note');
    await page.getByText('No two sources disagree on note').waitFor();
    await page.getByLabel('Conflicts of', { exact: true }).selectOption('seats');
    await page.getByRole('row', { name: 'Élysée seats registry: 364 map: 7' }).click();
    const why = page.getByLabel('Why seats');
    await why.getByText('registry.csv:3').waitFor();
    await why.getByText('map.csv:9').waitFor();
    await page
      .getByLabel('History')
      .getByText(/before and so on → ….*after and so on$/)
      .waitFor();

    await button(why, 'Correct it').click();
    await page.getByLabel('The right value').fill('-1');
    await page.getByLabel('Reason').fill('counted');
    await page.keyboard.press('Enter');
    await why.locator('.problem', { hasText: 'seats' }).waitFor();
    await page.getByLabel('The right value').fill('555');
    await page.keyboard.press('Enter');
    await why.getByText('edit holds').waitFor();
    expect((await own.objects('HALL'))[7].seats).to.equal(555);
    await button(why, 'Take the correction back').click();
    await page.getByLabel('Reason').fill('a slip');
    await page.keyboard.press('Enter');
    await why.getByText('registry holds').waitFor();

    await page.goto(page.url().replace(/#.*/, `#runs=${run}`));
    await page.getByLabel('Changed objects').getByText('seats 7 → 364').waitFor();
    await button(page, 'Roll back…').click();
    await button(page, 'Roll it back').click();
    await heading(page, `Rollback of ${run}`).waitFor();
    await page.getByLabel('Runs').getByText('Correction by').first().waitFor();
    await page.getByLabel('Changed objects').getByRole('link', { name: 'Élysée' }).click();
    await page.getByLabel('History').getByRole('listitem').first().getByText(`by a rollback of ${run}`).waitFor();
  });

  it("shows a Match's close calls side by side, and keeps the answers in its file", async () => {
    const table = (id, names) => ({
      id,
      action: 'InlineTable',
      params: { rows: names.map((name, at) => ({ id: `${id}${at}`, name })) },
    });
    const same = ['Le Grand Faux Rex', 'Cinéma des Brumes', 'Studio Méandre', 'La Lanterne Verte'];
    const match = { on: ['name'], key: 'id', prefix: 'r_', threshold: 0.99 };
    const nodes = [
      table('a', [...same, 'Palace Sourcevive Nord']),
      table('b', [...same, 'Palace de Sourcevive']),
      { id: 'match', action: 'Match', from: { left: 'a', right: 'b' }, params: match },
      ...pipeline(['writeCSV', { path: 'out.csv' }, { from: 'match' }]),
    ];
    const own = project({ 'g.json': { nodes } });
    const page = await open(own);
    await choose(page, 'match');
    await tab(page, 'Close calls').click();
    await page.getByRole('row', { name: /Palace Sourcevive Nord Palace de Sourcevive/ }).waitFor();
    await button(page, 'Keep answers in g-match-decisions.csv').click();
    await button(page, 'Different').click();
    await page.getByText('1 of these answered').waitFor();
    await button(page, 'Previous pair').click();
    await button(page, 'Same').click();
    await eventually(() => expect(own.read('g-match-decisions.csv')).to.equal('left,right,same\na4,b4,yes\n'));
    await save(page);
    expect((await own.cli(['run', 'g.json'])).code).to.equal(0);
    expect(own.read('out.csv')).to.include('a4,Palace Sourcevive Nord,b4');
  });
});
