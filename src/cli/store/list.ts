import { formatCount } from '../../core/diagnostics/counts.js';
import { formatIsoTimestamp } from '../../core/time/calendar.js';
import { formatTable } from '../../core/text/terminal-table.js';
import { type ListedOntology, listOntologies, listRuns, readStore, type StoredRun } from '../../objects/read/index.js';
import { printLines, type StoreFlags, timeText } from './output.js';
import { type Erasure, listErasures } from '../../objects/read/erasures.js';

const COUNTS = ['added', 'changed', 'unchanged', 'removed'] as const;

const ontologyTable = (ontologies: readonly ListedOntology[]): string =>
  formatTable(
    ['ontology', 'extends', 'key', 'objects', 'withheld'],
    ontologies.map(({ ontology: { name, ancestry, key }, objects, withheld }) => [
      name,
      ancestry[1] ?? '',
      key.join(', '),
      formatCount(objects),
      formatCount(withheld),
    ]),
    [false, false, false, true, true],
  );

const runTable = (runs: readonly StoredRun[]): string =>
  formatTable(
    ['run', 'time (UTC)', 'graph', 'ontology', ...COUNTS],
    runs.flatMap(({ run, time, graph, undoes, editor, counts }) =>
      counts.map((count, index) => [
        ...(index > 0
          ? ['', '', '']
          : [run, timeText(time), graph ?? (undoes === null ? `edit by ${editor}` : `rollback of ${undoes}`)]),
        count.ontology,
        ...COUNTS.map((name) => formatCount(count[name])),
      ]),
    ),
    [false, false, false, false, true, true, true, true],
  );

const erasureLine = ({ time, ontology, before }: Erasure): string =>
  `At ${timeText(time)} UTC, ${ontology === null ? `the store was pruned before run ${before}` : `an object of ${ontology} was forgotten`}.`;

export async function list(flags: StoreFlags): Promise<void> {
  const { home, clearance, signal, json } = flags;
  const [ontologies, runs, erasures] = await readStore(
    home,
    async (session) =>
      [await listOntologies(session, clearance), await listRuns(session), await listErasures(session)] as const,
    signal,
  );
  if (json) {
    const listing = {
      ontologies: ontologies.map(({ ontology: { name, ancestry, key }, ...counts }) => ({
        name,
        extends: ancestry[1] ?? null,
        key,
        ...counts,
      })),
      runs: runs.map(({ run, time, graph, undoes, editor, counts }) => ({
        run,
        time: formatIsoTimestamp(time),
        graph,
        undoes,
        editor,
        counts,
      })),
      erasures: erasures.map((erasure) => ({ ...erasure, time: formatIsoTimestamp(erasure.time) })),
    };
    return printLines([JSON.stringify(listing, null, 2)], flags);
  }
  if (runs.length === 0) return console.error(`Nothing is stored in ${home} yet.`);
  return printLines([ontologyTable(ontologies), runTable(runs), ...erasures.map(erasureLine)], flags);
}
