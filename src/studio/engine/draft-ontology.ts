import fs from 'node:fs';
import path from 'node:path';
import { draftProperties, type DraftColumn, ontologyText } from '../../authoring/init/draft-ontology.js';
import { ColumnProfile } from '../../authoring/init/profile.js';
import { schemasFor } from '../../authoring/init/project-files.js';
import type { Batch } from '../../core/batch/batch.js';
import { MARKING_COLUMN } from '../../core/batch/labels.js';
import { BadValue } from '../../core/diagnostics/problems.js';
import { coercionOf } from '../../core/values/cast.js';
import { type DataType, type Field, STRING } from '../../core/values/types.js';
import { projectNameOf } from '../project-name.js';
import type { OntologyDraft, RequestOf } from '../protocol.js';
import { manyRows } from './many-rows.js';
import type { TaskContext } from './task.js';

/** Text gets another type only where a mapping can turn each of its values into that. */
function columnOf(field: Field, index: number, batches: readonly Batch[]): DraftColumn {
  const profile = new ColumnProfile(field);
  for (const batch of batches) profile.add({ ...batch, schema: [field], columns: [batch.columns[index]] });
  const fits = (type: DataType): boolean => {
    const convert = coercionOf(STRING, type);
    try {
      for (const { columns } of batches) for (const value of columns[index]) if (value !== null) convert?.(value);
      return convert !== undefined;
    } catch (error) {
      if (error instanceof BadValue) return false;
      throw error;
    }
  };
  return { profile, type: profile.guesses.find(fits) ?? (field.type.kind === 'NULL' ? STRING : field.type) };
}

/** Where the graph looks for ontologies, or will once the folder exists. */
function folderFor({ nodes, file }: TaskContext['graph']): string {
  const beside = path.basename(path.dirname(file)) === 'graphs' ? '../ontologies' : 'ontologies';
  const known = nodes.find(({ document }) => document.prefix === '')?.document.ontologyFolder;
  return known ?? path.resolve(path.dirname(file), beside);
}

export async function draftOntology(context: TaskContext, request: RequestOf<'draftOntology'>): Promise<OntologyDraft> {
  const { name, port, keepsNames } = request;
  const { cwd } = context.graph;
  const { schema, batches } = port === undefined ? { schema: [], batches: [] } : await manyRows(context, port);
  const columns = schema.flatMap((field, index) =>
    field.name === MARKING_COLUMN ? [] : columnOf(field, index, batches),
  );
  const { properties, key } = draftProperties(columns, keepsNames);
  const folder = folderFor(context.graph);
  const schemaUrl = schemasFor(cwd).urlOf('ontology');
  return {
    file: projectNameOf(path.join(folder, `${name.toLowerCase()}.json`), cwd),
    text: ontologyText({
      name,
      key,
      properties,
      schema: fs.existsSync(path.join(folder, schemaUrl)) ? schemaUrl : undefined,
      keyRemark:
        key === undefined
          ? 'No column has its own value in every row. As "key", name the properties that together tell one object from another.'
          : 'Each row that was looked at has its own value here. Make sure that all have, and that it stays the same.',
    }),
    mapping: properties.map(({ name: property, expression }) => [property, expression]),
  };
}
