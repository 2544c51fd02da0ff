import { type ReactNode, useState } from 'react';
import { Prose } from '../controls/prose.js';

interface Props {
  label: string;
  help?: string;
  isRequired?: boolean;
  children: ReactNode;
}

export const Labelled = ({ label, help, isRequired, children }: Props): ReactNode => (
  <div className="field">
    <div className="label">
      {label} {isRequired && <span className="faint">required</span>}
    </div>
    {help && (
      <p className="help">
        <Prose text={help} />
      </p>
    )}
    {children}
  </div>
);

interface RequestProps {
  summary: ReactNode;
  label?: string;
  /** Opens it, as a problem inside must. It stays open until the user closes it. */
  isOpen?: boolean;
  children: ReactNode;
}

/** Fields that are drawn only once they are asked for. */
export function OnRequest({ summary, label, isOpen, children }: RequestProps): ReactNode {
  const [isShown, setShown] = useState(false);
  if (isOpen && !isShown) setShown(true);
  return (
    <details className="more" open={isShown} onToggle={({ currentTarget }) => setShown(currentTarget.open)}>
      <summary aria-label={label}>{summary}</summary>
      {isShown && children}
    </details>
  );
}
