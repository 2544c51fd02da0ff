import { Boxes } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Report } from '../../protocol.js';
import { linkTo } from '../app/route.js';
import { classes, counted, number } from '../app/wording.js';
import { Differences } from '../controls/differences.js';

/** What a run did, or would do, to one ontology. */
export function StoreChanges({ plan, isDry }: { plan: Report['store'][number]; isDry: boolean }): ReactNode {
  const remarks = [
    ...plan.definition.map((change) => `Definition: ${change}`),
    ...plan.markings.map(({ from, to, objects }) => `Marking ${from} → ${to}: ${counted(objects, 'object')}`),
    ...plan.brokenLinks.map(
      ({ property, target, rows, source }) =>
        `${counted(rows, 'broken link')} from ${property} to ${target}, the first at ${source}`,
    ),
  ];
  const samples = isDry ? plan.samples : [];
  return (
    <div className="outcome">
      <div className="row">
        <Boxes />
        <strong>{isDry ? plan.ontology : <a href={linkTo({ objects: plan.ontology })}>{plan.ontology}</a>}</strong>
        {(['added', 'changed', 'unchanged', 'removed'] as const).map((kind) => (
          <span key={kind} className={classes('badge', plan[kind] > 0 && kind)}>
            {number(plan[kind])} {kind}
          </span>
        ))}
      </div>
      {remarks.map((remark) => (
        <div key={remark} className="faint">
          {remark}
        </div>
      ))}
      {samples.map(({ change, key, source, differences }) => (
        <div key={key}>
          <span className={`badge ${change}`}>{change}</span> {key} <span className="faint">{source}</span>
          <Differences of={differences} />
        </div>
      ))}
      {samples.length > 0 && plan.withheld > 0 && (
        <div className="faint">{counted(plan.withheld, 'marked object')} withheld from these samples</div>
      )}
    </div>
  );
}
