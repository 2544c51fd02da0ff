import { z } from 'zod';
import { checkHeaders, headersParam } from '../../sdk/actions.js';
import { isWebUrl, shownUrl } from '../../sdk/file-systems.js';
import { formatByEnding } from '../../sdk/formats.js';
import {
  type CheckContext,
  defineAction,
  DOUBLE,
  type Expression,
  httpCounts,
  isPublicNominatim,
  Mistake,
  param,
  type Plan,
  type Schema,
  STRING,
} from '../../sdk/index.js';
import { checkAuth, checkUrl, clientParams, concurrencyParam } from './call-params.js';
import { callRows } from './call-rows.js';
import { type Coordinates, countMatches, matchCounts, placeFields, pointFields } from './geocoding/places.js';
import { sourceOf } from './urls.js';

const POLICY = 'https://operations.osmfoundation.org/policies/nominatim/';

const params = z.object({
  service: param
    .path()
    .describe(
      'The base URL of a Nominatim server, or an address file in the BAN or OpenAddresses layout. The URL of a file has an ending such as `.csv`.',
    ),
  lon: param.expression().optional().describe('The longitude in degrees (WGS 84), to find an address.'),
  lat: param.expression().optional().describe('The latitude in degrees (WGS 84), to find an address.'),
  urlFrom: param
    .expression()
    .optional()
    .describe("The whole request, which must be on `service`'s origin. Ignored with an address file."),
  search: param.expression().optional().describe('An address or a name, to find a point. Needs a server.'),
  maxDistance: z.number().min(0).default(100).describe('How many metres away a house number may be.'),
  prefix: z.string().default('').describe('Put before the name of each new column.'),
  language: z.string().min(1).optional().describe('The language in which a server names places, such as `fr`.'),
  countries: z
    .array(z.string().regex(/^[A-Za-z]{2}$/, 'must be a code of two letters'))
    .min(1)
    .optional()
    .describe('Limits `search` to these countries, such as `["fr", "be"]`.'),
  contact: z
    .string()
    .regex(/^[!-~][ -~]*$/, 'must be an e-mail address or a URL in ASCII')
    .optional()
    .describe("An e-mail address at which the server's operator can reach you. It is sent in the User-Agent."),
  headers: headersParam,
  cacheDays: z.number().min(0).default(30).describe('How long replies are kept in the home folder; 0 keeps none.'),
  concurrency: concurrencyParam,
  ...clientParams,
});

type Params = z.output<typeof params>;

function checkQuestion({ lon, lat, search, urlFrom, service }: Params, isServer: boolean): void {
  const mistake = (message: string, key: string, hint: string): Mistake =>
    new Mistake('invalid-parameter', message, { param: [key], hint });
  if (search !== undefined && (lon ?? lat) !== undefined) {
    throw mistake('"search" cannot be given with "lon" or "lat"', 'search', 'use one node for each direction');
  }
  if (search !== undefined && !isServer) {
    throw mistake(
      'an address file cannot answer "search"',
      'search',
      'give the URL of a Nominatim server as "service"',
    );
  }
  if ((lon === undefined) !== (lat === undefined)) {
    throw mistake('"lon" and "lat" go together', lon === undefined ? 'lat' : 'lon', 'give both');
  }
  if ((lon ?? search ?? (isServer ? urlFrom : undefined)) === undefined) {
    throw mistake(
      'nothing says what to look for',
      'service',
      'give "lon" and "lat" to find an address, or "search" to find a point',
    );
  }
  const [host] = /(?<=[\\/])(localhost|[\w.-]+(?=:\d))(:\d+)?$/.exec(service) ?? [];
  if (host && !isServer) throw mistake(`"${host}" is taken for a file`, 'service', `write http://${host}`);
}

interface Checked {
  readonly schema: Schema;
  readonly coordinates?: Coordinates;
  readonly search?: Expression;
  readonly urlFrom?: Expression;
}

