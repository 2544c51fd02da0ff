import { labelOf } from '../core/diagnostics/file-label.js';
import { digestOf } from '../core/disk/digests.js';
import type { Checker } from '../graph/check/checker.js';
import type { Graph } from '../graph/graph.js';
import type { Report } from './report.js';
import type { Services } from './services/services.js';
import { writtenCredentialsOf } from './services/written-credentials.js';

const MOST_INPUTS = 100;
/** Such a variable is left out of a report even where it was not declared a secret. */
const CREDENTIAL = /pass(word|wd|phrase)|pwd|secret|token|credential|auth|(api|access|private)_?key/i;

/** What a run's result rests on: one text of the graph, one set of variables, and what it has read so far. */
export function basisOf(
  { nodes, cwd }: Graph,
  { prepared }: Checker,
  { setting, filesRead }: Services,
): Pick<Report, 'graphDigest' | 'variables' | 'inputs' | 'furtherInputs'> {
  const { mask } = setting.secrets;
  const own = nodes.find(({ document }) => document.prefix === '')?.document;
  const sent = nodes.filter(({ params }) => 'url' in params).flatMap(writtenCredentialsOf);
  const isSent = (text: string): boolean =>
    sent.some(({ value }) => [text.trim(), encodeURIComponent(text)].includes(value.replace(/^\w+ /, '')));
  const variables = [...(own?.variables ?? [])].filter(
    ([name, { isSecret, text }]) => !isSecret && !CREDENTIAL.test(name) && !isSent(text),
  );
  const inputs = nodes.flatMap(({ id: node, inputs: edges }): Report['inputs'] => {
    const files = filesRead(node);
    const source = edges.length === 0 ? prepared.get(node)?.plan.source : undefined;
    if (files.length === 0) return source === undefined ? [] : [{ node, name: mask(labelOf(source, cwd)) }];
    return files.map(({ label, size }) => ({ node, name: mask(label), bytes: size }));
  });
  // A URL is shown without its login and query, which may hold a key that was not declared a secret.
  const shown = (text: string): string => mask(/^\/|^[a-z][\w+.-]*:\/\//i.test(text) ? labelOf(text, cwd) : text);
  return {
    graphDigest: digestOf(own?.text ?? ''),
    variables: Object.fromEntries(variables.map(([name, { text }]) => [name, shown(text)])),
    inputs: inputs.slice(0, MOST_INPUTS),
    furtherInputs: inputs.length > MOST_INPUTS ? inputs.length - MOST_INPUTS : undefined,
  };
}
