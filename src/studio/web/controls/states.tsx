import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { Prose } from './prose.js';

export function EmptyState(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

export const ErrorState = ({ title, diagnostic }: { title: string; diagnostic: Diagnostic }): ReactNode => (
  <EmptyState icon={CircleAlert} title={title}>
    <p className="sentence">{diagnostic.message}</p>
    {diagnostic.hint && (
      <p className="sentence">
        <Prose text={diagnostic.hint} />
      </p>
    )}
  </EmptyState>
);

export const Loading = (): ReactNode => (
  <div className="empty loading" role="status" aria-label="Loading">
    <LoaderCircle className="spinning" />
  </div>
);

export const Banner = ({ severity, children }: { severity: 'error' | 'warning'; children: ReactNode }): ReactNode => (
  <div className={`banner ${severity}`} role="alert">
    <CircleAlert />
    {children}
  </div>
);
