import type { Diagnostic } from '../../core/diagnostics/problems.js';
import { follows } from '../../graph/order.js';
import { type CheckOptions, inspect } from '../check.js';
import { fileOf, type Need, type Turn } from './order.js';

/** How a reader says that its input is not there. */
const ABSENCES = ['missing-file', 'invalid-query', 'unknown-ontology'];

export interface EarlyCheck {
  readonly diagnostics: readonly Diagnostic[];
  /** It cannot run on what is there now. */
  readonly waitsFor?: Need;
}

/** Checks a graph before the earlier ones have run. What they may yet put right is no error. */
export async function checkEarly({ graph, needs }: Turn, options: CheckOptions): Promise<EarlyCheck> {
  const { diagnostics: found, checker } = await inspect(graph, options);
  let waitsFor: Need | undefined;
  const diagnostics = found.map((diagnostic): Diagnostic => {
    const { node: id, severity, code, message } = diagnostic;
    if (severity !== 'error' || id === undefined || checker.nodes.get(id)?.isBroken !== false) return diagnostic;
    // Graphs that write one table are not ordered, but an earlier one may create it all the same.
    if (code === 'missing-table') return { ...diagnostic, severity: 'warning' };
    const need = needs.find(({ node }) => node.id === id || follows(checker.relationsOf(id), node.id));
    if (!need) return diagnostic;
    waitsFor ??= need;
    const hint = `it is checked once ${fileOf(need.writer)} has written ${need.what}`;
    return need.node.id === id && ABSENCES.includes(code)
      ? { ...diagnostic, severity: 'note', code: 'deferred', message: `so far, ${message}`, hint }
      : { ...diagnostic, severity: 'warning', hint: [diagnostic.hint, hint].filter(Boolean).join('; ') };
  });
  return { diagnostics, waitsFor };
}
