import path from 'node:path';
import { jsonSchemas } from '../../authoring/reference/json-schemas.js';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { diagnosticOf, Mistake } from '../../core/diagnostics/problems.js';
import { loadOntologies } from '../../objects/ontology/load.js';
import { findingsOf } from '../findings.js';
import type { Finding, JsonSchema } from '../protocol.js';
import { projectPathOf } from './project-files.js';

/** What the texts under these keys are, for the form's suggestions. */
const roles: Readonly<Record<string, string>> = {
  type: 'type',
  link: 'ontology',
  extends: 'ontology',
  key: 'column',
  title: 'column',
};

function withRoles(schema: JsonSchema, role?: string): JsonSchema {
  const { properties, additionalProperties: entry, items, anyOf } = schema;
  const named = Object.entries(properties ?? {}).map(
    ([key, one]) => [key, withRoles(one as JsonSchema, roles[key])] as const,
  );
  return {
    ...schema,
    role: schema.type === 'string' ? role : undefined,
    properties: properties && Object.fromEntries(named),
    additionalProperties: typeof entry === 'object' ? withRoles(entry) : entry,
    items: items && withRoles(items as JsonSchema, role),
    anyOf: anyOf?.map((variant) => withRoles(variant, role)),
  };
}

export const ontologySchema = (): JsonSchema => withRoles(jsonSchemas([])['ontology.schema.json']);

export async function checkOntology(folder: string, file: string, text: string): Promise<Finding[]> {
  projectPathOf(folder, file);
  const target = path.resolve(folder, file);
  try {
    await loadOntologies(path.dirname(target), { file: target, text });
    return [];
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    return findingsOf([diagnosticOf(error)], labelOf(target, '.'), text);
  }
}
