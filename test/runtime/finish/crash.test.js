import fs from 'node:fs';
import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { listing, runsLeftIn } from './rig.js';

const preload = new URL('stop-at.js', import.meta.url).href;
const connection = 'sqlite:towns.db';
const town = { name: 'TOWN', key: 'code', properties: { code: { type: 'STRING' }, name: { type: 'STRING' } } };

const writers = [
  ['writeCSV', { path: 'out/latest.csv' }],
  ['writeCSV', { path: 'out/log.csv', append: true }],
  ['writeSQL', { connection, table: 'towns', mode: 'append' }],
  ['writeObjects', { ontology: 'TOWN' }],
];
const graph = { name: 'towns', nodes: pipeline(['readCSV', { path: 'in/*.csv', onlyNew: true }], ...writers) };
const inputs = { 'graph.json': graph, 'ontologies/town.json': town, 'in/1.csv': 'code,name\n01,first\n' };

const [first, both] = [['first'], ['first', 'second']];
const afterFirst = { latest: first, log: first, table: first, store: first, unread: [] };
const beforeSecond = { ...afterFirst, unread: ['second'] };
const afterSecond = { latest: ['second'], log: both, table: both, store: both, unread: [] };

const namesIn = (scratch, file) =>
  scratch.exists(file) ? [...scratch.read(file).matchAll(/^\d+,(\w+)$/gm)].map(([, name]) => name) : [];

/** What each destination holds, as the next run finds it. */
async function contentsOf(scratch) {
  const nodes = [
    graph.nodes[0],
    { id: 'table', action: 'readSQL', params: { connection, query: 'SELECT name FROM towns ORDER BY code' } },
    { id: 'store', action: 'readObjects', params: { ontology: 'TOWN' } },
  ];
  const names = { n0: [], table: [], store: [] };
  const onBatch = (port, { schema, columns }) =>
    names[port.split('.')[0]].push(...columns[schema.findIndex(({ name }) => name === 'name')]);
  await scratch.succeeds({ ...graph, nodes }, { dryRun: true, watch: { ports: Object.keys(names), onBatch } });
  const { n0: unread, table, store } = names;
  return { latest: namesIn(scratch, 'out/latest.csv'), log: namesIn(scratch, 'out/log.csv'), table, store, unread };
}

function expectNoLeftovers(scratch, step) {
  const leftovers = listing(scratch).filter((name) => name.includes('.finishline-'));
  expect([...leftovers, ...runsLeftIn(scratch.home)], step).to.eql([]);
}

/** Runs the graph in a copy of the project, with the preloaded module. */
async function runCopy(original, env) {
  const scratch = project();
  fs.cpSync(original.folder, scratch.folder, { recursive: true });
  const result = await scratch.cli(['run', 'graph.json'], { env: { NODE_OPTIONS: `--import=${preload}`, ...env } });
  return { scratch, ...result };
}

async function stepsOf(original) {
  const steps = (await runCopy(original)).stdout.trim().split('\n');
  const journalled = steps.indexOf('rename journal.json.new') + 1;
  expect(journalled).to.be.above(0);
  return { steps, journalled, completed: steps.indexOf('unlink journal.json') };
}

/** Kills a run before each of the steps from `start` to `end`, two at a time. */
async function killAtEach(original, steps, start, end, inspect) {
  let next = start;
  async function lane() {
    for (let index = next++; index < end; index = next++) {
      const step = `killed before step ${index}, ${steps[index]}`;
      const { scratch, signal } = await runCopy(original, { STOP_AT: index });
      expect(signal, step).to.equal('SIGKILL');
      await inspect(scratch, step, index);
      expectNoLeftovers(scratch, step);
    }
  }
  await Promise.all([lane(), lane()]);
}

describe('a run that writes files, a table, the store and its state', function () {
  this.timeout(600_000);
  let original, steps, journalled;

  before(async () => {
    original = project(inputs);
    await original.succeeds(graph);
    original.write('in/2.csv', 'code,name\n02,second\n');
    ({ steps, journalled } = await stepsOf(original));
    expect(steps.slice(journalled)).to.include.members(['sqlite COMMIT', 'duckdb COMMIT', 'unlink journal.json']);
  });

  it('shows in all of them or in none, whichever step of the commit it is killed at', async () => {
    await killAtEach(original, steps, 0, steps.length, async (scratch, step, index) => {
      const expected = index < journalled ? beforeSecond : afterSecond;
      // Even before any recovery, a file is the old one or the new one.
      expect(namesIn(scratch, 'out/latest.csv'), step).to.be.deep.oneOf([first, expected.latest]);
      expect(namesIn(scratch, 'out/log.csv'), step).to.be.deep.oneOf([first, expected.log]);
      expect(await contentsOf(scratch), step).to.eql(expected);
    });
  });

  it('is completed after a kill when it is the first, and creates all of them', async () => {
    const empty = project(inputs);
    const { steps, journalled, completed } = await stepsOf(empty);
    await killAtEach(empty, steps, journalled, completed, async (scratch, step) => {
      expect(await contentsOf(scratch), step).to.eql(afterFirst);
    });
  });

  it('is completed by any command, which says so', async () => {
    const { scratch } = await runCopy(original, { STOP_AT: journalled });
    expect((await scratch.cli(['eval', '1'])).stderr).to.include('completed the interrupted commit');
    expect(namesIn(scratch, 'out/log.csv')).to.eql(both);
  });

  it('stops on Ctrl-C before the journal, and goes on to the end after it', async () => {
    for (const [index, exitCode, expected] of [
      [steps.indexOf('sqlite BEGIN EXCLUSIVE'), 1, beforeSecond],
      [journalled, 0, afterSecond],
    ]) {
      const { scratch, code } = await runCopy(original, { STOP_AT: index, STOP_WITH: 'SIGINT' });
      expect(code).to.equal(exitCode);
      expectNoLeftovers(scratch);
      expect(await contentsOf(scratch)).to.eql(expected);
    }
  });

  it("loses none of the others' rows when four processes finish at once", async () => {
    const scratch = project(inputs);
    const names = ['a', 'b', 'c', 'd'];
    const runs = names.map((name, index) => {
      const nodes = pipeline(['InlineTable', { rows: [{ code: `0${index}`, name }] }], ...writers);
      return scratch.cli(['run', scratch.write(`${name}.json`, { name, nodes })]);
    });
    for (const { code, stderr } of await Promise.all(runs)) expect(code, stderr).to.equal(0);
    const { latest, log, table, store } = await contentsOf(scratch);
    expect([log.toSorted(), table, store, latest]).to.eql([names, names, names, log.slice(-1)]);
  });
});
