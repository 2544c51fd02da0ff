import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LineageStep } from '../../../protocol.js';
import { IconButton } from '../../controls/button.js';
import { Loading } from '../../controls/states.js';
import { ownerOf } from '../../document/outline.js';
import { useEditor } from '../../files/editor.js';

interface Props {
  column: string;
  steps?: readonly LineageStep[];
  onClose(): void;
}

/** The steps that made a column, without those that only hand it on. */
export function LineageList({ column, steps, onClose }: Props): ReactNode {
  const { select } = useEditor();
  return (
    <section className="lineage" aria-label="Lineage">
      <header className="row">
        <h3 className="grow clipped">Where {column} comes from</h3>
        <IconButton icon={X} label="Close the lineage" onClick={onClose} />
      </header>
      {!steps && <Loading />}
      {steps?.length === 0 && <p className="faint">This node's columns are known only once the graph runs.</p>}
      <ol className="timeline">
        {steps
          ?.filter(({ isPassedOn }) => !isPassedOn)
          .map(({ node, column, renames, expressions, source }, index) => (
            <li key={index}>
              <strong>{column}</strong> <span className="faint">in</span>{' '}
              <button type="button" className="link" onClick={() => select(ownerOf(node))}>
                {node}
              </button>
              {renames !== undefined && <div className="faint">renamed from {renames}</div>}
              {expressions.length > 0 && <pre>{expressions.join('\n')}</pre>}
              {source && <div className="faint">from {source}</div>}
            </li>
          ))}
      </ol>
    </section>
  );
}
