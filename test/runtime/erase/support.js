import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { builtins } from '../../../src/builtins.ts';
import { withDatabase } from '../../../src/engine/index.ts';
import { listFiles } from '../../../src/objects/read/files.ts';
import { keptFileOf } from '../../../src/objects/store/format.ts';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { forget } from '../../../src/runtime/erase/forget.ts';
import { prune } from '../../../src/runtime/erase/prune.ts';
import { connectorLoader } from '../../../src/runtime/services/connectors.ts';
import { ontology, storeProject } from '../../objects/support.js';

export const person = ontology('PERSON', 'id', { id: 'STRING', name: 'STRING', age: 'INT' });

/** All the rows of all the tables, since compression hides text from a search of the bytes. */
const tablesOf = (file) =>
  withDatabase(':memory:', {}, async (database) => {
    await database.run(`ATTACH '${file}' AS store (READ_ONLY)`);
    const rows = [];
    for (const [table] of await database.rows('SELECT table_name FROM duckdb_tables()')) {
      rows.push(...(await database.rows(`SELECT to_json(one)::VARCHAR FROM store.${table} one`)));
    }
    return rows.join('\n');
  });

/** The files of a home that hold the text, in any form. */
export async function tracesIn(home, text) {
  const found = [];
  for (const name of fs.readdirSync(home, { recursive: true }).sort()) {
    const file = path.join(home, name);
    if (!fs.statSync(file).isFile()) continue;
    const bytes = fs.readFileSync(file);
    const forms = [
      bytes,
      bytes.toString('hex', 0, 3) === '1f8b08' && gunzipSync(bytes),
      name.endsWith('objects.duckdb') && (await tablesOf(file)),
    ];
    if (forms.some((form) => form && form.toString('latin1').replaceAll('\0', '').includes(text))) found.push(name);
  }
  return found;
}

export function erasingProject(...ontologies) {
  const p = storeProject(...ontologies);
  const request = { home: p.home, clearance: [], registry: builtins(), load: connectorLoader(builtins()) };
  const files = () => readStore(p.home, (session) => listFiles(session, []));
  return {
    ...p,
    files,
    forget: (name, key, options) => forget(name, [key].flat(), { ...request, ...options }),
    prune: (run, options) => prune(run, { ...request, ...options }),
    traces: (text) => tracesIn(p.home, text),
    kept: async () => (await files()).map(({ sha256 }) => sha256 && fs.readFileSync(keptFileOf(p.home, sha256))),
  };
}
