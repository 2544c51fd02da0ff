import path from 'node:path';
import { expect } from 'chai';
import { Failure } from '../../../src/core/diagnostics/problems.ts';
import { project } from '../../support/project.js';
import { watchDisk } from './disk-operations.js';
import { listing, runsLeftIn, startRun, recover } from './rig.js';

const before = { 'a.csv': 'old', 'log.csv': 'id\n1\n' };
const after = { 'a.csv': 'new', 'log.csv': 'id\n1\n2\n', 'new/b.csv': 'new' };

async function runWatched(scratch, onOperation) {
  const run = startRun(scratch);
  const stop = watchDisk(onOperation);
  try {
    await run.write('a.csv', 'new');
    await run.write('new/b.csv', 'new');
    await run.write('log.csv', '2\n', { append: true, header: 'id\n' });
    await run.finish();
  } finally {
    await run.close();
    stop();
  }
}

function contentsOf(scratch) {
  const names = listing(scratch).filter((name) => name !== 'new' || !scratch.exists('new/b.csv'));
  return Object.fromEntries(names.map((name) => [name, scratch.read(name)]));
}

describe('the disk', () => {
  for (const [how, fails] of [
    ['fills up at', (index, point, operation) => index >= point && !['rm', 'rmdir', 'unlink'].includes(operation)],
    ['fails once at', (index, point) => index === point],
  ]) {
    it(`loses nothing when it ${how} any operation`, async () => {
      let total = 0;
      await runWatched(project(before), () => total++);
      const outcomes = new Set();
      for (let point = 0; point < total; point++) {
        const scratch = project(before);
        let index = 0;
        const error = await runWatched(scratch, (operation) => {
          if (fails(index++, point, operation)) throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
        }).catch((error) => error);
        if (error) {
          expect(error, `operation ${point}`).to.be.instanceOf(Failure);
          expect(error.message).to.include('the disk is full');
        }
        outcomes.add(error?.code);
        await recover(scratch.home, {});
        expect(contentsOf(scratch), `operation ${point}`).to.eql(error?.code === 'disk-full' ? before : after);
        expect(runsLeftIn(scratch.home)).to.eql([]);
      }
      expect([...outcomes]).to.include.members(['disk-full', 'commit-pending']);
    });
  }

  it('is flushed in an order that outlasts a power cut', async () => {
    const operations = [];
    await runWatched(project(before), (...operation) => operations.push(operation));
    const find = (name, test) => operations.findIndex(([operation, file]) => operation === name && test(file));
    const flushed = (from, to) => operations.slice(from, to).flatMap(([name, file]) => (name === 'flush' ? file : []));
    const written = find('rename', (file) => file.endsWith('journal.json.new'));
    const removed = find('unlink', (file) => file.endsWith('journal.json'));
    const renames = operations
      .slice(written + 1, removed)
      .filter(([name, file]) => name === 'rename' && file.includes('.finishline-'));
    const [, draft] = operations[written];

    expect(renames).to.have.length(3);
    expect(flushed(0, written)).to.include(draft);
    expect(flushed(written, operations.indexOf(renames[0]))).to.include(path.dirname(draft));
    for (const rename of renames) {
      const [, staged, target] = rename;
      expect(flushed(0, written)).to.include.members([staged, path.dirname(staged), path.dirname(target)]);
      expect(flushed(operations.indexOf(rename), removed)).to.include(path.dirname(target));
    }
  });
});
