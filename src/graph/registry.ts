import { closestName } from '../core/diagnostics/names.js';
import { Mistake, type ProblemDetails } from '../core/diagnostics/problems.js';
import { schemeOf } from '../core/text/urls.js';
import type { FunctionDefinition } from '../language/functions/define-function.js';
import type { ActionDefinition } from '../sdk/action/define-action.js';
import type { CommitPartDefinition } from '../sdk/commit/define-commit-part.js';
import type { DatabaseDefinition } from '../sdk/database/define-database.js';
import type { FileSystemDefinition } from '../sdk/file-system/define-file-system.js';
import type { FormatDefinition } from '../sdk/format/define-format.js';
import { actionsCalled } from './action-words.js';

export interface Registry {
  readonly actions: readonly ActionDefinition[];
  readonly functions: ReadonlyMap<string, FunctionDefinition>;
  /** Their readers and writers are among the actions. */
  readonly formats: readonly FormatDefinition[];
  readonly databases: readonly DatabaseDefinition[];
  readonly fileSystems: readonly FileSystemDefinition[];
  readonly commitParts: readonly CommitPartDefinition[];
  /** The plugin module of each commit part and file system by its name, and of each database by its schemes. */
  readonly connectorPlugins: readonly { readonly name: string; readonly url: string }[];
  /** The registry before the first plugin was added. */
  readonly withoutPlugins?: Registry;
}

/** The file system of a path's scheme, or the local one. A message shows only the scheme: the rest may hold a password. */
export function fileSystemOf(
  fileSystems: Registry['fileSystems'],
  path: string,
  { access, ...details }: ProblemDetails & { readonly access?: 'read' | 'write' } = {},
): FileSystemDefinition {
  const scheme = schemeOf(path);
  const found = fileSystems.find(({ name, schemes }) => (scheme ? schemes.includes(scheme) : name === 'local'));
  if (found && (!scheme || found.canWrite || access !== 'write')) return found;
  const refused = found ? 'can be read, but not written' : 'cannot be read or written here';
  const usable = fileSystems.filter(({ canWrite }) => canWrite || access !== 'write').flatMap(({ schemes }) => schemes);
  throw new Mistake(found ? 'read-only' : 'unknown-scheme', `a path that starts with ${scheme}:// ${refused}`, {
    ...details,
    hint: `give the path of a file on this machine, or one that starts with ${usable.map((one) => `${one}://`).join(' or ')}`,
  });
}

const fold = (name: string): string => name.toLowerCase().replaceAll('-', '');

/** Action names match ignoring case and hyphens. */
export const findAction = ({ actions }: Registry, name: string): ActionDefinition | undefined =>
  actions.find((action) => fold(action.name) === fold(name));

export function actionHint({ actions }: Registry, unknown: string): string {
  const names = actions.map(({ name }) => name);
  const meant = actionsCalled(unknown).find((name) => names.includes(name)) ?? closestName(unknown, names);
  return meant ? `did you mean "${meant}"?` : '`finishline actions` lists them';
}

/** The counts beside `in`, `out` and `rejected`. */
export const countsOf = (action: ActionDefinition): string[] => Object.keys({ ...action.ports, ...action.counts });
