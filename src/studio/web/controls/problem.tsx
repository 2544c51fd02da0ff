import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { Prose } from './prose.js';

export const severityIcons = { error: CircleAlert, warning: TriangleAlert, note: Info } as const;

export function Problem({ diagnostic, showsPlace }: { diagnostic: Diagnostic; showsPlace?: boolean }): ReactNode {
  const { severity, message, hint, node, file, line } = diagnostic;
  const Icon = severityIcons[severity];
  const place = [node, file && (line === undefined ? file : `${file}:${line}`)].filter(Boolean).join(' · ');
  return (
    <div className={`problem ${severity}`}>
      <Icon aria-label={severity} />
      <div className="grow">
        <div className="message">{message}</div>
        {hint && (
          <div className="faint">
            <Prose text={hint} />
          </div>
        )}
      </div>
      {showsPlace && <span className="place faint">{place}</span>}
    </div>
  );
}
