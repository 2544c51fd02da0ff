import { memo, type ReactNode, useState } from 'react';
import type { Cell } from '../../protocol.js';
import { number } from '../app/wording.js';

const SUMMARY_ENTRIES = 6;
const LONG_TEXT = 60;

/** On one line. */
export function summaryOf(cell: Cell): string {
  if (cell === null || typeof cell === 'string') return cell ?? 'NULL';
  const parts = cell.entries
    .slice(0, SUMMARY_ENTRIES)
    .map(([name, part]) => (cell.kind === 'list' ? '' : `${name}: `) + summaryOf(part));
  const inside = [...parts, ...(cell.size > parts.length ? ['…'] : [])].join(', ');
  return cell.kind === 'list' ? `[${inside}]` : `{${inside}}`;
}

function Unfolding({
  summary,
  isTabStop,
  children,
}: {
  summary: string;
  isTabStop: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="unfolding" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="clipped" tabIndex={isTabStop ? undefined : -1} onClick={(event) => event.stopPropagation()}>
        {summary}
      </summary>
      {isOpen && children}
    </details>
  );
}

export const CellView = memo(function Value({
  cell,
  isTabStop = true,
}: {
  cell: Cell;
  isTabStop?: boolean;
}): ReactNode {
  if (cell === null) return <span className="absent">NULL</span>;
  if (cell === '') return <span className="absent">empty</span>;
  if (typeof cell === 'string') {
    if (cell.length <= LONG_TEXT && !cell.includes('\n')) return <span className="text">{cell}</span>;
    return (
      <Unfolding isTabStop={isTabStop} summary={cell.slice(0, 2 * LONG_TEXT)}>
        <pre>{cell}</pre>
      </Unfolding>
    );
  }
  if (cell.size === 0) return summaryOf(cell);
  return (
    <Unfolding isTabStop={isTabStop} summary={summaryOf(cell)}>
      <dl>
        {cell.entries.map(([name, part], index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>
              <CellView cell={part} />
            </dd>
          </div>
        ))}
      </dl>
      {cell.size > cell.entries.length && (
        <span className="absent">and {number(cell.size - cell.entries.length)} more</span>
      )}
    </Unfolding>
  );
});
