import { Check, ChevronLeft, ChevronRight, CircleCheck, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { ActionInfo, CloseCall, Decision, Diagnostic } from '../../../protocol.js';
import { call, diagnosticOf, useCall } from '../../app/calls.js';
import { classes, number } from '../../app/wording.js';
import { Button, IconButton } from '../../controls/button.js';
import { CellView } from '../../controls/cell-view.js';
import { Problem } from '../../controls/problem.js';
import { EmptyState, ErrorState, Loading } from '../../controls/states.js';
import type { OutlineNode } from '../../document/outline.js';
import { useEditor } from '../../files/editor.js';
import { resolveBeside } from '../../forms/suggestions.js';
import { useField } from '../../forms/use-field.js';

const REVIEW_DELAY = 800;

type Answer = NonNullable<Decision['pair']>['same'];

export const hasCloseCalls = (action?: ActionInfo): boolean =>
  action?.ports.includes('review') === true && 'decisions' in (action.params.properties ?? {});

const SideBySide = ({ call: { left, right, sources, evidence } }: { call: CloseCall }): ReactNode => (
  <table className="plain-table side-by-side" aria-label="The two rows">
    <thead>
      <tr>
        <td />
        {[left, right].map((key, side) => (
          <th key={side} scope="col">
            {key} · {sources[side]}
          </th>
        ))}
        <th scope="col">Evidence</th>
      </tr>
    </thead>
    <tbody>
      {evidence.map(({ column, weight, ...values }) => (
        <tr key={column}>
          <th scope="row">{column}</th>
          <td>
            <CellView cell={values.left} />
          </td>
          <td>
            <CellView cell={values.right} />
          </td>
          <td>
            <span className={classes('badge', weight > 0 && 'added', weight < 0 && 'removed')}>
              {weight === 0 ? 'none' : `${Math.abs(weight).toFixed(1)} ${weight > 0 ? 'for' : 'against'}`}
            </span>
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);

/** The way to a file for the answers, where the node has none. */
function DecisionsSetup({ node, onError }: { node: OutlineNode; onError(error: Diagnostic): void }): ReactNode {
  const { draft } = useEditor();
  const decisions = useField([...node.path, 'params', 'decisions']);
  const hasKey = useField([...node.path, 'params', 'key']).node !== undefined;
  const name = `${draft.file.replace(/^.*\/|\.jsonc?$/gi, '')}-${node.id}-decisions.csv`;
  if (!hasKey)
    return <span className="faint">To decide pairs, give the node a “key”, by which the file names each row.</span>;
  const create = (): Promise<void> =>
    call('decide', { file: resolveBeside(draft.file, name), isOneList: false }).then(
      () => decisions.set(JSON.stringify(name)),
      (thrown: unknown) => onError(diagnosticOf(thrown)),
    );
  return <Button onClick={() => void create()}>Keep answers in {name}</Button>;
}

interface Props {
  node: OutlineNode;
  calls: readonly CloseCall[];
  hasMore: boolean;
  file?: string;
  isOneList: boolean;
}

function Review({ node, calls, hasMore, file, isOneList }: Props): ReactNode {
  const [index, setIndex] = useState(0);
  const [answers, setAnswers] = useState<Readonly<Record<number, Answer>>>({});
  const [error, setError] = useState<Diagnostic>();
  const current = calls[index];
  const move = (step: number): void => setIndex(Math.max(0, Math.min(calls.length - 1, index + step)));

  /** The same answer again takes it back. */
  async function answer(given: Answer): Promise<void> {
    if (file === undefined) return;
    const same = answers[index] === given ? '' : given;
    try {
      await call('decide', { file, isOneList, pair: { left: current.left, right: current.right, same } });
      setAnswers((earlier) => ({ ...earlier, [index]: same }));
      setError(undefined);
      if (same !== '') move(1);
    } catch (thrown) {
      setError(diagnosticOf(thrown));
    }
  }

  function press({ key, ctrlKey, metaKey, repeat }: KeyboardEvent): void {
    if (ctrlKey || metaKey) return;
    if (key === 'ArrowLeft' || key === 'ArrowRight') move(key === 'ArrowLeft' ? -1 : 1);
    if ((key === 'y' || key === 'n') && !repeat) void answer(key === 'y' ? 'yes' : 'no');
  }

  const answered = Object.values(answers).filter(Boolean).length;
  return (
    <section className="main-pane" aria-label="Close calls" tabIndex={-1} onKeyDown={press}>
      <div className="filter-bar row">
        <IconButton icon={ChevronLeft} label="Previous pair" onClick={() => move(-1)} />
        <span role="status">
          {number(index + 1)} of {number(calls.length)}
          {hasMore && '+'}
        </span>
        <IconButton icon={ChevronRight} label="Next pair" onClick={() => move(1)} />
        <span className="grow faint">
          Score {current.score.toFixed(2)}, so they were {current.isMatched ? 'paired' : 'kept apart'}
        </span>
        {file === undefined ? (
          <DecisionsSetup node={node} onError={setError} />
        ) : (
          (
            [
              ['yes', Check, 'Same'],
              ['no', X, 'Different'],
            ] as const
          ).map(([same, icon, label]) => (
            <Button
              key={same}
              icon={icon}
              title={same[0].toUpperCase()}
              variant={answers[index] === same ? 'primary' : undefined}
              aria-pressed={answers[index] === same}
              onClick={() => void answer(same)}
            >
              {label}
            </Button>
          ))
        )}
      </div>
      {error && <Problem diagnostic={error} />}
      <div className="scrolling">
        <SideBySide call={current} />
      </div>
      {file !== undefined && (
        <footer className="status-line clipped">
          {number(answered)} of these answered in {file}. Answers overrule the model from the next run on.
        </footer>
      )}
    </section>
  );
}

/** The list stays as it is while answers are given, so that one can be changed. */
export function ReviewTab({ node, action }: { node: OutlineNode; action: ActionInfo }): ReactNode {
  const { draft } = useEditor();
  const request = { ...draft, node: node.id };
  const { answer, error, isLoading } = useCall('closeCalls', request, { delay: REVIEW_DELAY, subject: node.id });
  if (isLoading) return <Loading />;
  if (!answer) return error && <ErrorState title="The close calls cannot be shown" diagnostic={error} />;
  if (answer.calls.length === 0)
    return <EmptyState icon={CircleCheck} title="No pair is a close call that is still open" />;
  return <Review node={node} {...answer} isOneList={action.inputs === 'one'} />;
}
