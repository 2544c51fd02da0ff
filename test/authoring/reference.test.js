import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { expect } from 'chai';
import { parse } from 'jsonc-parser';
import { jsonSchemas } from '../../src/authoring/reference/json-schemas.ts';
import { builtins } from '../../src/builtins.ts';
import { pipeline, project, root } from '../support/project.js';

describe('the JSON Schemas', () => {
  const schemas = jsonSchemas(builtins().actions);
  const validatorOf = (kind) =>
    new Ajv({ strict: false, validateFormats: false }).compile(schemas[`${kind}.schema.json`]);

  it('accept every sample graph, test and ontology', () => {
    const validators = Object.fromEntries(['graph', 'test', 'ontology'].map((kind) => [kind, validatorOf(kind)]));
    for (const folder of ['graphs', 'ontologies']) {
      for (const name of fs.readdirSync(path.join(root, folder)).filter((file) => file.endsWith('.json'))) {
        const validate =
          validators[folder === 'ontologies' ? 'ontology' : name.endsWith('.test.json') ? 'test' : 'graph'];
        expect(
          validate(parse(fs.readFileSync(path.join(root, folder, name), 'utf8'))),
          `${name}: ${JSON.stringify(validate.errors)}`,
        ).to.equal(true);
      }
    }
  });

  it("know each action's parameters, and allow a variable for any", () => {
    const accepts = (params) => validatorOf('graph')({ nodes: [{ id: 'a', action: 'InsertKey', from: 'b', params }] });
    const attempts = [
      { column: 'n', start: 5 },
      { column: 'n', start: '${n}' },
      { column: 'n', start: 'x' },
      { colum: 'n' },
      {},
    ];
    expect(attempts.map(accepts)).to.deep.equal([true, true, false, false, false]);
  });
});

describe('explain and draw', () => {
  const nodes = [
    { id: 'codes', action: 'readCSV', params: { path: 'codes.csv' } },
    { id: 'cities', action: 'Lookup', from: 'codes', params: { key: 'zip', return: 'city' } },
    ...pipeline(
      ['readCSV', { path: 'in.csv' }],
      ['ColumnRename', { columns: { cp: 'zip' } }],
      [
        'Calculator',
        { columns: { name: 'trim(name)', label: "name // LOOKUP('cities', zip)" } },
        { after: ['cities'] },
      ],
      ['logRows', {}, { id: 'end', from: 'n2.rejects' }],
    ),
  ];
  const p = () => project({ 'g.json': { nodes }, 'in.csv': 'name,cp,other\n', 'codes.csv': 'zip,city\n' });

  it('trace a column through renames, earlier columns and lookups', async () => {
    expect((await p().cli(['explain', 'g.json', 'n2.label'])).stdout).to
      .equal(`n2.label (STRING, Calculator) = name // LOOKUP('cities', zip)
├─ n2.name (STRING, Calculator) = trim(name)
│  └─ n0.name (STRING, readCSV) from in.csv
├─ n1.zip (STRING, ColumnRename) renamed from cp
│  └─ n0.cp (STRING, readCSV) from in.csv
├─ codes.zip (STRING, readCSV) from codes.csv
└─ codes.city (STRING, readCSV) from codes.csv
`);
  });

  it('tell rows, waits and rejects apart', async () => {
    const { stdout } = await p().cli(['draw', 'g.json']);
    expect(stdout.match(/-->|-\.->\|after\||--x\|"rejects"\|/g).sort()).to.deep.equal([
      '-->',
      '-->',
      '-->',
      '--x|"rejects"|',
      '-.->|after|',
    ]);
  });
});

describe('a plugin', () => {
  const plugin = fs.readFileSync(path.join(root, 'examples/plugin/plugin.mjs'), 'utf8');
  const nodes = pipeline(
    ['InlineTable', { rows: [{ name: 'Ciné Vox' }] }],
    ['Select', { columns: { page: 'slug(name)' } }],
  );

  it('can be an npm package beside the graph', async () => {
    const files = {
      'node_modules/extras/package.json': { name: 'extras', exports: { import: './main.mjs' } },
      'node_modules/extras/main.mjs': plugin,
    };
    const p = project({ ...files, 'graphs/g.json': { plugins: ['extras'], nodes } });
    expect((await p.cli(['preview', 'graphs/g.json', 'n1', '--json'])).stdout).to.equal('{"page":"cine-vox"}\n');
    expect((await p.cli(['actions', 'phone-number', '--graph', 'graphs/g.json'])).stdout).to.contain(
      'country: text (required)',
    );
  });

  it('that cannot be loaded is a mistake at its line', async () => {
    const { code, stderr } = await project({
      'p.mjs': 'export const =',
      'g.json': { plugins: ['./p.mjs'], nodes },
    }).cli(['check', 'g.json']);
    expect([code, stderr.split('\n')[1]]).to.deep.equal([2, '  g.json:3:5']);
  });
});
