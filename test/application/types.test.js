import path from 'node:path';
import { expect } from 'chai';
import { ontology } from '../objects/support.js';
import { load, loadedProject } from '../server/support.js';
import { project, root } from '../support/project.js';
import { typeErrorsOf } from '../support/typescript.js';

const start = `import { openStore } from 'finishline';
const store = await openStore();
`;

const good = `${start}
const hall = await store.get('HALL', 'node/1');
const facts: [string, number | null, 'art' | 'chain' | null, number | bigint | null] | undefined =
  hall && [hall.name, hall.seats, hall.kind, hall.visits];
const { objects, next } = await store.find('HALL', {
  where: [{ seats: { gt: 500 }, kind: { in: ['art'] }, name: { not: { ilike: 'a*' } } }, { city: null, serves: { cs: ['par'] }, at: { fields: { lat: { lt: 0 } } } }],
  order: ['seats.desc', 'name'],
});
await store.find('HALL', { cursor: next, where: { visits: { gte: 1n } } });
const city: string | null = (await store.linked('HALL', objects[0].id, 'city')).objects[0].name;
for (const screen of (await store.linked('HALL', 'x', 'SCREEN/hall', { order: 'number' })).objects) await store.get('SCREEN', screen);
for await (const { seats } of store.all('HALL')) Math.abs(seats ?? 0);
for (const change of (await store.changes()).changes) if (change.ontology === 'SCREEN') change.key.hall.trim();
const seats: number | null = (await store.why('HALL', 'x', 'seats')).value;
await store.edit('HALL', 'x', { set: { seats: 1, city: null }, unset: ['kind'], reason: 'counted' });
const odd = await store.get('Map', '2024-02-29');
odd?.['a "b"']?.get(1)?.inner?.valueOf();
await store.find('Map', { where: { flag: true, any: { is: null } } });
`;

const mistakes = [
  "(await store.get('HALL', 'x'))?.seets",
  "store.get('HAL', 'x')",
  "store.get('HALL', 1)",
  "store.get('SCREEN', { hall: 'x' })",
  "store.find('HALL', { where: { seets: 5 } })",
  "store.find('HALL', { where: { seats: 5, nme: 'x' } })",
  "store.find('HALL', { where: { seats: { gt: 'many' } } })",
  "store.find('HALL', { where: { seats: { like: '5*' } } })",
  "store.find('HALL', { where: { kind: 'arts' } })",
  "store.find('HALL', { order: 'seets.desc' })",
  "store.linked('HALL', 'x', 'cty')",
  "store.linked('CITY', 'x', 'HALL/name')",
  "(await store.linked('HALL', 'x', 'city')).objects[0].seats",
  "store.why('HALL', 'x', 'seets')",
  "store.edit('HALL', 'x', { set: { seets: 1 }, reason: '' })",
  "store.edit('HALL', 'x', { set: { id: 'y' }, reason: '' })",
  "store.edit('HALL', 'x', { set: { name: null }, reason: '' })",
];

describe('store types', () => {
  const paths = { finishline: [path.join(root, 'src/index.ts')] };

  it('makes a good program compile, and each slip in one an error', async () => {
    const p = await loadedProject();
    const odd = {
      day: 'DATE',
      'a "b"': { type: 'MAP<INT, STRUCT<inner: BOOLEAN>>', description: 'Ends */ early' },
      flag: 'BOOLEAN',
      any: 'JSON',
    };
    p.define(ontology('Map', 'day', odd));
    await load(p, { Map: ['{"day":"2024-02-29"}'] });
    expect((await p.cli(['store', 'types', '--output', 'objects.d.ts'])).code).to.equal(0);
    const files = [p.at('objects.d.ts'), p.write('good.ts', good), p.write('bad.ts', start + mistakes.join(';\n'))];
    const errors = typeErrorsOf(files, paths);
    const places = [...new Set(errors.map((error) => error.split(': ')[0]))];
    expect(places, errors.join('\n')).to.eql(mistakes.map((_, index) => `bad.ts:${index + 3}`));
  });

  it('leaves any name open to a program that has no declarations', () => {
    const program = `${start}const { objects } = await store.find('ANY', { where: { seats: { gt: 5 } }, order: 'seats.desc' });
      (await store.linked('ANY', 1, 'link')).objects[0].name === objects[0].name;
      await store.edit('ANY', { a: 1, b: 'x' }, { set: { seats: 1 }, unset: ['name'], reason: 'counted' });`;
    expect(typeErrorsOf([project().write('loose.ts', program)], paths)).to.eql([]);
  });
});
