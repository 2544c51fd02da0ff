import { ArrowDown, ArrowUp, ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCall } from '../app/calls.js';
import { useProject } from '../app/session.js';
import { number } from '../app/wording.js';
import { IconButton } from '../controls/button.js';
import { DataTable } from '../controls/data-table.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';

const PAGE_SIZE = 100;

export interface ListingProps {
  ontology: string;
  search: string;
  /** A key, as JSON. */
  chosen?: string;
  onChoose(key: readonly string[]): void;
}

/** The store searches, sorts and pages, so the page never holds more than it shows. */
export function ObjectTable({ ontology, search, chosen, onChoose }: ListingProps): ReactNode {
  const [order, setOrder] = useState<{ sortBy?: string; descending?: boolean }>({});
  const listing = JSON.stringify([search, order]);
  const [place, setPlace] = useState({ listing, offset: 0 });
  const offset = place.listing === listing ? place.offset : 0;
  const request = { ontology, search, ...order, offset, limit: PAGE_SIZE };
  const { answer, error, isLoading } = useCall('objects', request, {
    stamp: useProject().stamps.store,
    delay: search ? 200 : 0,
  });
  if (error) return <ErrorState title="The objects cannot be shown" diagnostic={error} />;
  if (!answer) return <Loading />;
  if (answer.matches === 0) {
    return (
      <EmptyState icon={SearchX} title={search ? 'No object matches' : 'There is no object to show'}>
        <p>
          {search
            ? 'Each word must stand in some property. Try fewer words.'
            : 'Marked objects show only with --clearance.'}
        </p>
      </EmptyState>
    );
  }

  function sort(sortBy: string): void {
    if (sortBy === '_marking') return;
    setOrder(sortBy !== order.sortBy ? { sortBy } : order.descending ? {} : { sortBy, descending: true });
  }

  const lastOffset = Math.floor((answer.matches - 1) / PAGE_SIZE) * PAGE_SIZE;
  const moves = [
    [ChevronFirst, 'First page', 0],
    [ChevronLeft, 'Previous page', Math.max(0, offset - PAGE_SIZE)],
    [ChevronRight, 'Next page', Math.min(lastOffset, offset + PAGE_SIZE)],
    [ChevronLast, 'Last page', lastOffset],
  ] as const;
  const Arrow = order.descending ? ArrowDown : ArrowUp;
  return (
    <div className="main-pane">
      <DataTable
        label={`Objects of ${ontology}`}
        table={answer}
        isStale={isLoading}
        offset={offset}
        chosenRow={answer.keys.findIndex((key) => JSON.stringify(key) === chosen)}
        columnHint="Sort by this property"
        lookOf={({ name }) => (name === order.sortBy ? { badge: <Arrow aria-label="sorted" /> } : {})}
        onColumn={sort}
        onRow={(row) => onChoose(answer.keys[row])}
      />
      <footer className="status-line row">
        <span className="grow" role="status">
          {number(offset + 1)}–{number(Math.min(offset + PAGE_SIZE, answer.matches))} of {number(answer.matches)}
        </span>
        {moves.map(([icon, label, to]) => (
          <IconButton
            key={label}
            icon={icon}
            label={label}
            disabled={to === offset}
            onClick={() => setPlace({ listing, offset: to })}
          />
        ))}
      </footer>
    </div>
  );
}
