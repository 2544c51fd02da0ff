import type { ReactNode } from 'react';
import type { ActionInfo, NodeFacts, Report } from '../../../protocol.js';
import { Prose } from '../../controls/prose.js';
import { nodeAt } from '../../document/json-text.js';
import { type OutlineNode, textAt } from '../../document/outline.js';
import { useEditor } from '../../files/editor.js';
import { StoreChanges } from '../../runs/store-changes.js';
import { InputRows } from './input-rows.js';

const FINISH = 'RunToFinishLine';
const INGEST = 'ingestAndStoreFiles';

/** Its rows, if it has any, are not what it is there for. */
export const actsWithoutRows = (action?: ActionInfo, facts?: NodeFacts): boolean =>
  action?.name === FINISH || action?.name === INGEST || (facts?.isChecked === true && facts.output.length === 0);

function Conditions({ node, report }: { node: OutlineNode; report?: Report }): ReactNode {
  const { tree } = useEditor();
  const own = report?.diagnostics.filter((diagnostic) => diagnostic.node === node.id) ?? [];
  const wasJudged = report?.status === 'succeeded' || own.some(({ code }) => code === 'check-failed');
  const conditions = (['checks', 'warnings'] as const).flatMap((list) =>
    ((tree && nodeAt(tree, [...node.path, 'params', list])?.children) ?? []).map(({ value }) => ({
      list,
      text: String(value),
    })),
  );
  if (conditions.length === 0) return <p>It has no conditions, so the run commits once every node has succeeded.</p>;
  return conditions.map(({ list, text }, index) => {
    const isUnmet = own.some(({ message }) => message.includes(`${text} does not hold`));
    return (
      <div key={index} className="row">
        {list === 'checks' ? 'Commits only if' : 'Warns unless'} <code>{text}</code>{' '}
        {wasJudged && (
          <span className={`badge ${isUnmet ? 'error' : 'succeeded'}`}>
            {isUnmet ? 'did not hold' : 'held'} in the last {report?.mode === 'run' ? 'run' : 'plan'}
          </span>
        )}
      </div>
    );
  });
}

interface Props {
  node: OutlineNode;
  action: ActionInfo;
  facts?: NodeFacts;
  /** The last run's, unless it is out of date. */
  report?: Report;
}

/** What a node checks, stores or opens, in place of the rows that it does not give. */
export function NodeEffects({ node, action, facts, report }: Props): ReactNode {
  const { tree, nodes } = useEditor();
  const writers = nodes.filter(({ path }) => tree && textAt(tree, [...path, 'params', 'stream']) === node.id);
  return (
    <>
      <section className="obstacles stack" aria-label={`What ${node.id} does`}>
        <p className="faint">
          <Prose text={action.summary} />
        </p>
        {action.name === FINISH && <Conditions node={node} report={report} />}
        {facts?.writes.map((file) => (
          <p key={file}>
            It opens <code>{file}</code>, which appears at the finish line.
          </p>
        ))}
        {writers.length > 0 && <p>These nodes write to it: {writers.map(({ id }) => id).join(', ')}.</p>}
        {action.name === INGEST && (
          <p>
            Each row below names a file, and the ontology as which it is stored.{' '}
            {!report && 'A plan shows what that changes.'}
          </p>
        )}
        {action.name === INGEST &&
          report?.status === 'succeeded' &&
          report.store.map((plan) => <StoreChanges key={plan.ontology} plan={plan} isDry={report.mode !== 'run'} />)}
      </section>
      {action.name !== FINISH && <InputRows />}
    </>
  );
}
