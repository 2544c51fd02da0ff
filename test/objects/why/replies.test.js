import { expect } from 'chai';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { useServers } from '../../support/server.js';
import { linesOf, node, read, save, whyProject } from './support.js';

const files = { 'in.csv': 'id,x,y\np,2.35,48.85\nq,4.8,45.7\n' };
const rows = read('in', { columns: { x: 'DOUBLE', y: 'DOUBLE' } });
const pick = (from, a) => node('pick', 'Calculator', from, { columns: { a: `CAST(${a} AS STRING)` } });
const replyOf = ({ steps }) => steps.find(({ reply }) => reply).reply;

/** All that the store keeps of where its objects came from. */
const storedText = ({ home }) =>
  readStore(home, async ({ database, catalog }) => {
    const trails = `SELECT trail FROM store.${catalog.layouts.get('THING').table}`;
    return (await database.rows(`${trails} UNION ALL SELECT provenance FROM store.writes`)).join('\n');
  });

describe('store why, at a service', () => {
  const serve = useServers();
  const asking = (server, params) =>
    node('ask', 'httpRequest', 'in', { url: `${server.url}/{id}`, pathParams: { id: 'id' }, ...params });

  it("gives each row's own reply, and the line that asked", async () => {
    const server = await serve(({ target }) => ({ body: { name: `name of ${target}`, rank: 7 } }));
    const p = whyProject(files);
    await p.succeeds([rows, asking(server), pick('ask', 'reply.name'), save('pick')]);
    const claim = await p.claim('q', 'a');
    expect(replyOf(claim)).to.eql({ status: 200, body: '{"name":"name of /q","rank":7}', isCut: false });
    expect(linesOf(claim)).to.eql(['in.csv:3']);
    expect((await p.claim('q', 'id')).steps.some(({ reply }) => reply)).to.equal(false);
  });

  it("gives a geocoder's reply, or the line of its address file", async () => {
    const place = { lat: '48.85', lon: '2.35', address: { house_number: '7', road: 'Rue des Bobines' } };
    const server = await serve(() => ({ body: place }));
    const p = whyProject({
      ...files,
      'addresses.csv': 'lon,lat,number,street\n,,1,None\n4.8,45.7,3,Quai\n2.35,48.85,7,Rue\n',
    });
    const graphOf = (service) => [
      rows,
      node('geo', 'nominatimGeocoding', 'in', { service, lon: 'x', lat: 'y' }),
      pick('geo', 'street'),
      save('pick'),
    ];
    await p.succeeds(graphOf(server.url));
    expect(JSON.parse(replyOf(await p.claim('p', 'a')).body)).to.eql(place);
    await p.succeeds(graphOf('addresses.csv'));
    expect(await p.linesBehind('p', 'a')).to.eql(['addresses.csv:4', 'in.csv:2']);
  });

  it('keeps 2,000 characters of a reply, and none of one that no property needs', async () => {
    const server = await serve(() => ({ body: { name: 'Rex', story: 'Once'.repeat(9000) } }));
    const [needs, other] = [whyProject(files), whyProject(files)];
    await needs.succeeds([rows, asking(server), pick('ask', 'reply.name'), save('pick')]);
    const { body, isCut } = replyOf(await needs.claim('p', 'a'));
    expect([body.length, isCut]).to.eql([2000, true]);
    await other.succeeds([rows, asking(server), save('ask')]);
    expect(await storedText(needs)).to.contain('Once');
    expect(await storedText(other)).not.to.contain('Once');
  });

  it('keeps no secret, declared or not, in a reply or an expression', async () => {
    const echo = ({ target, headers }) => ({
      body: { name: 'Rex', target, said: headers['x-api-key'], access_token: 'Hush-reply' },
    });
    const server = await serve(echo);
    const p = whyProject(files);
    const queryParams = {
      q: '$token',
      key: "'Hush-query'",
      back: "'https://me:Hush-login@example.org/?sig=Hush-url' // $token",
    };
    const ask = asking(server, {
      queryParams: { ...queryParams, back: `length(${queryParams.back})` },
      headerParams: { 'x-api-key': "'Hush-header'" },
    });
    const graph = {
      name: 'test',
      variables: { token: { env: 'WHY_TOKEN' } },
      nodes: [rows, ask, pick('ask', 'reply.name'), save('pick')],
    };
    process.env.WHY_TOKEN = 'Hush-declared';
    await p.succeeds(graph).finally(() => delete process.env.WHY_TOKEN);
    const claim = await p.claim('p', 'a');
    expect(replyOf(claim).body).to.contain('"name":"Rex"');
    expect(await storedText(p)).not.to.contain('Hush');
  });

  it('hides a token in the reply that brought it, once a later request sends it', async () => {
    const server = await serve(({ target }) =>
      target === '/login' ? { body: 'Hush-ticket' } : { body: { name: 'Rex' } },
    );
    const p = whyProject(files);
    await p.succeeds([
      rows,
      node('login', 'httpRequest', 'in', { url: `${server.url}/login`, column: 'ticket', format: 'text' }),
      { ...asking(server, { queryParams: { token: 'ticket', size: 'length(ticket)' } }), from: 'login' },
      pick('ask', 'reply.name'),
      save('pick'),
    ]);
    expect((await p.claim('p', 'a')).steps.flatMap(({ reply }) => reply?.body ?? [])).to.eql(['{"name":"Rex"}', '***']);
  });

  it('shows the reply of a marked row only with its clearance, and keeps none of a declassified one', async () => {
    const server = await serve(() => ({ body: { name: 'Rex', owner: 'Hush' } }));
    const marked = { 'in.csv': 'id,x,y,_marking\np,1,2,SECRET\n' };
    const [kept, lowered] = [whyProject(marked), whyProject(marked)];
    const nodes = [rows, asking(server), pick('ask', 'reply.name')];
    await kept.succeeds([...nodes, save('pick')]);
    expect(await kept.why('p', 'a')).to.equal(undefined);
    expect(replyOf(await kept.claim('p', 'a', ['SECRET'])).body).to.contain('Hush');
    await lowered.succeeds([
      ...nodes,
      node('open', 'Select', 'pick', { columns: ['id', 'a'] }),
      save('open', { declassify: true }),
    ]);
    expect(replyOf(await lowered.claim('p', 'a')).body).to.equal(null);
  });
});
