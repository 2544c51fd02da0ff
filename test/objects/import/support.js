import { importOntologies } from '../../../src/objects/import/index.ts';
import { loadOntologies } from '../../../src/objects/ontology/load.ts';
import { project } from '../../support/project.js';

/** Imports the first of `files`, and proves that the drafts load. Gives their files by name, and all the remarks. */
export async function imported(files, options = {}) {
  const p = project(files);
  const output = p.at('ontologies');
  const { drafts, remarks } = await importOntologies(p.at(Object.keys(files)[0]), { output, ...options });
  const said = drafts.flatMap((draft) =>
    draft.remarks.map(({ property, text }) => `${property ?? draft.name}: ${text}`),
  );
  return {
    ontologies: await loadOntologies(output),
    files: Object.fromEntries(drafts.map(({ name, file }) => [name, JSON.parse(p.read(file))])),
    said: [...said, ...remarks].join('\n'),
  };
}
