import { unescape } from 'node:querystring';
import { type Database, hostAndPathOf, IN_MEMORY } from '../../sdk/databases.js';
import { Mistake, param, type TouchContext } from '../../sdk/index.js';

export const connectionParam = param
  .url()
  .describe(
    '`sqlite:FILE`, `duckdb:FILE`, `postgres://user:password@host:5432/database`, or the same with `mysql://` or `mariadb://`.',
  );

// The text itself is never quoted, since it may hold a password.
const invalid = (message: string, hint: string): Mistake =>
  new Mistake('invalid-connection', message, { param: ['connection'], hint });

export function databaseOf(connection: string, context: TouchContext): Database {
  const [, scheme = '', isUrl, written] = /^([^:]+):(\/\/|(?=.))(.*)$/s.exec(connection) ?? [];
  const engine = context.databaseEngines.find(({ schemes }) => schemes.includes(scheme.toLowerCase()));
  if (!engine || !(engine.isFile ? written : isUrl)) {
    const forms = context.databaseEngines.map(
      ({ schemes, isFile }) => schemes[0] + (isFile ? ':FILE' : '://HOST/DATABASE'),
    );
    throw invalid(
      'the connection names no known database',
      `write ${forms.slice(0, -1).join(', ')} or ${forms.at(-1)}`,
    );
  }
  if (engine.isFile) {
    const file = isUrl ? unescape(written) : written;
    return { engine, location: file === IN_MEMORY ? file : context.resolve(file), label: file };
  }
  const label = (engine.labelOf ?? hostAndPathOf)(connection);
  if (label) return { engine, location: connection, label };
  throw invalid('the connection is not a valid URL', 'in a password, write / as %2F, ? as %3F and # as %23');
}
