import { expect } from 'chai';
import fc from 'fast-check';
import { batchOfRows, consecutiveOrigins, rowOf } from '../../src/core/batch/batch.ts';
import { INT, STRING } from '../../src/core/values/types.ts';
import { parseType } from '../../src/language/syntax/parse-type.ts';
import { objectSchema } from '../../src/objects/ontology/ontology.ts';
import { withWorkspace } from '../../src/objects/store/workspace.ts';
import { Staging } from '../../src/objects/write/stage/staging.ts';
import { project } from '../support/project.js';
import { countsOf, errorOf, ontology, rejectsTo, storeProject } from './support.js';

const flatValues = {
  STRING: fc.string({ unit: 'grapheme', maxLength: 20 }),
  INT: fc.oneof(fc.maxSafeInteger(), fc.constantFrom(-(2n ** 63n), 2n ** 63n - 1n)),
  DOUBLE: fc.double(),
  BOOLEAN: fc.boolean(),
  DATE: fc.constantFrom('0001-01-01', '2024-02-29', '9999-12-31'),
  TIMESTAMP: fc.bigInt(-62135596800000000n, 253402300799999999n),
  'DECIMAL(4,2)': fc.constantFrom('0.00', '-19.90'),
  'DECIMAL(30,1)': fc.constant('12345678901234567890123456789.5'),
  GEOPOINT: fc.record(
    { lat: fc.double({ min: -90, max: 90, noNaN: true }), lon: fc.constant(-1.5) },
    { noNullPrototype: true },
  ),
};

const definitionOf = (types) => ({
  name: 'T',
  properties: types.map((type, at) => ({ name: `n${at}`, type: parseType(type) })),
});

/** Stages the batches, and reads back each row's values, file, line and ordinal. */
async function roundTrip(workspace, definition, batches) {
  const staging = new Staging(workspace.database, definition, workspace);
  await staging.append(batches);
  const { sql } = await staging.finish();
  const schema = [...objectSchema(definition), ...[STRING, INT, INT].map((type) => ({ name: 'origin', type }))];
  const rows = [];
  for await (const batch of workspace.database.batches(`SELECT * EXCLUDE (trail) FROM ${sql}`, { schema })) {
    for (let row = 0; row < batch.length; row++) rows.push(rowOf(batch, row));
  }
  return rows;
}

const inWorkspace = (use) => withWorkspace(project().home, undefined, use);

describe('staging', () => {
  it('gives flat rows back as a DuckDB table does', () =>
    inWorkspace((workspace) => {
      const types = Object.keys(flatValues);
      const row = fc.tuple(...[...Object.values(flatValues), fc.constant('HR')].map((value) => fc.option(value)));
      const part = fc.tuple(fc.array(row, { maxLength: 20 }), fc.constantFrom('a.csv', 'é.csv', undefined));
      const staged = (definition, parts, widen) => {
        const batches = parts.map(([rows, file]) => {
          const origins = { ...consecutiveOrigins('', 2, rows.length), file: file ?? rows.map((_, at) => `${at}.csv`) };
          return batchOfRows(objectSchema(definition), rows.map(widen), origins);
        });
        return roundTrip(workspace, definition, batches);
      };
      const agrees = async (parts) => {
        const flat = await staged(definitionOf(types), parts, (values) => values);
        const general = await staged(definitionOf(['BINARY', ...types]), parts, (values) => [null, ...values]);
        expect(flat).to.have.length(parts.flatMap(([rows]) => rows).length);
        expect(flat).to.eql(general.map((values) => values.slice(1)));
      };
      return fc.assert(fc.asyncProperty(fc.array(part, { maxLength: 5 }), agrees), { seed: 14, numRuns: 20 });
    }));

  it('keeps the order of rows over several row groups', () =>
    inWorkspace(async (workspace) => {
      const definition = definitionOf(['INT']);
      const numbers = Array.from({ length: 1100 }, (_, at) => at);
      const batches = numbers.map((at) =>
        batchOfRows(objectSchema(definition), [[at, null]], consecutiveOrigins(`${at % 3}.csv`, at, 1)),
      );
      expect(await roundTrip(workspace, definition, batches)).to.eql(
        numbers.map((at) => [at, null, `${at % 3}.csv`, at, at]),
      );
    }));

  it('names the row of a text that is not Unicode', () =>
    inWorkspace(async (workspace) => {
      const definition = definitionOf(['STRING']);
      const batches = ['fine', '\ud800'].map((text, at) =>
        batchOfRows(objectSchema(definition), [[text, null]], consecutiveOrigins('in.csv', at + 2, 1)),
      );
      expect((await errorOf(roundTrip(workspace, definition, batches))).message).to.contain('in.csv:3');
    }));

  for (const [header, first, repeat] of [
    ['id,name', '1,a', '1,é'],
    ['name,other,id,size', 'a,x,1,07', 'é,y,1,08'],
  ]) {
    it(`rejects a repeated key with its whole input row: ${header}`, async () => {
      const p = storeProject(ontology('SITE', 'id', { id: 'STRING', name: 'STRING', size: 'STRING' }));
      p.write('in.csv', `${header}\n${first}\n${repeat}\n`);
      const report = await p.succeeds([
        { id: 'read', action: 'readCSV', params: { path: 'in.csv' } },
        { id: 'save', action: 'writeObjects', from: 'read', params: { ontology: 'SITE', otherColumns: 'ignore' } },
        rejectsTo('save'),
      ]);
      expect([countsOf(report), report.nodes.save.in, report.nodes.save.out]).to.eql([[1, 0, 0, 0], 2, 1]);
      const [rejected] = p.rejected();
      expect(header.split(',').map((name) => rejected[name])).to.eql(repeat.split(','));
      expect(rejected._source).to.equal('in.csv:3');
    });
  }
});
