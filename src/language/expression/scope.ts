import type { DataType, Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { Compiled } from './compiled.js';
import type { Uniformity } from './uniform.js';

export interface Variable {
  readonly type: DataType;
  /** Only while rows flow: what another node publishes has no value during the check. */
  read(): Value;
}

export interface LookupTable {
  readonly keyType: DataType;
  readonly valueType: DataType;
  /** Takes a value of `keyType`. A miss is counted and gives the table's default. */
  find(key: Value): Value;
}

/** What the checker needs of a function's definition. */
export interface ScopeFunction {
  readonly name: string;
  readonly signature: string;
  readonly volatile: boolean;
  readonly arity: { readonly fewest: number; readonly most: number };
  /** Takes a `Call`, which cannot be named here because it holds a Scope. */
  compile(call: unknown): Compiled;
}

/** What the names in an expression, a template or a query can refer to. */
export interface Scope {
  readonly schema: Schema;
  /** Whether this is the id of an upstream node, which may qualify a column. */
  isQualifier(name: string): boolean;
  /** By lower-case name, aliases included. */
  readonly functions: ReadonlyMap<string, ScopeFunction>;
  /** Every name that `variable` takes: `country`, and `read.out` for what a node publishes. */
  readonly variableNames: readonly string[];
  /**
   * Resolves the start of `$a.b.c`, given as `['a', 'b', 'c']`. `used` is how many of the parts name the variable; the
   * rest are fields of its value. Throws a Mistake without a position.
   */
  variable(path: readonly string[]): Variable & { readonly used: number };
  /** `site` tells the calls of one expression apart: it is the offset of the id. Throws a Mistake without a position. */
  lookup(id: string, site: number): LookupTable;
  /** The run's one clock, as a TIMESTAMP. Only while rows flow. */
  now(): bigint;
  /** Called for each column of `schema` that the code reads. Columns that nobody reads are not decoded. */
  useColumn(index: number): void;
  /** Has it hold for all the node's rows, wherever they are computed. Only during the check. */
  requireUniform(uniformity: Uniformity): void;
  /** Why a column is missing, where the graph knows: `node "rename" renamed it to "osmid"`. */
  explainMissing(name: string): string | undefined;
}
