import { whyOf } from '../../../src/objects/read/why.ts';
import { readStore } from '../../../src/objects/store/workspace.ts';
import { ontology, storeProject } from '../support.js';

export const node = (id, action, from, params = {}, after = undefined) => ({ id, action, from, params, after });
export const read = (id, params = {}) => node(id, 'readCSV', undefined, { path: `${id}.csv`, ...params });
export const save = (from, params = {}) =>
  node('save', 'writeObjects', from, { ontology: 'THING', otherColumns: 'ignore', ...params });

export const linesOf = ({ origins }) => origins.map(({ file, line }) => `${file}:${line}`).sort();

/** A project with these files and the ontology THING, whose key is `id` and whose other properties are `a`, `b` and `c`. */
export function whyProject(files = {}, properties = {}) {
  const p = storeProject(
    ontology('THING', 'id', { id: 'STRING', a: 'STRING', b: 'STRING', c: 'STRING', ...properties }),
  );
  for (const [name, content] of Object.entries(files)) p.write(name, content);
  const why = (key, property, clearance = []) =>
    readStore(p.home, (session) => whyOf(session, 'THING', [key], property, clearance));
  const claim = async (...asked) => (await why(...asked)).claims[0];
  return { ...p, why, claim, linesBehind: async (...asked) => linesOf(await claim(...asked)) };
}
