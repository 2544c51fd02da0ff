import { expect } from 'chai';
import fc from 'fast-check';
import { claimsOf } from '../../src/objects/read/claims.ts';
import { changesOf, conflictsOf } from '../../src/objects/read/index.ts';
import { readStore } from '../../src/objects/store/workspace.ts';
import { editObject } from '../../src/runtime/store/edit.ts';
import { errorOf, ontology, storeProject } from './support.js';

const SOURCES = ['a', 'b', 'c'];
const KEYS = ['k1', 'k2', 'k3'];
const clearance = ['X', 'Y'];
const runs = Number(process.env.FINISHLINE_TEST_RUNS ?? 8);
const seed = Number(process.env.FINISHLINE_TEST_SEED ?? 16);

const hall = (order) =>
  ontology('HALL', 'id', { id: 'STRING', name: { type: 'STRING', sources: ['c'] }, seats: 'INT' }, { sources: order });

const labelsOf = (markings) =>
  [...new Set(markings.flatMap((one) => one.split(',')))].filter((one) => one !== 'PUBLIC').sort();

/** The rules in their plainest form. `claims` is by source, `edit` among them, and then by key. */
function objectsOf({ claims, order }) {
  return KEYS.filter((id) => SOURCES.some((source) => claims[source][id])).map((id) => {
    const valueOf = (property, trusted) => {
      const edited = claims.edit[id]?.[property];
      return edited === undefined
        ? (trusted.map((source) => claims[source][id]?.[property]).find((one) => one != null) ?? null)
        : edited;
    };
    const labels = labelsOf(Object.values(claims).flatMap((byKey) => byKey[id]?._marking ?? []));
    return {
      id,
      name: valueOf('name', ['c', ...order]),
      seats: valueOf('seats', order),
      _marking: labels.join() || 'PUBLIC',
    };
  });
}

function load({ claims }, { source, mode, rows }) {
  const before = claims[source];
  if (mode === 'replace') claims[source] = {};
  for (const { id, name, seats, _marking } of rows) {
    const kept = mode === 'merge' ? before[id] : undefined;
    if (mode === 'remove') delete claims[source][id];
    else claims[source][id] = { name: name ?? kept?.name ?? null, seats: seats ?? kept?.seats ?? null, _marking };
  }
}

const [name, seats] = [fc.constantFrom(null, 'Rex', 'Vox'), fc.constantFrom(null, 1, 2)];
const row = fc.record({
  id: fc.constantFrom(...KEYS),
  name,
  seats,
  _marking: fc.constantFrom('PUBLIC', 'PUBLIC', 'X', 'Y'),
});
const loadOf = (source) =>
  fc.record({
    source,
    mode: fc.constantFrom('upsert', 'upsert', 'merge', 'replace', 'remove'),
    rows: fc.uniqueArray(row, { selector: ({ id }) => id, minLength: 1 }),
  });
const stepOf = (source) =>
  fc.oneof(
    {
      weight: 4,
      arbitrary: fc.record({
        loads: fc.uniqueArray(loadOf(source), { selector: (one) => one.source, minLength: 1, maxLength: 2 }),
        order: fc.option(fc.shuffledSubarray(SOURCES, { minLength: 3 }), { freq: 2 }),
      }),
    },
    {
      weight: 2,
      arbitrary: fc.record({
        id: fc.constantFrom(...KEYS),
        set: fc.record({
          name: fc.option(name, { nil: undefined, freq: 2 }),
          seats: fc.option(seats, { nil: undefined, freq: 2 }),
        }),
      }),
    },
    { weight: 1, arbitrary: fc.constant({ undo: true }) },
  );
// Some stores have one source for long, which the store has a quicker way for.
const stories = fc
  .constantFrom(fc.constant('a'), fc.constantFrom(...SOURCES), fc.constantFrom(...SOURCES))
  .chain((source) => fc.array(stepOf(source), { minLength: 6, maxLength: 9 }));

