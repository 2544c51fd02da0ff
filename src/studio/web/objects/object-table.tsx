import { ArrowDown, ArrowUp, SearchX } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { LINKS_A_CELL } from '../../page-sizes.js';
import type { Cell } from '../../protocol.js';
import type { Key, ObjectPage, Selection } from '../../store-protocol.js';
import { useCall } from '../app/calls.js';
import { goTo, pageOf, pageText, type Route } from '../app/route.js';
import { useProject } from '../app/session.js';
import { number } from '../app/wording.js';
import { summaryOf } from '../controls/cell-view.js';
import { DataTable } from '../controls/data-table.js';
import { Pager } from '../controls/pager.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';
import { linkToObject } from './address.js';

export const PAGE_SIZE = 100;

export interface ListingProps {
  route: Route;
  selection: Selection;
  /** A key, as JSON. */
  chosen?: string;
  /** With a property, its claims are shown. */
  onChoose(key: Key, property?: string): void;
}

function showingTitles(pairs: ObjectPage['targets'][string]): (cell: Cell) => ReactNode {
  const targets = new Map(pairs.map(([key, target]) => [JSON.stringify(key), target]));
  function titleOf(key: Cell): ReactNode {
    const target = targets.get(JSON.stringify(key));
    return (
      target && (
        <a
          href={linkToObject(target)}
          title={target.key.join(', ')}
          tabIndex={-1}
          onClick={(event) => event.stopPropagation()}
        >
          {target.title}
        </a>
      )
    );
  }
  return function show(cell) {
    if (cell === null || typeof cell === 'string' || cell.kind !== 'list' || cell.size === 0) return titleOf(cell);
    return (
      <span className="text">
        {cell.entries.slice(0, LINKS_A_CELL).map(([place, key], index) => (
          <Fragment key={place}>
            {index > 0 && ', '}
            {titleOf(key) ?? summaryOf(key)}
          </Fragment>
        ))}
        {cell.size > LINKS_A_CELL && ` and ${number(cell.size - LINKS_A_CELL)} more`}
      </span>
    );
  };
}

/** The store searches, sorts and pages, so the page never holds more than it shows. */
export function ObjectTable({ route, selection, chosen, onChoose }: ListingProps): ReactNode {
  const { ontology, search, filters, sortBy, descending } = selection;
  const page = pageOf(route);
  const request = { ...selection, offset: page * PAGE_SIZE, limit: PAGE_SIZE };
  const { answer, error, isLoading } = useCall('objects', request, {
    stamp: useProject().stamps.store,
    delay: search ? 200 : 0,
  });
  if (error) return <ErrorState title="The objects cannot be shown" diagnostic={error} />;
  if (!answer) return <Loading />;
  if (answer.matches === 0) {
    const isNarrowed = Boolean(search || filters?.length);
    return (
      <EmptyState icon={SearchX} title={isNarrowed ? 'No object matches' : 'There is no object to show'}>
        <p>
          {isNarrowed
            ? 'Each word must stand in some property, and each filter must hold.'
            : 'Marked objects show only with --clearance.'}
        </p>
      </EmptyState>
    );
  }

  const sort = (name: string): void =>
    goTo({ ...route, page: undefined, sort: name !== sortBy ? `+${name}` : descending ? undefined : `-${name}` });
  const Arrow = descending ? ArrowDown : ArrowUp;
  return (
    <div className="main-pane">
      <DataTable
        label={`Objects of ${ontology}`}
        table={answer}
        isStale={isLoading}
        offset={request.offset}
        listing={JSON.stringify(request)}
        chosenRow={answer.keys.findIndex((key) => JSON.stringify(key) === chosen)}
        columnHint="Sort by this property"
        lookOf={({ name }) => ({
          badge: name === sortBy && <Arrow aria-label="sorted" />,
          show: Object.hasOwn(answer.targets, name) ? showingTitles(answer.targets[name]) : undefined,
        })}
        onColumn={sort}
        onRow={(row) => onChoose(answer.keys[row])}
      />
      <Pager
        page={page}
        size={PAGE_SIZE}
        shown={answer.rows.length}
        total={answer.matches}
        onPage={(to) => goTo({ ...route, page: pageText(to) })}
      />
    </div>
  );
}
