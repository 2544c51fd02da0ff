// Whether what one graph writes is what another reads.
import { Problem } from '../../core/diagnostics/problems.js';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { statIfPresent } from '../../core/disk/operations.js';
import { mayBeRead } from '../../graph/check/file-sets.js';
import type { Resource } from '../../sdk/action/touches.js';
import { type Database, plainQuery, tableLabel } from '../../sdk/databases.js';
import { withSession } from '../databases/drivers.js';
import { destinationsOf, sourcesOf } from '../databases/stale-reads.js';
import { isMissing, PATIENCE } from '../databases/step.js';
import { type Tree, wouldRead } from '../files/glob.js';
import { realPathOf } from '../files/paths.js';
import type { Use } from './uses.js';

type TableResource = Extract<Resource, { kind: 'table' }>;

/** The files that are there do not matter, but the folders do: their names may look like patterns. */
const folders: Tree = {
  stat: async (file) =>
    (await statIfPresent(file).catch(() => undefined))?.isDirectory() ? { type: 'folder' } : undefined,
  list: async () => [],
};

async function readsFile(pattern: string, { node }: Use, written: string): Promise<boolean> {
  if (node.params.partitionBy !== undefined) return mayBeRead(written.split(/\{[^{}/]+\}/), pattern);
  const archives = [...pattern.matchAll(/\.zip(?=\/)/gi)].map(({ index }) => pattern.slice(0, index + '.zip'.length));
  for (const one of [pattern, ...archives]) if (await wouldRead(folders, one, written)) return true;
  return false;
}

const placeOf = async ({ engine, location, label }: Database): Promise<string> =>
  engine.isFile ? realPathOf(location) : label.replace(/^\w+/, '');

async function haveOneName(read: TableResource, written: TableResource): Promise<boolean> {
  const [schemas, names] = (['schema', 'name'] as const).map((part) =>
    [read, written].map(({ table }) => table[part]?.toLowerCase()),
  );
  // Without a schema, a name means the usual one.
  const named = schemas.filter(
    (schema) =>
      schema !== undefined &&
      !['public', 'main'].includes(schema) &&
      !read.database.label.toLowerCase().endsWith(`/${schema}`),
  );
  const isSameSchema = named.length === 0 || schemas[0] === schemas[1];
  return names[0] === names[1] && isSameSchema && (await placeOf(read.database)) === (await placeOf(written.database));
}

export class Meetings {
  private readonly tables = new Map<TableResource, Promise<string[] | undefined>>();

  constructor(private readonly signal?: AbortSignal) {}

  async meet(read: Use, write: Use): Promise<boolean> {
    const [wanted, written] = [read.resource, write.resource];
    if (wanted.kind === 'file' && written.kind === 'file') return readsFile(wanted.path, write, written.path);
    if (wanted.kind === 'table' && written.kind === 'table') return this.readsTable(wanted, written);
    // The objects of an ontology are also those of its ancestors.
    const [own, theirs] = [read.ancestry ?? [], write.ancestry ?? []];
    return own.includes(theirs[0]) || theirs.includes(own[0]);
  }

  /** The database knows its views, its triggers and other spellings of a name. Where a table is not there yet, names decide. */
  private async readsTable(read: TableResource, written: TableResource): Promise<boolean> {
    if (read.database.engine !== written.database.engine) return false;
    if (await haveOneName(read, written)) return true;
    const changed = await this.tablesBehind(written, 'write');
    return (
      changed !== undefined && ((await this.tablesBehind(read, 'read')) ?? []).some((one) => changed.includes(one))
    );
  }

  private tablesBehind(resource: TableResource, access: 'read' | 'write'): Promise<string[] | undefined> {
    const { database, table: name } = resource;
    const ask = async (): Promise<string[] | undefined> => {
      if (await isMissing(database)) return undefined;
      return withSession(database, { access: 'read', signal: this.signal, patience: PATIENCE }, async (session) => {
        if (access === 'read') {
          const table = await session.table(name).catch(() => undefined);
          return sourcesOf(
            session,
            database,
            plainQuery(`SELECT * FROM ${table?.sqlName ?? session.dialect.tableName(name)}`),
          );
        }
        const table = await session.table(name);
        return table && destinationsOf(session, database, table);
      });
    };
    // The graph's own check says why a database cannot be asked.
    const asking =
      this.tables.get(resource) ??
      ask().catch((error: unknown) => {
        if (error instanceof Problem) return undefined;
        throw error;
      });
    this.tables.set(resource, asking);
    return asking;
  }
}

/** For messages. */
export function nameOfResource(resource: Resource, cwd: string): string {
  if (resource.kind === 'file') return labelOf(resource.path, cwd);
  return resource.kind === 'table' ? tableLabel(resource) : `the objects of ${resource.ontology}`;
}
