import { ArrowLeft, ArrowRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Named, ObjectDetails } from '../../../store-protocol.js';
import { LINKS_A_PAGE } from '../../../page-sizes.js';
import { useCall } from '../../app/calls.js';
import { useProject } from '../../app/session.js';
import { Pager } from '../../controls/pager.js';
import { Problem } from '../../controls/problem.js';
import { linkToObject } from '../address.js';

export function Links({ object, link }: { object: Named; link: ObjectDetails['links'][number] }): ReactNode {
  const { direction, property, ontology } = link;
  const [page, setPage] = useState(0);
  const request = {
    ontology: object.ontology,
    key: object.key,
    link: { direction, property, ontology },
    offset: page * LINKS_A_PAGE,
  };
  const { answer, error } = useCall('links', page > 0 ? request : undefined, { stamp: useProject().stamps.store });
  const { objects, total } = answer ?? link;
  return (
    <div>
      <div className="row">
        {direction === 'out' ? <ArrowRight aria-label="to" /> : <ArrowLeft aria-label="from" />}
        <strong>{ontology}</strong> <span className="faint">by {property}</span>
      </div>
      {error && <Problem diagnostic={error} />}
      <div className="chips">
        {objects.map((other) => (
          <a key={JSON.stringify(other.key)} href={linkToObject({ ...other, ontology })} title={other.key.join(', ')}>
            {other.title}
          </a>
        ))}
      </div>
      {(total > LINKS_A_PAGE || page > 0) && (
        <Pager page={page} size={LINKS_A_PAGE} shown={objects.length} total={total} onPage={setPage} />
      )}
    </div>
  );
}
