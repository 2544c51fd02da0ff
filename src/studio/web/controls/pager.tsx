import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { number } from '../app/wording.js';
import { IconButton } from './button.js';

interface Props {
  /** From 0. */
  page: number;
  size: number;
  shown: number;
  /** Where it is not known, whether there is another page. */
  total: number | { readonly hasMore: boolean };
  onPage(page: number): void;
}

export function Pager({ page, size, shown, total, onPage }: Props): ReactNode {
  const isCounted = typeof total === 'number';
  const last = isCounted ? Math.max(0, Math.ceil(total / size) - 1) : page + Number(total.hasMore);
  const moves = [
    [ChevronFirst, 'First page', 0],
    [ChevronLeft, 'Previous page', Math.max(0, Math.min(last, page - 1))],
    [ChevronRight, 'Next page', Math.min(last, page + 1)],
    [ChevronLast, 'Last page', last],
  ] as const;
  return (
    <footer className="status-line row">
      <span className="grow" role="status">
        {shown === 0 ? 'This page lies past the last' : `${number(page * size + 1)}–${number(page * size + shown)}`}
        {isCounted && ` of ${number(total)}`}
      </span>
      {moves.slice(0, isCounted ? 4 : 3).map(([icon, label, to]) => (
        <IconButton key={label} icon={icon} label={label} disabled={to === page} onClick={() => onPage(to)} />
      ))}
    </footer>
  );
}
