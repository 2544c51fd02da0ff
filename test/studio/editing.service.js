import fs from 'node:fs';
import { expect } from 'chai';
import { pipeline, project } from '../support/project.js';
import { eventually, usePages } from './browser.js';
import { add, button, choose, field, node, save, tab } from './page.js';

const rows = [
  'InlineTable',
  {
    rows: [
      { a: 1, b: 'x' },
      { a: 2, b: 'y' },
    ],
  },
];
const savedOf = async (page, own) => (await save(page), JSON.parse(own.read('g.json')));

describe('the studio in a browser, which loses and changes no work', function () {
  this.timeout(180_000);
  const open = usePages();

  it('does not undo a change that was made outside, and saves a file again that was moved away', async () => {
    const own = project({ 'g.json': { nodes: pipeline(rows) } });
    const page = await open(own);
    await field(page, 'description').fill('mine');
    await save(page);
    own.write('g.json', { name: 'theirs', nodes: pipeline(rows, ['logRows', {}]) });
    await node(page, 'n1').waitFor();
    await page.keyboard.press('Control+z');
    expect((await savedOf(page, own)).name).to.equal('theirs');

    await field(page, 'description').fill('again');
    fs.rmSync(own.at('g.json'));
    await page.keyboard.press('Control+s');
    await page.getByText('g.json has been moved or removed').waitFor();
    await button(page, 'Save it here again').click();
    await button(page, 'Saved').waitFor();
    expect(JSON.parse(own.read('g.json'))).to.include({ name: 'theirs', description: 'again' });
  });

  it('keeps comments with their lines, and columns through a change of form', async () => {
    const textOf = (where, columns) => `{
  "nodes": [
    { "id": "n0", "action": "InlineTable", "params": { "rows": [{ "a": 1, "b": 2 }] } },
    { "id": "n1", "action": "Filter", "from": "n0",
      "params": {
        // Why
        "where": "${where}" // So
      }
    },
    { "id": "n2", "action": "Select", "from": "n1", "params": { "columns": ${columns} } }
  ]
}`;
    const own = project({ 'g.json': textOf('a > 0', '[\n  "a",\n  // About b\n  "b"\n]') });
    const page = await open(own);
    await choose(page, 'n1');
    await field(page, 'where').press('Control+a');
    await page.keyboard.press('Delete');
    await page.keyboard.type('a is not null');
    await page.getByRole('option', { name: /^nullif/ }).waitFor();
    await page.keyboard.press('Enter');
    await choose(page, 'n2');
    await button(page, 'Move columns 2 up').click();
    await tab(page, 'By name').click();
    await save(page);
    expect(own.read('g.json')).to.equal(textOf('a is not null', '{\n  // About b\n  "b": "b",\n  "a": "a"\n}'));

    await field(page, 'columns a').fill('a + abs');
    await page.getByRole('option', { name: /^abs/ }).waitFor();
    await page.keyboard.press('Tab');
    await tab(page, 'A list').click();
    await page.getByText('cannot say what stands here').waitFor();
    await save(page);
    expect(own.read('g.json')).to.include('"a": "a + abs("');
  });

  it('inserts a new step, keeps the inputs of a full Join, and hands an `after` on', async () => {
    const nodes = [
      ...pipeline(rows, ['logRows', {}, { after: ['other'] }]),
      { id: 'other', action: rows[0], params: rows[1] },
      { id: 'spare', action: rows[0], params: rows[1] },
      { id: 'join', action: 'Join', from: { left: 'n1', right: 'other' }, params: { on: { a: 'a' }, prefix: 'r_' } },
    ];
    const own = project({ 'g.json': { nodes } });
    const page = await open(own);
    await choose(page, 'join');
    await field(page, 'left column 1 of on').waitFor();
    await field(page, 'right column 1 of on').waitFor();
    await node(page, 'spare')
      .locator('.source[data-handleid=out]')
      .dragTo(node(page, 'join').locator('.id'), { steps: 5 });
    await page.getByText('“join” has all its inputs').waitFor();
    await choose(page, 'n1');
    await add(page, 'where', 'filter');
    await node(page, 'n1').press('Delete');
    const saved = Object.fromEntries(
      (await savedOf(page, own)).nodes.map(({ id, from, after }) => [id, [from, after]]),
    );
    expect([saved.filter, saved.join[0]]).to.eql([['n0', ['other']], { left: 'filter', right: 'other' }]);
    const socket = node(page, 'filter').locator('[data-handleid=rejects]');
    await page.getByLabel('Project').hover();
    await node(page, 'n0').press('Enter');
    expect(await socket.evaluate((element) => element.computedStyleMap().get('opacity').value)).to.equal(1);
  });

  it('keeps the kind of a variable, renames its uses, and leaves undo in a trial value to that field', async () => {
    const nodes = pipeline(rows, ['Filter', { where: 'a >= $least' }], ['writeCSV', { path: '${code}.csv' }]);
    const own = project({ 'g.json': { variables: { least: 1, code: '75' }, nodes } });
    const page = await open(own);
    await choose(page, 'n1');
    await node(page, 'n1').press('Escape');
    for (const [name, typed] of [
      ['least', '-2'],
      ['code', '13'],
    ]) {
      await field(page, `Default of ${name}`).fill('');
      await page.keyboard.type(typed);
    }
    await field(page, 'Kind of code').selectOption('path');
    await field(page, 'Kind of code').selectOption('text');
    for (const [name, typed] of [
      ['least', 'floor'],
      ['code', 'area'],
    ]) {
      await field(page, `Name of the variable ${name}`).fill(typed);
      await page.keyboard.press('Enter');
    }
    await field(page, 'Try another floor').pressSequentially('5');
    await page.keyboard.press('Control+z');
    expect(await field(page, 'Try another floor').inputValue()).to.equal('');
    const saved = await savedOf(page, own);
    expect(saved.variables).to.eql({ floor: -2, area: '13' });
    expect([saved.nodes[1].params.where, saved.nodes[2].params.path]).to.eql(['a >= $floor', '${area}.csv']);
  });

  it('does not call a half-typed id or broken JSON saved, keeps it, and runs nothing meanwhile', async () => {
    const own = project({ 'g.json': { nodes: pipeline(rows, ['writeCSV', { path: 'out.csv' }]) } });
    const page = await open(own);
    await choose(page, 'n1');
    await field(page, 'Node id').fill('write');
    await button(page, 'Not saved').waitFor();
    expect((await savedOf(page, own)).nodes[1].id).to.equal('write');

    await choose(page, 'n0');
    await field(page, 'rows').fill('[{ "a": 7');
    await choose(page, 'write');
    await button(page, 'Not saved').waitFor();
    await button(page, 'Run').click();
    await page.getByText('“rows” of n0 is not in the file').waitFor();
    await choose(page, 'n0');
    expect(await field(page, 'rows').innerText()).to.equal('[{ "a": 7');
    await button(page, 'Discard it').click();
    await button(page, 'Saved').waitFor();
    expect(own.exists('out.csv')).to.equal(false);
  });

  it('shows where a file was broken outside, and lists a graph whose `nodes` is misspelt', async () => {
    const own = project({ 'g.json': { nodes: pipeline(rows) }, 'slip.json': { node: pipeline(rows) } });
    const page = await open(own, 'graph=g.json');
    await page.getByRole('link', { name: 'slip' }).waitFor();
    await node(page, 'n0').waitFor();
    own.write('g.json', `{${'\n// A remark'.repeat(300)}\n"nodes": oops }`);
    await page.getByRole('alert').getByText('line 302').waitFor();
    await eventually(async () => {
      const { y } = await page.getByLabel("The graph's JSON").getByText('oops').boundingBox({ timeout: 500 });
      expect(y).to.be.within(0, 600);
    });
  });

  it('finds actions by other words, shows main parameters first, takes a tab, and fits 1,024 pixels', async () => {
    const nodes = pipeline(rows, ['Aggregate', {}], ['writeCSV', { path: 'out.csv', delimiter: ',' }]);
    const own = project({ 'g.json': { variables: { n: 1 }, nodes } });
    const page = await open(own);
    await page.setViewportSize({ width: 1024, height: 700 });
    await field(page, 'Try another n').fill('2');
    await choose(page, 'n1');
    expect(await page.locator('.form > .field > .label').allInnerTexts()).to.eql(['by', 'columns']);
    await page.keyboard.press('Control+k');
    for (const [word, name] of [
      ['calculate', 'Calculator'],
      ['save', 'writeCSV'],
      ['merge', 'Join'],
    ]) {
      await page.getByLabel('Search actions').fill(word);
      expect((await page.getByRole('option').locator('strong').allInnerTexts()).slice(0, 4)).to.include(name);
    }
    await page.keyboard.press('Escape');
    await choose(page, 'n2');
    await field(page, 'delimiter').fill('\\t');
    const isCutOff = (control) =>
      control.getBoundingClientRect().right > control.closest('header').getBoundingClientRect().right;
    for (const control of await page.locator('main header :is(button, select)').all()) {
      expect(await control.evaluate(isCutOff), await control.innerText()).to.equal(false);
    }
    expect((await savedOf(page, own)).nodes[2].params.delimiter).to.equal('\t');
  });

  it('edits a template in its file, opens it at a problem, and saves it with the graph', async () => {
    const nodes = pipeline(rows, ['Template', { file: 'lines.njk', format: 'text', column: 'text' }]);
    const own = project({ 'g.json': { nodes }, 'lines.njk': '{# Made up #}\r\n{{ nothing }}' });
    const page = await open(own);
    await tab(page, /^Problems/).click();
    await page.getByRole('button', { name: 'lines.njk:2' }).click();
    await eventually(async () =>
      expect(await page.locator('.code-file .cm-focused .underlined').innerText()).to.equal('nothing'),
    );
    await page.keyboard.press('Shift+End');
    await page.keyboard.type('b }}!');
    await tab(page, 'Rows').click();
    await page.getByRole('table').getByText('y!').first().waitFor();
    expect(own.read('lines.njk')).to.include('nothing');
    await save(page);
    expect(own.read('lines.njk')).to.equal('{# Made up #}\r\n{{ b }}!');
  });
});
