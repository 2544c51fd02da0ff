import { createReadStream, createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { closestName } from '../../core/diagnostics/names.js';
import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { isUrl, isWebUrl, withoutQuery } from '../../core/text/urls.js';
import { archivesIn, withMemberDecoded } from '../../graph/archives.js';
import type { FileSystem } from '../../sdk/file-system/define-file-system.js';
import type { ListOptions } from '../../sdk/services/files.js';
import { namesIn, onDisk, statIfPresent } from '../../core/disk/operations.js';
import type { Setting } from '../services/service.js';
import { type FileSystems, onFile } from './file-systems.js';
import { expandGlob, isGlob, isGlobInFolder, type Tree } from './glob.js';
import { inGroups } from './in-groups.js';
import { inputFile, type LocalDisk, localInput, type VersionedFile } from './input-file.js';
import { unblockedOnAbort } from './named-pipe.js';
import { isStandardInput, labelIn, realPathOf, STANDARD } from './paths.js';
import { newInputPath } from './reading-services.js';

/** What a node sees of this run's outputs: for each real path, a way to where its bytes lie now. */
export type StagedFiles = ReadonlyMap<string, () => Promise<string>>;

/** Standard input and pipes give their bytes once, so a check must leave them to the run. */
export async function isReadOnce(file: string): Promise<boolean> {
  if (isStandardInput(file)) return true;
  const stats = isUrl(file) ? undefined : await statIfPresent(file).catch(() => undefined);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** The path with its first missing part put right, if something in that folder is close to it. */
async function closePath(file: string): Promise<string | undefined> {
  const folder = path.dirname(file);
  if (folder === file) return undefined;
  if (!(await statIfPresent(folder))) {
    const closeFolder = await closePath(folder);
    return closeFolder && path.join(closeFolder, path.basename(file));
  }
  const name = path.basename(file);
  const names = (await namesIn(folder).catch(() => [])).sort();
  const close = names.find((other) => path.parse(other).name === name) ?? closestName(name, names);
  return close && path.join(folder, close);
}

const NAMES_SHOWN = 8;

const absence = (label: string): string => (isGlob(label) ? `no file matches ${label}` : `${label} does not exist`);

/** Messages name files from the current folder, and a graph from its own, so a hint gives both where they differ. */
async function missing(file: string, label: string, { cwd, graph }: Setting): Promise<Mistake> {
  const message = absence(label);
  if (isUrl(file)) return new Mistake('missing-file', message);
  const folder = path.resolve(cwd, path.dirname(graph.file));
  const fromCurrent = path.resolve(cwd, path.relative(folder, file));
  const close = (await statIfPresent(fromCurrent)) ? fromCurrent : await closePath(file);
  if (!close) {
    const base = folder === cwd ? 'its own folder' : `its own folder, ${labelOf(folder, cwd)}`;
    const hint = `a relative path in the graph starts at ${base}, and one given for a variable at the current folder`;
    return new Mistake('missing-file', message, { hint });
  }
  const [shown, written] = [labelOf(close, cwd), path.relative(folder, close)];
  const spelling = shown === written || path.isAbsolute(shown) ? '' : ` In the graph, that is "${written}"`;
  return new Mistake('missing-file', message, { hint: `did you mean "${shown}"?${spelling}` });
}

async function missingMember(label: string, archive: VersionedFile, tree: Tree): Promise<Mistake> {
  const top = (await tree.list(withoutQuery(archive.path))).map(({ name, isFolder }) =>
    quote(isFolder ? `${name}/` : name),
  );
  const shown = top.slice(0, NAMES_SHOWN).join(', ') + (top.length > NAMES_SHOWN ? ' and more' : '');
  return new Mistake('missing-file', absence(label), { hint: `${archive.label} holds ${shown || 'nothing'}` });
}

interface FindOptions extends ListOptions {
  /** Of a web address, with its `?`. It is kept apart from the path, since it is no glob and no part of a member's name. */
  readonly query?: string;
}

/** Where a path's file is to be asked for. */
interface Place {
  readonly system: FileSystem;
  readonly url: string;
  readonly archive?: VersionedFile;
}

export interface Inputs {
  list(file: string, staged: StagedFiles, options?: ListOptions): Promise<VersionedFile[]>;
  /** The one file of exactly this name. */
  find(file: string, staged: StagedFiles, options?: FindOptions): Promise<VersionedFile | undefined>;
  tree(staged: StagedFiles, options?: FindOptions): Tree;
}

export function createInputs(setting: Setting, systems: FileSystems, stdin: NodeJS.ReadableStream | undefined): Inputs {
  const newPath = (): Promise<string> => newInputPath(setting);
  const localDisk = async (): Promise<LocalDisk> => ({ system: await systems.of(setting.cwd), newPath });
  const spools = new Map<string, Promise<VersionedFile>>();

  async function spool(file: string, label: string): Promise<VersionedFile> {
    const location = await newPath();
    const { signal } = setting;
    signal.throwIfAborted();
    const source =
      file === STANDARD ? (stdin ?? process.stdin) : unblockedOnAbort(createReadStream(file), file, signal);
    await onDisk('write', `a copy of ${label} in ${setting.home}`, () =>
      pipeline(source, createWriteStream(location), { signal }).finally(() => signal.throwIfAborted()),
    );
    return localInput(file, label, location, await localDisk());
  }

  function spooled(file: string, label: string): Promise<VersionedFile> {
    const copy = spools.get(file) ?? spool(file, label);
    spools.set(file, copy);
    return copy;
  }

  const archives = new Map<string, Promise<VersionedFile | undefined>>();

  /** In the archive in which the path lies, if it does, else in the file system of its scheme. */
  async function placeOf(file: string, staged: StagedFiles, options: FindOptions = {}): Promise<Place> {
    const { headers, query = '' } = options;
    for (const { outer, definition } of archivesIn(systems.definitions, file)) {
      const look = async (): Promise<VersionedFile | undefined> =>
        (await tree(staged, options).stat(outer))?.type === 'folder' ? undefined : find(outer, staged, options);
      const key = JSON.stringify([outer, query, headers, staged.has(outer)]);
      // Each member of a glob would ask the archive's server again.
      const looked = archives.get(key) ?? look();
      archives.set(key, looked);
      const archive = await looked;
      if (!archive) continue;
      return {
        system: await systems.open(definition, { archive: { ...archive, path: outer } }, key),
        url: file,
        archive,
      };
    }
    return { system: await systems.of(file, isUrl(file) ? headers : undefined), url: file + query };
  }

  const tree: Inputs['tree'] = (staged, options) => ({
    stat: (file) => placeOf(file, staged, options).then(({ system, url }) => system.stat(url)),
    list: async (folder) => (await placeOf(`${folder}/`, staged, options)).system.list?.(folder) ?? [],
  });

  const find: Inputs['find'] = async (file, staged, options) => {
    const label = labelIn(setting, file);
    const locate = staged.size > 0 ? staged.get(await realPathOf(file)) : undefined;
    if (locate) return localInput(file, label, await locate(), await localDisk());
    if (await isReadOnce(file)) return spooled(file, label);
    const place = await placeOf(file, staged, options);
    const stats = await place.system.stat(place.url);
    if (stats?.type === 'folder') {
      throw new Mistake('not-a-file', `${label} is a folder`, {
        hint: `to read the files in it, use a glob such as "${label.replace(/\/?$/, '/*')}"`,
      });
    }
    return stats && inputFile(file + (options?.query ?? ''), label, { ...place, stats }, await localDisk());
  };

  const list: Inputs['list'] = async (given, staged, listOptions) => {
    if (isStandardInput(given)) return [await spooled(STANDARD, 'stdin')];
    const bare = withoutQuery(given);
    const file = isWebUrl(bare) ? withMemberDecoded(systems.definitions, bare) : bare;
    const options = { ...listOptions, query: given.slice(bare.length) };
    const label = labelIn(setting, file);
    return onFile('read', label, async () => {
      const literal = await find(file, staged, options);
      if (literal) return [literal];
      const matches = isGlob(file) ? await expandGlob(tree(staged, options), file, [...staged.keys()]) : [];
      // A pipe that a glob meets is left alone, since reading it could wait for ever.
      const found = await inGroups(matches, async (match) =>
        (await isReadOnce(match)) ? undefined : find(match, staged, options),
      );
      const files = found.filter((one) => one !== undefined);
      if (files.length > 0 || (options.mayMatchNothing && (await isGlobInFolder(file)))) return files;
      const { archive } = isGlob(path.dirname(file)) ? { archive: undefined } : await placeOf(file, staged, options);
      throw archive ? await missingMember(label, archive, tree(staged, options)) : await missing(file, label, setting);
    });
  };

  return { list, find, tree };
}
