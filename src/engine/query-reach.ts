import type { Schema } from '../core/values/types.js';
import type { QueryTree } from './query-tree.js';

/** How much a query can see of its tables. It errs towards more. */
export interface QueryReach {
  /** In lower case. Absent where it may read columns without naming them, as with `*`. */
  readonly columns?: readonly string[];
  /** It sees only values, so it cannot tell a table from a view, and it opens no file. */
  readonly seesOnlyRows: boolean;
  readonly sorts: boolean;
}

const TABLE_FUNCTIONS_OF_VALUES = /^(?:range|generate_series|unnest|json_each|json_tree)$/i;

/** Every object in a part of a tree, outermost first. */
export function nodesOf(part: unknown, skips?: (node: QueryTree) => boolean): QueryTree[] {
  const nodes: QueryTree[] = [];
  const visit = (inner: unknown): void => {
    if (typeof inner !== 'object' || inner === null || skips?.(inner)) return;
    if (!Array.isArray(inner)) nodes.push(inner);
    Object.values(inner).forEach(visit);
  };
  visit(part);
  return nodes;
}

const lower = (name = ''): string => name.toLowerCase();

/** The dotted name that a node refers to. In `t.name.upper()` and `t.*`, it is what stands before the last dot. */
function referenceOf({ class: kind, column_names, qualified_name, relation_name }: QueryTree): string[] {
  if (relation_name) return [lower(relation_name)];
  return (column_names ?? (kind ? qualified_name?.path?.slice(0, -1) : undefined) ?? []).map((name) => lower(name));
}

/** ORDER BY ALL is parsed as a star, but takes only the columns of the result. */
function ordersByAll({ orders }: QueryTree): boolean {
  const star = orders?.length === 1 ? orders[0].expression : undefined;
  return star?.columns === true && Object.keys(star).every((key) => /^(?:class|type|columns|query_.*)$/.test(key));
}

/** Whether one SELECT, apart from those inside it, takes columns of an input without naming them. */
function readsUnnamedColumns(select: QueryTree, inputs: readonly string[]): boolean {
  const own = nodesOf(
    Object.values(select),
    (node) => node.from_table !== undefined || (select.modifiers?.includes(node) === true && ordersByAll(node)),
  );
  const tables = own.filter(({ type, table_name }) => type === 'BASE_TABLE' && inputs.includes(lower(table_name)));
  return (
    tables.some((table) => table.column_name_alias) ||
    (tables.length > 0 &&
      own.some(
        (node) =>
          node.class === 'STAR' ||
          node.type === 'PIVOT' ||
          node.ref_type === 'NATURAL' ||
          (node.type === 'JOIN' && node.alias),
      ))
  );
}

export function reachOf(query: QueryTree | undefined, inputs: ReadonlyMap<string, Schema>): QueryReach {
  const nodes = nodesOf(query);
  const inputNames = [...inputs.keys()].map((name) => lower(name));
  const references = nodes.map(referenceOf);
  const names = [...references, ...nodes.map((node) => node.using_columns ?? [])].flat().map((name) => lower(name));
  const tables = nodes.filter(({ type }) => type === 'BASE_TABLE');
  const ownTables = [...inputNames, ...nodes.flatMap((node) => node.cte_map?.map?.map(({ key }) => key) ?? [])];
  const seesOnlyRows =
    query !== undefined &&
    !names.includes('rowid') &&
    tables.every(({ table_name }) => ownTables.some((name) => lower(name) === lower(table_name))) &&
    nodes.every(({ type, sample }) => type !== 'SHOW_REF' && !sample) &&
    nodes.every((node) => !node.function || TABLE_FUNCTIONS_OF_VALUES.test(node.function.function_name ?? ''));
  const wholeRows = new Set(tables.map(({ alias, table_name }) => lower(alias ?? table_name)));
  const namesAll =
    seesOnlyRows &&
    !nodes.some((node) => node.class === 'POSITIONAL_REFERENCE') &&
    !nodes.some((node) => node.from_table && readsUnnamedColumns(node, inputNames)) &&
    !references.some((parts) => wholeRows.has(parts[parts.length - 1]));
  return {
    ...(namesAll && { columns: [...new Set(names)] }),
    seesOnlyRows,
    sorts: nodes.some((node) => node.orders !== undefined || node.class === 'WINDOW' || node.ref_type === 'ASOF'),
  };
}
