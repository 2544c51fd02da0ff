import { expect } from 'chai';
import { createAuthorizer } from '../../../src/runtime/http/oauth.ts';
import { secretsOf } from '../../../src/runtime/services/secrets.ts';
import { range, textIn, useApis } from '../../support/api.js';
import { pipeline, project } from '../../support/project.js';
import { useServers } from '../../support/server.js';

const SECRET = 'plugh/plugh+1';
const variables = { secret: SECRET };
const authOf = (url, rest) => ({
  oauth2: { tokenUrl: `${url}/token`, clientId: 'me', clientSecret: '${secret}', ...rest },
});
const graphOf = (...steps) => ({ variables: { secret: { env: 'OAUTH_SECRET' } }, nodes: pipeline(...steps) });
const calling = (count, { url }, params) =>
  graphOf(
    ['InlineTable', { rows: range(0, count).map((id) => ({ id })) }],
    ['httpRequest', { url, queryParams: { id: 'id' }, auth: authOf(url), ...params }],
  );

describe('"auth" with OAuth', () => {
  const startApi = useApis();
  const serve = useServers();

  it('asks for one token at a time, however many requests meet a 401', async () => {
    const api = await startApi({ secret: SECRET, tokenUses: 20 });
    await project().succeeds(calling(100, api, { method: 'POST', concurrency: 8 }), { variables });
    expect([api.accepted.length, api.tokens.length]).to.eql([100, 5]);
  });

  it('renews a token shortly before it expires', async () => {
    let [clock, issued] = [0, 0];
    const authorize = createAuthorizer(authOf('https://api.example.com').oauth2, {
      secrets: secretsOf([]),
      now: () => clock,
      send: async () => ({ status: 200, body: JSON.stringify({ access_token: `t${++issued}`, expires_in: '100' }) }),
    });
    const used = [];
    for (clock of [0, 89_000, 91_000])
      await authorize({}, async ({ headers }) => ({ status: used.push(headers.authorization) }));
    expect(used).to.eql(['Bearer t1', 'Bearer t1', 'Bearer t2']);
  });

  it('stops asking for tokens when new ones are refused too', async () => {
    const api = await startApi({ secret: SECRET, tokenUses: 0 });
    const graph = calling(20, api, { concurrency: 1, nullOn: [401] });
    await project().succeeds(graph, { variables });
    expect(api.tokens).to.have.length(2);
  });

  it('sends the scope, further fields, and on request the credentials in the body', async () => {
    const server = await serve(() => ({ body: { access_token: 'abcdefgh' } }));
    const auth = authOf(server.url, { scope: 'a b', params: { audience: 'shop' }, credentialsIn: 'body' });
    await project().succeeds(calling(1, server, { auth }), { variables });
    const [{ body, headers }] = server.requests;
    expect(headers).not.to.have.property('authorization');
    expect(Object.fromEntries(new URLSearchParams(body))).to.eql({
      grant_type: 'client_credentials',
      scope: 'a b',
      audience: 'shop',
      client_id: 'me',
      client_secret: SECRET,
    });
  });

  it('fails the run, and makes no bad row, when it gets no token', async () => {
    const server = await serve(({ headers }) => ({
      status: 401,
      body: { error: 'invalid_client', error_description: `${headers.authorization} ${SECRET}`, id_token: 'xyzzy' },
    }));
    const error = await project().fails(calling(3, server), { variables });
    expect(error).to.include({ code: 'no-token' });
    expect(error.message).to.match(/answered 401 .*"invalid_client: Basic \*\*\* \*\*\*"$/);
    expect(server.requests).to.have.length(1);
  });

  it('keeps a token that the server echoes out of reports, the cache and recordings, which replay without it', async () => {
    const answer = (_, { headers, query }) => ({
      status: query.id === '1' ? 400 : 200,
      body: { seen: headers.authorization },
    });
    const api = await startApi({ secret: SECRET, answer });
    const p = project();
    const report = await p.run(calling(2, api, { concurrency: 1 }), { variables, record: 'calls.jsonl' });
    expect(report.diagnostics[0].message).to.include('Bearer ***');
    expect(JSON.stringify(report) + textIn(p.folder)).not.to.match(/xyzzy|plugh/);
    await api.server.stop();
    await p.succeeds(calling(1, api), { variables: { secret: 'dummy' }, replay: 'calls.jsonl' });
  });

  it('sends neither the token nor the secret on to another origin', async () => {
    const other = await serve(() => ({ body: { access_token: 'abcdefgh' } }));
    const redirect = () => ({ status: 307, headers: { location: other.url } });
    await project().succeeds(calling(1, await startApi({ secret: SECRET, answer: redirect })), { variables });
    expect((await project().fails(calling(1, await serve(redirect)), { variables })).code).to.equal('no-token');
    expect(other.requests.map(({ headers }) => headers.authorization)).to.eql([undefined]);
  });

  it('serves readHTTP and nominatimGeocoding, also in a dry run, which says what it sent', async () => {
    const body = { items: [{ x: 2, y: 47 }], lat: '47', lon: '2', address: { house_number: '1', road: 'Rue Fictive' } };
    const api = await startApi({ secret: SECRET, answer: () => ({ body }) });
    const auth = authOf(api.url);
    const graph = graphOf(
      ['readHTTP', { url: api.url, records: 'items', auth }],
      ['nominatimGeocoding', { service: api.url, lon: 'x', lat: 'y', auth }],
    );
    expect((await project().succeeds(graph, { variables, dryRun: true })).sent).to.eql([
      { method: 'POST', readOnly: true, count: 1 },
      { method: 'GET', readOnly: true, count: 2 },
    ]);
  });

  it('keeps the rows of writeHTTP waiting while the secret is wrong, and sends them once it is right', async () => {
    const api = await startApi({ secret: SECRET });
    const p = project();
    const graph = graphOf(
      ['InlineTable', { rows: [{ id: 1 }] }],
      ['writeHTTP', { url: api.url, auth: authOf(api.url) }],
    );
    const { deliveries } = await p.run(graph, { variables: { secret: 'mistyped' } });
    expect(deliveries[0]).to.include({ waiting: 1, refused: 0 });
    expect(deliveries[0].reason).to.include('invalid_client');
    await p.succeeds(graph, { variables });
    expect(api.accepted).to.eql([1]);
  });

  it('fails the check beside another login, or with a wrong URL or key', async () => {
    const url = 'https://api.example.com';
    const messageOf = async (params) =>
      (await project().check(calling(1, { url }, params), { variables })).diagnostics[0].message;
    expect(await messageOf({ headers: { Authorization: 'x' } })).to.include('cannot stand beside');
    expect(await messageOf({ url: 'https://me:pw@api.example.com' })).to.include('a login in a URL');
    expect(await messageOf({ auth: authOf('nowhere') })).to.include('no HTTP address');
    expect(await messageOf({ auth: authOf(url, { scopes: 'a' }) })).to.include('scopes');
  });
});
