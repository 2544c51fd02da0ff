import { unescape } from 'node:querystring';
import { type Database, IN_MEMORY } from '../../plugin/databases.js';
import { type CheckContext, Mistake, param } from '../../plugin/index.js';

export const connectionParam = param
  .url()
  .describe('`sqlite:FILE`, `duckdb:FILE` or `postgres://user:password@host:5432/database`.');

// The text itself is never quoted, since it may hold a password.
const invalid = (message: string, hint: string): Mistake =>
  new Mistake('invalid-connection', message, { param: ['connection'], hint });

function postgresAt(location: string): Database {
  // With no host after the user, the server is a socket that the query names.
  const url = URL.parse(location.replace('@/', '@localhost/'));
  if (!url || url.hash !== '' || url.pathname.includes('@') || (url.username === '' && /^[^=]*@/.test(url.search))) {
    throw invalid('the connection is not a valid URL', 'in a password, write / as %2F, ? as %3F and # as %23');
  }
  return { engine: 'postgres', location, label: `postgres://${url.host}${url.pathname}` };
}

export function databaseOf(connection: string, context: CheckContext): Database {
  if (/^postgres(?:ql)?:\/\//i.test(connection)) return postgresAt(connection);
  const [, engine, isUrl, written] = /^(sqlite|duckdb):(\/\/)?(.+)$/is.exec(connection) ?? [];
  if (!engine) {
    throw invalid(
      'the connection names no known database',
      'write sqlite:FILE, duckdb:FILE or postgres://HOST/DATABASE',
    );
  }
  const file = isUrl ? unescape(written) : written;
  const location = file === IN_MEMORY ? file : context.resolve(file);
  return { engine: engine.toLowerCase() as 'sqlite' | 'duckdb', location, label: file };
}
