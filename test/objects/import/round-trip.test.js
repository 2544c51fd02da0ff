import { expect } from 'chai';
import fc from 'fast-check';
import { jsonSchemaOf } from '../../../src/objects/export/json-schema.ts';
import { shaclOf } from '../../../src/objects/export/shacl.ts';
import { declarationIn, fileText } from '../../../src/objects/import/file-text.ts';
import { resolveOntologies } from '../../../src/objects/ontology/resolve.ts';
import { imported } from './support.js';

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const some = (...values) => maybe(fc.constantFrom(...values));
const description = some('', 'A "quoted"\nline \\ é 🎬');

// Each in ascending order.
const VALUES = {
  STRING: ['', '007', 'a "b"\n', 'true'],
  INT: ['-9223372036854775808', '0', '9007199254740993'],
  DOUBLE: ['-Infinity', '-1e-300', '0.30000000000000004', '5', '1e21', 'Infinity'],
  'DECIMAL(22,2)': ['-1.5', '0', '12345678901234567890.01'],
  DATE: ['0001-01-01', '2024-02-29'],
  TIMESTAMP: ['1969-12-31 23:59:59.000001', '2024-02-29 13:05:09'],
  BOOLEAN: ['false', 'true'],
};
const NESTED = ['BINARY', 'GEOPOINT', 'JSON', 'MAP<INT, DATE>', 'STRUCT<lat: DOUBLE, `a b`: JSON>', 'ARRAY<INT>'];

const ruled = fc.constantFrom(...Object.keys(VALUES)).chain((type) =>
  fc.record({
    type: fc.constant(type),
    enum: maybe(fc.shuffledSubarray(VALUES[type], { minLength: 1 })),
    ...(type === 'STRING' && { pattern: some('^[a-z]+\\d$', '\\p{Lu}', '(?i)x', '^(NaN)$') }),
    ...(!['STRING', 'BOOLEAN'].includes(type) && {
      min: some(...VALUES[type].slice(0, 2)),
      max: some(VALUES[type].at(-1)),
    }),
  }),
);
const links = [
  { type: 'STRING', link: 'Ville.é', pattern: '^0' },
  { type: 'STRUCT<n: INT, day: DATE>', link: 'BASE' },
  { type: 'STRUCT<n: INT, day: DATE>', link: 'LEAF-2' },
];
const property = fc
  .tuple(
    fc.oneof(ruled, ruled, fc.constantFrom(...NESTED.map((type) => ({ type })), ...links)),
    fc.boolean(),
    fc.record({
      required: some(true),
      description,
      iri: some('https://schema.org/name', 'urn:x:y', 'http://www.w3.org/1999/02/22-rdf-syntax-ns#type'),
      sources: some(['b', 'a']),
    }),
  )
  .map(([values, isArray, rest]) => ({ ...values, ...rest, type: isArray ? `ARRAY<${values.type}>` : values.type }));

const declaration = (head, names, fixed = {}) =>
  fc
    .tuple(
      fc.record({ description, iri: some('https://schema.org/Place'), marking: some('HR', 'PUBLIC') }),
      fc.shuffledSubarray(names),
      fc.array(property, { minLength: names.length, maxLength: names.length }),
    )
    .map(([more, chosen, properties]) => {
      const stated = new Map([...chosen.map((name, index) => [name, properties[index]]), ...Object.entries(fixed)]);
      return declarationIn('test', fileText({ ...more, ...head }, stated));
    });

const sources = ['a', 'b'];
const family = fc.tuple(
  declaration({ name: 'Ville.é', key: 'code', sources }, ['id', 'x'], { code: { type: 'STRING', required: true } }),
  declaration(
    { name: 'BASE', key: ['n', 'day'], sources, title: 'label' },
    ['10', '2', 'a b', 'x/y#z', 'constructor'],
    {
      day: { type: 'DATE' },
      n: { type: 'INT', min: '0' },
      label: { type: 'STRING', renamedFrom: ['old', 'older'] },
    },
  ),
  declaration({ name: 'MID', extends: 'BASE', key: ['n', 'day'] }, ['$ref', 'properties']),
  declaration({ name: 'LEAF-2', extends: 'MID' }, ['@id', 'é']),
);

const plain = (value) => JSON.parse(JSON.stringify(value));

describe('an exported ontology', () => {
  const exports = { 'JSON Schema': jsonSchemaOf, SHACL: (one, all) => shaclOf(one, all, 'https://example.org/d/') };
  for (const [format, exportOf] of Object.entries(exports)) {
    it(`comes back from ${format} as it was, with those that it needs`, async () => {
      const holds = fc.asyncProperty(family, fc.nat(3), async (declarations, index) => {
        const all = resolveOntologies(declarations);
        const { ontologies, said } = await imported({ export: exportOf(all[index], all) });
        const names = ontologies.map(({ name }) => name);
        expect(names).to.include(all[index].name);
        expect(plain(ontologies)).to.eql(plain(all.filter(({ name }) => names.includes(name))));
        expect(said).to.equal('');
      });
      await fc.assert(holds, { seed: 16, numRuns: 80, endOnFailure: true });
    });
  }
});
