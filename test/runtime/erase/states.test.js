import { expect } from 'chai';
import { withDatabase } from '../../../src/engine/index.ts';
import { pipeline } from '../../support/project.js';
import { ontology } from '../../objects/support.js';
import { erasingProject, person } from './support.js';

describe('forgetting an object that a node knows', () => {
  const rows = [
    { ref: 'x1', name: 'Marguerite Delacroix', mail: 'Qzx7@example.org' },
    { ref: 'x2', name: 'Bartholomew Okonkwo', mail: 'bo@example.org' },
    { ref: 'x3', name: 'Marguerite Delacroix', mail: 'Qzx7-old@example.org' },
  ];
  const finding = (given, ...more) => ({
    name: 'people',
    nodes: pipeline(
      ['InlineTable', { rows: given }],
      ['FindDuplicates', { by: ['name'], key: 'mail', state: 'who' }],
      ...more,
    ),
  });
  const entitiesOf = async (p, given) => (await p.rows(finding(given))).map((row) => row.entity);

  it('drops all the keys of the entity that it is, and renumbers no other', async () => {
    const p = erasingProject(ontology('USER', 'n', { n: 'INT', mail: 'STRING' }));
    const saving = [
      ['Select', { columns: { n: 'entity', mail: 'mail' } }],
      ['Deduplicate', { by: ['n'] }],
      ['writeObjects', { ontology: 'USER' }],
    ];
    await p.succeeds(finding(rows, ...saving));
    expect((await p.forget('USER', '1')).numbers).to.eql({ dropped: 2, hidden: 0 });
    expect(await p.traces('Qzx7')).to.eql([]);
    expect(await entitiesOf(p, rows)).to.eql([3, 2, 3]);
  });

  it('hides the keys of an entity that it may be, which keeps its number', async () => {
    const p = erasingProject(person);
    await p.succeeds(finding(rows));
    await p.ingest('PERSON', 'id,name\na,Qzx7@example.org\n');
    expect((await p.forget('PERSON', 'a')).numbers).to.eql({ dropped: 0, hidden: 2 });
    expect(await p.traces('Qzx7')).to.eql([]);
    expect(await entitiesOf(p, rows.slice(1))).to.eql([2, 1]);
  });

  it('leaves onlyNew the digest of its file, so that the next run does not bring it back', async () => {
    const p = erasingProject(person);
    p.write('in/1.csv', 'id,name\nQzx7,Ann\nb,Bo\n');
    const nodes = pipeline(['readCSV', { path: 'in/*.csv', onlyNew: true }], ['writeObjects', { ontology: 'PERSON' }]);
    await p.succeeds(nodes);
    expect((await p.forget('PERSON', 'Qzx7')).left).to.eql([]);
    await p.succeeds(nodes);
    expect(await p.traces('Qzx7')).to.eql([]);
  });

  it('names a cursor that stands at its key, with the command that removes it', async () => {
    const p = erasingProject(ontology('USER', 'id', { id: 'INT' }));
    await withDatabase(p.at('users.duckdb'), {}, (database) =>
      database.run('CREATE TABLE users AS SELECT range AS id FROM range(3)'),
    );
    const read = {
      connection: 'duckdb:users.duckdb',
      query: 'SELECT id FROM users',
      incremental: 'id',
      state: 'users',
    };
    await p.succeeds(pipeline(['readSQL', read], ['writeObjects', { ontology: 'USER' }]));
    expect((await p.forget('USER', '1')).left).to.eql([]);
    const { stderr } = await p.cli(['store', 'forget', 'USER', '2']);
    expect(stderr)
      .to.contain('the cursor users, which stands at its "id"')
      .and.contain('`finishline state reset users`');
    expect((await p.cli(['state', 'reset', 'users'])).code).to.equal(0);
    expect((await p.forget('USER', '2', { force: true })).left).to.eql([]);
  });
});
