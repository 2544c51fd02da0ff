import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect } from 'chai';
import { range, sorted, useApis } from '../../support/api.js';
import { watchDisk } from '../commit/disk-operations.js';
import { graphOf, outboxOf, withRows } from './rig.js';

/** Counts the writes to the outbox's files. From the one at `point` on they fail, and a line of the log is cut short. */
async function withDiskFullFrom(point, work) {
  let writes = 0;
  const isFull = () => writes++ >= point;
  const noSpace = () => Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
  const endWatch = watchDisk((operation, file) => {
    const takesRoom = !['rm', 'rmdir', 'unlink'].includes(operation);
    if (takesRoom && /outbox/.test(file) && isFull()) throw noSpace();
  });
  const { writeFileSync } = fs;
  fs.writeFileSync = (file, text, ...rest) => {
    if (typeof file !== 'number' || !isFull()) return writeFileSync(file, text, ...rest);
    writeFileSync(file, text.slice(0, 15));
    throw noSpace();
  };
  syncBuiltinESMExports();
  try {
    return { report: await work(), writes };
  } finally {
    endWatch();
    fs.writeFileSync = writeFileSync;
    syncBuiltinESMExports();
  }
}

describe('a disk that fills up during a delivery', () => {
  const startApi = useApis();

  it('loses no row, and repeats only the request in flight, under its key', async () => {
    const api = await startApi();
    const graph = graphOf(api);
    const { writes } = await withDiskFullFrom(Infinity, () => withRows(35).succeeds(graph));
    const causes = new Set();
    for (const point of range(0, writes)) {
      api.tries.length = api.accepted.length = 0;
      const p = withRows(35);
      const { report } = await withDiskFullFrom(point, () => p.run(graph));
      const [error] = report.diagnostics;
      causes.add(error?.code);
      if (error) expect(error.message, `write ${point}`).to.include('the disk is full');
      if (error?.code === 'disk-full') expect([api.tries, p.exists('out.csv')]).to.eql([[], false]);
      if (error?.code === 'disk-full') await p.succeeds(graph);
      else expect((await p.cli(['deliver'])).code, `write ${point}`).to.equal(0);
      expect([sorted([...new Set(api.accepted)]), outboxOf(p)], `write ${point}`).to.eql([range(0, 35), []]);
      expect(api.tries.length).to.be.within(4, 5);
      expect(new Set(api.tries.map(({ key }) => key)).size).to.equal(4);
    }
    expect([...causes]).to.include.members(['disk-full', 'commit-pending', 'undelivered']);
  });
});
