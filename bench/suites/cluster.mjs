import assert from 'node:assert/strict';
import { startRedis, startWorker, stop } from '../../test/support/cluster.js';
import { MILLION, referenceJob } from '../jobs.mjs';
import { cli, folder, hold, md5Of, medians, remove, show } from '../measure.mjs';

const ROWS = 5 * MILLION;

export default async function () {
  remove('appendonlydir', 'home');
  const redis = await startRedis(folder);
  const checksums = new Set();

  async function contender(workerCount) {
    const workers = await Promise.all(Array.from({ length: workerCount }, () => startWorker(cli, redis.url)));
    try {
      const result = await referenceJob(ROWS, ...(workerCount > 0 ? ['--queue', redis.url] : ['--threads', '2']));
      checksums.add(await md5Of('finishline.csv'));
      return result;
    } finally {
      await Promise.all(workers.map((worker) => stop(worker)));
    }
  }

  const contenders = { one: () => contender(1), two: () => contender(2), local: () => contender(0) };
  const { one, two, local } = await medians(contenders).finally(() => stop(redis.child));
  assert.equal(checksums.size, 1, 'the outputs differ');
  show('five million rows, one worker of one thread', one);
  show('two such workers', two);
  show('a local run on two threads', local);
  hold('two workers, times as fast as one', one.seconds / two.seconds, { least: 1.6 });
  hold('two workers, times as long as the local run', two.seconds / local.seconds, { most: 1.4 });
  // With one worker, the run takes as long as all the workers' work, and the coordinator has a core to itself.
  const share = one.cpuSeconds / one.seconds;
  console.log(
    `  The coordinator takes ${one.cpuSeconds.toFixed(2)} s of CPU, ${(share * 100).toFixed(0)}% of the time of one worker.`,
  );
  console.log(`  On one core of its own, it is the limit from ${(1 / share).toFixed(1)} such workers.`);
}
