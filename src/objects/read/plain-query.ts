import { type Connection, foldName } from '../../engine/index.js';
import { nodesOf } from '../../engine/query-reach.js';
import { parseQuery, type QueryTree } from '../../engine/query-tree.js';

// Decides, from DuckDB's own parse tree, whether a query may run while the store is attached. Only what is listed here
// may. Anything else still runs, but over copies, so a gap in these lists costs time and nothing more.

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const CLAUSES = words(`
  SELECT_NODE SET_OPERATION_NODE BASE_TABLE JOIN SUBQUERY EXPRESSION_LIST EMPTY
  ORDER_MODIFIER LIMIT_MODIFIER DISTINCT_MODIFIER ASCENDING DESCENDING ORDER_DEFAULT`);

const EXPRESSIONS = words(`
  BETWEEN CASE CAST COLLATE COLUMN_REF COMPARISON CONJUNCTION CONSTANT FUNCTION LAMBDA OPERATOR POSITIONAL_REFERENCE
  STAR SUBQUERY TYPE WINDOW`);

const ORDER_FREE_AGGREGATES = words('avg bool_and bool_or count count_if count_star max median min stddev sum');

const ORDERED_AGGREGATES = words('any_value arg_max arg_min array_agg first last list mode string_agg');

/** Each depends on its arguments alone. `stats` and `json_serialize_plan`, say, would tell of withheld objects. */
const FUNCTIONS = words(`
  + - * / // % ** ^ || ~~ !~~ ~~* !~~* ^@ -> ->> abs ceil floor greatest least ln log nullif pow round sign sqrt trunc
  concat concat_ws contains ends_with left len length like_escape lower lpad ltrim position regexp_extract
  regexp_full_match regexp_matches regexp_replace replace right rpad rtrim split_part starts_with string_split
  strip_accents strpos substr substring trim upper
  date_diff date_part date_trunc day hour month strftime strptime to_days to_hours to_months to_years year
  json_extract json_extract_string list_contains list_value struct_pack unnest
  dense_rank first_value lag last_value lead ntile rank row_number`);

function isListed(part: QueryTree, tables: readonly string[]): boolean {
  const [name = '', ...qualified] = part.qualified_name?.path ?? [];
  if (qualified.length > 0) return false;
  if (part.function_name !== undefined) {
    return [FUNCTIONS, ORDER_FREE_AGGREGATES, ORDERED_AGGREGATES].some((names) => names.has(foldName(name)));
  }
  if (part.class !== undefined) return EXPRESSIONS.has(part.class);
  if (part.type === 'BASE_TABLE') return tables.includes(foldName(name));
  return part.type === undefined || CLAUSES.has(part.type);
}

function isPlain(tree: QueryTree, outerTables: readonly string[]): boolean {
  const { cte_map: withClause, ...rest } = tree;
  const tables = [...outerTables];
  // Outside its scope, a name given by WITH could mean one of DuckDB's catalog views.
  for (const { key, value } of withClause?.map ?? []) {
    if (!isPlain(value as QueryTree, tables)) return false;
    tables.push(foldName(key));
  }
  const scopes: QueryTree[] = [];
  const nodes = nodesOf(rest, (node) => node.cte_map !== undefined && scopes.push(node) > 0);
  return nodes.every((node) => isListed(node, tables)) && scopes.every((scope) => isPlain(scope, tables));
}

/** True of one SELECT that only sums its rows up, and either gives one row or orders its groups. */
function ignoresOrder(query: QueryTree): boolean {
  const showsOrder = (part: QueryTree): boolean =>
    part.class === 'WINDOW' ||
    ORDERED_AGGREGATES.has(part.function_name ?? '') ||
    (part !== query && part.type === 'SELECT_NODE');
  const isGrouped = query.group_expressions !== undefined || query.aggregate_handling !== 'STANDARD_HANDLING';
  return (
    nodesOf(query.select_list).some((part) => ORDER_FREE_AGGREGATES.has(part.function_name ?? '')) &&
    !nodesOf(query).some(showsOrder) &&
    (!isGrouped || nodesOf(query.modifiers).some(({ type }) => type === 'ORDER_MODIFIER'))
  );
}

export interface PlainQuery {
  /** Its result does not show the order of the views' rows, so they need no sorting. */
  readonly ignoresOrder: boolean;
}

/** Undefined unless the text is one SELECT that reads only these views, with listed clauses and functions. */
export async function asPlainQuery(
  database: Connection,
  sql: string,
  views: readonly string[],
): Promise<PlainQuery | undefined> {
  const query = await parseQuery(database, sql);
  return query && isPlain(query, views.map(foldName)) ? { ignoresOrder: ignoresOrder(query) } : undefined;
}
