import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { createFiles } from '../../../src/runtime/files/index.ts';
import { builtins } from '../../../src/builtins.ts';
import { finish, recover as recoverWith } from '../../../src/runtime/commit/index.ts';
import { openRunFolder } from '../../../src/runtime/commit/run-folder.ts';

let runs = 0;

/** The built-in connectors, with `appliers` in place of the parts that write databases and the store. */
function connectorsWith(appliers) {
  const registry = builtins();
  const parts = ['database', 'store'].map((name, order) => ({ name, order, apply: appliers[name] }));
  return { ...registry, commitParts: [...parts, ...registry.commitParts] };
}

export const recover = (home, appliers) => recoverWith(home, async () => connectorsWith(appliers));

export const wouldRead = (...paths) =>
  createFiles({ connectors: builtins(), signal: new AbortController().signal }).wouldRead(...paths);

/** A run of the files service and the finish line alone, in a project's folder. */
export function startRun(scratch, { mode = 'run', home = scratch.home, graph = 'graph.json', ...streams } = {}) {
  const run = `run${++runs}`;
  const runFolder = openRunFolder(home, run);
  const controller = new AbortController();
  const setting = {
    run,
    mode,
    home,
    graph: { name: 'test', file: scratch.at(graph) },
    cwd: scratch.folder,
    signal: controller.signal,
    folder: runFolder.folder,
    connectors: builtins(),
  };
  const service = createFiles(setting, streams);
  const identity = () => ({
    action: 'keep',
    params: '',
    flow: graph,
    neighbour: () => ({ action: 'keep', params: '' }),
  });
  const node = (id = 'node', ...waitsFor) =>
    service.forNode({
      id,
      identity,
      waitsFor: new Set(waitsFor),
      upstream: new Set(),
      note() {},
      sourceWithoutState() {},
    });

  async function close() {
    await service.close(false);
    await runFolder.close();
  }

  const self = {
    run,
    service,
    node,
    close,
    abort: () => controller.abort(),
    async write(file, content, options, files = node()) {
      await (await files.create(file, options)).write(content);
      await files.closeOutputs();
      return self;
    },
    finish: ({ participants = [], appliers = {}, ...options } = {}) =>
      finish({
        setting: { ...setting, connectors: connectorsWith(appliers) },
        participants: [service.participant, ...participants],
        checks: async () => {},
        commit: mode === 'run',
        load: async () => connectorsWith(appliers),
        ...options,
      }).finally(close),
  };
  return self;
}

/** Writes one file in a run of its own. */
export async function commitFile(scratch, file, content, options, runOptions) {
  const run = startRun(scratch, runOptions);
  await run.write(file, content, options).then(
    () => run.finish(),
    (error) => run.close().then(() => Promise.reject(error)),
  );
}

export async function textOf(file) {
  const chunks = [];
  for await (const chunk of file.open()) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

export const errorOf = (promise) =>
  promise.then(
    () => expect.fail('it did not fail'),
    (error) => error,
  );

/** Every file and folder in the project, hidden or not, except its homes. */
export const listing = (scratch) =>
  fs
    .readdirSync(scratch.folder, { recursive: true })
    .filter((name) => !/^(\.finishline|other-home)($|\/)/.test(name))
    .sort();

export function runsLeftIn(home) {
  const work = path.join(home, 'work');
  return fs.existsSync(work) ? fs.readdirSync(work) : [];
}
