import { ArrowLeft, ArrowRight, SearchX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LinkedObjects, ObjectDetails, ObjectVersion } from '../../protocol.js';
import { useCall } from '../app/calls.js';
import { linkTo } from '../app/route.js';
import { useProject } from '../app/session.js';
import { counted, moment, number } from '../app/wording.js';
import { IconButton } from '../controls/button.js';
import { CellView } from '../controls/cell-view.js';
import { EmptyState, ErrorState, Loading } from '../controls/states.js';

function Links({ link: { direction, property, ontology, keys, objects } }: { link: LinkedObjects }): ReactNode {
  return (
    <div>
      <div className="row">
        {direction === 'out' ? <ArrowRight aria-label="to" /> : <ArrowLeft aria-label="from" />}
        <strong>{ontology}</strong> <span className="faint">by {property}</span>
      </div>
      <div className="chips">
        {keys.map((key) => (
          <a key={JSON.stringify(key)} href={linkTo({ objects: ontology, key: JSON.stringify(key) })}>
            {key.join(', ')}
          </a>
        ))}
        {objects > keys.length && <span className="faint">and {number(objects - keys.length)} more</span>}
      </div>
    </div>
  );
}

function Version({ version, before }: { version: ObjectVersion; before?: ObjectVersion }): ReactNode {
  const { change, time, run, source, marking, values } = version;
  const differences = (before && change === 'changed' ? values : [])
    .map(({ name, value }) => ({ name, value, old: before?.values.find((one) => one.name === name)?.value ?? null }))
    .filter(({ value, old }) => JSON.stringify(value) !== JSON.stringify(old));
  if (before && before.marking !== marking) differences.push({ name: 'marking', value: marking, old: before.marking });
  return (
    <li>
      <span className={`badge ${change}`}>{change}</span> <a href={linkTo({ runs: run })}>{moment(time)}</a>
      {source && <div className="faint">from {source}</div>}
      {differences.map(({ name, value, old }) => (
        <div key={name} className="difference">
          <span className="faint">{name}</span> <CellView cell={old} /> → <CellView cell={value} />
        </div>
      ))}
    </li>
  );
}

function Details({ details: { versions, withheld, links } }: { details: ObjectDetails }): ReactNode {
  if (versions.length === 0) {
    return (
      <EmptyState icon={SearchX} title="There is no such object to show">
        <p>If it is marked, start the studio with --clearance.</p>
      </EmptyState>
    );
  }
  const [latest] = versions;
  return (
    <div className="scrolling form">
      <dl className="properties">
        {latest.values.map(({ name, type, value }) => (
          <div key={name}>
            <dt title={type}>{name}</dt>
            <dd>
              <CellView cell={value} />
            </dd>
          </div>
        ))}
      </dl>
      {latest.source && (
        <section>
          <h3>Source</h3>
          <code>{latest.source}</code>
        </section>
      )}
      {links.length > 0 && (
        <section aria-label="Links">
          <h3>Links</h3>
          {links.map((link, index) => (
            <Links key={index} link={link} />
          ))}
        </section>
      )}
      <section aria-label="History">
        <h3>History</h3>
        <ol className="timeline">
          {versions.map((version, index) => (
            <Version key={version.run} version={version} before={versions[index + 1]} />
          ))}
        </ol>
        {withheld > 0 && <p className="faint">{counted(withheld, 'marked version')} withheld</p>}
      </section>
    </div>
  );
}

export function ObjectPanel({
  ontology,
  objectKey: key,
  onClose,
}: {
  ontology: string;
  objectKey: readonly string[];
  onClose(): void;
}): ReactNode {
  const { answer, error } = useCall('object', { ontology, key }, { stamp: useProject().stamps.store });
  const latest = answer?.versions.at(0);
  return (
    <aside className="side-pane object-panel" aria-label="Object">
      <header className="form-head">
        <div className="grow">
          <h2 className="clipped">{key.join(', ')}</h2>
          <div className="faint">{latest?.ontology ?? ontology}</div>
        </div>
        {latest && <span className={latest.marking === 'PUBLIC' ? 'badge' : 'badge warning'}>{latest.marking}</span>}
        <IconButton icon={X} label="Close the object" onClick={onClose} />
      </header>
      {error ? (
        <ErrorState title="The object cannot be shown" diagnostic={error} />
      ) : answer ? (
        <Details details={answer} />
      ) : (
        <Loading />
      )}
    </aside>
  );
}
