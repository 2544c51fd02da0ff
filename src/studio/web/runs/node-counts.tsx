import type { ReactNode } from 'react';
import type { Report } from '../../protocol.js';
import { classes, number } from '../app/wording.js';

export function NodeCounts({ nodes }: { nodes: Report['nodes'] }): ReactNode {
  if (Object.values(nodes).every(({ status }) => status === 'waiting')) return null;
  return (
    <table className="plain-table" aria-label="Counts">
      <thead>
        <tr>
          <th>Node</th>
          <th>Action</th>
          <th className="numeric">In</th>
          <th className="numeric">Out</th>
          <th className="numeric">Rejected</th>
          <th>Details</th>
        </tr>
      </thead>
      <tbody>
        {Object.entries(nodes).map(([id, node]) => {
          const counts = Object.entries(node.counts).filter(([, count]) => count > 0);
          return (
            <tr key={id}>
              <th scope="row">
                <span className={`dot ${node.status}`} role="img" aria-label={node.status} title={node.status} /> {id}
              </th>
              <td className="faint">{node.action}</td>
              <td className="numeric">{number(node.in)}</td>
              <td className="numeric">{number(node.out)}</td>
              <td className={classes('numeric', node.rejected > 0 ? 'alarming' : 'faint')}>{number(node.rejected)}</td>
              <td className="faint">
                {counts.map(([name, count]) => `${name}: ${number(count)}`).join(' · ')}
                {node.notes.map((note, index) => (
                  <div key={index}>{note}</div>
                ))}
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
