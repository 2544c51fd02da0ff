import assert from 'node:assert/strict';
import fs from 'node:fs';
import { MILLION, writeGraph } from '../jobs.mjs';
import { cli, finishline, generated, hold, inFolder, node, remove, show } from '../measure.mjs';

const COUNT = Number(process.env.FINISHLINE_BENCH_OBJECTS ?? MILLION);

const people = (edition) =>
  generated(`people-${COUNT}-${edition}.csv`, (file) => {
    const rows = Array.from(
      { length: COUNT },
      (_, id) => `p${id},Person ${(id * 7919) % COUNT} of ${edition},${id % 90}\n`,
    );
    fs.writeFileSync(file, `id,name,age\n${rows.join('')}`);
  });

export default async function () {
  const ontologies = inFolder('erasing-ontologies');
  const properties = { id: { type: 'STRING' }, name: { type: 'STRING' }, age: { type: 'INT' } };
  fs.mkdirSync(ontologies, { recursive: true });
  fs.writeFileSync(`${ontologies}/person.json`, JSON.stringify({ name: 'PERSON', key: 'id', properties }));
  remove('home');
  let load;
  for (const edition of ['spring', 'autumn']) {
    const nodes = [
      { id: 'files', action: 'InlineTable', params: { rows: [{ C1: await people(edition), C2: 'PERSON' }] } },
      { id: 'ingest', action: 'ingestAndStoreFiles', from: 'files' },
    ];
    load = await finishline(writeGraph('erasing.json', { ontologies, nodes }));
  }
  const size = () => fs.statSync(inFolder('home/store/objects.duckdb')).size;
  const forget = await node(cli, 'store', 'forget', 'PERSON', 'p4242');
  const before = size();
  const prune = await node(cli, 'store', 'prune', '--before', load.report.run);
  assert.equal(fs.readdirSync(inFolder('home/store/files')).length, 1);
  show('a load that changes every object', load);
  show('forgetting one of them, in two versions and two kept files', forget);
  show('pruning the first version of each', prune);
  hold('size after pruning, of that before', size() / before, { most: 0.8 });
  hold('megabytes', Math.max(forget.megabytes, prune.megabytes), { most: 1024 });
}
