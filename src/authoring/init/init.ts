import path from 'node:path';
import { Mistake } from '../../core/diagnostics/problems.js';
import { wordsOf } from '../../core/text/name-words.js';
import { isUrl, shownUrl } from '../../core/text/urls.js';
import type { Registry } from '../../graph/registry.js';
import { draftProject } from './draft.js';
import { schemasFor, writeProject } from './project-files.js';
import { starterProject } from './starter.js';
import { surveyFile } from './survey-file.js';

export interface NewProject {
  readonly files: readonly string[];
  readonly graph: string;
  readonly ontology: string;
}

/** Makes a starter project in `folder`, or with `from`, drafts one for that file. */
export async function init(
  folder: string,
  registry: Registry,
  options: { from?: string; name?: string },
): Promise<NewProject> {
  const { from } = options;
  const nameOf = (file: string): string =>
    wordsOf(path.basename(shownUrl(file)).replace(/(\.\w+)?(\.gz)?$/, ''))
      .join('-')
      .replace(/^(?!\p{L})/u, 'data-')
      .replace(/-$/, '');
  const name = options.name ?? (from === undefined ? 'venues' : nameOf(from));
  if (!/^\p{L}[\p{L}\p{N}_-]*$/u.test(name)) {
    throw new Mistake(
      'bad-option',
      `the name "${name}" must start with a letter and hold only letters, digits, _ and -`,
    );
  }
  const ontology = name.toUpperCase();
  const { urlOf: schemaOf, files: schemas } = schemasFor(folder);
  const inputOf = (file: string): string =>
    path.isAbsolute(file) || isUrl(file)
      ? file
      : path.relative(path.join(folder, 'graphs'), path.resolve(folder, file)).replaceAll(path.sep, '/');
  const files =
    from === undefined
      ? starterProject(name, ontology, schemaOf)
      : draftProject(await surveyFile(from, folder, registry), { name, ontology, input: inputOf(from), schemaOf });
  return { files: writeProject(folder, { ...files, ...schemas }), graph: `graphs/${name}.json`, ontology };
}