function serverPlan(params: Params, { schema, ...asked }: Checked): Plan {
  const { contact, concurrency, rate, retries, timeout, maxDistance, language, countries } = params;
  const service = checkUrl(params.service, ['service']);
  checkAuth(params, params.service);
  const isPublic = isPublicNominatim(service);
  if (isPublic && contact === undefined) {
    throw new Mistake('missing-contact', 'the public OpenStreetMap server needs a "contact"', {
      param: ['service'],
      hint: `read ${POLICY} first, since it rules out bulk use; then give your e-mail address as "contact"`,
    });
  }
  const questions = { ...asked, service, maxDistance, language, countries, headers: checkHeaders(params.headers) };
  const matchColumn = schema.findLastIndex(({ name }) => name === `${params.prefix}match`);
  return {
    kind: 'calls',
    tracksOrigins: true,
    trace: 'rows',
    schema,
    async run(run) {
      const { callsOver } = await import('./geocoding/server.js');
      const unreachableHint = 'see that the server is running, and that "service" is its address';
      const client = run.http.client({
        auth: params.auth,
        rate,
        retries,
        timeout,
        contact,
        unreachableHint,
        keep: { days: params.cacheDays },
      });
      if (isPublic) run.note(`held to one request a second by ${POLICY}`);
      await callRows(run, {
        client,
        concurrency: isPublic ? 1 : concurrency,
        schema,
        over: (batch) => callsOver(batch, questions, client),
        countsOf: (out) => countMatches(out.columns[matchColumn]),
      });
    },
  };
}

/** A server's base URL has no ending such as `.csv`, unless that is the end of its host's name. */
const namesFile = (url: string, { formats }: CheckContext): boolean =>
  shownUrl(url).split('/').length > 3 && formatByEnding(formats, url) !== undefined;

async function prepare(params: Params, context: CheckContext): Promise<Plan> {
  const isServer = isWebUrl(params.service) && !namesFile(params.service, context);
  checkQuestion(params, isServer);
  const text = (key: 'search' | 'urlFrom'): Expression | undefined =>
    params[key] === undefined || !isServer ? undefined : context.expression([key], { as: STRING });
  const degrees = (key: string): Expression => context.expression([key], { as: DOUBLE });
  const coordinates = params.lon === undefined ? undefined : { lon: degrees('lon'), lat: degrees('lat') };
  const [search, urlFrom] = [text('search'), text('urlFrom')];

  const added = [...placeFields, ...(search ? pointFields : [])].map(({ name, type }) => ({
    name: params.prefix + name,
    type,
  }));
  const schema = [...context.input, ...added];
  const plan =
    coordinates && !isServer
      ? await (await import('./geocoding/embedded.js')).embeddedPlan(params, coordinates, schema, context)
      : serverPlan(params, { schema, coordinates, search, urlFrom });
  const expressions = [coordinates?.lon, coordinates?.lat, search, urlFrom].filter((used) => used !== undefined);
  const source = isServer ? sourceOf(params.service) : shownUrl(params.service);
  return {
    ...plan,
    reads: 'asked',
    lineage: Object.fromEntries(added.map(({ name }) => [name, { expressions, source }])),
  };
}

export const nominatimGeocoding = defineAction({
  name: 'nominatimGeocoding',
  group: 'Web',
  summary: 'Finds the address at each point, or the point of each address.',
  description:
    'Asks a Nominatim server or, with no network, an address file. Adds `num`, `street`, `postcode`, `city`, ' +
    '`country`, `distance` (metres) and `match` (`address`, `street`, `area` or `none`); `search` also adds `lon` ' +
    'and `lat`. A failure of the service is a bad row or fails the run, and is never reported as `none`.',
  inputs: 'one',
  rejects: true,
  counts: { ...matchCounts, ...httpCounts },
  params,
  examples: [
    {
      title: 'The nearest address in a file',
      params: { service: 'addresses.csv', lon: 'x', lat: 'y' },
      files: { 'addresses.csv': 'lon,lat,number,street,postcode,city\n2.35,48.85,7,Rue des Bobines,75004,Paris\n' },
      input: [{ x: 2.35, y: 48.8501 }],
      output: [
        {
          x: 2.35,
          y: 48.8501,
          num: '7',
          street: 'Rue des Bobines',
          postcode: '75004',
          city: 'Paris',
          country: null,
          distance: 11.12,
          match: 'address',
        },
      ],
    },
    {
      title: 'The point of a town, from a server',
      params: { service: 'http://localhost:8080', search: 'place' },
      input: [{ place: 'Bourg' }],
      http: [
        {
          url: 'http://localhost:8080/search?format=json&q=Bourg&addressdetails=1&limit=1',
          body: [{ lat: '45.04', lon: '-0.56', address: { town: 'Bourg', country: 'France' } }],
        },
      ],
      output: [
        {
          place: 'Bourg',
          num: null,
          street: null,
          postcode: null,
          city: 'Bourg',
          country: 'France',
          distance: null,
          match: 'area',
          lon: -0.56,
          lat: 45.04,
        },
      ],
    },
  ],
  prepare,
});
