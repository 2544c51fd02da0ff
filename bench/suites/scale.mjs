import assert from 'node:assert/strict';
import { MILLION, referenceJob } from '../jobs.mjs';
import { hold, medians, remove, show } from '../measure.mjs';

export default async function () {
  const { one, ten } = await medians({ one: () => referenceJob(MILLION), ten: () => referenceJob(10 * MILLION) });
  remove('finishline.csv');
  assert.equal(ten.report.nodes.read.out, 10 * MILLION);
  show('a million rows', one);
  show('ten million rows', ten);
  hold('times as long', ten.seconds / one.seconds, { most: 11 });
  hold('megabytes', Math.max(one.megabytes, ten.megabytes), { most: 400 });
}
