import { isUrl } from '../../core/text/urls.js';
import { INT } from '../../core/values/types.js';
import { compactJson } from '../reference/action-facts.js';
import { draftProperties, entries, ontologyText } from './draft-ontology.js';
import type { ProjectFiles } from './project-files.js';
import type { FileSurvey } from './survey-file.js';

export interface DraftNames {
  readonly name: string;
  readonly ontology: string;
  /** The data file, relative to graphs/, or its URL. */
  readonly input: string;
  schemaOf(kind: string): string;
}

const PASSWORD = /(?<=^[a-z][\w+.-]*:\/\/[^/:]*:)[^/]*(?=@)/i;

/** A password stays out of the project's files. */
function variablesFor(input: string, ontology: string): string {
  const path = input.replaceAll('${', () => '$${').replace(PASSWORD, () => '${password}');
  const secret = PASSWORD.test(input) ? `"password": { "env": "${ontology.replaceAll('-', '_')}_PASSWORD" }, ` : '';
  return `{ ${secret}"input": { "path": ${JSON.stringify(path)} } }`;
}

/** A test reaches no server, so the first row stands in for a remote file. */
function caseFor({ rows, firstRow }: FileSurvey, input: string): string {
  const stores = (count: number): string => `"expect": { "counts": { "store": { "added": ${count} } } }`;
  return isUrl(input)
    ? `{ "name": "stores a row", "given": { "read": [${firstRow ?? ''}] }, ${stores(Math.min(rows, 1))} }`
    : `{ "name": "stores every row", ${stores(rows)} }`;
}

/** A graph that stores a file's rows as objects, with its ontology and a test. */
export function draftProject(survey: FileSurvey, { name, ontology, input, schemaOf }: DraftNames): ProjectFiles {
  const { properties, key: keyColumn, nameFor } = draftProperties(survey.columns);
  const key = keyColumn ?? nameFor('row number');
  if (!keyColumn) properties.unshift({ name: key, type: INT, expression: `_${key}` });

  const { columns, ...further } = survey.params;
  const readParams = [
    ...Object.entries({ path: '${input}', ...further }).map(([param, value]) => `"${param}": ${compactJson(value)}`),
    ...(columns ? [`"columns": ${entries(Object.entries(columns), '        ')}`] : []),
  ];
  const numbering = `
    { "id": "number", "action": "InsertKey", "from": "read", "params": { "column": "_${key}" } },`;
  const keyRemark = keyColumn
    ? 'Every row of the file has its own value here. Make sure that it also stays the same from one file to the next.'
    : 'No column has its own value in every row, so rows go by their number. Name a list of properties that lasts.';

  return {
    [`ontologies/${name}.json`]: ontologyText({
      name: ontology,
      schema: schemaOf('ontology'),
      key,
      keyRemark,
      properties,
    }),
    [`graphs/${name}.json`]: `{
  "$schema": "${schemaOf('graph')}",
  "name": "${name}",
  "variables": ${variablesFor(input, ontology)},
  "nodes": [
    {
      "id": "read",
      "action": "${survey.reader}",
      "params": {
        ${readParams.join(',\n        ')}
      }
    },${keyColumn ? '' : numbering}
    {
      "id": "map",
      "action": "OntologyMap",
      "from": "${keyColumn ? 'read' : 'number'}",
      "params": {
        "ontology": "${ontology}",
        "mapping": ${entries(
          properties.map((property) => [property.name, property.expression]),
          '        ',
        )}
      }
    },
    { "id": "store", "action": "writeObjects", "from": "map", "params": { "ontology": "${ontology}"${keyColumn ? '' : ', "mode": "replace"'} } }
  ]
}
`,
    [`graphs/${name}.test.json`]: `{
  "$schema": "${schemaOf('test')}",
  "cases": [${caseFor(survey, input)}]
}
`,
  };
}
