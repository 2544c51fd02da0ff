import type { KeyboardEvent, ReactNode } from 'react';
import { number } from '../app/wording.js';

export interface Tab<Id> {
  readonly id: Id;
  readonly label: string;
  readonly count?: number;
  readonly tone?: 'error' | 'warning';
}

interface Props<Id> {
  label: string;
  tabs: readonly Tab<Id>[];
  current: Id;
  look?: 'underlined' | 'segmented';
  onChoose(id: NoInfer<Id>): void;
}

const steps: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs<Id extends string>({ label, tabs, current, look = 'underlined', onChoose }: Props<Id>): ReactNode {
  function move(event: KeyboardEvent): void {
    if (!(event.key in steps)) return;
    const index = (tabs.findIndex(({ id }) => id === current) + steps[event.key] + tabs.length) % tabs.length;
    onChoose(tabs[index].id);
    (event.currentTarget.children[index] as HTMLElement).focus();
  }
  return (
    <div className={`tabs ${look}`} role="tablist" aria-label={label} onKeyDown={move}>
      {tabs.map(({ id, label, count, tone }) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === current}
          tabIndex={id === current ? 0 : -1}
          onClick={() => onChoose(id)}
        >
          {label}
          {count ? <span className={`badge ${tone ?? ''}`}>{number(count)}</span> : null}
        </button>
      ))}
    </div>
  );
}
