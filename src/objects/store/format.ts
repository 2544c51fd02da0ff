import path from 'node:path';
import { sqlText, withDatabase } from '../../engine/index.js';

/**
 * The store is released: every later version must open what this one wrote. A change to these tables, to the JSON in
 * `definitions` or to the SQL type of a property takes a new number, an upgrade from this one, and a new fixture.
 */
export const FORMAT = 2;

/** Set, so that a later DuckDB does not begin to write files that this version cannot open. Format 1 had the same. */
const STORAGE_VERSION = 'v2.0.0';

export const storeFolderOf = (home: string): string => path.join(home, 'store');
export const databaseFileOf = (home: string): string => path.join(storeFolderOf(home), 'objects.duckdb');
/** Each ingested file lies here once, named by the SHA-256 of its bytes. */
export const filesFolderOf = (home: string): string => path.join(storeFolderOf(home), 'files');
export const keptFileOf = (home: string, sha256: string): string => path.join(filesFolderOf(home), sha256);

/**
 * `number` counts the runs that wrote to the store, from 1. `writes` has what is the same for all the claims of one node,
 * and `readings` the parameters with which a kept file was read.
 */
const CREATE_STORE = `
  CREATE TABLE format AS SELECT ${FORMAT} AS version;
  CREATE TABLE runs (number INTEGER, run VARCHAR, time TIMESTAMP, graph VARCHAR, undoes VARCHAR);
  CREATE TABLE definitions (number INTEGER, ontology VARCHAR, definition VARCHAR, layout VARCHAR);
  CREATE TABLE counts (number INTEGER, ontology VARCHAR, added BIGINT, changed BIGINT, unchanged BIGINT, removed BIGINT);
  CREATE TABLE files (number INTEGER, ontology VARCHAR, name VARCHAR, sha256 VARCHAR, size BIGINT, markings VARCHAR[]);
  CREATE TABLE edits (number INTEGER, editor VARCHAR, reason VARCHAR);
  CREATE TABLE writes (number INTEGER, node VARCHAR, ontology VARCHAR, source VARCHAR, mode VARCHAR, provenance VARCHAR);
  CREATE TABLE readings (number INTEGER, name VARCHAR, options VARCHAR);
  CREATE TABLE erasures (id VARCHAR, time TIMESTAMP, ontology VARCHAR, before INTEGER, versions BIGINT);
  CREATE TABLE erased_files (number INTEGER, name VARCHAR, state VARCHAR)`;

/** An empty store. */
export const createDatabase = (file: string): Promise<unknown> =>
  withDatabase(':memory:', {}, (database) =>
    database.run(`
      ATTACH ${sqlText(file)} AS fresh (TYPE duckdb, STORAGE_VERSION '${STORAGE_VERSION}'); USE fresh;
      BEGIN; ${CREATE_STORE}; COMMIT; CHECKPOINT`),
  );

/**
 * Each ontology has a table with these columns, and two for each property that it ever had. A row is a version of an
 * object, a source's claim on it, or both, so that an object of one source is stored once.
 *
 * As a version, it holds from the run `since` up to the run `until`, which is NULL while it is the latest, and is `since`
 * in a row that is only a claim. A removal is a version with nothing but the key and the marking.
 *
 * As a claim, it has a `source`, and stands until the run `withdrawn`. The run `written` brought it, from `file`, `line`
 * and `trail` through `node`; that is `since` unless a rollback restored it. All edits of an object are one claim.
 */
export const VERSION_COLUMNS = `since INTEGER, until INTEGER, removed BOOLEAN, marking VARCHAR, file VARCHAR, line BIGINT,
  source VARCHAR, withdrawn INTEGER, written INTEGER, node VARCHAR, trail VARCHAR`;

/**
 * The second column of a property. Where a claim has kept the value of an earlier one, it is the `written` of that one.
 * Among the edits it is the run that set the value, and NULL for a property that is not edited.
 */
export const fromColumn = (column: string): string => `${column}_from`;
