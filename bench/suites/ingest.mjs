import assert from 'node:assert/strict';
import fs from 'node:fs';
import { cinemaFile, cinemaJob, duckdb, MILLION, writeGraph } from '../jobs.mjs';
import { finishline, hold, inFolder, inProject, medians, remove, show } from '../measure.mjs';

export default async function () {
  if (!fs.existsSync(cinemaFile)) await cinemaJob();
  const graph = writeGraph('ingest.json', {
    ontologies: inProject('ontologies'),
    nodes: [
      { id: 'files', action: 'InlineTable', params: { rows: [{ C1: cinemaFile, C2: 'POI-CINEMA' }] } },
      { id: 'ingest', action: 'ingestAndStoreFiles', from: 'files' },
    ],
  });
  const { first, second, peer } = await medians({
    first() {
      remove('home');
      return finishline(graph);
    },
    second: () => finishline(graph),
    peer() {
      remove('load.duckdb');
      return duckdb(`CREATE TABLE objects AS FROM read_csv('${cinemaFile}')`, 'load.duckdb');
    },
  });
  const { added, changed, unchanged } = second.report.nodes.ingest.counts;
  assert.deepEqual([first.report.nodes.ingest.counts.added, unchanged], [MILLION, MILLION]);
  show('a million objects into an empty store', first);
  show('the same file again', second);
  show("DuckDB's own load into a table", peer);
  hold('times as long as DuckDB', first.seconds / peer.seconds, { most: 4 });
  hold('versions that the second ingest adds', added + changed, { most: 0 });
  const [stored, plain] = ['home/store/objects.duckdb', 'load.duckdb'].map((file) => fs.statSync(inFolder(file)).size);
  hold("times the size of DuckDB's table", stored / plain, { most: 1.5 });
  hold('megabytes', Math.max(first.megabytes, second.megabytes), { most: 1024 });
}
