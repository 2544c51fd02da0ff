// Synchronous, so that no other request comes between comparing a file's version and replacing it.
import fs from 'node:fs';
import path from 'node:path';
import { schemasFor } from '../../authoring/init/project-files.js';
import { errorCode, Mistake } from '../../core/diagnostics/problems.js';
import { digestOf } from '../../core/disk/digests.js';
import { readSourceFile } from '../../graph/load/source-file.js';
import { diskFailure, STAGING_PREFIX } from '../../core/disk/operations.js';
import type { SavedFile } from '../protocol.js';

const BYTE_ORDER_MARK = '\uFEFF';

export const isSkippedName = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

export const isJsonName = (name: string): boolean => /\.jsonc?$/i.test(name);

/** A template or a query. */
export const isCodeName = (name: string): boolean => /\.(njk|nunjucks|j2|jinja2?|vm|vtl|te?mpl|tpl|d?sql)$/i.test(name);

/** Which files a call may open. By default, those that the page edits as text. */
type Names = (name: string) => boolean;

const isTextName: Names = (name) => isJsonName(name) || isCodeName(name);

/** Links are followed as far as the path exists. */
function realPathOf(file: string): string {
  const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  return exists ? fs.realpathSync(file) : path.join(realPathOf(path.dirname(file)), path.basename(file));
}

/** Where a file really lies. `folder` is a real path. Refuses all but the project's own files of those names. */
export function projectPathOf(folder: string, file: string, isNamed = isTextName): string {
  const isOwn = (target: string): boolean => {
    const relative = path.relative(folder, target);
    return isNamed(relative) && !path.isAbsolute(relative) && !relative.split(path.sep).some(isSkippedName);
  };
  const named = path.resolve(folder, file);
  const real = isOwn(named) ? realPathOf(named) : undefined;
  if (real !== undefined && isOwn(real)) return real;
  throw new Mistake('outside-project', `${file} is not a file of this project that the studio may open`, {
    hint: 'within its folder, it opens .json, .njk, .vm, .sql and .dsql files, and decisions in .csv',
  });
}

export function readProjectFile(folder: string, file: string, isNamed?: Names): SavedFile {
  const { text } = readSourceFile(projectPathOf(folder, file, isNamed), folder);
  return { text, version: digestOf(text) };
}

function createFile(target: string, file: string, text: string): SavedFile {
  try {
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text, { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw new Mistake('file-exists', `${file} exists already`);
    throw diskFailure('write', file, error);
  }
  return { text, version: digestOf(text) };
}

/** Replaces the file in one step, unless it is no longer the `version` that was edited. Without one, the file is new. */
export function saveProjectFile(
  folder: string,
  file: string,
  { text, version }: { text: string; version?: string },
  isNamed?: Names,
): SavedFile {
  const target = projectPathOf(folder, file, isNamed);
  if (version === undefined) return createFile(target, file, text);
  if (!fs.existsSync(target)) throw new Mistake('missing-file', `${file} has been moved or removed`);
  const draft = path.join(path.dirname(target), `${STAGING_PREFIX}studio-${process.pid}`);
  try {
    fs.accessSync(target, fs.constants.W_OK);
    const mark = fs.readFileSync(target, 'utf8').startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    fs.writeFileSync(draft, mark + text, { flag: 'wx', flush: true });
    fs.chmodSync(draft, fs.statSync(target).mode);
    if (readProjectFile(folder, file, isNamed).version !== version) {
      throw new Mistake('changed-on-disk', `${file} has changed on disk since it was opened`);
    }
    fs.renameSync(draft, target);
  } catch (error) {
    throw error instanceof Mistake ? error : diskFailure('write', file, error);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return { text, version: digestOf(text) };
}

function emptyGraph(folder: string, name: string): string {
  const schema = schemasFor(folder).urlOf('graph');
  const hasSchema = fs.existsSync(path.join(folder, 'graphs', schema));
  return `${JSON.stringify({ $schema: hasSchema ? schema : undefined, name, nodes: [] }, null, 2)}\n`;
}

/** A new graph in `graphs`, or a copy in the folder of the file `beside`, whose relative paths then still hold. */
export function createGraph(folder: string, name: string, copy?: { text: string; beside: string }): string {
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_-]*$/u.test(name)) {
    throw new Mistake('bad-name', 'a name is letters, digits, _ and -');
  }
  const file = path.posix.join(
    copy ? path.posix.dirname(copy.beside) : 'graphs',
    name + (copy ? path.extname(copy.beside) : '.json'),
  );
  saveProjectFile(folder, file, { text: copy?.text ?? emptyGraph(folder, name) });
  return file;
}
