import { SearchX, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Key, ObjectDetails } from '../../../store-protocol.js';
import { useCall } from '../../app/calls.js';
import { type Route, stayAt } from '../../app/route.js';
import { useProject } from '../../app/session.js';
import { IconButton } from '../../controls/button.js';
import { EmptyState, ErrorState, Loading } from '../../controls/states.js';
import { History } from './history.js';
import { Links } from './links.js';
import { PropertyRow } from './property-row.js';

function Details({ details, route }: { details: ObjectDetails; route: Route }): ReactNode {
  const { current, versions, withheld, links } = details;
  if (versions.length === 0) {
    return (
      <EmptyState icon={SearchX} title="There is no such object to show">
        <p>If it is marked, start the studio with --clearance.</p>
      </EmptyState>
    );
  }
  return (
    <div className="scrolling form">
      {!current && <p>It has been removed.</p>}
      <dl className="properties">
        {current?.properties.map((property) => (
          <PropertyRow
            key={property.name}
            object={current}
            property={property}
            isOpen={property.name === route.why}
            onToggle={() => stayAt({ ...route, why: property.name === route.why ? undefined : property.name })}
          />
        ))}
      </dl>
      {current && links.length > 0 && (
        <section aria-label="Links">
          <h3>Links</h3>
          {links.map((link) => (
            <Links key={[link.direction, link.ontology, link.property].join()} object={current} link={link} />
          ))}
        </section>
      )}
      <History versions={versions} withheld={withheld} />
    </div>
  );
}

interface Props {
  ontology: string;
  objectKey: Key;
  route: Route;
  onClose(): void;
}

/** It takes the focus when it opens, and gives it back when it closes. */
export function ObjectPanel({ ontology, objectKey: key, route, onClose }: Props): ReactNode {
  const { answer, error } = useCall('object', { ontology, key }, { stamp: useProject().stamps.store });
  const panel = useRef<HTMLElement>(null);
  const current = answer?.current;

  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    // The map's Enter goes on to the next object, so it keeps the focus.
    if (!opener?.matches('canvas')) panel.current?.focus();
    return () => {
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
    };
  }, []);

  useEffect(() => {
    const press = ({ key: pressed, target }: KeyboardEvent): void => {
      if (pressed === 'Escape' && !(target as Element).closest('form, dialog')) onClose();
    };
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });

  return (
    <aside className="side-pane object-panel" aria-label="Object" tabIndex={-1} ref={panel}>
      <header className="form-head">
        <div className="grow">
          <h2 className="clipped">{current?.title ?? key.join(', ')}</h2>
          <div className="faint">{current?.ontology ?? ontology}</div>
        </div>
        {current && <span className={current.marking === 'PUBLIC' ? 'badge' : 'badge warning'}>{current.marking}</span>}
        <IconButton icon={X} label="Close the object" onClick={onClose} />
      </header>
      {error && <ErrorState title="The object cannot be shown" diagnostic={error} />}
      {!error && (answer ? <Details details={answer} route={route} /> : <Loading />)}
    </aside>
  );
}
