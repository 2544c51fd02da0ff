import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Diagnostic } from '../core/diagnostics/problems.js';
import type { Schema } from '../core/values/types.js';
import { Checker } from '../graph/check/checker.js';
import { deferralNotes, inFileOrder } from '../graph/check/findings.js';
import { type Graph, holdsError, portName, portsOf } from '../graph/graph.js';
import { identityOf } from '../graph/load/identity.js';
import { type CheckWorld, Deferred, type LiveValues } from '../graph/check/node-spec.js';
import { isReadOnce } from './files/index.js';
import type { Secrets } from './services/service.js';
import { newRunId, openServices, type WorldOptions } from './services/services.js';

export interface CheckOptions extends Pick<WorldOptions, 'home' | 'clearance'> {
  readonly signal?: AbortSignal;
}

export interface CheckResult {
  /** There is no error. */
  readonly ok: boolean;
  /** In file order. */
  readonly diagnostics: readonly Diagnostic[];
  /** The columns of each port that could be checked, by its name, such as `read` or `read.rejects`. */
  readonly schemas: ReadonlyMap<string, Schema>;
}

export const masked = (diagnostic: Diagnostic, { mask }: Secrets): Diagnostic => ({
  ...diagnostic,
  message: mask(diagnostic.message),
  file: diagnostic.file && mask(diagnostic.file),
  hint: diagnostic.hint && mask(diagnostic.hint),
});

function noValueYet(): never {
  throw new Error('what a node publishes has no value during the check');
}

/** Also gives the checker, whose prepared nodes hold lineage and scopes. */
export async function inspect(graph: Graph, options: CheckOptions = {}): Promise<CheckResult & { checker: Checker }> {
  const workHome = path.join(os.tmpdir(), `finishline-${newRunId()}`);
  const signal = options.signal ?? new AbortController().signal;
  const services = openServices(graph, { mode: 'check', signal, workHome }, options);
  const live: LiveValues = { now: services.setting.now, variable: noValueYet, lookup: noValueYet };
  const checker: Checker = new Checker(graph, {
    live,
    wouldRead: services.wouldRead,
    anyExists: services.anyExists,
    worldOf({ id }): CheckWorld {
      const lost = { rejected: 0, withheld: 0 };
      const world = services.forNode({
        id,
        ...checker.relationsOf(id),
        takesRejects: false,
        isAwaited: () => false,
        place: () => '',
        peers: () => [],
        lost: () => lost,
        sourceWithoutState: () => undefined,
        labels: () => ({ taken: '', added: '' }),
        meetsLabels() {},
        identity: () => identityOf(graph, id, services.setting.home),
        setCount() {},
        note() {},
      });
      const list: CheckWorld['files']['list'] = async (file, listOptions) => {
        if (await isReadOnce(file)) throw new Deferred(`it reads ${file === '-' ? 'standard input' : 'a pipe'}`);
        return world.files.list(file, listOptions);
      };
      return { ...world, files: { list }, state: world.files.state };
    },
  });
  try {
    await checker.checkAll();
  } finally {
    await services.close(false);
    await fs.rm(workHome, { recursive: true, force: true });
  }
  const diagnostics = [...inFileOrder(checker), ...deferralNotes(checker)];
  const schemas = [...checker.prepared.values()].flatMap(({ id, action, ports }) =>
    portsOf(action).map((port) => [portName(id, port), ports.get(port) ?? []] as const),
  );
  return {
    ok: !holdsError(diagnostics),
    diagnostics: diagnostics.map((diagnostic) => masked(diagnostic, services.setting.secrets)),
    schemas: new Map(schemas),
    checker,
  };
}

/** Finds every mistake that can be found without running. It sends no request and writes nothing. */
export async function check(graph: Graph, options: CheckOptions = {}): Promise<CheckResult> {
  const { ok, diagnostics, schemas } = await inspect(graph, options);
  return { ok, diagnostics, schemas };
}
