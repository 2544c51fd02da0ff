import fs from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Mistake } from '../../core/diagnostics/problems.js';
import { namesIn, onDisk, statIfPresent } from '../../core/disk/operations.js';
import { readDeclarations } from '../ontology/load.js';
import type { Declaration } from '../ontology/ontology.js';
import { DeclarationMistake, resolveOntologies } from '../ontology/resolve.js';
import { type Choice, chooseClasses, nameOf } from './choose.js';
import { type Draft, draftOntologies, type DraftOptions } from './draft.js';
import { declarationIn } from './file-text.js';
import { readSource } from './read-source.js';

export interface ImportOptions extends Choice, DraftOptions {
  /** The folder of ontologies. */
  readonly output: string;
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export interface PlacedDraft extends Draft {
  readonly file: string;
  /** `same` where the folder has that very definition, whose file then stays as it is. */
  readonly state: 'new' | 'same' | 'replaced';
}

export interface Imported {
  readonly drafts: readonly PlacedDraft[];
  /** About the file as a whole. */
  readonly remarks: readonly string[];
}

const plain = (declaration: Declaration): unknown =>
  JSON.parse(JSON.stringify(declaration, (_, value: unknown) => (value === false ? undefined : value)));

/** Finds each draft its file, and makes sure that the folder will load with them. */
async function place(drafts: readonly Draft[], folder: string): Promise<PlacedDraft[]> {
  const existing = (await statIfPresent(folder)) ? await readDeclarations(folder) : [];
  const names = await namesIn(folder);
  const byFile = new Map(existing.map(({ file, declaration }) => [file, declaration]));
  const placed = drafts.map((draft): PlacedDraft => {
    const declaration = declarationIn(draft.name, draft.text);
    const earlier = existing.find((each) => each.declaration.name.toLowerCase() === draft.name.toLowerCase());
    // The folder's "x.schema.json" would not be read as an ontology.
    const stem = draft.name.toLowerCase().replace(/\.(?=schema$)/, '-');
    let name = `${stem}.json`;
    for (let number = 2; names.some((taken) => taken.toLowerCase() === name); number++) name = `${stem}-${number}.json`;
    names.push(name);
    const file = earlier?.file ?? path.join(folder, name);
    byFile.set(file, declaration);
    const isSame = earlier && isDeepStrictEqual(plain(earlier.declaration), plain(declaration));
    return { ...draft, file, state: isSame ? 'same' : earlier ? 'replaced' : 'new' };
  });
  try {
    resolveOntologies([...byFile.values()]);
  } catch (error) {
    if (!(error instanceof DeclarationMistake)) throw error;
    const hint = error.details.param?.[0] === 'key' ? `give --key ${error.ontology}=PROPERTY` : error.details.hint;
    throw new Mistake(error.code, `with these drafts, ${error.ontology} would not load: ${error.message}`, { hint });
  }
  return placed;
}

/** Drafts ontology files from JSON Schema, SHACL, RDFS or OWL. Nothing is written unless all of them can be. */
export async function importOntologies(file: string, options: ImportOptions): Promise<Imported> {
  const source = await readSource(file);
  const classes = chooseClasses(file, source, options);
  const drafts = await place(draftOntologies(source, classes, options), options.output);
  const replaced = drafts.filter(({ state }) => state === 'replaced');
  if (replaced.length > 0 && !options.force && !options.dryRun) {
    const message = replaced.map((draft) => `${draft.file} already defines ${draft.name} otherwise`).join('; ');
    throw new Mistake('usage', message, { hint: 'replace it with --force, or name another folder with --output' });
  }
  for (const draft of options.dryRun ? [] : drafts.filter(({ state }) => state !== 'same')) {
    await onDisk('write', draft.file, async () => {
      await fs.mkdir(options.output, { recursive: true });
      await fs.writeFile(draft.file, draft.text, { flag: draft.state === 'new' ? 'wx' : 'w' });
    });
  }
  const others = source.classes.filter((each) => !classes.includes(each)).map(nameOf);
  const listed = others.length > 10 ? `${others.length} other classes` : others.join(', ');
  const unchosen = others.length > 0 ? [`no file for ${listed}: --class chooses`] : [];
  return { drafts, remarks: [...source.remarks, ...unchosen] };
}
