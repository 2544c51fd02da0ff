import fs from 'node:fs';
import { expect } from 'chai';
import { deliver } from '../../../src/index.ts';
import { csvOf, range, sorted, useApis } from '../../support/api.js';
import { pipeline } from '../../support/project.js';
import { at, graphOf, outboxOf, read, withRows } from './rig.js';

const leftOf = ({ deliveries }) => deliveries.map(({ waiting, refused }) => [waiting, refused]);

function letADayPass(p) {
  for (const id of outboxOf(p)) {
    const log = `${p.home}/outbox/${id}/progress.jsonl`;
    fs.writeFileSync(
      log,
      p.read(log).replace(/(?<="since":)\d+/g, (time) => time - 86_400_000),
    );
  }
}

describe('a request on which the server always fails', () => {
  const startApi = useApis();

  for (const [status, concurrency] of [
    [403, 1],
    [500, 4],
  ]) {
    it(`with ${status} is set aside in the second night, as are all others like it`, async () => {
      const isPoison = (id) => id % 25 < 3;
      const api = await startApi({ answer: ([{ id }]) => id < 100 && isPoison(id) && { status } });
      const [p, graph] = [withRows(100), graphOf(api, { batch: 1, concurrency })];
      expect((await p.run(graph)).deliveries[0].refused).to.equal(0);
      p.write('in.csv', csvOf([100]));
      const second = await p.run(graph);
      expect(leftOf(second)).to.eql([
        [0, 12],
        [0, 0],
      ]);
      expect(second.diagnostics[0].message).to.include(`${status} (again, while it accepted later requests)`);
      expect(sorted(api.accepted)).to.eql([...range(0, 100).filter((id) => !isPoison(id)), 100]);
      p.write('in.csv', csvOf([101]));
      await p.succeeds(graph);
      api.answer = undefined;
      await deliver({ home: p.home, retry: true });
      expect([sorted(api.accepted), outboxOf(p)]).to.eql([range(0, 102), []]);
    });
  }

  it("is told by the next run's rows where it is the last, and then holds no other node back", async () => {
    const api = await startApi({
      answer: (rows, { target }) => target === '/customers' && at(1, { status: 500 })(rows),
    });
    const post = (name) => ['writeHTTP', { url: `${api.url}/${name}`, retries: 0, concurrency: 1 }];
    const [p, graph] = [withRows(2), pipeline(read, post('customers'), post('orders'))];
    await p.fails(graph);
    await deliver({ home: p.home });
    expect(api.accepted).to.eql([0]);
    p.write('in.csv', csvOf([2]));
    expect(leftOf(await p.run(graph)).flat()).to.eql([0, 1, 0, 0, 0, 0, 0, 0]);
    expect(api.accepted).to.eql([0, 2, 0, 1, 2]);
  });

  it('is not mistaken for an outage of several nights, which loses no order', async () => {
    const api = await startApi({ answer: () => ({ status: 500 }) });
    const [p, graph] = [withRows(0), graphOf(api, { batch: 1 })];
    for (const ids of [[0], range(1, 90), [90]]) {
      p.write('in.csv', csvOf(ids));
      expect((await p.run(graph)).deliveries.map(({ refused }) => refused)).to.satisfy((all) => !all.some(Boolean));
    }
    expect(Math.max(...api.tries.map(({ ids }) => ids[0]))).to.equal(20);
    api.answer = undefined;
    await deliver({ home: p.home });
    expect([api.accepted, outboxOf(p)]).to.eql([range(0, 91), []]);
  });

  const failures = {
    503: () => ({ status: 503 }),
    'no reply': (response) => (response.destroy(), new Promise(() => {})),
  };
  for (const [name, fail] of Object.entries(failures)) {
    it(`with ${name} is waited for at first, and set aside on the next day`, async () => {
      const api = await startApi({ answer: ([{ id }], _, response) => id === 1 && fail(response) });
      const [p, graph] = [withRows(3), graphOf(api, { batch: 1 })];
      await p.fails(graph);
      expect(leftOf(await deliver({ home: p.home }))).to.eql([[2, 0]]);
      letADayPass(p);
      p.write('in.csv', csvOf([3]));
      expect(leftOf(await p.run(graph)).flat()).to.eql([0, 1, 0, 0]);
      expect(api.accepted).to.eql([0, 2, 3]);
    });
  }

  it('is set aside on the next day, even as one of more than twenty in a row', async () => {
    const api = await startApi({ answer: ([{ id }]) => id < 60 && { status: 403 } });
    const [p, graph] = [withRows(60), graphOf(api, { batch: 1, concurrency: 4 })];
    await p.fails(graph);
    letADayPass(p);
    p.write('in.csv', csvOf([60]));
    expect(leftOf(await p.run(graph)).flat()).to.eql([0, 60, 0, 0]);
  });

  for (const reply of [{ status: 503 }, { status: 500 }]) {
    it(`is not mistaken for days on which all get ${reply.status}`, async () => {
      const api = await startApi({ answer: () => reply });
      const [p, graph] = [withRows(0), graphOf(api, { batch: 1 })];
      for (const ids of [range(0, 5), range(5, 40), [40]]) {
        p.write('in.csv', csvOf(ids));
        await p.fails(graph);
        letADayPass(p);
      }
      api.answer = undefined;
      await deliver({ home: p.home });
      expect([api.accepted, outboxOf(p)]).to.eql([range(0, 41), []]);
    });
  }

  it('holds a later night back even where that is named alone, which says what it waits for', async () => {
    const api = await startApi({ answer: at(0, { status: 503 }) });
    const [p, graph] = [withRows(1), graphOf(api)];
    await p.fails(graph);
    p.write('in.csv', csvOf([1]));
    const [first, second] = (await p.run(graph)).deliveries;
    const { diagnostics } = await deliver({ home: p.home, id: second.id });
    expect([api.accepted, diagnostics[0].hint]).to.eql([
      [],
      `they are kept, and follow once the rows of ${first.id} are sent or set aside`,
    ]);
  });

  it('gets a last try, in case the server has just come back', async () => {
    let failures = 2;
    const api = await startApi({ answer: ([{ id }]) => id === 0 && failures-- > 0 && { status: 502 } });
    const p = withRows(200);
    await p.fails(graphOf(api, { batch: 1, concurrency: 2 }));
    await deliver({ home: p.home });
    expect([sorted(api.accepted), outboxOf(p)]).to.eql([range(0, 200), []]);
  });
});
