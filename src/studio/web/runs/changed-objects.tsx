import type { ReactNode } from 'react';
import { useCall } from '../app/calls.js';
import { goTo, pageOf, pageText, type Route } from '../app/route.js';
import { useProject } from '../app/session.js';
import { counted } from '../app/wording.js';
import { Differences } from '../controls/differences.js';
import { Pager } from '../controls/pager.js';
import { Problem } from '../controls/problem.js';
import { Loading } from '../controls/states.js';
import { linkToObject } from '../objects/address.js';

const PAGE_SIZE = 50;

/** Each object that a run added, changed or removed. */
export function ChangedObjects({ run, route }: { run: string; route: Route }): ReactNode {
  const page = pageOf(route);
  const request = { run, offset: page * PAGE_SIZE, limit: PAGE_SIZE };
  const { answer, error } = useCall('changes', request, { stamp: useProject().stamps.store, subject: run });
  if (error) return <Problem diagnostic={error} />;
  if (!answer) return <Loading />;
  const { items, hasMore, withheld } = answer;
  return (
    <section className="outcome" aria-label="Changed objects">
      <h3>{items.length > 0 || page > 0 ? 'What it did to each object' : 'It changed no object that can be shown'}</h3>
      {items.map((item, index) => (
        <div key={index}>
          <span className={`badge ${item.change}`}>
            {item.change === 'unchanged' ? 'a claim changed' : item.change}
          </span>{' '}
          <a href={linkToObject(item)} title={item.key.join(', ')}>
            {item.title}
          </a>{' '}
          <span className="faint">{item.ontology}</span>
          <Differences of={item.differences} />
        </div>
      ))}
      {withheld > 0 && <div className="faint">{counted(withheld, 'marked object')} withheld</div>}
      {(hasMore || page > 0) && (
        <Pager
          page={page}
          size={PAGE_SIZE}
          shown={items.length}
          total={{ hasMore }}
          onPage={(to) => goTo({ runs: run, page: pageText(to) })}
        />
      )}
    </section>
  );
}
