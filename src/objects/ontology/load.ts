import fs from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { type JsoncDocument, parseJsonc, placeIn } from '../../core/json/jsonc.js';
import { messageOf, Mistake } from '../../core/diagnostics/problems.js';
import { decodeText } from '../../core/text/decode.js';
import { declarationOf } from './declaration.js';
import type { Declaration, Ontologies } from './ontology.js';
import { DeclarationMistake, resolveOntologies } from './resolve.js';

const isOntologyFile = (name: string): boolean => /^[^.].*(?<!\.schema)\.jsonc?$/i.test(name);

function unreadable(file: string): (error: unknown) => never {
  return (error) => {
    throw new Mistake('bad-ontology', `cannot read the ontologies in ${file}: ${messageOf(error)}`);
  };
}

const placed = ({ code, message, details }: Mistake, document: JsoncDocument): Mistake =>
  new Mistake(code, message, { hint: details.hint, ...placeIn(document, document.tree, details) });

/** An editor's text, which stands in for its file. */
interface Unsaved {
  readonly file: string;
  readonly text: string;
}

async function readDocument(file: string, unsaved?: Unsaved): Promise<JsoncDocument> {
  const label = labelOf(file, '.');
  if (unsaved?.file === file) return parseJsonc({ label, text: unsaved.text });
  const bytes = await fs.readFile(file).catch(unreadable(label));
  let text = '';
  for await (const piece of decodeText({ label, open: () => Readable.from([bytes]) })) text += piece;
  return parseJsonc({ label, text });
}

interface DeclaredFile {
  readonly file: string;
  readonly document: JsoncDocument;
  readonly declaration: Declaration;
}

/** Each file by itself: they may not fit together. */
export async function readDeclarations(folder: string, unsaved?: Unsaved): Promise<DeclaredFile[]> {
  const names = await fs.readdir(folder).catch(unreadable(folder));
  const files = new Map<string, DeclaredFile>();
  for (const name of names.filter(isOntologyFile).sort()) {
    const file = path.join(folder, name);
    const document = await readDocument(file, unsaved);
    try {
      const declaration = declarationOf(document);
      const earlier = files.get(declaration.name)?.document;
      if (earlier) {
        throw new Mistake('bad-ontology', `${earlier.label} already defines ${declaration.name}`, { param: ['name'] });
      }
      files.set(declaration.name, { file, document, declaration });
    } catch (error) {
      throw error instanceof Mistake ? placed(error, document) : error;
    }
  }
  return [...files.values()];
}

/** Every JSON file directly in the folder defines one ontology. Throws a Mistake with its position. */
export async function loadOntologies(folder: string | undefined, unsaved?: Unsaved): Promise<Ontologies> {
  if (folder === undefined) return [];
  const files = await readDeclarations(folder, unsaved);
  try {
    return resolveOntologies(files.map(({ declaration }) => declaration));
  } catch (error) {
    const document =
      error instanceof DeclarationMistake && files.find((each) => each.declaration.name === error.ontology)?.document;
    throw document ? placed(error, document) : error;
  }
}
