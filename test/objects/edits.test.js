import { expect } from 'chai';
import { ontology, storeProject } from './support.js';

const hall = ontology('HALL', 'id', {
  id: 'STRING',
  name: { type: 'STRING', required: true },
  note: 'STRING',
  seats: 'INT',
});

async function loaded() {
  const p = storeProject(hall);
  await p.ingest('HALL', 'id,name,note,seats,_marking\na,Rex,old,1,\nb,Vox,old,2,\nc,Lux,old,3,HR\n');
  const edit = (id, ...flags) => p.cli(['store', 'edit', 'HALL', id, '--by', 'ann', '--reason', `of ${id}`, ...flags]);
  return { ...p, edit };
}

describe('edits on the command line', () => {
  it('give the empty text only where it is asked for by name, and fits', async () => {
    const p = await loaded();
    expect((await p.edit('a', '--set', 'note=')).stderr).to.contain('--set-empty note');
    expect((await p.edit('a', '--set-empty', 'seats')).stderr).to.contain('property "seats" of HALL');
    expect((await p.edit('a', '--set-empty', 'name')).stderr).to.contain('required');
    expect((await p.edit('a', '--set-empty', 'note', '--set-null', 'note')).stderr).to.contain('both name "note"');
    expect((await p.edit('a', '--set-empty', 'note')).code).to.equal(0);
    expect((await p.values('HALL'))[0]).to.eql(['a', 'Rex', '', 1, 'PUBLIC']);
  });

  it('are listed, also those of removed objects, within the clearance', async () => {
    const p = await loaded();
    await p.edit('a', '--set', 'seats=10');
    await p.edit('b', '--set', 'seats=20', '--set-null', 'note');
    await p.edit('c', '--set', 'seats=30', '--clearance', 'HR');
    await p.succeeds(p.writing('HALL', [{ id: 'b' }, { id: 'c' }], { mode: 'remove' }));
    const list = async (...flags) => {
      const { stdout, stderr } = await p.cli(['store', 'edits', 'HALL', '--json', ...flags]);
      const edits = stdout.trim().split('\n').map(JSON.parse);
      return [...edits.map((one) => [one.key, one.property, one.value, one.isRemoved, one.reason].join()), stderr];
    };
    const ofB = ['b,note,,true,of b', 'b,seats,20,true,of b'];
    expect(await list()).to.eql([
      'a,seats,10,false,of a',
      ...ofB,
      'Withheld 1 marked object of HALL; see --clearance.\n',
    ]);
    expect(await list('--removed', '--clearance', 'HR')).to.eql([...ofB, 'c,seats,30,true,of c', '']);
    await p.edit('b', '--unset', 'note');
    const { stdout } = await p.cli(['store', 'edits', 'HALL', '--removed']);
    expect(stdout)
      .to.match(/b \(removed\).*seats.*20.*ann.*of b/)
      .and.not.contain('note');
  });
});
