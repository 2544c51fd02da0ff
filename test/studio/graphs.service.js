import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';
import { useServers } from '../support/server.js';
import { eventually, usePages } from './browser.js';
import { add, button, countOn, field, node, save, succeeded } from './page.js';
import { cinemaProject } from './support.js';

const CINEMA = 'graphs/poi-cinema.json';

describe('the studio in a browser, on graphs', function () {
  this.timeout(180_000);
  const open = usePages();
  const serve = useServers();

  it('opens the cinema graph, previews a node and traces a column', async () => {
    const page = await open(cinemaProject(), `graph=${CINEMA}`);
    await node(page, 'derive').click();
    expect(await page.getByLabel(/^Node (?!id)/).count()).to.equal(12);
    expect(await page.getByLabel('files waits for write').locator('.line.after').count()).to.equal(1);
    const rows = page.getByRole('table', { name: 'Rows of derive' });
    await rows.getByRole('cell', { name: 'Étoile cinémas, Réseau Ouest' }).waitFor();
    await rows.getByText('[cinema, cinéma]').first().click();
    await rows.getByRole('definition').getByText('cinéma').waitFor();
    await button(page, 'MOTS_CLES ARRAY<STRING> added').waitFor();

    await button(page, 'osmid STRING').click();
    await page.getByLabel('Lineage', { exact: true }).getByText('renamed from osm_id').waitFor();
    expect(await page.locator('.card.traced .id').allInnerTexts()).to.eql(['read', 'rename', 'derive']);
  });

  it('shows a mistake on its node, helps to mend it, and saves one changed line', async () => {
    const own = cinemaProject();
    const before = own.read(CINEMA);
    const page = await open(own, `graph=${CINEMA}`);
    await node(page, 'derive').click();
    expect(
      await field(page, 'columns NAME').evaluate((editor) => editor.computedStyleMap().get('white-space').toString()),
    ).to.equal('break-spaces');
    await field(page, 'columns NAME').fill('upper(osm_id)');
    await node(page, 'derive').getByLabel('error').waitFor();
    await page.getByLabel('Settings').getByText('renamed it to "osmid"').waitFor();
    await eventually(async () => expect(await page.locator('.cm-line .underlined').innerText()).to.equal('osm_id'));

    await page.keyboard.press('Control+a');
    await page.keyboard.type('upper(com_n');
    await page.getByRole('option', { name: /^com_nom/ }).click();
    await page.keyboard.type(')');
    await page.getByLabel('Sample results').getByText('VALBRUME').first().waitFor();
    await node(page, 'derive').getByLabel('error').waitFor({ state: 'detached' });
    await save(page);
    expect(own.read(CINEMA)).to.equal(before.replace("coalesce(name, 'cinema')", 'upper(com_nom)'));

    while (await button(page, 'Undo').isEnabled()) await page.keyboard.press('Control+z');
    await save(page);
    expect(own.read(CINEMA)).to.equal(before);
  });

  it('builds a graph of three nodes from nothing, plans it and runs it', async () => {
    const own = project({ 'halls.csv': 'name,seats\nsmall,40\nlarge,900\nhuge,2000\n' });
    const page = await open(own);
    await button(page, 'Make a graph').click();
    await page.getByLabel('Name').fill('halls');
    await page.keyboard.press('Enter');
    await button(page, 'Add the first node').waitFor();
    await add(page, 'read csv', 'readCSV');
    await page.keyboard.type('../halls.csv');
    await add(page, 'filter', 'filter');
    await page.keyboard.type('CAST(seats AS INT) > 500');
    await add(page, 'write csv', 'writeCSV');
    await page.keyboard.type('../large.csv');

    await button(page, 'Plan').click();
    await page.getByText('Would write large.csv').waitFor();
    expect(own.exists('large.csv')).to.equal(false);
    await button(page, 'Run it').click();
    await succeeded(page);
    expect(own.read('large.csv')).to.equal('name,seats\nlarge,900\nhuge,2000\n');
    expect([await countOn(page, 'readCSV', 'filter'), await countOn(page, 'filter', 'writeCSV')]).to.eql(['3', '2']);
    expect((await own.cli(['check', 'graphs/halls.json'])).code).to.equal(0);

    await page.getByRole('link', { name: 'Runs' }).click();
    await eventually(async () => expect(await page.getByLabel('Runs').getByRole('link').count()).to.equal(2));
  });

  it('connects by dragging, and deletes by the keyboard', async () => {
    const nodes = pipeline(
      ['InlineTable', { rows: [{ a: 1 }] }],
      ['Filter', { where: 'a > 0' }],
      ['logRows', {}, { from: undefined }],
    );
    const own = project({ 'g.json': { nodes } });
    const saved = async () => (await save(page), JSON.parse(own.read('g.json')).nodes);
    const page = await open(own);
    await node(page, 'n2').getByLabel('error').waitFor();
    await node(page, 'n1').locator('[data-handleid=rejects]').dragTo(node(page, 'n2'), { steps: 5 });
    await page.locator('.react-flow__edge .line.rejects').waitFor({ state: 'attached' });
    expect((await saved())[2].from).to.equal('n1.rejects');

    await page.getByLabel('Rows from n1.rejects to n2').press('Delete');
    await node(page, 'n2').press('Enter');
    await field(page, 'Add an input').selectOption('n1');
    await node(page, 'n1').press('Delete');
    expect((await saved()).map(({ id, from }) => [id, from])).to.eql([
      ['n0', undefined],
      ['n2', 'n0'],
    ]);
  });

  it('maps columns to the properties of an ontology', async () => {
    const properties = { code: { type: 'STRING' }, fullName: { type: 'STRING' }, town: { type: 'STRING' } };
    const rows = [{ id: 'a', full_name: 'b', 'home town': 'c' }];
    const nodes = pipeline(['InlineTable', { rows }], ['OntologyMap', { ontology: 'A', mapping: {} }]);
    const own = project({ 'g.json': { nodes }, 'ontologies/a.json': { name: 'A', key: 'code', properties } });
    const page = await open(own);
    await node(page, 'n1').click();
    await button(page, 'Fill 2 by name and type').click();
    const columns = page.getByLabel('Input columns');
    await button(columns, 'id STRING').click();
    await button(page, 'Unmap town').click();
    // The check of those edits moves the fields, and a drag that is under way would miss its target.
    await page.getByRole('table').getByRole('cell', { name: 'a', exact: true }).waitFor();
    await page.getByRole('table').getByRole('cell', { name: 'c', exact: true }).waitFor({ state: 'detached' });
    await button(columns, 'home town STRING').dragTo(field(page, 'mapping town'));
    await page.getByRole('table').getByRole('cell', { name: 'c', exact: true }).waitFor();
    await save(page);
    expect(JSON.parse(own.read('g.json')).nodes[1].params.mapping).to.eql({
      code: 'id',
      fullName: 'full_name',
      town: '`home town`',
    });
  });

  it('follows the file, and with unsaved edits loses neither side', async () => {
    const graphWith = (id) => ({ nodes: [{ id, action: 'InlineTable', params: { rows: [{ a: 1 }] } }] });
    const own = project({ 'g.json': graphWith('first') });
    const page = await open(own);
    await node(page, 'first').waitFor();
    own.write('g.json', '{ "nodes": [ oops');
    await page.getByLabel("The graph's JSON").getByText('oops').waitFor();
    own.write('g.json', graphWith('second'));
    await node(page, 'second').waitFor();

    await field(page, 'description').fill('mine');
    own.write('g.json', graphWith('third'));
    await page.keyboard.press('Control+s');
    await button(page, 'Save mine as a copy').click();
    await page.getByRole('dialog').getByLabel('Name').fill('copy');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'copy', exact: true }).waitFor();
    expect(JSON.parse(own.read('g.json'))).to.eql(graphWith('third'));
    expect(JSON.parse(own.read('copy.json'))).to.eql({ description: 'mine', ...graphWith('second') });
  });

  it('counts rows on the lines during a run, and cancels it', async () => {
    const silent = await serve(() => undefined);
    const table = ['InlineTable', { rows: [{ a: 1 }, { a: 2 }] }];
    const own = project({
      'g.json': {
        nodes: pipeline(table, ['httpRequest', { url: silent.url, timeout: 600 }], ['writeCSV', { path: 'out.csv' }]),
      },
    });
    const page = await open(own);
    await button(page, 'Run').click();
    await eventually(async () => expect(await countOn(page, 'n0', 'n1')).to.equal('2'));
    await button(page, 'Cancel').click();
    await page.getByRole('heading', { name: 'Cancelled' }).waitFor();
    expect(own.exists('out.csv')).to.equal(false);
  });
});
