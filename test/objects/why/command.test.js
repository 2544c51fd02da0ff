import path from 'node:path';
import { expect } from 'chai';
import { root } from '../../support/project.js';
import { ontology, storeProject } from '../support.js';
import { node, read } from './support.js';

const hall = ontology('HALL', 'id', { id: 'STRING', name: 'STRING', seats: 'INT' }, { sources: ['cnc', 'osm'] });
const store = (from, source) => node('save', 'writeObjects', from, { ontology: 'HALL', source });
const withoutRuns = (text) => text.replace(/run \S+ at .*? UTC/g, 'run R');

describe('finishline store why', () => {
  let p;
  before(async () => {
    p = storeProject(hall);
    p.write('names.csv', 'id,name\na,Le Rex\nb,Vox\n');
    p.write('seats.csv', 'id,places\nb,2\nz,1\na,182\n');
    p.write('osm.csv', 'id,name,seats,_marking\na,REX,771,PUBLIC\nb,Hush,3,SECRET\n');
    await p.succeeds([read('osm', { columns: { seats: 'INT' } }), store('osm', 'osm')]);
    await p.succeeds([
      read('names'),
      read('seats', { columns: { places: 'INT' } }),
      node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'] }),
      node('made', 'Select', 'both', { columns: { id: 'id', name: 'name', seats: 'places * 2' } }),
      store('made', 'cnc'),
    ]);
  });
  const why = (...words) => p.cli(['store', 'why', 'HALL', ...words]);

  it('says that a column was renamed, and that a large group is shown only in part', async () => {
    const q = storeProject(hall);
    q.write('in.csv', `id,title\n${'a,Rex\n'.repeat(6)}`);
    await q.succeeds([
      read('in'),
      node('named', 'ColumnRename', 'in', { columns: { title: 'name' } }),
      node('one', 'Aggregate', 'named', { by: ['id'], columns: { name: 'max(name)' } }),
      store('one', 'cnc'),
    ]);
    const { stdout } = await q.cli(['store', 'why', 'HALL', 'a', 'name']);
    expect(stdout).to.contain('name: from the column title  [named: ColumnRename]');
    expect(stdout).to.contain('only its first rows are named, and others may have decided the value');
  });

  it('shows every claim in order of trust, with its steps', async () => {
    expect(withoutRuns((await why('a', 'seats')).stdout).split('\n')).to.eql([
      'seats of HALL a is 364',
      '',
      'cnc: 364  (wins)',
      '  run R, graph test (graph.json)',
      '  from seats.csv:4',
      '  seats = places * 2  [made: Select]',
      '  └─ places: from the partner in the input "right"  [both: Join]',
      '     └─ places: read from seats.csv:4  [seats: readCSV]',
      '',
      'osm: 771',
      '  run R, graph test (graph.json)',
      '  from osm.csv:2',
      '  seats: read from osm.csv:2  [osm: readCSV]',
      '',
    ]);
  });

  it('gives each value its own line in the history', async () => {
    const { stdout } = await p.cli(['store', 'history', 'HALL', 'a']);
    expect(withoutRuns(stdout).split('\n').slice(4)).to.eql([
      'changed by run R: HALL, PUBLIC, from names.csv:2, seats.csv:4',
      '    id     a  (names.csv:2)',
      '  * name   Le Rex  (names.csv:2)',
      '  * seats  364  (seats.csv:4)',
      '',
    ]);
  });

  it('refuses an unknown property or key, and treats a marked object as unknown', async () => {
    expect((await why('a', 'seat')).stderr).to.match(/no property "seat"[^]*seats/);
    expect((await why('a')).code).to.equal(2);
    const [absent, marked] = [await why('c', 'name'), await why('b', 'name')];
    expect(absent.stderr).to.contain('HALL has no object with the key "c"');
    expect([marked.code, marked.stdout, marked.stderr]).to.eql([absent.code, '', absent.stderr.replace('"c"', '"b"')]);
    expect((await why('b', 'name', '--clearance', 'SECRET')).stdout).to.contain('osm: Hush');
  });

  it('puts an edit first, with its reason', async () => {
    await p.cli(['store', 'edit', 'HALL', 'a', '--set', 'name=Grand Rex', '--reason', 'the sign says so']);
    const { value, source, claims } = JSON.parse((await why('a', 'name', '--json')).stdout);
    expect([value, source, claims[0].reason]).to.eql(['Grand Rex', 'edit', 'the sign says so']);
    expect(claims.map(({ origins }) => origins)).to.eql([
      [],
      [{ file: 'names.csv', line: 2 }],
      [{ file: 'osm.csv', line: 2 }],
    ]);
  });

  it('follows a property that was renamed since, by a key of several parts', async () => {
    const other = storeProject(ontology('SEAT', ['id', 'name'], { id: 'STRING', name: 'STRING', places: 'STRING' }));
    for (const name of ['names.csv', 'seats.csv']) other.write(name, p.read(name));
    const both = node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'] });
    await other.succeeds([
      read('names'),
      read('seats'),
      both,
      node('save', 'writeObjects', 'both', { ontology: 'SEAT' }),
    ]);
    const size = { type: 'STRING', renamedFrom: 'places' };
    other.define(ontology('SEAT', ['id', 'name'], { id: 'STRING', name: 'STRING', size }));
    await other.succeeds(other.writing('SEAT', [{ id: 'c', name: 'Eden' }]));
    const { stdout, stderr } = await other.cli(['store', 'why', 'SEAT', 'a', 'Le Rex', 'size']);
    expect(stdout, stderr).to.contain('  from seats.csv:4\n');
  });

  it("leads from the cinema sample's objects to the file that its user edits", async () => {
    const sample = storeProject();
    await sample.cli(['run', path.join(root, 'graphs/poi-cinema.json'), '--var', 'out=out']);
    const [{ osmid }] = await sample.objects('POI-CINEMA');
    const { claims } = JSON.parse((await sample.cli(['store', 'why', 'POI-CINEMA', osmid, 'name', '--json'])).stdout);
    const [{ file, line }] = claims[0].origins;
    expect(sample.read(file).split('\n')[line - 1]).to.contain(osmid);
    expect(file).to.match(/fixtures\/cinemas\.csv$/);
    expect((await sample.cli(['store', 'history', 'POI-CINEMA', osmid])).stdout).to.contain(`${file}:${line}`);
  });
});
