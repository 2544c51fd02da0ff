// A change in a database or on a server shows only in what a run makes of it.
import { Failure } from '../../core/diagnostics/problems.js';
import type { Graph } from '../../graph/graph.js';
import type { Outcome, Report } from '../../runtime/report.js';

/** Only the ends of the graph count: before a `Limit`, the rows read differ from run to run. */
function phrasesOf(graph: Graph, { nodes, store }: Outcome): Map<string, string> {
  const feeding = new Set(graph.nodes.flatMap(({ inputs }) => inputs.map(({ node }) => node)));
  const ends = graph.nodes.filter(({ id }) => !feeding.has(id));
  return new Map([
    ...ends.map(({ id }) => [`the rows of "${id}"`, `${nodes[id].in}`] as const),
    ...store.map(
      ({ ontology, added, changed, removed }) =>
        [`the objects of ${ontology}`, `${added} added, ${changed} changed and ${removed} removed`] as const,
    ),
  ]);
}

export function requireAsPlanned(graph: Graph, plan: Report, outcome: Outcome): void {
  // A plan that left out calls has NULL for their replies, so its counts promise nothing.
  if (plan.diagnostics.some(({ code }) => code === 'not-sent')) return;
  const [planned, found] = [plan, outcome].map((each) => phrasesOf(graph, each));
  for (const subject of new Set([...planned.keys(), ...found.keys()])) {
    const [then, now] = [planned, found].map((phrases) => phrases.get(subject) ?? 'none');
    if (then === now) continue;
    throw new Failure('plan-outdated', `${subject} are ${now}, where the plan had ${then}`, {
      hint: 'the data has changed since: plan again, or run without a plan',
    });
  }
}
