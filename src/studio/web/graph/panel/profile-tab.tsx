import type { ReactNode } from 'react';
import type { ColumnProfile } from '../../../protocol.js';
import { useCall } from '../../app/calls.js';
import { classes, counted, number } from '../../app/wording.js';
import { summaryOf } from '../../controls/cell-view.js';
import { ErrorState, Loading } from '../../controls/states.js';
import { useEditor } from '../../files/editor.js';

const PROFILE_DELAY = 800;
const BAR = { width: 10, height: 24 };

const cuts = {
  limit: 'There may be more.',
  services: 'No more are taken, since each may cost a request.',
};

const rangeOf = ({ range }: ColumnProfile): string | undefined => range?.map((cell) => summaryOf(cell)).join(' to ');

function Histogram({ bars }: Pick<ColumnProfile, 'bars'>): ReactNode {
  const most = Math.max(...bars.map(({ rows }) => rows));
  const described = bars.map(({ label, rows }) => (rows > 0 ? `${label}: ${counted(rows, 'row')}` : ''));
  return (
    <svg
      className="histogram"
      role="img"
      aria-label={described.filter(Boolean).join('; ')}
      width={bars.length * BAR.width}
      height={BAR.height}
    >
      {bars.map(({ rows }, index) => {
        const height = Math.ceil((rows / most) * BAR.height);
        return (
          <rect key={index} x={index * BAR.width} y={BAR.height - height} width={BAR.width - 1} height={height}>
            <title>{described[index]}</title>
          </rect>
        );
      })}
    </svg>
  );
}

function Spread({ column: { bars, isOrdered } }: { column: ColumnProfile }): ReactNode {
  if (isOrdered) return bars.length > 0 && <Histogram bars={bars} />;
  if (bars[0]?.rows === 1) return <span className="faint">all differ</span>;
  return bars.map(({ label, rows }, index) => (
    <span key={index} className="badge" title={label}>
      <span className="clipped">{label}</span> <b>{number(rows)}</b>
    </span>
  ));
}

export function ProfileTab({ port }: { port: string }): ReactNode {
  const { draft, stamp } = useEditor();
  const { answer, error, isLoading } = useCall(
    'profile',
    { ...draft, port },
    { stamp, delay: PROFILE_DELAY, subject: port },
  );
  if (error) return <ErrorState title="The columns cannot be profiled" diagnostic={error} />;
  if (!answer) return <Loading />;
  const { rows, cutBy, columns } = answer;
  return (
    <>
      <div className={classes('scrolling', isLoading && 'stale')}>
        <table className="plain-table profile" aria-label={`Profile of ${port}`} aria-busy={isLoading}>
          <thead>
            <tr>
              <th>Column</th>
              <th className="numeric">Empty</th>
              <th className="numeric">Distinct</th>
              <th>Range</th>
              <th>Values</th>
            </tr>
          </thead>
          <tbody>
            {columns.map((column) => (
              <tr key={column.name}>
                <th scope="row">
                  {column.name} <span className="type">{column.type}</span>
                </th>
                <td className={classes('numeric', column.empty === 0 && 'faint')}>{number(column.empty)}</td>
                <td className="numeric">{number(column.distinct)}</td>
                <td className="range clipped" title={rangeOf(column)}>
                  {rangeOf(column)}
                </td>
                <td className="spread">
                  <Spread column={column} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <footer className="status-line clipped">
        {cutBy ? `Of the first ${counted(rows, 'row')}. ${cuts[cutBy]}` : `Of all ${counted(rows, 'row')}.`}
      </footer>
    </>
  );
}