/** Does the step to the store and to the model. Gives its run, if it is one. */
async function take(p, model, step, last) {
  if (step.loads) {
    p.define(hall((model.order = step.order ?? model.order)));
    for (const one of step.loads) load(model, one);
    const params = ({ source, mode }) => ({ source, mode, declassify: true });
    return (await p.succeeds(step.loads.flatMap((one) => p.writing('HALL', one.rows, params(one), { id: one.source }))))
      .run;
  }
  if (!last) return undefined;
  if (step.undo) {
    const run = `undo-${last.run}`;
    model.claims = structuredClone(last.before);
    return (await p.rollBack(last.run, { run, clearance, markings: 'declassify' })).length > 0 ? run : undefined;
  }
  const entries = Object.entries(step.set);
  const set = Object.fromEntries(
    entries
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, typeof value === 'number' ? BigInt(value) : value]),
  );
  const unset = entries.filter(([, value]) => value === undefined).map(([key]) => key);
  const editing = editObject('HALL', [step.id], {
    home: p.home,
    clearance,
    editor: 'a test',
    reason: 'made up',
    set,
    unset,
  });
  const object = objectsOf(model).find(({ id }) => id === step.id);
  if (!object) return void expect((await errorOf(editing)).code).to.equal('unknown-object');
  const old = model.claims.edit[step.id];
  if (entries.some(([key, value]) => old?.[key] !== value)) {
    model.claims.edit[step.id] = unset.length === 2 ? undefined : { ...step.set, _marking: object._marking };
  }
  return (await editing).run ?? undefined;
}

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

async function expectReadsToAgree(session, model, history) {
  const objects = objectsOf(model);
  const disputed = objects.flatMap(({ id }) =>
    ['name', 'seats']
      .filter((key) => new Set(SOURCES.flatMap((source) => model.claims[source][id]?.[key] ?? [])).size > 1)
      .map((key) => [id, key]),
  );
  const conflicts = await all((await conflictsOf(session, 'HALL', clearance)).conflicts);
  expect(conflicts.map(({ title, property }) => [title, property])).to.eql(disputed);
  for (const { id, seats: value } of objects) {
    const { claims, source } = await claimsOf(session, 'HALL', [id], 'seats', clearance);
    const expected = ['edit', ...model.order]
      .map((one) => [one, model.claims[one][id]?.seats])
      .filter(([, said]) => said !== undefined);
    expect(claims.map((claim) => [claim.source, claim.value])).to.eql(expected);
    expect(claims.find((claim) => claim.source === source)?.value ?? null).to.equal(value);
  }
  for (const [index, { run, objects: after }] of history.entries()) {
    const changeOf = (id) => {
      const [old, now] = [history[index - 1]?.objects ?? [], after].map((list) =>
        JSON.stringify(list.find((one) => one.id === id)),
      );
      return old === now ? [] : `${old ? (now ? 'changed' : 'removed') : 'added'} ${id}`;
    };
    const changes = (await all((await changesOf(session, run, clearance)).changes)).filter(
      ({ change }) => change !== 'unchanged',
    );
    expect(changes.map(({ change, title }) => `${change} ${title}`)).to.eql(KEYS.flatMap(changeOf));
  }
}

describe('loads, edits, removals and rollbacks in any order', function () {
  this.timeout(60_000 * runs);

  it('give the objects, past states, claims, conflicts and changes that a plain model gives', async () => {
    const holds = async (steps) => {
      const p = storeProject();
      const model = { order: SOURCES, claims: { edit: {}, a: {}, b: {}, c: {} } };
      const history = [];
      for (const step of steps) {
        const before = structuredClone(model.claims);
        const run = await take(p, model, step, history.at(-1));
        if (run) history.push({ run, before, objects: objectsOf(model) });
        if (history.length > 0) expect(await p.objects('HALL', { clearance })).to.eql(objectsOf(model));
      }
      for (const { run, objects } of history) expect(await p.objects('HALL', { clearance, asOf: run })).to.eql(objects);
      if (history.length > 0) await readStore(p.home, (session) => expectReadsToAgree(session, model, history));
    };
    await fc.assert(fc.asyncProperty(stories, holds), { seed, numRuns: runs, endOnFailure: true });
  });
});
