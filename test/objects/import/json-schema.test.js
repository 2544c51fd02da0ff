import { expect } from 'chai';
import { project } from '../../support/project.js';
import { errorOf } from '../support.js';
import { imported } from './support.js';

const id = { type: 'string' };
const order = (properties, rest) => ({ title: 'Order', type: 'object', properties: { id, ...properties }, ...rest });

describe('importing JSON Schema', () => {
  it('takes types and rules in the spellings of every draft', async () => {
    const cases = {
      draft4: [
        { type: 'integer', minimum: 0, exclusiveMinimum: true },
        { type: 'INT', min: 1 },
      ],
      draft7: [
        { type: 'integer', exclusiveMaximum: 10 },
        { type: 'INT', max: 9 },
      ],
      quoted: [
        { type: 'integer', maximum: '5' },
        { type: 'INT', max: 5 },
      ],
      draft3: [
        { type: 'boolean', required: true },
        { type: 'BOOLEAN', required: true },
      ],
      needed: [
        { type: 'string', format: 'date' },
        { type: 'DATE', required: true },
      ],
      listed: [{ type: ['number', 'null'] }, { type: 'DOUBLE' }],
      flagged: [{ type: 'string', format: 'date-time', nullable: true }, { type: 'TIMESTAMP' }],
      either: [{ anyOf: [{ $ref: '#/definitions/a~1b' }, { type: 'null' }] }, { type: 'STRING', pattern: '^x' }],
      consts: [{ oneOf: [{ const: 'a' }, { const: 'b' }] }, { type: 'STRING', enum: ['a', 'b'] }],
      merged: [
        {
          allOf: [
            { type: 'number', minimum: 1 },
            { type: 'integer', minimum: 2 },
          ],
        },
        { type: 'INT', min: 2 },
      ],
      price: [{ type: 'number', multipleOf: 0.01 }, { type: 'DECIMAL(38,2)' }],
      tags: [
        { type: 'array', items: { enum: [1, 2] } },
        { type: 'ARRAY<INT>', enum: [1, 2] },
      ],
      counts: [{ type: 'object', additionalProperties: { type: 'integer' } }, { type: 'MAP<STRING, INT>' }],
      beside: [{ $ref: 'parts/address.json' }, { type: 'STRUCT<`post code`: STRING>' }],
      anchored: [{ $ref: '#flag' }, { type: 'BOOLEAN' }],
    };
    const side = (index) => Object.fromEntries(Object.entries(cases).map(([name, pair]) => [name, pair[index]]));
    const { files, said } = await imported({
      'order.json': order(side(0), {
        $id: 'https://example.org/order.json',
        required: ['needed', 'listed', 'flagged', 'either'],
        definitions: { 'a/b': { type: 'string', pattern: '^x' }, flag: { $anchor: 'flag', type: 'boolean' } },
      }),
      'parts/address.json': { properties: { 'post code': { $ref: '#/$defs/code' } }, $defs: { code: id } },
    });
    expect(files).to.eql({ Order: { name: 'Order', key: 'id', properties: { id: { type: 'STRING' }, ...side(1) } } });
    expect(said).to.match(/^Order: the key is "id", by its name; --key Order=PROPERTY names another$/);
  });

  it('lists what it leaves out, and why', async () => {
    const { files, said } = await imported({
      'order.json': order(
        {
          short: { type: 'string', maxLength: 3, format: 'email' },
          mixed: { type: ['string', 'integer'] },
          far: { $ref: 'https://example.org/money.json' },
          parent: { $ref: '#' },
          broken: { type: 'string', pattern: '(' },
          ID: { type: 'number', exclusiveMinimum: 0 },
          ' ': id,
        },
        { if: {} },
      ),
    });
    const types = Object.entries(files.Order.properties).map(([name, { type }]) => `${name} ${type}`);
    expect(types.join()).to.equal('id STRING,short STRING,mixed JSON,far JSON,parent JSON,broken STRING,ID_2 DOUBLE');
    for (const words of [
      'Order: "if" left out',
      'short: "maxLength" left out',
      'short: "format" email',
      'mixed: taken as JSON, without its rules: it may be string or integer',
      'money.json is left out: it is in no file here, and nothing is fetched',
      'parent: taken as JSON, without its rules: it holds itself',
      'broken: "pattern" is left out',
      'ID_2: renamed from "ID"',
      '0 itself is excluded',
      'a property cannot be called " "',
    ]) {
      expect(said).to.contain(words);
    }
  });

  it('makes a parent of an allOf that is drafted too, and copies in one that is not', async () => {
    const schemas = {
      Pet: { properties: { tag: id } },
      Dog: { allOf: [{ $ref: '#/components/schemas/Pet' }, { properties: { bark: { type: 'boolean' } } }] },
    };
    const api = { 'api.json': { openapi: '3.0.0', components: { schemas } } };
    const both = await imported(api, { key: ['tag'] });
    expect(both.files.Dog).to.eql({ name: 'Dog', extends: 'Pet', properties: { bark: { type: 'BOOLEAN' } } });
    const alone = await imported(api, { class: ['dog'], key: ['Dog=tag,bark'], name: 'HOUND' });
    expect(alone.files.HOUND).to.deep.include({ key: ['tag', 'bark'] });
    expect(alone.said).to.contain('no file for Pet');
    expect((await errorOf(imported(api))).details.hint).to.contain('--key PROPERTY');
    expect((await errorOf(imported(api, { key: ['tga'] }))).message).to.contain('no property "tga"');
  });

  it('ends on schemas that unfold without end', async () => {
    const all = (make) => Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`p${index}`, make(index)]));
    const $defs = all(() => ({ properties: all((index) => ({ $ref: `#/$defs/p${index}` })) }));
    $defs.loop = { anyOf: [{ $ref: '#/$defs/loop' }, { allOf: [{ $ref: '#/$defs/loop' }] }] };
    const schema = order({ web: { $ref: '#/$defs/p0' }, loop: { $ref: '#/$defs/loop' } }, { $defs });
    expect((await imported({ 'order.json': schema })).said).to.contain('nested too richly');
  });

  it('replaces no file unasked, and writes none that the folder would not load with', async () => {
    const mine = { name: 'ORDER', key: 'n', properties: { n: { type: 'INT' } } };
    const p = project({ 'in.json': { type: 'array', items: order({}) }, 'ontologies/mine.json': mine });
    const run = (...flags) => p.cli(['store', 'import', 'in.json', ...flags]);
    expect(await run())
      .to.include({ code: 2 })
      .and.property('stderr')
      .contains('--force');
    expect((await run('--dry-run', '--force')).stdout).to.contain('"key": "id"');
    p.write('ontologies/line.json', { name: 'LINE', extends: 'ORDER' });
    expect((await run('--force')).stderr).to.contain('LINE would not load');
    expect(JSON.parse(p.read('ontologies/mine.json'))).to.eql(mine);
    p.write('ontologies/line.json', { ...mine, name: 'LINE' });
    expect((await run('--force')).stdout).to.contain('Replaced ontologies/mine.json');
    expect((await run()).stdout).to.contain('Already there');
    expect(p.exists('.finishline')).to.equal(false);
  });
});
