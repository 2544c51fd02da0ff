import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { useServers } from '../../support/server.js';

describe('readHTTP with incremental', () => {
  const serve = useServers();

  /** `night` gives the ids that a run reads while the API has these records, each `[id, changed]` or JSON. */
  async function apiWith(params) {
    const folder = project();
    let body;
    const api = await serve(() => ({ body, headers: { 'content-type': 'application/json' } }));
    const graph = (more) => pipeline(['readHTTP', { url: api.url, incremental: 'changed', ...params, ...more }]);
    function offer(records) {
      const textOf = (one) => (Array.isArray(one) ? JSON.stringify({ id: one[0], changed: one[1] }) : one);
      body = `[${records.map(textOf)}]`;
    }
    async function night(...records) {
      offer(records);
      return (await folder.rows(graph())).map(({ id }) => id);
    }
    return { ...folder, graph, offer, night, lastRequest: () => api.requests.at(-1) };
  }

  it('gives each record once, though the server sends them all', async () => {
    const { night } = await apiWith();
    const first = [
      [1, 9],
      [2, 10],
      [2, 10],
      [3, null],
    ];
    expect(await night(...first)).to.eql([1, 2, 2, 3]);
    const second = [[4, 10], ...first, [2, 10]];
    expect(await night(...second)).to.eql([4, 2]);
    expect(await night([1, 9])).to.eql([]);
    expect(await night([5, 100], ...second)).to.eql([5]);
  });

  describe('whose pages shift while they are read', () => {
    const dayOf = (id) => ({ id, changed: `2024-03-0${id}T10:00:00.000001+02:00` });
    const now = (id) => ({ id, changed: new Date().toISOString() });

    /** Pages of two, by offset. `night(change)` has `change` make another list of it after the first page. */
    async function pagedApi(list) {
      const folder = project();
      let change;
      const api = await serve(({ query: { since = '1999', offset = 0 } }) => {
        const body = list.filter(({ changed }) => new Date(changed) >= new Date(since)).slice(+offset, +offset + 2);
        [list, change] = [change?.(list) ?? list, undefined];
        return { body };
      });
      const paging = { next: 'if(count > 0, total, NULL)', nextParam: 'offset', queryParams: { since: 'since' } };
      async function night(meanwhile) {
        change = meanwhile;
        const rows = await folder.rows(pipeline(['readHTTP', { url: api.url, incremental: 'changed', ...paging }]));
        return rows.map(({ id }) => id);
      }
      return { night, since: () => api.requests.at(-1).query.since };
    }

    it('gives a record that slipped onto a read page in the next run, and moves on though they always shift', async () => {
      const { night, since } = await pagedApi([1, 2, 3, 4, 5].map(dayOf));
      expect(await night((list) => [...list.slice(1), now(1)])).to.eql([1, 2, 4, 5, 1]);
      expect(await night((list) => [...list, now(6)])).to.eql([3, 6]);
      expect([await night(), since() >= dayOf(5).changed]).to.eql([[], true]);
    });

    it('gives a record once that is pushed onto the next page', async () => {
      const { night } = await pagedApi([4, 3, 2, 1].map(dayOf));
      expect(await night((list) => [dayOf(5), ...list])).to.eql([4, 3, 2, 1]);
      expect(await night()).to.eql([5]);
    });
  });

  it('starts from a value that is given before the first run', async () => {
    const { cli, write, graph, night, offer, fails, lastRequest } = await apiWith({ queryParams: { from: 'since' } });
    write('graph.json', { name: 'test', nodes: graph() });
    await cli(['state', 'reset', 'graph.json', '--from', '2024-01-01']);
    offer([[1, 9]]);
    expect((await fails(graph())).message).to.include('holds numbers, and the cursor was set to 2024-01-01');
    await cli(['state', 'reset', 'graph.json', '--from', '10']);
    expect([await night([1, 9], [2, 10]), lastRequest().query]).to.eql([[2], { from: '10' }]);
  });

  it('puts the last value into the query, a header or the body, with every digit', async () => {
    const { night, lastRequest } = await apiWith({
      method: 'POST',
      readOnly: true,
      queryParams: { from: 'since' },
      headerParams: { 'x-from': 'since' },
      body: "named_struct('from', since)",
    });
    await night('{"id": 1, "changed": 9007199254740993}');
    expect([lastRequest().query, lastRequest().body]).to.eql([{}, '{"from":null}']);
    expect(await night('{"id": 2, "changed": 9007199254740992}', '{"id": 3, "changed": 9007199254740994}')).to.eql([3]);
    const { query, headers, body } = lastRequest();
    expect([query.from, headers['x-from'], body]).to.eql([
      '9007199254740993',
      '9007199254740993',
      '{"from":9007199254740993}',
    ]);
  });

  it('orders times by their instant, looks back by the overlap, and is not misled by the future', async () => {
    const { night, lastRequest } = await apiWith({ overlap: '1 hour', queryParams: { from: 'since' } });
    const first = [
      [1, '2024-03-02T01:00:00.000001+09:00'],
      [2, '2924-01-01T00:00:00Z'],
    ];
    expect(await night(...first)).to.eql([1, 2]);
    expect(await night(...first, [3, '2024-03-01T15:30:00Z'], [4, '2024-03-01T15:00:00Z'])).to.eql([3]);
    expect(lastRequest().query.from).to.equal('2024-03-01T15:00:00.000001Z');
  });

  it('orders digits as numbers and ids as text, and refuses a text whose order it cannot tell', async () => {
    for (const [low, high] of [
      ['9', '10'],
      ['01HQZX', '01HR00'],
    ]) {
      const { night } = await apiWith();
      await night([1, low]);
      expect(await night([1, low], [2, high])).to.eql([2]);
    }
    for (const values of [['03/02/2024'], ['03-02-2024'], ['A9', 'A10']]) {
      const { offer, fails, graph } = await apiWith();
      offer(values.map((value) => [1, value]));
      expect((await fails(graph())).code).to.equal('unordered-values');
    }
  });

  it('keeps its columns in a night without records, and repeats none for a new field', async () => {
    const { night, offer, succeeds, graph } = await apiWith();
    await night([1, 10]);
    expect(await night('{"id": 1, "changed": 10, "note": "a"}')).to.eql([]);
    offer([]);
    await succeeds([
      ...graph(),
      { id: 'use', action: 'Filter', from: 'n0', params: { where: "id > 0 AND note = 'a'" } },
    ]);
  });

  it('knows a record by the fields of its schema', async () => {
    const { night } = await apiWith({ schema: { id: 'INT', changed: 'INT' } });
    await night('{"id": 1, "changed": 10, "signed": "a"}');
    expect(await night('{"id": 1, "changed": 10, "signed": "b"}')).to.eql([]);
  });

  it('moves only with a commit, and is questioned for another list or a misspelt field', async () => {
    const { night, offer, succeeds, fails, graph } = await apiWith();
    offer([[1, 10]]);
    expect((await fails(graph({ incremental: 'chnaged' }))).code).to.equal('unknown-column');
    await succeeds(graph(), { dryRun: true });
    expect(await night([1, 10])).to.eql([1]);
    expect((await fails(graph({ queryParams: { status: "'paid'" } }))).code).to.equal('changed-source');
    await succeeds(graph({ state: 'orders', queryParams: { from: 'since' } }));
  });
});
