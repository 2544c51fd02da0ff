import { namesOf } from '../core/diagnostics/names.js';
import { indented } from '../objects/export/json-schema.js';
import { typeNamesOf } from '../objects/export/type-names.js';
import { type Ontologies, type Ontology, requireStored } from '../objects/ontology/ontology.js';
import { DEFAULT_PAGE_SIZE, LARGEST_PAGE_SIZE } from '../objects/read/find.js';
import { OPERATORS } from '../objects/read/index.js';
import { linkEndsOf } from '../objects/read/links.js';
import { MOST_SEARCH_CHARACTERS } from '../objects/read/search.js';
import { version } from '../version.js';
import { commonSchemasOf, keySchemaOf, ref, schemasOf, SUFFIXES, TEXT } from './openapi-schemas.js';
import { LIST_PARAMETERS } from './parameters.js';
import { linkPathOf, pathOf } from './paths.js';
import { MEDIA_TYPES } from './representations.js';

type NameOf = (ontology: string) => string;

const query = (name: string, description: string, schema: object = TEXT): object => ({
  name,
  in: 'query',
  description,
  schema,
});
const header = (name: string, description: string): object => ({ name, in: 'header', description, schema: TEXT });

const PAGING = [
  query('limit', 'The size of a page.', {
    type: 'integer',
    minimum: 1,
    maximum: LARGEST_PAGE_SIZE,
    default: DEFAULT_PAGE_SIZE,
  }),
  query('cursor', 'As it stands in `next`.'),
];

const FORMAT = query('format', 'In place of the header `Accept`.', { ...TEXT, enum: Object.keys(MEDIA_TYPES) });
const ETAG = { ETag: { description: 'For `If-Match` and `If-None-Match`.', schema: TEXT } };

function listParametersOf({ properties }: Ontology): object[] {
  const points = properties.filter(({ type }) => type.kind === 'GEOPOINT').map(({ name }) => name);
  // In quotes, a property's name cannot be taken for a parameter's.
  const filterName = (name: string): string => ([...LIST_PARAMETERS, 'or', 'and'].includes(name) ? `"${name}"` : name);
  return [
    ...properties.map(({ name }) => query(filterName(name), 'A filter: an operator, a dot and a value.')),
    query('_marking', 'A filter on the marking.'),
    query('or', 'Filters of which one must hold: `(a.gt.5,b.eq.x)`.'),
    query('and', 'Filters that must all hold: `(a.gt.5,a.lt.9)`.'),
    query('search', 'Words to find, whatever their case and accents.', { ...TEXT, maxLength: MOST_SEARCH_CHARACTERS }),
    ...(points.length === 0
      ? []
      : [
          query('bbox', '`west,south,east,north` in degrees.'),
          query('geometry', 'The point for `bbox` and GeoJSON. By default the first.', { ...TEXT, enum: points }),
        ]),
    query('order', 'Properties, each perhaps with `.desc` and `.nullsfirst`, and commas between them.'),
    query('count', 'Adds `total`.', { ...TEXT, enum: ['exact'] }),
    ...PAGING,
    FORMAT,
  ];
}

interface Operation {
  readonly operationId: string;
  readonly summary: string;
  readonly parameters?: readonly object[];
  readonly requestBody?: object;
  /** The schema of the answer as JSON. */
  readonly gives: string;
  readonly hasFormats?: boolean;
  readonly headers?: object;
  readonly further?: Readonly<Record<number, object>>;
}

const problem = (description: string): object => ({
  description,
  content: { 'application/problem+json': { schema: ref('Problem') } },
});

function operation({ gives, hasFormats, headers, further, ...rest }: Operation): object {
  const content = {
    [MEDIA_TYPES.json]: { schema: ref(gives) },
    ...(hasFormats && { [MEDIA_TYPES.csv]: { schema: TEXT }, [MEDIA_TYPES.geojson]: { schema: { type: 'object' } } }),
  };
  return {
    ...rest,
    responses: {
      200: { description: rest.summary, headers, content },
      ...further,
      default: problem('What went wrong.'),
    },
  };
}

