import type { ReactNode } from 'react';
import { excerptsOf } from '../../excerpts.js';
import type { Difference } from '../../store-protocol.js';
import { CellView } from './cell-view.js';

const Side = ({ text }: { text: string | null }): ReactNode =>
  text ? <span className="text">{text}</span> : <CellView cell={text} />;

export const Differences = ({ of }: { of: readonly Difference[] }): ReactNode =>
  of.map(({ property, before, after }) => {
    const [old, fresh] = excerptsOf(before ?? '', after ?? '');
    return (
      <div key={property} className="difference">
        <span className="faint">{property}</span> <Side text={before && old} /> → <Side text={after && fresh} />
      </div>
    );
  });
