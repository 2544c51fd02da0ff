import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { ObjectDetails, Property, ShownClaim } from '../../../store-protocol.js';
import { useCall } from '../../app/calls.js';
import { linkTo } from '../../app/route.js';
import { useProject } from '../../app/session.js';
import { classes, moment } from '../../app/wording.js';
import { Button } from '../../controls/button.js';
import { CellView } from '../../controls/cell-view.js';
import { Problem } from '../../controls/problem.js';
import { Loading } from '../../controls/states.js';
import { CorrectionForm } from './correction-form.js';

interface Props {
  object: NonNullable<ObjectDetails['current']>;
  property: Property;
}

const Claim = ({ claim: { source, value, hasWon, run, time, facts } }: { claim: ShownClaim }): ReactNode => (
  <li>
    <div className="row">
      <span className={classes('badge', hasWon && 'added')}>{hasWon ? `${source} holds` : source}</span>{' '}
      <CellView cell={value} />
    </div>
    <a href={linkTo({ runs: run })}>{moment(time)}</a>
    {facts.map(([label, text], index) => (
      <div key={index}>
        <span className="faint">{label}</span> <CellView cell={text} />
      </div>
    ))}
  </li>
);

/** Every claim in the order of trust, with what lies behind it, and the way to overrule them. */
function Claims({ object, property }: Props): ReactNode {
  const request = { ontology: object.ontology, key: object.key, property: property.name };
  const { answer, error } = useCall('why', request, { stamp: useProject().stamps.store });
  const [doing, setDoing] = useState<'correct' | 'take back'>();
  const section = useRef<HTMLElement>(null);
  const isLoaded = answer !== undefined;
  useLayoutEffect(() => void section.current?.scrollIntoView({ block: 'nearest' }), [isLoaded]);
  return (
    <dd className="claims" aria-label={`Why ${property.name}`} ref={section}>
      {error && <Problem diagnostic={error} />}
      {!answer && !error && <Loading />}
      <ol className="timeline">
        {answer?.map((claim) => (
          <Claim key={claim.source} claim={claim} />
        ))}
      </ol>
      {doing ? (
        <CorrectionForm
          {...{ object, property }}
          takesBack={doing === 'take back'}
          onDone={() => setDoing(undefined)}
        />
      ) : (
        <div className="row">
          {!property.isKey && <Button onClick={() => setDoing('correct')}>Correct it</Button>}
          {property.source === 'edit' && (
            <Button onClick={() => setDoing('take back')}>Take the correction back</Button>
          )}
        </div>
      )}
    </dd>
  );
}

export function PropertyRow({
  object,
  property,
  isOpen,
  onToggle,
}: Props & { isOpen: boolean; onToggle(): void }): ReactNode {
  const { name, type, value, source, isDisputed } = property;
  return (
    <div>
      <dt>
        <button
          type="button"
          className="link"
          title={`${type}. Shows why it has this value.`}
          aria-expanded={isOpen}
          onClick={onToggle}
        >
          {name}
        </button>
      </dt>
      <dd>
        <CellView cell={value} /> {source === 'edit' && <span className="badge changed">corrected</span>}
        {source !== 'edit' && isDisputed && <span className="badge warning">disputed</span>}
      </dd>
      {isOpen && <Claims object={object} property={property} />}
    </div>
  );
}