function pathsOf(ontology: Ontology, ontologies: Ontologies, nameOf: NameOf): [string, object][] {
  const { name, key, properties } = ontology;
  const type = nameOf(name);
  const list = (operationId: string, summary: string, of: Ontology): object =>
    operation({
      operationId,
      summary,
      parameters: listParametersOf(of),
      gives: `${nameOf(of.name)}Page`,
      hasFormats: true,
    });
  const placeholders = key.map((_, index) => (key.length > 1 ? `key${index + 1}` : 'key'));
  const parameters = key.map((part, index) => ({
    name: placeholders[index],
    in: 'path',
    required: true,
    description: `The object's ${part}.`,
    schema: keySchemaOf(ontology, part),
  }));
  const object = `${pathOf('objects', name)}/${placeholders.map((part) => `{${part}}`).join('/')}`;
  const ends = linkEndsOf(ontologies, ontology);
  const labels = ends.map(({ direction, ontology: other, property }) =>
    direction === 'in' ? `${nameOf(other)} ${property}` : property,
  );
  const linkNames = typeNamesOf(labels, []);
  const property = {
    name: 'property',
    in: 'path',
    required: true,
    schema: { ...TEXT, enum: properties.map((each) => each.name) },
  };
  const get = operation({
    operationId: `get${type}`,
    summary: `One object of ${name}.`,
    parameters: [FORMAT, header('If-None-Match', 'An ETag.')],
    gives: type,
    hasFormats: true,
    headers: ETAG,
    further: { 304: { description: 'It still has that ETag.' }, 404: problem('There is no such object.') },
  });
  const patch = operation({
    operationId: `edit${type}`,
    summary: "The object after a correction, which is recorded in the token's name.",
    parameters: [header('If-Match', 'The ETag of the object as the editor saw it.')],
    requestBody: { required: true, content: { [MEDIA_TYPES.json]: { schema: ref(`${type}Edit`) } } },
    gives: type,
    headers: ETAG,
    further: {
      403: problem('The token may not edit.'),
      404: problem('There is no such object.'),
      412: problem('The object has changed since.'),
      422: problem('The edit breaks a rule.'),
    },
  });
  const reading = (operationId: string, summary: string, gives: string, own?: object[]): object => ({
    parameters,
    get: operation({ operationId, summary, gives, parameters: own }),
  });
  return [
    [pathOf('objects', name), { get: list(`list${type}`, `A page of the objects of ${name}.`, ontology) }],
    [object, { parameters, get, patch }],
    [`${object}/history`, reading(`historyOf${type}`, 'Its versions, oldest first.', 'History')],
    [`${object}/why/{property}`, reading(`why${type}`, 'The claims behind one of its values.', 'Why', [property])],
    [`${object}/links`, reading(`linksOf${type}`, 'Its links both ways, each with its first titles.', 'Links')],
    ...ends.map((end, index): [string, object] => {
      const summary = `A page of the objects of ${end.ontology} that ${end.direction === 'in' ? 'link to it' : 'it links to'} by ${end.property}.`;
      const get = list(`follow${type}To${linkNames[index]}`, summary, requireStored(ontologies, end.ontology));
      return [object + linkPathOf(end), { parameters, get }];
    }),
  ];
}

export function openApiOf(ontologies: Ontologies): string {
  // The others are what generated clients are built with.
  const taken = [
    ...Object.keys(commonSchemasOf([])),
    'Api',
    'Array',
    'Changes',
    'Error',
    'Map',
    'Object',
    'Promise',
    'Record',
    'Request',
    'Response',
  ];
  const typeNames = typeNamesOf(namesOf(ontologies), taken, SUFFIXES);
  const nameOf: NameOf = (name) => typeNames[ontologies.findIndex((ontology) => ontology.name === name)];
  const changes = operation({
    operationId: 'listChanges',
    summary: 'A page of the objects that differ from what they were after a run.',
    parameters: [
      query('since', 'The id of a run. By default, the empty store.'),
      query('ontology', 'Only its objects.'),
      ...PAGING,
    ],
    gives: 'ChangePage',
  });
  const document = {
    openapi: '3.1.0',
    info: {
      title: 'Finishline objects',
      version,
      description:
        `The operators of filters are ${OPERATORS.join(', ')}, and \`not.\` may stand before each: \`seats=gt.500\`. ` +
        'A key in a path is percent-encoded. An object beyond the clearance of the token does not exist.',
    },
    security: [{ token: [] }],
    paths: Object.fromEntries([
      [
        '/objects',
        { get: operation({ operationId: 'listOntologies', summary: 'The ontologies.', gives: 'Ontologies' }) },
      ],
      ...ontologies.flatMap((ontology) => pathsOf(ontology, ontologies, nameOf)),
      ['/changes', { get: changes }],
    ]),
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: Object.assign(
        commonSchemasOf(typeNames),
        ...ontologies.map((ontology, index) => schemasOf(ontology, typeNames[index])),
      ) as object,
    },
  };
  return `${indented(document)}\n`;
}
