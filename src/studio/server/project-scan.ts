import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { digestOf } from '../../core/disk/digests.js';
import { reportsFolderOf } from '../../runtime/run-log.js';
import { databaseFileOf } from '../../objects/store/format.js';
import type { Project } from '../protocol.js';
import { projectPathOf, isCodeName, isJsonName, isSkippedName } from './project-files.js';
import type { StudioOptions } from './settings.js';

// Nearest first, so a studio started in a huge folder still finds the graphs at its top.
const MOST_FILES = 5000;
const MOST_FOLDERS = 1000;
const MOST_GRAPH_BYTES = 4 * 1024 * 1024;

const moduleName = /\.[cm]?[jt]s$/i;
const dataName =
  /\.(csv|tsv|txt|jsonc?|jsonl|ndjson|geojsonl?|xml|fwf|prn|xls[xm]|parquet|gz|zip|db|sqlite3?|duckdb)$/i;

interface Found {
  readonly file: string;
  readonly stamp: string;
  readonly size: number;
}

const statOf = (file: string): Promise<Stats | undefined> => fs.stat(file).catch(() => undefined);

const stampOf = (stats?: Stats): string => (stats ? `${stats.ino}-${stats.size}-${stats.ctimeMs}` : '');

const jointStamp = (files: readonly Found[]): string => digestOf(JSON.stringify(files));

async function filesOf({ folder, home }: StudioOptions): Promise<Found[]> {
  const folders = [''];
  const files: string[] = [];
  for (const current of folders) {
    const entries = await fs.readdir(path.join(folder, current), { withFileTypes: true }).catch(() => []);
    for (const entry of entries.filter(({ name }) => !isSkippedName(name))) {
      const file = path.posix.join(current, entry.name);
      if (!entry.isDirectory()) {
        if (files.length < MOST_FILES && (dataName.test(file) || moduleName.test(file) || isCodeName(file)))
          files.push(file);
      } else if (folders.length < MOST_FOLDERS && path.join(folder, file) !== home) folders.push(file);
    }
  }
  const found = await Promise.all(
    files.sort().map(async (file) => [file, await statOf(path.join(folder, file))] as const),
  );
  return found.flatMap(([file, stats]) => (stats?.isFile() ? { file, stamp: stampOf(stats), size: stats.size } : []));
}

type Kind = { readonly is: 'graph' } | { readonly is: 'ontology'; readonly name: string };

/** By its look and not by parsing, so that a file stays listed while it has a mistake, even in the key `nodes`. */
function kindOfText(file: string, text: string): Kind | undefined {
  const has = (key: string, value = ''): boolean => new RegExp(`"${key}"\\s*:\\s*${value}`).test(text);
  const folder = path.posix.basename(path.posix.dirname(file));
  if (/^\s*\[/.test(text)) return undefined;
  const hasNodes = has('action') && (has('nodes', '\\[') || (has('id') && (has('params') || has('from'))));
  if (hasNodes || has('nodes', '\\[\\s*\\]') || text.includes('graph.schema.json')) return { is: 'graph' };
  const isTyped =
    has('name') && has('properties') && (has('key') || has('extends')) && !has('type', '"(object|Feature)');
  if (folder === 'ontologies' || isTyped || text.includes('ontology.schema.json')) {
    return { is: 'ontology', name: /"name"\s*:\s*"([^"]+)"/.exec(text)?.[1] ?? path.posix.parse(file).name };
  }
  return folder === 'graphs' && has('action') ? { is: 'graph' } : undefined;
}

async function kindOf(folder: string, { file, size }: Found): Promise<Kind | undefined> {
  if (!isJsonName(file) || /\.(test|schema)\.jsonc?$/i.test(file) || size > MOST_GRAPH_BYTES) return undefined;
  try {
    return kindOfText(file, await fs.readFile(projectPathOf(folder, file), 'utf8'));
  } catch {
    return undefined;
  }
}

/** Gives the function that looks at the project. A JSON file is read again only once it has changed. */
export function projectScanner(options: StudioOptions): () => Promise<Project> {
  const { folder, home, clearance = [], variables = {}, tiles } = options;
  const judged = new Map<string, { stamp: string; kind?: Kind }>();
  return async () => {
    const files = await filesOf(options);
    for (const found of files) {
      const last = judged.get(found.file);
      if (last?.stamp === found.stamp) continue;
      judged.set(found.file, { stamp: found.stamp, kind: (await kindOf(folder, found)) ?? last?.kind });
    }
    const kinds = files.map(({ file }) => ({ file, kind: judged.get(file)?.kind }));
    return {
      name: path.basename(folder),
      graphs: kinds.flatMap(({ file, kind }) => (kind?.is === 'graph' ? { file } : [])),
      ontologies: kinds.flatMap(({ file, kind }) => (kind?.is === 'ontology' ? { file, name: kind.name } : [])),
      dataFiles: files.map(({ file }) => file),
      stamps: {
        modules: jointStamp(files.filter(({ file }) => moduleName.test(file))),
        data: jointStamp(files),
        store: stampOf(await statOf(databaseFileOf(home))),
        runs: stampOf(await statOf(reportsFolderOf(home))),
      },
      clearance,
      givenVariables: Object.keys(variables),
      tiles,
    };
  };
}
