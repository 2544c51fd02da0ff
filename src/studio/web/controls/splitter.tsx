import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';

interface Props {
  label: string;
  /** Where the pane that it sizes lies. */
  side: 'bottom' | 'right';
  size: number;
  onResize(size: number): void;
}

const LEAST_SIZE = 120;
const KEY_STEP = 32;

const growth: Readonly<Record<string, number>> = { ArrowUp: 1, ArrowLeft: 1, ArrowDown: -1, ArrowRight: -1 };

export function Splitter({ label, side, size, onResize }: Props): ReactNode {
  const room = side === 'bottom' ? innerHeight : innerWidth;
  const resize = (wanted: number): void => onResize(Math.max(LEAST_SIZE, Math.min(wanted, room * 0.75)));
  const drag = (event: PointerEvent): void => {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    resize(room - (side === 'bottom' ? event.clientY : event.clientX));
  };
  const press = ({ key }: KeyboardEvent): void => {
    if (key in growth) resize(size + growth[key] * KEY_STEP);
  };
  return (
    <div
      className={`splitter ${side}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={side === 'bottom' ? 'horizontal' : 'vertical'}
      aria-valuenow={Math.round((100 * size) / room)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={press}
    />
  );
}
