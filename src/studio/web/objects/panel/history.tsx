import type { ReactNode } from 'react';
import type { ObjectDetails, ObjectVersion } from '../../../store-protocol.js';
import { linkTo } from '../../app/route.js';
import { counted, moment } from '../../app/wording.js';
import { Differences } from '../../controls/differences.js';

function Cause({ version: { undoes, editor, reason, source } }: { version: ObjectVersion }): ReactNode {
  if (undoes !== undefined) {
    return (
      <div className="faint">
        by a rollback of <a href={linkTo({ runs: undoes })}>{undoes}</a>
      </div>
    );
  }
  if (editor !== undefined) {
    return (
      <div className="faint">
        corrected by {editor}: {reason}
      </div>
    );
  }
  return source && <div className="faint">from {source}</div>;
}

export const History = ({ versions, withheld }: Pick<ObjectDetails, 'versions' | 'withheld'>): ReactNode => (
  <section aria-label="History">
    <h3>History</h3>
    <ol className="timeline">
      {versions.map((version) => (
        <li key={version.run}>
          <span className={`badge ${version.change}`}>{version.change}</span>{' '}
          <a href={linkTo({ runs: version.run })}>{moment(version.time)}</a>
          <Cause version={version} />
          <Differences of={version.differences} />
        </li>
      ))}
    </ol>
    {withheld > 0 && <p className="faint">{counted(withheld, 'marked version')} withheld</p>}
  </section>
);
