import { namesOf } from '../../core/diagnostics/names.js';
import { type Diagnostic, Failure, messageOf, Mistake, Problem } from '../../core/diagnostics/problems.js';
import { type Schema, STRING } from '../../core/values/types.js';
import type { ActionDefinition } from '../../sdk/action/define-action.js';
import type { Plan } from '../../sdk/action/plan.js';
import { checkContextOf, diagnose, type Extent, type Findings, type Output } from './check-context.js';
import { holdsError, MAIN_PORT, REJECTS_PORT } from '../graph.js';
import type { Usage } from './node-scope.js';
import { type CheckWorld, Deferred, type LiveValues, type NodeSpec, Uncheckable } from './node-spec.js';
import { findAction, type Registry } from '../registry.js';
import { validate } from '../load/validate.js';

export interface PreparedNode {
  readonly id: string;
  readonly spec: NodeSpec;
  readonly action: ActionDefinition;
  readonly plan: Plan;
  /** The schema of every port. */
  readonly ports: ReadonlyMap<string, Schema>;
  readonly usage: Usage;
  readonly outputs: readonly Output[];
  readonly extent: Readonly<Extent>;
}

export interface Preparation {
  /** Present even with mistakes, if they left the output's columns known. */
  readonly prepared?: PreparedNode;
  readonly deferredBecause?: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The error lies in the data or the surroundings, and not in the graph. */
  readonly isFailure: boolean;
}

export const REJECT_COLUMNS: readonly string[] = ['_error', '_node', '_source'];

function portSchemas(action: ActionDefinition, plan: Plan, [input = []]: Iterable<Schema>): Map<string, Schema> {
  const further = Object.keys(action.ports ?? {}).map((port) => [port, plan.ports?.[port] ?? plan.schema] as const);
  // A row that is rejected a second time carries its latest error.
  const rejected = (plan.rejects ?? input).filter(({ name }) => !REJECT_COLUMNS.includes(name));
  const rejects = [...rejected, ...REJECT_COLUMNS.map((name) => ({ name, type: STRING }))];
  return new Map([[MAIN_PORT, plan.schema], ...further, [REJECTS_PORT, rejects]]);
}

function refuseRepeatedColumns(action: ActionDefinition, schema: Schema): void {
  const seen = new Set<string>();
  for (const name of namesOf(schema)) {
    if (seen.has(name)) {
      const hint = 'prefix' in action.params.shape ? 'give this node a "prefix"' : 'rename one of them first';
      throw new Mistake('repeated-column', `the output would have two columns named "${name}"`, { hint });
    }
    seen.add(name);
  }
}

/** Runs the action's `prepare`, and turns whatever goes wrong into diagnostics. */
export async function prepareNode(
  spec: NodeSpec,
  registry: Registry,
  world: CheckWorld,
  live: LiveValues,
): Promise<Preparation> {
  const usage: Usage = { columns: new Set(), nodes: new Set(), unplaced: [], readsSecret: false };
  const findings: Findings = { diagnostics: [], outputs: [], extent: {}, usage };
  const { diagnostics, outputs, extent } = findings;
  try {
    const action = findAction(registry, spec.node.action);
    if (!action) throw new Failure('unknown-action', `there is no action "${spec.node.action}" here`);
    const params = validate(action.params, spec.node.params, 'parameter').data ?? {};
    const context = checkContextOf(spec, params, { world, live, registry }, findings);
    const plan = await action.prepare(params, context);
    refuseRepeatedColumns(action, plan.schema);
    const ports = portSchemas(action, plan, spec.inputs.values());
    return {
      prepared: { id: spec.node.id, spec, action, plan, ports, usage, outputs, extent },
      diagnostics,
      isFailure: false,
    };
  } catch (error) {
    if (error instanceof Uncheckable) return { diagnostics, isFailure: false };
    if (error instanceof Deferred) {
      return { deferredBecause: holdsError(diagnostics) ? undefined : error.message, diagnostics, isFailure: false };
    }
    const problem = error instanceof Problem ? error : new Failure('action-error', messageOf(error));
    const isFailure = !(problem instanceof Mistake) && !holdsError(diagnostics);
    return { diagnostics: [...diagnostics, diagnose(spec, problem)], isFailure };
  }
}
