import path from 'node:path';
import { expect } from 'chai';
import { loadGraph, run } from '../../src/index.ts';
import { useNock } from '../support/nock.js';
import { project, root } from '../support/project.js';

const sample = (name) => path.join(root, `graphs/${name}.json`);
const lines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

async function runSample(name, ...flags) {
  const p = project();
  const result = await p.cli(['run', sample(name), '--var', 'out=out', ...flags]);
  expect(result.code, result.stderr).to.equal(0);
  return { ...p, ...result };
}

describe('the cinema sample', () => {
  let nock;
  useNock((loaded) => (nock = loaded));

  it('stores its cinemas with their addresses, and withholds the seasonal ones', async () => {
    const { cli } = await runSample('poi-cinema');
    const objects = lines((await cli(['store', 'export', 'POI-CINEMA'])).stdout);
    expect(objects).to.have.length(8);
    expect(objects[1]).to.deep.include({
      osmid: 'node/90000000002',
      location: { lat: 47.08402, lon: 2.39874 },
      address: '3 bis Place des Lanternes',
      keywords: ['cinema', 'cinéma'],
      cinemaId: 2,
      openingHours: 'We-Sa 14:00-22:00 | Su 11:00-20:00',
      inseeCode: '00101',
    });
    expect(objects[2].name).to.equal('cinema');
  });

  it('asks a Nominatim server once for each cinema', async () => {
    const server = nock('http://nominatim.test')
      .get('/reverse')
      .query(({ format }) => format === 'json')
      .times(10)
      .reply(200, (uri) => ({
        ...Object.fromEntries(new URLSearchParams(uri.split('?')[1])),
        address: { house_number: '1', road: 'Rue Fictive' },
      }));
    const p = project();
    const graph = await loadGraph(sample('poi-cinema'), {
      cwd: p.folder,
      variables: { out: 'out', geocoder: 'http://nominatim.test' },
    });
    const report = await run(graph, { home: p.home });
    expect([report.status, server.isDone()]).to.deep.equal(['succeeded', true]);
    expect(p.read('out/poi-cinema.csv').match(/,1 Rue Fictive,/g)).to.have.length(10);
  });
});

describe('the customers sample', () => {
  it('writes its selection to the stream and shows it', async () => {
    const { read, stdout } = await runSample('customers');
    expect(read('out/customers/selection.txt')).to.equal(
      'id;CustomerName;CustomerAge\n1;Harbour Lights Bakery;34\n2;"Quill; Ink & Paper";12\n3;Fromagerie des Cimes;\n4;Orme Cycle Works;7\n',
    );
    expect(stdout).to.match(/4 │ Orme Cycle Works +│ +7/);
  });
});

describe('the nested sample', () => {
  it('reshapes arrays, structs and maps', async () => {
    const [first] = JSON.parse((await runSample('nested')).read('out/nested.json'));
    expect(first).to.deep.include({
      fahrenheit: [86, 104],
      objects: [{ objectName: 'mast' }, { objectName: 'gauge' }],
      first: 'mast',
      range: { lowF: 86, highF: 104 },
      text: '{"low":30,"high":40}',
    });
  });
});
