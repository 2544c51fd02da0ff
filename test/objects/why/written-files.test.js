import { expect } from 'chai';
import { node, read, whyProject } from './support.js';

const files = {
  'names.csv': 'id,a\nv,"two\nlines"\nw,"a\r\nb\rc"\nx,Rex\ny,Vox\n',
  'seats.csv': 'id,b\ny,90\nx,364\n',
};

/** Joins, writes and ingests. */
const graphOf = (action, params, ingested = params.path, further = []) => [
  read('names'),
  read('seats'),
  node('both', 'Join', { left: 'names', right: 'seats' }, { on: ['id'], type: 'left' }),
  node('write', action, 'both', params),
  ...further,
  node('files', 'InlineTable', undefined, { rows: [{ C1: ingested, C2: 'THING' }] }, [
    'write',
    ...further.map(({ id }) => id),
  ]),
  node('save', 'ingestAndStoreFiles', 'files'),
];

describe('store why, through a file that the run wrote', () => {
  const ways = [
    ['writeCSV', { path: 'out.csv' }],
    ['writeCSV', { path: 'out.csv.gz', lineEnd: 'crlf', byteOrderMark: true }],
    ['writeCSV', { path: 'out/{id}.csv', partitionBy: ['id'] }, 'out/*.csv'],
    ['writeJSON', { path: 'out.json' }],
    ['writeJSON', { path: 'out.jsonl' }],
    ['writeParquet', { path: 'out.parquet' }],
    ['writeExcel', { path: 'out.xlsx' }],
    ['writeXML', { path: 'out.xml' }],
  ];
  for (const way of ways) {
    it(`reaches the first lines behind ${way[1].path}`, async () => {
      const p = whyProject(files);
      await p.succeeds(graphOf(...way));
      expect(await p.linesBehind('x', 'a')).to.eql(['names.csv:7']);
      expect(await p.linesBehind('x', 'b')).to.eql(['seats.csv:3']);
      expect((await p.claim('y', 'b')).steps[0].via.file).to.match(/^out/);
    });
  }

  it('reaches them behind GeoJSON', async () => {
    const p = whyProject({ 'in.csv': 'id,at\nw,1_2\nx,3_4\n' }, { geometry: 'GEOPOINT' });
    const [, , , write, ...ingest] = graphOf('writeGeoJSON', { path: 'out.geojson' });
    await p.succeeds([read('in', { columns: { at: 'GEOPOINT' } }), { ...write, from: 'in' }, ...ingest]);
    expect(await p.linesBehind('x', 'id')).to.eql(['in.csv:3']);
  });

  it('names no line where the rows were added to others', async () => {
    const p = whyProject({ ...files, 'out.csv': 'id,a,b\nold,Eden,1\n' });
    await p.succeeds(graphOf('writeCSV', { path: 'out.csv', append: true }));
    for (const key of ['old', 'x']) {
      const { origins, steps } = await p.claim(key, 'a');
      expect(origins).to.eql([]);
      expect(steps[0].via.file).to.equal('out.csv');
      expect(steps[0].cannotTell).to.match(/node "write" wrote this file/);
    }
  });

  it('names the lines of a file that an earlier run wrote', async () => {
    const p = whyProject(files);
    const [names, seats, both, write, list, ingest] = graphOf('writeCSV', { path: 'out.csv' });
    await p.succeeds([names, seats, both, write]);
    await p.succeeds([{ ...list, after: undefined }, ingest]);
    expect(await p.linesBehind('y', 'b')).to.eql(['out.csv:8']);
  });

  it('gives the same lines on one thread and on several, for files of many chunks', async function () {
    this.timeout(120_000);
    const rows = Array.from({ length: 150_000 }, (_, row) => row);
    const pad = 'x'.repeat(60);
    for (const threads of [1, 3]) {
      const p = whyProject({
        'names.csv': `id,a\n${rows.map((row) => (row % 1000 ? `k${row},${pad}\n` : `k${row},"\n${pad}"\n`)).join('')}`,
        'seats.csv': `id,b\n${rows.map((row) => `k${149_999 - row},${row}\n`).join('')}`,
      });
      p.write('graph.json', { name: 'test', nodes: graphOf('writeCSV', { path: 'out.csv' }) });
      const { code, stderr } = await p.cli(['run', 'graph.json', '--threads', String(threads)]);
      expect(code, stderr).to.equal(0);
      expect(await p.linesBehind('k140500', 'a')).to.eql([`names.csv:${2 + 140_500 + 141}`]);
      expect(await p.linesBehind('k140500', 'b')).to.eql([`seats.csv:${2 + 9499}`]);
    }
  });
});
