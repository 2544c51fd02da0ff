// Which parts of its columns and lookups an expression uses, so that a field of a STRUCT names only its own lines.
import { findName } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import type { Field } from '../../core/values/types.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { parseExpression } from '../../language/syntax/parse.js';
import { type FieldPath, type Use, usesOf } from '../../language/syntax/uses.js';

/** What some part of an expression uses, and what all of it does. */
export interface Uses {
  readonly used: readonly Use[];
  readonly all: readonly Use[];
}

/** Nothing is known of a plugin's expression whose text is in a language of its own. */
export function usesIn(text: string, wanted: FieldPath): Uses {
  try {
    const tree = parseExpression(text);
    return { used: usesOf(tree, wanted), all: usesOf(tree, [], false) };
  } catch (error) {
    if (error instanceof Mistake) return { used: [], all: [] };
    throw error;
  }
}

const isSame = (left: string | undefined, right: string): boolean => left?.toLowerCase() === right.toLowerCase();

/** None where only other fields of the expression's value use the column. `fields` are all the columns that it reads. */
export function pathsInto(column: Field, fields: readonly Field[], { used, all }: Uses): FieldPath[] {
  function pathOf({ node, path }: Use): FieldPath[] {
    if (node.kind !== 'name') return [];
    if (isSame(node.name, column.name) && (column.type.kind === 'STRUCT' || path.length === 0)) return [path];
    // It may be a node's id, as in `read.name`.
    const isStruct = fields.some(({ name, type }) => type.kind === 'STRUCT' && isSame(node.name, name));
    return isSame(node.name, column.name) ? [[]] : !isStruct && isSame(path[0], column.name) ? [path.slice(1)] : [];
  }
  return all.flatMap(pathOf).length === 0 ? [[]] : used.flatMap(pathOf);
}

/** The columns of a Lookup node behind that part of an entry: of `LOOKUP('towns', code).name`, only `name`. */
function entryColumns({ plan, spec }: PreparedNode, path: FieldPath): [column: string, path: FieldPath][] | undefined {
  const { columns, valueType } = plan.publishes?.lookup ?? {};
  if (columns?.length === 1) {
    const isTheValue = [...spec.inputs.values()].flat().some(({ type }) => type === valueType);
    return [[columns[0], isTheValue ? path : path.slice(1)]];
  }
  const taken = path.length > 0 ? columns?.[findName(columns, path[0])] : undefined;
  return taken === undefined ? columns?.map((column) => [column, []]) : [[taken, path.slice(1)]];
}

/** Each LOOKUP that may ask this node, by the offset of its first argument. An id need not be a literal. */
export function callsTo(
  table: PreparedNode,
  { used, all }: Uses,
): { site?: number; columns: ReturnType<typeof entryColumns> }[] {
  const id = table.id.slice(table.spec.node.document.prefix.length);
  function callOf({ node, path }: Use): ReturnType<typeof callsTo> {
    const first = node.kind === 'call' ? node.args[0] : undefined;
    const asks = first && (first.kind !== 'string' || first.value === id);
    return asks ? [{ site: first.offset, columns: entryColumns(table, path) }] : [];
  }
  return all.flatMap(callOf).length === 0 ? [{ columns: entryColumns(table, []) }] : used.flatMap(callOf);
}
