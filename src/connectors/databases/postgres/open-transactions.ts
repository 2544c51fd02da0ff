// A transaction draws its ids and times while it works, and its rows appear only when it commits.
import type pg from 'pg';
import type { CursorColumn, OpenTransaction, Query } from '../../../sdk/databases.js';
import { askOf, fieldsOf } from './query.js';

// Any user sees all locks. This session holds one on each table of the query, since it has planned that.
const WRITERS = `WITH locks AS (SELECT * FROM pg_locks WHERE locktype = 'relation'),
  own AS (SELECT relation, database FROM locks WHERE pid = pg_backend_pid())
  SELECT DISTINCT virtualtransaction, NULL FROM locks
  WHERE mode = 'RowExclusiveLock' AND database IN (SELECT database FROM own) AND (
    relation IN (SELECT relation FROM own)
    OR relation IN (SELECT objid FROM pg_depend JOIN own ON refobjid = relation WHERE classid = 'pg_class'::regclass)
  ) AND pid IS DISTINCT FROM pg_backend_pid()
  AND NOT EXISTS (SELECT FROM pg_stat_activity one WHERE one.pid = locks.pid AND usesysid IS NULL)`;

// now() is the start of a transaction, however much later it writes. That of another user's may be hidden, and so NULL.
const STARTED = `SELECT virtualtransaction, xact_start::timestamp::text FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE virtualxid = virtualtransaction AND datname = current_database() AND usesysid IS NOT NULL AND pid <> pg_backend_pid()`;

// A standby knows only that the primary has transactions that write, and not what they write to.
const ON_PRIMARY = `SELECT id::text, NULL FROM txid_current_snapshot() seen,
    generate_series(txid_snapshot_xmin(seen), txid_snapshot_xmax(seen) - 1) id
  WHERE pg_is_in_recovery() AND txid_status(id) = 'in progress'`;

export async function openTransactions(
  client: pg.Client,
  query: Query,
  { kind }: CursorColumn,
): Promise<OpenTransaction[]> {
  await fieldsOf(client, query);
  const found: (string | null)[][] = [];
  for (const sql of [WRITERS, ON_PRIMARY, ...(kind === 'time' ? [STARTED] : [])]) {
    found.push(...(await askOf(client)(sql, [])));
  }
  return found.map(([id, since]) => ({ id: id as string, since: since ?? undefined }));
}
