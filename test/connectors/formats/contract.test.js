// What every format with a reader and a writer promises, whether it is built in or a plugin.
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { builtins } from '../../../src/builtins.ts';
import { pipeline, project, root } from '../../support/project.js';

const plugins = [path.join(root, 'examples/format/logfmt.mjs')];
const stopAt = `--import ${new URL('../../runtime/commit/stop-at.js', import.meta.url).href}`;
const formats = [
  ...builtins().formats.filter(({ reader, writer }) => reader && writer),
  { name: 'Logfmt', endings: ['logfmt'] },
];

const rows = [
  { code: '01000', name: 'Le "Phare", é', seats: 300 },
  { code: '2A004', name: null, seats: 8 },
];
const later = [{ code: '03000', name: 'Rex', seats: 1 }];
const properties = { code: { type: 'STRING' }, name: { type: 'STRING' }, seats: { type: 'INT', min: 5 } };
const graphOf = (...steps) => ({ name: 'test', plugins, nodes: pipeline(...steps) });

const withoutGeometry = (row) => Object.fromEntries(Object.entries(row).filter(([name]) => name !== 'geometry'));

function withRejects(graph) {
  const rejects = {
    id: 'bad',
    action: 'writeJSON',
    from: `${graph.nodes.at(-1).id}.rejects`,
    params: { path: 'bad.json' },
  };
  return { ...graph, nodes: [...graph.nodes, rejects] };
}

for (const { name, endings } of formats) {
  describe(`the format ${name}`, () => {
    const [a, b, all] = ['a', 'b', '*'].map((stem) => `in/${stem}.${endings[0]}`);
    const write = (rows, path) => [
      ['InlineTable', { rows: name === 'GeoJSON' ? rows.map((row) => ({ ...row, geometry: null })) : rows }],
      [`write${name}`, { path }],
    ];
    const read = (params) => graphOf([`read${name}`, { columns: { seats: 'INT' }, ...params }]);
    // A feature has a geometry beside its properties.
    const rowsOf = async (graph) => (await p.rows(graph)).map(withoutGeometry);
    let p;

    beforeEach(async () => {
      p = project({ 'ontologies/hall.json': { name: 'HALL', key: 'code', properties } });
      await p.succeeds(graphOf(...write(rows, a)));
    });

    it('reads back what it wrote, also gzipped', async () => {
      p.write(`${b}.gz`, gzipSync(fs.readFileSync(p.at(a))));
      for (const path of [a, `${b}.gz`]) expect(await rowsOf(read({ path }))).to.eql(rows);
    });

    it('reads a glob in order, and with onlyNew each file once', async () => {
      expect(await rowsOf(read({ path: all, onlyNew: true }))).to.eql(rows);
      await p.succeeds(graphOf(...write(later, b)));
      expect(await rowsOf(read({ path: all, onlyNew: true }))).to.eql(later);
      const named = await rowsOf(read({ path: all, sourceColumn: 'file' }));
      expect(named.map(({ file }) => `in/${file}`)).to.eql([a, a, b]);
    });

    it('stops at a bad row, or sends it to rejects', async () => {
      await p.succeeds(
        graphOf(
          ...write(
            [...later, ...later].map((row, at) => ({ ...row, seats: at ? 'many' : '1' })),
            b,
          ),
        ),
      );
      expect((await p.fails(read({ path: b }))).message)
        .to.include('many')
        .and.include(b);
      const { nodes } = await p.succeeds(withRejects(read({ path: b })));
      expect(nodes.n0).to.include({ out: 1, rejected: 1 });
    });

    it('is ingested, with the rules of the ontology', async () => {
      await p.succeeds(graphOf(...write(later, b)));
      const files = ['InlineTable', { rows: [{ C1: all, C2: 'HALL' }] }];
      const { nodes } = await p.succeeds(
        withRejects(graphOf(files, ['ingestAndStoreFiles', name === 'GeoJSON' ? { otherColumns: 'ignore' } : {}])),
      );
      expect([nodes.n1.counts.added, nodes.n1.rejected]).to.eql([2, 1]);
      expect(
        await p.rows(graphOf(['readObjects', { ontology: 'HALL' }], ['Select', { columns: Object.keys(properties) }])),
      ).to.eql(rows);
    });

    it('changes nothing before the finish line', async () => {
      await p.fails(graphOf(...write(later, a), ['writeObjects', { ontology: 'HALL' }]));
      expect(await rowsOf(read({ path: all }))).to.eql(rows);
      expect(fs.readdirSync(p.at('in'))).to.eql([path.basename(a)]);
    });

    it('has its commit completed after a kill between two files', async function () {
      this.timeout(60_000);
      const graph = graphOf(...write(later, a), [`write${name}`, { path: b }]);
      const { stdout } = await project({ 'graph.json': graph }).cli(['run', 'graph.json'], {
        env: { NODE_OPTIONS: stopAt },
      });
      // The journal is put in place, then the run's mark, then the first file, then the second.
      const step = stdout.split('\n').findIndex((line) => line.startsWith('rename journal')) + 3;
      p = project({ 'graph.json': graph });
      const { signal } = await p.cli(['run', 'graph.json'], { env: { NODE_OPTIONS: stopAt, STOP_AT: String(step) } });
      expect([signal, p.exists(a), p.exists(b)]).to.eql(['SIGKILL', true, false]);
      await p.succeeds(graphOf(['InlineTable', { rows }]));
      expect(await rowsOf(read({ path: all }))).to.eql([...later, ...later]);
    });
  });
}

describe('the ingest of a workbook', () => {
  it('takes the sheet that is named, and refuses a format that does not exist', async () => {
    const p = project({ 'ontologies/hall.json': { name: 'HALL', key: 'code', properties } });
    await p.succeeds(graphOf(['InlineTable', { rows }], ['writeExcel', { path: 'a.xlsx', sheet: 'Halls' }]));
    const ingest = (params) =>
      graphOf(['InlineTable', { rows: [{ C1: 'a.xlsx', C2: 'HALL' }] }], ['ingestAndStoreFiles', params]);
    expect((await p.fails(ingest({ sheet: 'Films' }))).message).to.include('Films');
    expect((await p.fails(ingest({ format: 'ods' }))).message)
      .to.include('"excel"')
      .and.include('"logfmt"');
    expect((await p.succeeds(ingest({ sheet: 'Halls', format: 'excel' }))).nodes.n1.counts.added).to.equal(2);
  });
});

describe('the example of a format', () => {
  it('passes its own test', async () => {
    const { code, stdout, stderr } = await project().cli(['test', path.join(root, 'examples/format')]);
    expect(code, stdout + stderr).to.equal(0);
  });
});
