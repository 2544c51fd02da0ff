import { expect } from 'chai';
import fc from 'fast-check';
import { whyOf } from '../../../src/objects/read/why.ts';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { linesOf, node, read, save, whyProject } from './support.js';

// Every table has a key `k` and the columns `a` and `b`. Each cell of those names its own file and line, and starts with
// a digit to sort, filter and look up by. So a stored value spells out the lines that it came from.

const FILES = ['f0', 'f1', 'f2'];
const fileRows = fc.array(
  fc.record({ k: fc.constantFrom('', '1', '2', '3', '4'), digit: fc.nat(3), isTall: fc.boolean() }),
  { minLength: 2, maxLength: 6 },
);

function csvOf(name, rows) {
  let line = 2;
  const records = rows.map(({ k, digit, isTall }) => {
    const cell = `${digit}<${name}.csv:${line}>`;
    line += isTall ? 2 : 1;
    return `${k},${cell},"${cell}${isTall ? '\n.' : ''}"\n`;
  });
  return `k,a,b\n${records.join('')}`;
}

const column = fc.constantFrom('a', 'b');
const { table } = fc.letrec((tie) => {
  const kind = (name, fields) => fc.record({ kind: fc.constant(name), from: tie('table'), ...fields });
  const ofJoin = fc.constantFrom('a', 'b', 'r_a', 'r_b', 'coalesce(r_a, b)', 'coalesce(a, r_b)', 'a // r_b');
  return {
    table: fc.oneof(
      { maxDepth: 3, depthSize: 'xlarge' },
      fc.record({ kind: fc.constant('read'), file: fc.constantFrom(...FILES) }),
      {
        weight: 4,
        arbitrary: kind('join', {
          other: tie('table'),
          type: fc.constantFrom('inner', 'left', 'full'),
          isSpilled: fc.boolean(),
          isRightFirst: fc.boolean(),
          port: fc.constantFrom('', '', '', '', '.unmatchedLeft', '.unmatchedRight'),
          a: ofJoin,
          b: ofJoin,
        }),
      },
      { weight: 2, arbitrary: kind('union', { other: tie('table') }) },
      kind('lookup', { other: tie('table'), column }),
      kind('filter', { column }),
      kind('sort', { column }),
      kind('deduplicate', { keep: fc.constantFrom('first', 'last') }),
      kind('explode'),
      kind('subgraph'),
      kind('reread', { format: fc.constantFrom('CSV', 'JSON', 'Parquet') }),
    ),
  };
});

const swap = {
  inputs: ['rows'],
  outputs: { out: 'swap' },
  nodes: [node('swap', 'Select', 'rows', { columns: { k: 'k', a: 'b', b: 'a' } })],
};

/** Adds the nodes of a table, and gives its port. */
function build(spec, nodes) {
  const add = (...rest) => nodes[nodes.push(node(`n${nodes.length}`, ...rest)) - 1].id;
  if (spec.kind === 'read') return add('readCSV', undefined, read(spec.file).params);
  const from = build(spec.from, nodes);
  const other = spec.other && build(spec.other, nodes);
  const texts = { k: 'STRING', a: 'STRING', b: 'STRING' };
  switch (spec.kind) {
    case 'join': {
      // A left side that must be unique takes the join through the database.
      const left = spec.isSpilled ? add('Deduplicate', from, { by: ['k'] }) : from;
      const params = { on: ['k'], type: spec.type, prefix: 'r_', expect: spec.isSpilled ? 'one-to-many' : undefined };
      const joined = add('Join', spec.isRightFirst ? { right: other, left } : { left, right: other }, params);
      return spec.port ? joined + spec.port : add('Select', joined, { columns: { k: 'k', a: spec.a, b: spec.b } });
    }
    case 'union':
      return add('Union', [from, add('Subgraph', other, { file: 'swap.json' })]);
    case 'lookup': {
      const keyed = add('Calculator', other, { columns: { digit: 'substr(a, 1, 1)' } });
      const id = add('Lookup', keyed, { key: 'digit', return: spec.column, duplicates: 'last' });
      return add('Calculator', from, { columns: { a: `b // LOOKUP('${id}', substr(b, 1, 1))` } }, [id]);
    }
    case 'filter':
      return add('Filter', from, { where: `substr(${spec.column}, 1, 1) <> '0'` });
    case 'sort':
      return add('Sort', from, { by: [`${spec.column} DESC`] });
    case 'deduplicate':
      return add('Deduplicate', from, { by: ['k'], keep: spec.keep });
    case 'explode':
      return add('Explode', add('Calculator', from, { columns: { b: 'TO_ARRAY(b, b)' } }), { column: 'b' });
    case 'subgraph':
      return add('Subgraph', from, { file: 'swap.json' });
    default: {
      const path = `out/${nodes.length}.${spec.format.toLowerCase()}`;
      const types = { CSV: { columns: texts }, JSON: { schema: 'STRUCT<k: STRING, a: STRING, b: STRING>' } }[
        spec.format
      ];
      return add(`read${spec.format}`, undefined, { path, ...types }, [add(`write${spec.format}`, from, { path })]);
    }
  }
}

describe('store why, in random graphs', () => {
  it('names exactly the lines of the cells that a value is made of', async function () {
    this.timeout(120_000);
    let checked = 0;
    const property = fc.asyncProperty(fc.tuple(...FILES.map(() => fileRows)), table, async (contents, spec) => {
      const p = whyProject({ 'swap.json': swap });
      FILES.forEach((name, at) => p.write(`${name}.csv`, csvOf(name, contents[at])));
      const nodes = [];
      const numbered = node('number', 'InsertKey', build(spec, nodes), { column: 'n' });
      const keyed = node('keyed', 'Calculator', 'number', { columns: { id: 'CAST(n AS STRING)' } });
      await p.succeeds([...nodes, numbered, keyed, save('keyed')]);
      const objects = await p.objects('THING');
      await readStore(p.home, async (session) => {
        for (const object of objects.filter((_, at) => at % Math.ceil(objects.length / 6) === 0)) {
          for (const name of ['a', 'b']) {
            const [claim] = (await whyOf(session, 'THING', [object.id], name, [])).claims;
            const cells = [...new Set(object[name]?.match(/(?<=<)[^>]+/g))].sort();
            expect([linesOf(claim), claim.isComplete], `${name} of ${object.id}`).to.eql([cells, true]);
            checked += cells.length;
          }
        }
      });
    });
    await fc.assert(property, {
      seed: 16,
      numRuns: 30,
      endOnFailure: true,
    });
    expect(checked).to.be.above(100);
  });
});
