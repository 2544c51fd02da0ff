import type { Connection } from './connection.js';

/** A node of DuckDB's parse tree: a query, a table or an expression. Which fields it has depends on `type`. */
export interface QueryTree {
  readonly type?: string;
  readonly class?: string;
  readonly alias?: string;

  readonly cte_map?: { readonly map?: readonly Named<{ query_node: QueryTree; aliases?: readonly string[] }>[] };
  readonly select_list?: readonly QueryTree[];
  readonly from_table?: QueryTree;
  readonly group_expressions?: readonly QueryTree[];
  readonly aggregate_handling?: string;
  readonly modifiers?: readonly QueryTree[];
  readonly orders?: readonly { readonly expression: QueryTree }[];
  readonly arg_orders?: QueryTree['orders'];
  readonly order_bys?: QueryTree;
  readonly setop_type?: string;
  readonly children?: readonly QueryTree[];
  readonly left?: QueryTree;
  readonly right?: QueryTree;
  readonly cte_name?: string;

  readonly table_name?: string;
  readonly column_name_alias?: readonly string[];
  readonly subquery?: { readonly node: QueryTree };
  readonly source?: QueryTree;
  readonly function?: QueryTree;
  readonly sample?: object;
  readonly condition?: QueryTree;
  readonly join_type?: string;
  readonly ref_type?: string;
  readonly using_columns?: readonly string[];

  readonly column_names?: readonly string[];
  readonly index?: number;
  readonly columns?: boolean;
  readonly relation_name?: string;
  readonly exclude_list?: readonly string[];
  readonly qualified_exclude_list?: readonly { readonly table?: string; readonly column: string }[];
  readonly replace_list?: readonly Named<QueryTree>[];
  readonly rename_list?: readonly { readonly key: { readonly column: string }; readonly value: string }[];
  readonly expr?: QueryTree;
  readonly child?: QueryTree;
  readonly lhs?: QueryTree;
  readonly function_name?: string;
  readonly qualified_name?: { readonly path?: readonly string[] };
  readonly arguments?: readonly { readonly expression: QueryTree }[];
  readonly case_checks?: readonly { readonly then_expr: QueryTree }[];
  readonly else_expr?: QueryTree;
  readonly input?: QueryTree;
  readonly lower?: QueryTree;
  readonly upper?: QueryTree;
  readonly literal?: { readonly kind: string; readonly text?: string };
  readonly identifier?: string;
}

interface Named<Value> {
  readonly key: string;
  readonly value: Value;
}

/** Undefined unless the text is exactly one SELECT, of a kind that DuckDB serialises. */
export async function parseQuery(database: Connection, sql: string): Promise<QueryTree | undefined> {
  const { statements = [] } = await serialise(database, sql);
  return statements.length === 1 ? statements[0].node : undefined;
}

export const hasSyntaxError = async (database: Connection, sql: string): Promise<boolean> =>
  (await serialise(database, sql)).error_type === 'parser';

async function serialise(
  database: Connection,
  sql: string,
): Promise<{ statements?: { node: QueryTree }[]; error_type?: string }> {
  const [[text]] = await database.rows(
    'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)::VARCHAR',
    [sql],
  );
  return JSON.parse(text as string) as object;
}
