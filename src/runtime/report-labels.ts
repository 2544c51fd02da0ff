// Whether the messages of a failed run may quote a marked row.
import { listOfLabels, MARKING_COLUMN, unionOfAll } from '../core/batch/labels.js';
import { findField } from '../core/diagnostics/names.js';
import { findAction } from '../graph/registry.js';
import type { Report } from './report.js';
import type { RunState } from './schedule/run-state.js';

/** A row has its labels only once it has been read, so the check and its own reader may quote it without. */
function mayQuoteUnlabelled({ checker, graph }: RunState): boolean {
  return graph.nodes.some(({ id, action }) => {
    if (findAction(graph.registry, action)?.inputs !== 'none') return false;
    const prepared = checker.prepared.get(id);
    if (prepared) return Boolean(prepared.action.rejects) && findField(prepared.plan.schema, MARKING_COLUMN) >= 0;
    // A reader that has failed its check has told nobody its columns.
    return [...(checker.reads.get(id)?.values() ?? [])].some((found) => found === 'file' || found === 'matches');
  });
}

export function labelsOfFailure(state: RunState): Pick<Report, 'labels' | 'hasUnreadMarkings'> {
  const labels = listOfLabels(unionOfAll(state.graph.nodes.map(({ id }) => state.labels.takenBy(id))));
  return { labels: labels.length > 0 ? labels : undefined, hasUnreadMarkings: mayQuoteUnlabelled(state) || undefined };
}
