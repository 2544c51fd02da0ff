import type { JsonSchema, ParamPath } from '../../protocol.js';
import { useProject } from '../app/session.js';
import { useEditor } from '../files/editor.js';
import { variantsOf } from '../document/schema-shapes.js';
import { useFacts } from './use-field.js';

const TYPES = [
  'STRING',
  'INT',
  'DOUBLE',
  'DECIMAL(12,2)',
  'BOOLEAN',
  'DATE',
  'TIMESTAMP',
  'GEOPOINT',
  'JSON',
  'ARRAY<STRING>',
];

/** Both are relative to the project. */
function relativeTo(graph: string, file: string): string {
  const [from, to] = [graph.split('/').slice(0, -1), file.split('/')];
  const shared = from.findIndex((part, index) => part !== to[index]);
  return shared < 0 ? to.slice(from.length).join('/') : '../'.repeat(from.length - shared) + to.slice(shared).join('/');
}

/** What a text may well be, by its role. */
export function useSuggestions(schema: JsonSchema, path: ParamPath): readonly string[] {
  const { draft, nodes, catalog, suggestions } = useEditor();
  const { dataFiles } = useProject();
  const facts = useFacts();
  const role = variantsOf(schema)[0]?.role as string | undefined;
  if (role !== undefined && suggestions?.[role]) return suggestions[role];
  switch (role) {
    case 'column': {
      // By a left column's name stands a right one.
      const isRight = path.length === 5 && typeof path[4] === 'string' && facts?.inputs.right;
      return (isRight || facts?.input)?.map(({ name }) => name) ?? [];
    }
    case 'type':
      return TYPES;
    case 'ontology':
      return catalog?.ontologies.map(({ name }) => name) ?? [];
    case 'node':
      return nodes.map(({ id }) => id);
    case 'path':
      return dataFiles.filter((file) => file !== draft.file).map((file) => relativeTo(draft.file, file));
    default:
      return path.at(-1) === 'delimiter' ? [',', ';', '\\t', '|'] : [];
  }
}

export function resolveBeside(graph: string, relative: string): string {
  const parts = graph.split('/').slice(0, -1);
  for (const part of relative.split('/')) {
    if (part === '..' && parts.length > 0) parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return parts.join('/');
}
