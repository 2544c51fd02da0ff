import fs from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { rowOf } from '../../src/core/batch/batch.ts';
import { INT } from '../../src/core/values/types.ts';
import { conformerOf } from '../../src/objects/ontology/conform.ts';
import { loadOntologies } from '../../src/objects/ontology/load.ts';
import { objectSchema } from '../../src/objects/ontology/ontology.ts';
import { openScratchDatabase } from '../../src/objects/store/session.ts';
import { stagePlainCsv } from '../../src/objects/write/stage/plain-csv.ts';
import { builtins } from '../../src/builtins.ts';
import { findFormat, openFile } from '../../src/sdk/format/use-format.ts';
import { ontology, storeProject } from './support.js';

// For each property: its definition, spellings that the quick way must take, and others that it may leave alone.
const properties = {
  text: [
    'STRING',
    ['a', ' b ', 'é😀', 'x,y', 'say "hi"', '=1', '#', '\\', 'NULL', "'=1", "''=é", "'t Hof"],
    ["'-a(", "'-1", "''@a|b", 'a\nb', 'a\rb', 'a\0'],
  ],
  int: [
    'INT',
    ['0', '-7', '9223372036854775807'],
    ['007', '+1', '-0', '1.0', '1.5', '1e3', '1,000', ' 1', '0x10', '1_0', '9223372036854775808'],
  ],
  real: [
    'DOUBLE',
    ['12', '-3'],
    [
      '1.5',
      '1.234',
      '1,5',
      '-0',
      '.5',
      '1e3',
      'inf',
      'nan',
      '0.1234567890123456789',
      '9007199254740993',
      '99999999999999999999',
    ],
  ],
  money: ['DECIMAL(5,2)', ['12', '-1'], ['1.5', '1.25', '1.255', '1.250', '1,5', '-0.00', '1000', '012.5']],
  flag: ['BOOLEAN', ['true', 'FALSE', 'yes', 'no', '1', '0'], ['oui', 't', '2', ' ']],
  day: ['DATE', ['2024-02-29'], ['2023-02-29', '0000-01-01', '2024-2-9', '14/07/2017', 'epoch', '2024-02-29 10:00']],
  time: [
    'TIMESTAMP',
    ['2024-02-29 13:05:09', '2024-02-29T13:05:09.5Z'],
    ['2024-02-29 24:00:00', '2024-02-29T13:05:09+02:00', '2024-02-29', '2024-02-29 13:05:09.1234567'],
  ],
  point: ['GEOPOINT', ['48.85_2.35', '-90_180'], ['91_0', '0_181', '1_2_3', '1_', '1e1_2', '-0_0']],
  tags: [
    'ARRAY<STRING>',
    ['["a","é"]', '[]', '[null]'],
    ['[a]', '["a", "b"]', '[1]', '"a"', 'null', '[["a"]]', '["\\u00e9"]', '["a",]', '{'],
  ],
  sizes: [{ type: 'ARRAY<INT>', max: 5 }, ['[1,5]', '[null]'], ['[6]', '[1.5]', '["1"]', '[true]']],
  kind: [{ type: 'STRING', enum: ['a', 'B'], required: true }, ['a', 'B'], ['b', 'a ', '']],
  code: [{ type: 'STRING', pattern: '^(n|w)/\\d{1,3}$' }, ['n/1', 'w/123'], ['n/1234', 'n/٣', 'x', 'n/1\n']],
  level: [{ type: 'INT', min: -1, max: 3 }, ['-1', '3'], ['4', '-2']],
};
const definition = (name) => ontology(name.toUpperCase(), 'id', { id: 'STRING', [name]: properties[name][0] });
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const cell = (text) => (/[",;\r\n]/.test(text) ? quoted(text) : text);

describe('the quick way in for plain CSV', () => {
  let p, database, ontologies;
  let files = 0;
  before(async () => {
    p = storeProject(...Object.keys(properties).map(definition));
    ontologies = await loadOntologies(p.at('ontologies'));
    database = await openScratchDatabase();
  });
  after(() => database.close());

  /** Tells whether the quick way took the file, and holds that it then gave what the reader and the validator give. */
  async function agrees(name, content) {
    const target = ontologies.find((one) => one.name === name.toUpperCase());
    const location = p.write(`in[${++files}].csv`, content);
    const source = { path: location, label: 'in.csv', location, open: () => fs.createReadStream(location) };
    const matching = { subject: 'in.csv', ignoresOthers: true };
    let staged;
    const required = target.properties.filter(({ required }) => required).map(({ name }) => name);
    const opened = openFile(
      findFormat(builtins().formats, 'csv'),
      source,
      {},
      { schema: objectSchema(target), required },
    );
    const expected = await opened
      .then(async ({ schema, read, plainCsv }) => {
        const conform = conformerOf(schema, target, matching);
        staged = plainCsv && (await stagePlainCsv(database, target, plainCsv, () => p.at(`staged${files}`)));
        const rows = [];
        for await (const { out, rejected } of read()) {
          const bad = new Map();
          const objects = conform(out, bad);
          rows.push(
            ...(rejected?.errors ?? []),
            ...bad.values(),
            ...out.origins.lines.map((line, row) => [...rowOf(objects, row), line]),
          );
        }
        return rows;
      })
      .catch((error) => error);
    if (!staged) return false;
    const found = [];
    const schema = [...objectSchema(target), { name: 'line', type: INT }];
    for await (const batch of database.batches(`SELECT p0, p1, marking, line FROM ${staged.sql}`, { schema })) {
      found.push(...batch.origins.lines.map((_, row) => rowOf(batch, row)));
    }
    expect(found, JSON.stringify(String(content))).to.eql(expected);
    return true;
  }

  for (const [name, [, usual, unusual]] of Object.entries(properties)) {
    it(`takes the usual spellings of ${name}, and misreads no other`, async () => {
      for (const delimiter of ',;') {
        const fileOf = (texts) =>
          [['id', name], ...texts.map((text, id) => [id, cell(text)])]
            .map((row) => `${row.join(delimiter)}\n`)
            .join('');
        expect(await agrees(name, fileOf(usual))).to.equal(true);
        for (const text of unusual) await agrees(name, fileOf([text]));
      }
    });
  }

  it('takes a byte order mark, CRLF and a last line without an end', async () => {
    expect(await agrees('text', '\uFEFF"id",text,_marking\r\n1,a,INTERNAL\r\n2,"",')).to.equal(true);
  });

  it('misreads no file, however it is laid out', async () => {
    const cells = fc.oneof(
      { weight: 12, arbitrary: fc.constantFrom('a', 'b c', '"q"', 'é') },
      fc.constantFrom('', ' ', '""', ' "s"', '"s" ', 'a"b', '"a"b', '"', '"l\nl"', '#c', '\u00a0', '\uFEFF'),
    );
    const widths = fc.constantFrom(3, 3, 3, 3, 3, 3, 3, 0, 2, 4);
    const row = widths.chain((width) => fc.array(cells, { minLength: width, maxLength: width }));
    const ends = fc.constantFrom('\n', '\n', '\n', '\n', '\n', '\n', '\n', '\r\n', '\r', '');
    const header = fc.constantFrom(
      'id,text,more\n',
      'text,ID,_marking\n',
      'id,text,\n',
      'id,text,more\r\n',
      'id, text, more\n',
      'Title\n\nid,text,more\n',
    );
    let taken = 0;
    const holds = async (first, rows) => {
      taken += await agrees('text', first + rows.map(([values, end]) => values.join() + end).join(''));
    };
    await fc.assert(fc.asyncProperty(header, fc.array(fc.tuple(row, ends), { minLength: 1, maxLength: 3 }), holds), {
      seed: 6,
      numRuns: 300,
    });
    expect(taken).to.be.above(20);
  });
});
