import assert from 'node:assert/strict';
import { cinemaJob, MILLION, referenceScript } from '../jobs.mjs';
import { hold, medians, show } from '../measure.mjs';

export default async function () {
  const { cinema, script } = await medians({ cinema: cinemaJob, script: referenceScript });
  assert.equal(cinema.report.nodes.ingest.counts.added, MILLION);
  show('the cinema graph, with geocoding and ingest', cinema);
  show('the script on the reference job', script);
  hold('times as long as the script', cinema.seconds / script.seconds, { most: 1 });
}
