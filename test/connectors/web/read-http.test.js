import { expect } from 'chai';
import { pipeline, project } from '../../support/project.js';
import { useServers } from '../../support/server.js';
import { ontology, storeProject } from '../../objects/support.js';

const read = (params, ...steps) => pipeline(['readHTTP', { records: 'data', ...params }], ...steps);
const ids = (rows) => rows.map(({ id }) => id);

describe('readHTTP', () => {
  const serve = useServers();

  /** Five records in pages of two, with every way of finding the next. */
  const serveFive = () =>
    serve(({ query, body }) => {
      const start = Number((body ? JSON.parse(body).from : query.from) ?? ((query.page ?? 1) - 1) * 2);
      const data = [1, 2, 3, 4, 5].slice(start, start + 2).map((id) => ({ id }));
      const from = start + 2 < 5 ? start + 2 : null;
      const headers = from ? { link: `</?from=0>; rel="first", </?from=${from}>; rel="next"` } : {};
      return { headers, body: { data, cursor: from, links: { more: from && `?from=${from}` } } };
    });

  const ways = {
    'a Link header': {},
    'a relative URL': { next: 'reply.links.more' },
    'a cursor': { next: 'reply.cursor', nextParam: 'from', queryParams: { from: '0' } },
    'page numbers': { next: 'if(count > 0, page + 1, NULL)', nextParam: 'page' },
    offsets: { next: 'if(count > 0, total, NULL)', nextParam: 'from' },
    'a cursor in the body': { method: 'POST', next: 'reply.cursor', body: "named_struct('from', cursor)" },
  };
  for (const [way, params] of Object.entries(ways)) {
    it(`follows ${way}, asking for each page once`, async () => {
      const { url, requests } = await serveFive();
      expect(ids(await project().rows(read({ url, ...params })))).to.deep.equal([1, 2, 3, 4, 5]);
      expect(new Set(requests.map(({ target, body }) => target + body)).size).to.equal(requests.length);
    });
  }

  it('sends no request in a check, which covers later nodes only given a schema', async () => {
    const { url, requests } = await serveFive();
    const errors = async (schema) =>
      (await project().check(read({ url, schema }, ['Filter', { where: 'di > 1' }]))).diagnostics.filter(
        ({ severity }) => severity === 'error',
      );
    expect(await errors()).to.be.empty;
    expect((await errors({ id: 'INT' }))[0].hint).to.include('"id"');
    expect(requests).to.be.empty;
  });

  const twoPages = () =>
    serve(({ query }) => ({
      body: query.p ? { data: [{ id: 2.5, late: 'x' }] } : { data: [{ id: 1 }], next: '?p=2' },
    }));

  it('keeps the fields and the types of later pages', async () => {
    const { url } = await twoPages();
    expect(await project().rows(read({ url, next: 'reply.next' }))).to.deep.equal([
      { id: 1, late: null },
      { id: 2.5, late: 'x' },
    ]);
  });

  it('counts the fields that a schema leaves out, and rejects a record that does not fit it', async () => {
    const { url } = await twoPages();
    const report = await project().succeeds(read({ url, next: 'reply.next', schema: 'STRUCT<id: DOUBLE>' }));
    expect(report.nodes.n0.counts).to.include({ pages: 2, leftOut: 1 });
    expect((await project().fails(read({ url, next: 'reply.next', schema: { id: 'INT' } }))).message).to.include('2.5');
  });

  it('fails past maxPages, but not at it', async () => {
    const { url } = await serveFive();
    await project().succeeds(read({ url, maxPages: 3 }));
    expect((await project().fails(read({ url, maxPages: 2 }))).code).to.equal('max-pages');
  });

  it('does not stop at a first page that says that more follow, unless told to', async () => {
    const { url } = await twoPages();
    for (const next of [undefined, 'reply.nxet'])
      expect((await project().fails(read({ url, next }))).code).to.equal('more-pages');
    expect(ids(await project().rows(read({ url, next: 'NULL' })))).to.deep.equal([1]);
  });

  it('fails when the next page is elsewhere, or has been read', async () => {
    const other = await serve(() => ({}));
    for (const [next, message] of [
      [other.url, 'is not on'],
      ['/', 'earlier page'],
    ]) {
      const { url } = await serve(() => ({ body: { data: [{ id: 1 }], next } }));
      expect((await project().fails(read({ url, next: 'reply.next' }))).message).to.include(message);
    }
    expect(other.requests).to.be.empty;
  });

  describe('after a failed run', () => {
    const failAtTheEnd = ['RunToFinishLine', { checks: ['false'] }];
    const serveTwo = (second = {}) =>
      serve(({ query, number }) => ({
        body: { data: [{ id: number }], next: query.p ? null : '?p=2' },
        ...(number === 2 && second),
      }));

    it('reuses a list that was read to its end', async () => {
      const [{ url, requests }, scratch] = [await serveTwo(), project()];
      await scratch.fails(read({ url, next: 'reply.next' }, failAtTheEnd));
      expect(ids(await scratch.rows(read({ url, next: 'reply.next' })))).to.deep.equal([1, 2]);
      expect(requests).to.have.length(2);
    });

    it('reads every page again if one could not be had', async () => {
      const [{ url }, scratch] = [await serveTwo({ status: 400 }), project()];
      const graph = read({ url, next: 'reply.next' });
      expect((await scratch.fails(graph)).message).to.match(/page 2: .* answered 400/);
      expect(ids(await scratch.rows(graph))).to.deep.equal([3, 4]);
    });

    it('reads every page again if one could not be kept', async () => {
      const [{ url }, scratch] = [await serveTwo({ headers: { 'cache-control': 'private, no-store' } }), project()];
      await scratch.fails(read({ url, next: 'reply.next' }, failAtTheEnd));
      expect(ids(await scratch.rows(read({ url, next: 'reply.next' })))).to.deep.equal([3, 4]);
    });

    it('reads the list again if the run may have changed it, but not for a call to another server', async () => {
      const other = await serve(() => ({}));
      for (const isSameServer of [true, false]) {
        const [{ url }, scratch] = [await serveTwo(), project()];
        const post = ['httpRequest', { url: isSameServer ? url : other.url, method: 'POST' }];
        await scratch.fails(read({ url, next: 'reply.next' }, post, failAtTheEnd));
        expect(ids(await scratch.rows(read({ url, next: 'reply.next' })))).to.deep.equal(
          isSameServer ? [5, 6] : [1, 2],
        );
      }
    });

    it('adds no fresh page to those that it kept', async () => {
      const [{ url }, scratch] = [await serveTwo(), project()];
      const graph = (last, ...steps) => ({
        variables: { last },
        nodes: read({ url, next: 'if(page < $last, reply.next, NULL)' }, ...steps),
      });
      await scratch.fails(graph(1, failAtTheEnd));
      expect((await scratch.fails(graph(2))).code).to.equal('pages-changed');
      expect(ids(await scratch.rows(graph(2)))).to.deep.equal([2, 3]);
    });
  });

  it('sends a POST in a dry run only if it is readOnly', async () => {
    const { url, requests } = await serveFive();
    const dryRun = (more) => project().run(read({ url, method: 'POST', ...more }), { dryRun: true });
    expect((await dryRun({ idempotent: true })).diagnostics[0].code).to.equal('not-sent');
    expect(requests).to.be.empty;
    expect((await dryRun({ readOnly: true })).nodes.n0.out).to.equal(5);
  });

  describe('with a token that a node publishes', () => {
    const withLogin = (params) => [
      { id: 'auth', action: 'SetVariables', params: { values: { token: "'t-1'" } } },
      { id: 'list', action: 'readHTTP', after: ['auth'], params: { records: 'data', ...params } },
    ];

    it('sends it in a computed header, on every page', async () => {
      const { url, requests } = await serveFive();
      await project().succeeds(withLogin({ url, headerParams: { Authorization: "concat('Bearer ', $auth.token)" } }));
      expect(requests.map(({ headers }) => headers.authorization)).to.deep.equal(Array(3).fill('Bearer t-1'));
    });

    it('fails the check wherever its name would be sent as letters', async () => {
      const codesOf = async (params) =>
        (
          await project().check(withLogin({ url: 'http://api.test/', schema: { id: 'INT' }, ...params }))
        ).diagnostics.map(({ code }) => code);
      for (const params of [
        { headers: { authorization: 'Bearer $auth.token' } },
        { headers: { authorization: 'Bearer $aut.token' } },
        { url: 'http://api.test/?key=$auth.token' },
        { headerParams: { authorization: "'Bearer $auth.token'" } },
        { queryParams: { key: "'${auth.token}'" } },
      ]) {
        expect(await codesOf(params), JSON.stringify(params)).to.deep.equal(['bare-variable']);
      }
      expect(await codesOf({ url: 'http://api.test/$metadata.xml?$top=1', headers: { key: '$2a$10$x.y' } })).to.be
        .empty;
    });
  });

  it('leaves no secret of its URL in the history of objects', async () => {
    const { url } = await serveFive();
    const p = storeProject(ontology('T', 'id', { id: 'INT' }));
    const nodes = read({ url: `${url}/bot\${token}` }, ['writeObjects', { ontology: 'T' }]);
    await p.succeeds({ variables: { token: { env: 'TOKEN' } }, nodes }, { variables: { token: 'hush-4711' } });
    expect((await p.history('T', ['1'])).versions[0].source).to.equal(`${url}/bot***`);
  });
});
