// Many claims are worked out in lots, each with all that concerns its objects. Joins that spill take several times as
// long, and DuckDB runs out of memory where it has several of them over wide rows.
import fs from 'node:fs/promises';
import { columnsSql, type Hierarchy, rowsSql, sameKeySql, unionSql } from '../../store/hierarchy.js';
import type { Saved, Session } from '../../store/session.js';
import { GROUP_ROWS } from '../stage/parquet-file.js';

export interface Lot {
  /** Of each set, by its index, the claims that are in this lot. */
  readonly parts: ReadonlyMap<number, string>;
  /** The standing claims and the latest versions that the store has of their objects. */
  readonly context: string;
  /** Those of the standing claims. */
  readonly sources: readonly string[];
}

export interface LotLimits {
  /** Each so many cost a pass over the store's keys. */
  readonly claims: number;
  readonly bytes: number;
}

const LIMITS: LotLimits = { claims: 4 * GROUP_ROWS, bytes: 128 * 1024 * 1024 };

/** What DuckDB takes for a value, beside its bytes. */
const CELL_BYTES = 16;

const IS_STANDING = 'source IS NOT NULL AND withdrawn IS NULL';

const upTo = (length: number): number[] => Array.from({ length }, (_, at) => at);

/** Some rows of a file. `share` says how many. */
interface Portion {
  readonly saved: Saved;
  readonly sql: string;
  readonly share: number;
}

const whole = (saved: Saved): Portion => ({ saved, sql: saved.sql, share: 1 });

async function bytesOf({ properties }: Hierarchy, { saved, share }: Portion): Promise<number> {
  return share * ((await fs.stat(saved.file)).size + saved.rows * properties.length * CELL_BYTES);
}

/**
 * The rows whose keys hash to `at`, of `count`. Another `salt` divides them anew. DuckDB's own hash of the key would put
 * all that are left in one stretch of a join's table.
 */
const hashedSql = ({ key }: Hierarchy, sql: string, salt: number, at: number, count: number): string =>
  count === 1 ? sql : `(FROM ${sql} WHERE hash(xor(hash(${columnsSql(key)}), ${salt}::UBIGINT)) % ${count} = ${at})`;

/** One source has no key twice, so its claims can stay in their order, which the store packs best. */
function* inOrder(sets: readonly Saved[], most: number): Generator<Map<number, Portion>> {
  for (const [part, saved] of sets.entries()) {
    for (let first = 0; first < saved.rows; first += most) {
      const sql = `(FROM ${saved.sql} WHERE file_row_number >= ${first} AND file_row_number < ${first + most})`;
      yield new Map([[part, { saved, sql, share: Math.min(most, saved.rows - first) / saved.rows }]]);
    }
  }
}

async function* byKey(
  session: Session,
  hierarchy: Hierarchy,
  sets: readonly Saved[],
  count: number,
): AsyncGenerator<Map<number, Portion>> {
  for (const at of upTo(count)) {
    const portions = new Map<number, Portion>();
    for (const [part, { sql }] of sets.entries()) {
      portions.set(part, whole(await session.save(`FROM ${hashedSql(hierarchy, sql, 1, at, count)}`)));
    }
    yield portions;
  }
}

function contextOf(session: Session, hierarchy: Hierarchy, claims: readonly Portion[]): Promise<Saved> {
  const keys = unionSql(claims.map(({ sql }) => `SELECT ${columnsSql(hierarchy.key)} FROM ${sql}`));
  const live = `(FROM ${rowsSql(hierarchy)} WHERE until IS NULL OR ${IS_STANDING})`;
  return session.save(`SELECT * EXCLUDE (file, line, node, trail) FROM ${live} live
    SEMI JOIN ${keys} touched ON ${sameKeySql(hierarchy, 'live', 'touched')}`);
}

/** `sets` are all the claims that a run changes in the hierarchy. */
export async function lotsOf(
  session: Session,
  hierarchy: Hierarchy,
  sets: readonly Saved[],
  isOneSource: boolean,
  limits = LIMITS,
): Promise<Lot[]> {
  const passes = Math.ceil(sets.reduce((sum, { rows }) => sum + rows, 0) / limits.claims);
  const many = isOneSource ? inOrder(sets, limits.claims) : byKey(session, hierarchy, sets, passes);
  const lots: Lot[] = [];
  for await (const portions of passes > 1 ? many : [new Map(sets.map(whole).entries())]) {
    const context = await contextOf(session, hierarchy, [...portions.values()]);
    const found = await session.database.rows(
      `SELECT DISTINCT source FROM ${context.sql} WHERE ${IS_STANDING} ORDER BY 1`,
    );
    // A stored row may be held as a claim and as a version. The claims of several sources are joined and sorted too.
    let bytes = 2 * (await bytesOf(hierarchy, whole(context)));
    for (const portion of portions.values()) bytes += (isOneSource ? 1 : 4) * (await bytesOf(hierarchy, portion));
    const count = Math.ceil(bytes / limits.bytes);
    for (const at of upTo(count)) {
      const some = (sql: string): string => hashedSql(hierarchy, sql, 2, at, count);
      const parts = new Map([...portions].map(([part, { sql }]) => [part, some(sql)]));
      lots.push({ parts, context: some(context.sql), sources: found.flat() as string[] });
    }
  }
  return lots;
}
