import fs from 'node:fs';
import { expect } from 'chai';
import { deliver } from '../../../src/index.ts';
import { range, textIn, useApis } from '../../support/api.js';
import { pipeline, project } from '../../support/project.js';
import { graphOf, read, withRows } from './rig.js';

const variables = { key: { env: 'API_KEY' } };
const down = () => ({ status: 503 });
const withKey = (API_KEY) => ({ env: { API_KEY } });

describe('secrets and the outbox', () => {
  const startApi = useApis();

  it('stores none, asks for the variable, and sends the value that it has then', async () => {
    const api = await startApi({
      answer: (_, { headers, target }) => ({ status: 401, body: `${headers['x-key']} ${target}` }),
    });
    const params = {
      url: `${api.url}/rows?key=\${key}`,
      headers: { 'x-key': '${key}' },
      headerParams: { authorization: "concat('Key ', $key)" },
      body: "named_struct('id', id, 'key', $key)",
    };
    const p = withRows(1, { 'graph.json': graphOf(api, params, { variables }) });
    const { stderr } = await p.cli(['run', 'graph.json'], withKey('plugh-old'));
    expect(stderr).to.include('401: *** /rows?key=***');
    expect(stderr + textIn(p.home)).not.to.include('plugh');
    api.answer = undefined;
    expect((await p.cli(['deliver'])).stderr).to.include('the environment variable API_KEY is not set');
    expect((await p.cli(['deliver'], withKey('new&better'))).code).to.equal(0);
    const { query, headers, body } = api.requests.at(-1);
    expect([query.key, headers['x-key'], headers.authorization, JSON.parse(body)[0].key]).to.eql([
      'new&better',
      'new&better',
      'Key new&better',
      'new&better',
    ]);
  });

  const written = {
    'a header': [() => ({ headers: { Authorization: 'Token plugh-1' } }), ({ headers }) => headers.authorization],
    'the query': [({ url }) => ({ url: `${url}/?api_key=plugh%2f1` }), ({ target }) => target],
    'the login of the URL': [
      ({ url }) => ({ url: url.replace('//', '//me:plugh-1@') }),
      ({ headers }) => atob(headers.authorization.slice('Basic '.length)),
    ],
    queryParams: [() => ({ queryParams: { api_key: "'plugh/one'" } }), ({ target }) => target],
    'the body': [() => ({ body: "named_struct('id', id, 'token', 'plugh-one')" }), ({ body }) => body],
  };
  for (const [place, [paramsFor, credentialOf]] of Object.entries(written)) {
    it(`neither stores nor shows one that is written in ${place}, and reads it from the graph`, async () => {
      const api = await startApi({ answer: (_, request) => ({ status: 401, body: credentialOf(request) }) });
      const p = withRows(1);
      const { deliveries, diagnostics } = await p.run(graphOf(api, paramsFor(api)));
      expect(diagnostics[0].message + textIn(p.home)).not.to.include('plugh');
      expect(fs.statSync(`${p.home}/outbox/${deliveries[0].id}/delivery.json`).mode & 0o777).to.equal(0o600);
      api.answer = undefined;
      expect((await deliver({ home: p.home })).diagnostics).to.eql([]);
      const [first, second] = api.requests.map(credentialOf);
      expect(second).to.equal(first).and.include('plugh');
    });
  }

  it("stores no client's secret, and needs no --var that the credential does not rest on", async () => {
    const api = await startApi({ secret: 'plugh', answer: down });
    const auth = { oauth2: { tokenUrl: `${api.url}/token`, clientId: 'me', clientSecret: 'plugh' } };
    const p = withRows(1);
    await p.fails(graphOf(api, { auth }, { variables: { day: null } }), { variables: { day: 'Monday' } });
    expect(textIn(p.home)).not.to.include('plugh');
    api.answer = undefined;
    await deliver({ home: p.home });
    expect(api.accepted).to.eql([0]);
  });

  it('stores none from --var, and takes another only with --update', async () => {
    const api = await startApi({ answer: down });
    const graph = graphOf(api, { headers: { 'x-key': '${key}' } }, { variables: { key: null } });
    const p = withRows(1, { 'graph.json': graph });
    await p.cli(['run', 'graph.json', '--var', 'key=plugh-test']);
    expect(textIn(p.home)).not.to.include('plugh');
    await p.cli(['deliver', '--var', 'key=plugh-test']);
    api.answer = undefined;
    const { stderr } = await p.cli(['deliver', '--var', 'key=plugh-live']);
    expect(stderr).to.include('the credential in "headers.x-key" of "n1" is not stored');
    expect((await p.cli(['deliver', 'graph.json', '--update', '--var', 'key=plugh-live'])).code).to.equal(0);
    expect(api.requests.map(({ headers }) => headers['x-key'])).to.eql(['plugh-test', 'plugh-test', 'plugh-live']);
  });

  it('keeps the rows while the graph with their credential is gone', async () => {
    const api = await startApi({ answer: down });
    const [p, graph] = [withRows(1), graphOf(api, { headers: { 'x-key': 'plugh' } })];
    await p.fails(graph);
    api.answer = undefined;
    fs.renameSync(p.at('graph.json'), p.at('moved.json'));
    expect((await p.cli(['deliver'])).stderr).to.include('put the graph back');
    expect([(await p.cli(['deliver', 'moved.json'])).code, api.accepted]).to.eql([0, [0]]);
  });

  it('stores none that ends in a line break', async () => {
    const api = await startApi({ answer: down });
    const p = withRows(1, { 'graph.json': graphOf(api, { headers: { 'x-key': '${key}' } }, { variables }) });
    await p.cli(['run', 'graph.json'], withKey('plugh-old\n'));
    expect(textIn(p.home)).not.to.include('plugh');
    expect(api.requests[0].headers['x-key']).to.equal('plugh-old');
  });

  it('leaves a URL and rows as they are that hold a short secret by chance', async () => {
    const api = await startApi({ answer: down });
    const p = withRows(1, {
      'graph.json': graphOf({ url: `${api.url}/id` }, { headers: { user: '${key}' } }, { variables }),
    });
    await p.cli(['run', 'graph.json'], withKey('id'));
    await p.cli(['deliver'], withKey('other'));
    expect(api.requests[1]).to.deep.nested.include({ target: '/id', body: '[{"id":0}]', 'headers.user': 'other' });
  });

  it('neither stores nor changes rows that hold a secret', async () => {
    const api = await startApi({ answer: down });
    const p = project({ 'in.csv': 'id,note\n1,plugh-old\n', 'graph.json': graphOf(api, {}, { variables }) });
    await p.cli(['run', 'graph.json'], withKey('plugh-old'));
    expect(textIn(p.home)).not.to.include('plugh');
    api.answer = undefined;
    expect((await p.cli(['deliver'], withKey('plugh-new'))).stderr).to.include('can be sent only with that value');
    await p.cli(['deliver', '--retry'], withKey('plugh-old'));
    expect(api.requests.map(({ body }) => body)).to.eql(Array(2).fill('[{"id":1,"note":"plugh-old"}]'));
  });

  it('stores no token from a login, and sends with that of the next run', async () => {
    const api = await startApi({ answer: down });
    const night = (token) => [
      { id: 'token', action: 'InlineTable', params: { rows: [{ token }] } },
      { id: 'login', action: 'SetVariables', from: 'token', params: { values: { token: 'token' } } },
      ...pipeline(read, [
        'writeHTTP',
        {
          url: api.url,
          retries: 0,
          concurrency: 1,
          headerParams: { authorization: '$login.token' },
          queryParams: { access_token: '$login.token' },
        },
        { after: ['login'] },
      ]),
    ];
    const p = withRows(2);
    expect((await p.fails(night('xyzzy-1'))).code).to.equal('undelivered');
    expect(textIn(p.home)).not.to.include('xyzzy');
    api.answer = undefined;
    expect((await p.cli(['deliver'])).stderr).to.include('only its next run can send them');
    p.write('in.csv', 'id\n2\n');
    await p.succeeds(night('xyzzy-2'));
    expect(api.accepted).to.eql(range(0, 3));
    const tokens = ['xyzzy-1', ...Array(3).fill('xyzzy-2')];
    expect(api.requests.map(({ headers }) => headers.authorization)).to.eql(tokens);
    expect(api.requests.map(({ query }) => query.access_token)).to.eql(tokens);
  });
});
