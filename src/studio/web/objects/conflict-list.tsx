import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCall } from '../app/calls.js';
import { goTo, pageOf, pageText } from '../app/route.js';
import { useProject } from '../app/session.js';
import { summaryOf } from '../controls/cell-view.js';
import { DataTable } from '../controls/data-table.js';
import { Pager } from '../controls/pager.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';
import { type ListingProps, PAGE_SIZE } from './object-table.js';

const columns = ['object', 'property', 'holds', 'against'].map((name) => ({ name, type: '' }));

/** The values on which sources disagree. A row opens its object at that value's claims. */
export function ConflictList({ route, selection: { ontology }, chosen, onChoose }: ListingProps): ReactNode {
  const page = pageOf(route);
  const request = { ontology, property: route.property, offset: page * PAGE_SIZE, limit: PAGE_SIZE };
  const { answer, error, isLoading } = useCall('conflicts', request, { stamp: useProject().stamps.store });
  if (error) return <ErrorState title="The conflicts cannot be shown" diagnostic={error} />;
  if (!answer) return <Loading />;
  const { items, hasMore, withheld } = answer;
  if (items.length === 0 && page === 0) {
    return (
      <EmptyState
        icon={CircleCheck}
        title={`No two sources disagree${route.property ? ` on ${route.property}` : ''}${withheld > 0 ? ' within this clearance' : ''}`}
      >
        <p>A value shows here when sources give different ones for it.</p>
      </EmptyState>
    );
  }
  const rows = items.map(({ title, property, claims }) => {
    const [winner, ...others] = claims.map(({ source, value }) => `${source}: ${summaryOf(value)}`);
    return [title, property, winner, others.join(' · ')];
  });
  return (
    <div className="main-pane">
      <DataTable
        label={`Conflicts of ${ontology}`}
        table={{ columns, rows }}
        isStale={isLoading}
        offset={request.offset}
        listing={`${route.property} ${page}`}
        chosenRow={items.findIndex(({ key, property }) => JSON.stringify(key) === chosen && property === route.why)}
        onRow={(row) => onChoose(items[row].key, items[row].property)}
      />
      <Pager
        page={page}
        size={PAGE_SIZE}
        shown={items.length}
        total={{ hasMore }}
        onPage={(to) => goTo({ ...route, page: pageText(to) })}
      />
    </div>
  );
}
