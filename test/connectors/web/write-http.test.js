import { expect } from 'chai';
import { range, useApis } from '../../support/api.js';
import { pipeline, project } from '../../support/project.js';

const sending = (rows, params) => pipeline(['InlineTable', { rows }], ['writeHTTP', { concurrency: 1, ...params }]);
const numbered = (count) => range(0, count).map((id) => ({ id }));
const bodiesOf = ({ requests }) => requests.map(({ body }) => body);

describe('writeHTTP', () => {
  const startApi = useApis();

  it('sends each row as a JSON object, with its values as written, and passes the rows on', async () => {
    const api = await startApi();
    const p = project({ 'in.csv': 'id,code,name\n9007199254740993,01000,"Joe\'s ""Bar"" {{secret:PATH}}"\n' });
    const nodes = pipeline(['readCSV', { path: 'in.csv', columns: { id: 'INT' } }], ['writeHTTP', { url: api.url }]);
    expect(await p.rows(nodes)).to.have.length(1);
    expect(bodiesOf(api)).to.eql(['{"id":9007199254740993,"code":"01000","name":"Joe\'s \\"Bar\\" {{secret:PATH}}"}']);
    expect(api.requests[0]).to.deep.nested.include({ method: 'POST', 'headers.content-type': 'application/json' });
  });

  it('shapes rows with "body", and puts a batch at "records"', async () => {
    const api = await startApi();
    const params = { url: api.url, batch: 2, records: 'data.items', body: "named_struct('n', id + 1)" };
    await project().succeeds(sending(numbered(3), params));
    expect(bodiesOf(api)).to.eql(['{"data":{"items":[{"n":1},{"n":2}]}}', '{"data":{"items":[{"n":3}]}}']);
  });

  it('sends text, bytes and forms as httpRequest does', async () => {
    const api = await startApi();
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    for (const params of [
      { body: 'a' },
      { body: 'CAST(a AS BINARY)' },
      { body: "named_struct('a', a)", headers: form },
    ]) {
      await project().succeeds(sending([{ a: 'é&' }], { url: api.url, ...params }));
    }
    expect(bodiesOf(api)).to.eql(['é&', 'é&', 'a=%C3%A9%26']);
  });

  it('starts a new batch where the path, the query or the headers change', async () => {
    const api = await startApi();
    const rows = ['a/b', 'a/b', 'c'].map((shop, id) => ({ id, shop }));
    const parts = { pathParams: { shop: 'shop' }, queryParams: { s: 'shop' }, headerParams: { 'X-Shop': 'shop' } };
    await project().succeeds(sending(rows, { url: `${api.url}/{shop}?v=1`, method: 'PUT', batch: 5, ...parts }));
    expect(api.requests.map(({ method, target, headers }) => [method, target, headers['x-shop']])).to.eql([
      ['PUT', '/a%2Fb?v=1&s=a%2Fb', 'a/b'],
      ['PUT', '/c?v=1&s=c', 'c'],
    ]);
    expect(api.tries.map(({ ids }) => ids)).to.eql([[0, 1], [2]]);
  });

  it('sends no body with a DELETE that names its row, and keeps a 404 as refused', async () => {
    const api = await startApi({ answer: (_, { target }) => target === '/0' && { status: 404 } });
    const params = { url: `${api.url}/{id}`, method: 'DELETE', pathParams: { id: 'id' } };
    const { nodes } = await project().run(sending(numbered(2), params));
    expect(bodiesOf(api)).to.eql(['', '']);
    expect(nodes.n1.counts).to.include({ delivered: 1, refused: 1, waiting: 0 });
  });

  it('never has two requests to one path under way', async () => {
    const api = await startApi({ answer: () => new Promise((resolve) => setTimeout(resolve, 5)) });
    await project().succeeds(sending(numbered(6), { url: `${api.url}/{k}`, pathParams: { k: "'x'" }, concurrency: 4 }));
    expect([api.accepted, api.server.mostAtOnce]).to.eql([range(0, 6), 1]);
  });

  it('keeps to "concurrency", and to "rate"', async () => {
    const waiting = [];
    const inThrees = () => new Promise((go) => waiting.push(go) === 3 && waiting.splice(0).forEach((one) => one()));
    const api = await startApi({ answer: inThrees });
    await project().succeeds(sending(numbered(9), { url: api.url, concurrency: 3 }));
    expect(api.server.mostAtOnce).to.equal(3);
    const paced = await startApi();
    const { seconds } = await project().succeeds(sending(numbered(5), { url: paced.url, rate: 20, concurrency: 4 }));
    expect(seconds).to.be.at.least(0.19);
  });

  it('makes a bad row of one whose request cannot be made, and then sends none', async () => {
    const api = await startApi();
    const rows = [{ a: 'fine' }, { a: null }, { a: 'x\ny' }, { a: '..' }];
    const errorOf = async (params) => (await project().fails(sending(rows, { url: api.url, ...params }))).message;
    expect(await errorOf({ body: 'a' })).to.include('"body" is NULL');
    expect(await errorOf({ headerParams: { 'x-a': 'a' } })).to.include('line break');
    expect(await errorOf({ url: `${api.url}/{a}`, pathParams: { a: "coalesce(a, 'b')" } })).to.include(
      'part of a path',
    );
    expect(api.requests).to.eql([]);
  });

  it('takes an idempotency key that is computed from the row', async () => {
    const api = await startApi();
    await project().succeeds(sending(numbered(2), { url: api.url, headerParams: { 'Idempotency-Key': 'id' } }));
    expect(api.tries.map(({ key }) => key)).to.eql(['0', '1']);
  });

  for (const [params, words] of [
    [{ url: 'example.com' }, 'no HTTP address'],
    [{ records: 'items' }, 'the place of a batch'],
    [{ records: 'items[0]', batch: 2 }, 'only names'],
    [{ headers: { 'Idempotency-Key': 'a' } }, 'all but the first'],
    [{ headerParams: { 'Idempotency-Key': "'a'" } }, 'all but the first'],
    [{ headers: { 'content-type': 'text/csv' } }, 'sent as JSON'],
    [{ acceptOn: [409], refuseOn: [409] }, '409 is in "acceptOn" too'],
    [{ body: 'missing' }, 'does not exist'],
  ]) {
    it(`fails the check for ${JSON.stringify(params)}`, async () => {
      const { diagnostics } = await project().check(
        sending(numbered(1), { url: 'https://api.example.com/', ...params }),
      );
      expect(diagnostics[0].message).to.include(words);
    });
  }

  describe('on a reply', () => {
    const elsewhere = 'https://other.example.com/';
    for (const [reply, state, params] of [
      [{ status: 202 }, 'delivered'],
      [{ status: 200, body: { errors: [], error: null, ok: true } }, 'delivered'],
      [{ status: 200, body: { id: 0, status: 'error' } }, 'delivered'],
      [{ status: 200, body: { errors: true } }, 'refused'],
      [{ status: 200, body: { ok: false } }, 'refused'],
      [{ status: 200, body: { ok: false } }, 'delivered', { acceptOn: [200] }],
      ...[207, 400, 409, 413, 422].map((status) => [{ status }, 'refused']),
      ...[401, 403, 404, 405, 408, 429, 500, 503].map((status) => [{ status }, 'waiting']),
      [{ status: 409, headers: { 'retry-after': '1' } }, 'waiting'],
      [{ status: 409 }, 'delivered', { acceptOn: [409] }],
      [{ status: 403 }, 'refused', { refuseOn: [403] }],
      ...[301, 302, 303].map((status) => [{ status, headers: { location: '/moved' } }, 'waiting']),
      [{ status: 303, headers: { location: '/made' } }, 'delivered', { acceptOn: [303] }],
      [{ status: 307, headers: { location: elsewhere } }, 'waiting'],
      [{ error: 'timeout' }, 'waiting', { timeout: 1 }],
      [{ error: 'reset' }, 'waiting'],
    ]) {
      it(`of ${JSON.stringify({ ...reply, ...params })} counts the row as ${state}`, async () => {
        const url = 'https://api.example.com/';
        const nodes = sending([{ id: 0, status: 'error' }], { url, retries: 0, ...params });
        const report = await project().run(nodes, { mocks: [{ url, method: 'POST', ...reply }] });
        expect(report.nodes.n1.counts).to.include({ [state]: 1, requests: 1 });
        expect(report.cause).to.equal(state === 'delivered' ? undefined : 'delivery');
      });
    }

    it('of 308 sends the same request to the new path', async () => {
      const api = await startApi({
        answer: (_, { target }) => target === '/' && { status: 308, headers: { location: '/v2' } },
      });
      await project().succeeds(sending(numbered(1), { url: api.url }));
      expect(api.tries[1]).to.eql(api.tries[0]);
      expect(api.accepted).to.eql([0]);
    });

    it('that never comes tries again under the same key', async () => {
      const api = await startApi({ answer: (_, { number }, response) => void (number === 1 && response.destroy()) });
      await project().succeeds(sending(numbered(1), { url: api.url }));
      expect(api.tries[1]).to.eql(api.tries[0]);
    });

    it('of 429 keeps trying for as long as other requests get through', async () => {
      const url = 'https://api.example.com/';
      const replies = [...Array(5).fill({ status: 429, headers: { 'retry-after': '1' } }), { status: 200 }];
      const mocks = [
        { url, method: 'POST', requestBody: { id: 0 }, replies },
        { url, method: 'POST' },
      ];
      const { nodes } = await project().succeeds(sending(numbered(200), { url, retries: 1, concurrency: 2 }), {
        mocks,
      });
      expect(nodes.n1.counts).to.include({ delivered: 200, requests: 205 });
    });
  });
});
