import path from 'node:path';
import { isUrl } from '../../core/text/urls.js';
import { fileSystemOf } from '../../graph/registry.js';
import type { Files, InputFile, NodeState, OutputFile } from '../../sdk/services/files.js';
import type { HttpOptions } from '../http/options.js';
import type { CommitStep, NodeView, Service, Setting } from '../services/service.js';
import { FileSystems, onFile } from './file-systems.js';
import { expandGlob, wouldRead } from './glob.js';
import { createInputs, type StagedFiles } from './inputs.js';
import { refuseLinesHeldAlready } from './lost-state.js';
import { createOutputs } from './outputs.js';
import { STANDARD } from './paths.js';
import { readingServices } from './reading-services.js';
import { Reads } from './reads.js';
import { createStaging } from './staging.js';
import { States } from './state.js';
import { appendsIn, contentOf, groupByTarget, stepFor, validateTarget, type Part } from './targets.js';
import { blocksOf, remoteVersionOf, stageUpload, uploadPart } from './uploads.js';

export { isReadOnce } from './inputs.js';

export interface NodeFiles extends Files {
  readonly state: NodeState;
  /** When the node has ended, well or not. */
  refuseChangedInputs(): Promise<void>;
  /** When the node has succeeded. `keep` is a published stream, which stays open until the finish line. */
  closeOutputs(keep?: OutputFile): Promise<void>;
}

export interface StagedOutput {
  readonly path: string;
  readonly node: string;
  /** Where its bytes lie until the commit. After a test's finish line, an append is there as if to an empty file. */
  readonly location: string;
}

export interface FileService extends Service<NodeFiles> {
  /** The files that the run writes, and outside mode `run` also what it would have sent to `-`. */
  outputs(): readonly StagedOutput[];
  /** What a node has read from outside the run. */
  filesRead(node: string): readonly InputFile[];
  /** Whether the node looked for its state, and the home had none, not even one that was reset. */
  lacksState(node: string): boolean;
  /** Whether reading the path or glob would take in `file`, once that is written. */
  wouldRead(pattern: string, file: string): Promise<boolean>;
  anyExists(pattern: string): Promise<boolean>;
}

export interface FileOptions {
  readonly stdin?: NodeJS.ReadableStream;
  readonly stdout?: NodeJS.WritableStream;
}

/** Locks are written to the journal, and a URL may hold a password. */
const lockOf = ([target, [{ label }]]: [string, Part[]]): string => (isUrl(target) ? label : target);

export function createFiles(setting: Setting, options: FileOptions & HttpOptions = {}): FileService {
  const stage = createStaging(setting);
  const systems = new FileSystems(setting.connectors.fileSystems, {
    signal: setting.signal,
    reading: readingServices(setting, options),
  });
  const inputs = createInputs(setting, systems, options.stdin);
  const outputs = createOutputs(setting, stage, systems, options.stdout);
  const states = new States(setting, stage);
  const reads = new Reads();
  const locations = new Map<string, string>();
  const targets = (): Map<string, Part[]> => groupByTarget([...outputs.parts, ...states.parts()]);

  function resolve(file: string, access: 'read' | 'write' = 'write'): string {
    fileSystemOf(systems.definitions, file, { access });
    return file === STANDARD || isUrl(file) ? file : path.resolve(setting.cwd, path.dirname(setting.graph.file), file);
  }

  /** For an append to a URL, a local copy of what is there. A path at which nothing lies stands for an empty file. */
  async function copyOfTarget(parts: readonly Part[]): Promise<string | undefined> {
    const [{ target }] = parts;
    if (!isUrl(target)) return undefined;
    const existing = parts.every(({ append }) => append) ? await inputs.find(target, new Map()) : undefined;
    return existing ? existing.localCopy() : stage(target);
  }

  async function uploadSteps(parts: readonly Part[]): Promise<CommitStep[]> {
    const [{ target: url, label, upload }] = parts;
    const system = await systems.of(url);
    const replaces = await remoteVersionOf(system, url);
    const existing = await copyOfTarget(parts);
    await refuseLinesHeldAlready(parts, existing);
    if (setting.mode !== 'run') return validateTarget(parts, existing).then(() => []);
    const file = await contentOf(parts, stage, existing);
    const isAppend = parts.every(({ append }) => append);
    const staged = await (upload?.finish() ?? stageUpload(setting, system, parts[0], blocksOf(file)));
    return [{ ...staged, kind: uploadPart.name, replaces, isAppend, appends: await appendsIn(parts, label) }];
  }

  function stagedFor({ waitsFor }: NodeView): StagedFiles {
    const groups = groupByTarget(outputs.parts.filter(({ node }) => waitsFor.has(node.id)));
    return new Map(
      [...groups].map(([target, parts]) => [target, async () => contentOf(parts, stage, await copyOfTarget(parts))]),
    );
  }

  async function validate(): Promise<CommitStep[]> {
    await outputs.close();
    await reads.refuseStale(outputs.parts);
    await states.refuseStale();
    const steps: CommitStep[] = [];
    for (const [target, parts] of targets()) {
      if (setting.mode !== 'test' && !isUrl(target)) await refuseLinesHeldAlready(parts);
      // A test must give the same bytes whatever the real file holds.
      if (setting.mode === 'test') locations.set(target, await contentOf(parts, stage, await stage(target)));
      else if (isUrl(target)) steps.push(...(await onFile('write', parts[0].label, () => uploadSteps(parts))));
      else if (setting.mode === 'run') steps.push(await stepFor(parts, stage));
      else await validateTarget(parts);
    }
    return steps;
  }

  return {
    forNode: (node) => ({
      async list(file, listOptions) {
        const found = await inputs.list(resolve(file, 'read'), stagedFor(node), listOptions);
        reads.add(node, found);
        return found;
      },
      refuseChangedInputs: () => reads.refuseChanged(node),
      create: (file, createOptions) => outputs.create(node, resolve(file), createOptions),
      reserve: (file) => outputs.reserve(node, resolve(file)),
      finish: (file) => outputs.finish(node, resolve(file)),
      closeOutputs: (keep) => outputs.close(node, keep),
      state: states.forNode(node),
    }),
    participant: { locks: () => (setting.mode === 'run' ? [...targets()].map(lockOf) : []), validate },
    lacksState: (node) => states.lacking.has(node),
    filesRead: (node) => reads.of(node),
    anyExists: async (pattern) => (await expandGlob(inputs.tree(new Map()), pattern, [])).length > 0,
    wouldRead: (pattern, file) => wouldRead(inputs.tree(new Map()), pattern, file),
    outputs: () =>
      [...outputs.parts, ...outputs.captured].map(({ path, node, target, file }) => ({
        path,
        node: node.id,
        location: locations.get(target) ?? file,
      })),
    // The staged files go with the run's folder, which knows whether a journal still needs them.
    async close() {
      await outputs.discard();
      await systems.close();
      await states.close();
    },
  };
}
