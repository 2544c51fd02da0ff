import assert from 'node:assert/strict';
import fs from 'node:fs';
import { writeGraph } from '../jobs.mjs';
import { finishline, generated, hold, md5Of, medians, show } from '../measure.mjs';

const record = (i) =>
  `{"id":${9007199254740993n + BigInt(i)},"name":"Cinéma \\"${i}\\"","stars":${i % 5}.0,"tags":["bar","3D"],"hours":{"open":"10:00","close":"23:00"}}`;

function writeArray(file) {
  fs.writeFileSync(file, `[\n${record(0)}`);
  for (let first = 1; fs.statSync(file).size < 200 * 2 ** 20; first += 10_000) {
    fs.appendFileSync(file, Array.from({ length: 10_000 }, (_, i) => `,\n${record(first + i)}`).join(''));
  }
  fs.appendFileSync(file, '\n]\n');
}

export default async function () {
  const graph = writeGraph('copy.json', {
    nodes: [
      { id: 'read', action: 'readJSON', params: { path: await generated('array.json', writeArray) } },
      { id: 'write', action: 'writeJSON', from: 'read', params: { path: 'array-copy.json' } },
    ],
  });
  const { copy } = await medians({ copy: () => finishline(graph) });
  assert.equal(await md5Of('array-copy.json'), await md5Of('array.json'), 'the copy differs');
  show('a 200 MB array through readJSON and writeJSON', copy);
  hold('megabytes', copy.megabytes, { most: 400 });
}
