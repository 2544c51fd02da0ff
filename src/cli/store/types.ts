import { Mistake } from '../../core/diagnostics/problems.js';
import { typeScriptOf } from '../../objects/export/typescript.js';
import { readStore } from '../../objects/read/index.js';
import { deliver, type StoreFlags } from './output.js';

export async function types(flags: StoreFlags): Promise<void> {
  const { ontologies } = await readStore(flags.home, async ({ catalog }) => catalog, flags.signal);
  if (ontologies.length > 0) return deliver([typeScriptOf(ontologies)], flags);
  throw new Mistake('unknown-ontology', `nothing is stored in ${flags.home} yet`, {
    hint: 'run a graph that writes objects, or name another home folder with --home',
  });
}
