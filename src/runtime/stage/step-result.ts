import { type Batch, originOf, type Origins, withColumns } from '../../core/batch/batch.js';
import { storedColumns } from '../../core/batch/column.js';
import type { Labels } from '../../core/batch/labels.js';
import { withOwnMarkings, withRejectedMarkings } from '../../core/batch/marking-column.js';
import { withLabels } from '../../core/batch/origins.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { type GraphDocument, MAIN_PORT, REJECTS_PORT } from '../../graph/graph.js';
import { type PreparedNode, REJECT_COLUMNS } from '../../graph/check/prepare.js';
import type { Sample } from '../../language/expression/uniform.js';
import type { Outcome, Rejected } from '../../sdk/action/outcome.js';
import { secretsOf } from '../services/secrets.js';
import type { Secrets } from '../services/service.js';
import type { TakenLabels } from './taken-labels.js';

/** What one node made of one batch. `Rows` is a batch, or its packed form between threads. */
export interface StepResult<Rows = Batch> {
  /** The rows that it took from a node of its own stage. */
  readonly taken: number;
  /** The labels of the rows that a step of a stage was given. */
  readonly takenLabels?: TakenLabels;
  readonly out: number;
  readonly accepted?: number;
  readonly counts: Readonly<Record<string, number>>;
  readonly notes?: readonly string[];
  /** By port. None is empty. */
  readonly rows: Readonly<Record<string, Rows>>;
  /** It depends on the time of this run, so a later run cannot reuse it. */
  readonly readsClock?: boolean;
  /** One for each of the node's uniformities. */
  readonly samples?: readonly (Sample | undefined)[];
  /** What a writer encoded. */
  readonly bytes?: Uint8Array;
  /** The rows in those bytes, where a later node may read them into objects. */
  readonly written?: { readonly origins: Origins; readonly heights?: readonly number[] };
  /** What a source found in a stretch that it surveyed. */
  readonly found?: unknown;
  /** What a node with a small input tells the coordinator. */
  readonly report?: Uint8Array;
}

const knownSecrets = new WeakMap<GraphDocument, Secrets>();

/** Finds the secrets among the variables of the node's file, since a thread does not have the whole graph. */
function secretsIn(document: GraphDocument): Secrets {
  const secrets =
    knownSecrets.get(document) ??
    secretsOf([...document.variables].flatMap(([env, { isSecret, text }]) => (isSecret ? { env, value: text } : [])));
  knownSecrets.set(document, secrets);
  return secrets;
}

function rejectsBatch({ id, ports, spec }: PreparedNode, { rows, errors }: Rejected): Batch {
  const { mask } = secretsIn(spec.node.document);
  const kept = rows.columns.filter((_, index) => !REJECT_COLUMNS.includes(rows.schema[index].name));
  const added = [errors.map(mask), errors.map(() => id), errors.map((_, row) => mask(originOf(rows, row)))];
  return withColumns(withRejectedMarkings(rows), ports.get(REJECTS_PORT) ?? [], [...kept, ...added]);
}

export function resultOf(node: PreparedNode, outcome: Outcome): StepResult {
  const { ports, usage } = node;
  const { out, rejected, accepted, notes } = outcome;
  const counts = { ...outcome.counts };
  for (const [port, batch] of Object.entries(outcome.ports ?? {})) counts[port] ??= batch.length;
  if (usage.misses) [counts.misses, usage.misses] = [usage.misses, 0];

  const rows: Record<string, Batch> = {};
  const rejects = rejected && rejectsBatch(node, rejected);
  for (const [port, batch] of Object.entries({ [MAIN_PORT]: out, ...outcome.ports, [REJECTS_PORT]: rejects })) {
    if (!batch?.length) continue;
    const schema = ports.get(port);
    if (
      schema?.length !== batch.columns.length ||
      storedColumns(batch).some(({ length }) => length && length !== batch.length)
    ) {
      throw new Failure(
        'bad-batch',
        `the rows on the port "${port}" do not have the columns that the action announced`,
      );
    }
    rows[port] = withOwnMarkings(batch.schema === schema ? batch : { ...batch, schema });
  }
  const samples = usage.uniformities?.map((uniformity) => uniformity.endBatch());
  return { taken: 0, out: out?.length ?? 0, accepted, counts, notes, rows, samples, readsClock: usage.readsClock };
}

export function mapRows(result: StepResult, change: (batch: Batch) => Batch): StepResult {
  const rows = Object.entries(result.rows).map(([port, batch]) => [port, change(batch)] as const);
  return { ...result, rows: Object.fromEntries(rows) };
}

export const withAddedLabels = (result: StepResult, labels: Labels): StepResult =>
  labels === '' ? result : mapRows(result, (batch) => withLabels(batch, labels));
