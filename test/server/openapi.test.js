import { pathToFileURL } from 'node:url';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import { expect } from 'chai';
import { generateApi } from 'swagger-typescript-api';
import { ontology } from '../objects/support.js';
import { typeErrorsOf } from '../support/typescript.js';
import { load, loadedProject, serve } from './support.js';

const program = `import { Api } from './Api.js';

export async function use(baseUrl: string, token: string) {
  const api = new Api({ baseUrl, baseApiParams: { format: 'json', headers: { authorization: 'Bearer ' + token } } });
  const page = await api.objects.listHall({ seats: 'gt.100', order: 'seats.desc', limit: 1 });
  const names: string[] = page.data.objects.map((hall) => hall.name);
  const screen = await api.objects.getScreen(encodeURIComponent('node/1'), 2);
  const halls = await api.objects.followCityToHallCity('par', { search: 'zenith' });
  const edited = await api.objects.editCity('par', { set: { name: 'Lutèce' }, reason: 'a client' });
  // @ts-expect-error
  void screen.data.numbr;
  return [names, screen.data.number, halls.data.objects[0].kind, edited.data.name];
}
`;

describe('serve: the OpenAPI document', () => {
  let p, server, document;
  before(async () => {
    p = await loadedProject();
    const odd = {
      id: 'DATE',
      'a b/{c}': { type: 'STRING', link: 'CITY' },
      map: 'MAP<INT, ARRAY<DOUBLE>>',
      any: 'JSON',
      bytes: 'BINARY',
    };
    p.define(ontology('Hall.page', 'id', odd), ontology('映画', undefined, {}, { extends: 'CITY' }));
    await load(p, { 'Hall.page': ['{"id":"2024-02-29"}'], 映画: ['{"code":"kyo"}'] });
    server = await serve(p);
    document = await server.json('/openapi.json');
  });
  after(() => server.stop());

  it('is valid, whatever the ontologies are called', async () => {
    expect(await new Validator().validate(structuredClone(document))).to.eql({ valid: true });
    const ids = Object.values(document.paths).flatMap(({ get, patch }) =>
      [get, patch].flatMap((one) => one?.operationId ?? []),
    );
    expect(new Set(ids).size).to.equal(ids.length);
  });

  it('describes the answer at each of its paths', async () => {
    const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(document, 'api');
    const keys = { CITY: 'par', HALL: 'node%2F1', 'Hall.page': '2024-02-29', '%E6%98%A0%E7%94%BB': 'kyo' };
    for (const [template, { get }] of Object.entries(document.paths)) {
      const values = {
        key: keys[template.split('/')[2]],
        key1: 'node%2F1',
        key2: 1,
        property: get.parameters?.[0].schema.enum?.[0],
      };
      const answer = await server.json(template.replace(/\{(\w+)}/g, (_, name) => values[name]));
      const isValid = ajv.validate(`api${get.responses[200].content['application/json'].schema.$ref}`, answer);
      expect(isValid, `${template}: ${ajv.errorsText()}`).to.equal(true);
    }
  });

  it('gives an independent generator what it needs for a typed client that works', async () => {
    await generateApi({ spec: document, output: p.at('client'), fileName: 'Api.ts', silent: true });
    p.write('client/package.json', { type: 'module' });
    const file = p.write('client/use.ts', program);
    expect(typeErrorsOf([file])).to.eql([]);
    const { use } = await import(pathToFileURL(file));
    expect(await use(server.url, server.editor)).to.eql([['Élysée'], 2, 'chain', 'Lutèce']);
  });
});
