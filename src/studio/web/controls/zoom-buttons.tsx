import { Maximize, Minus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button.js';

export const ZoomButtons = ({ onZoom, onFit }: { onZoom(direction: 1 | -1): void; onFit(): void }): ReactNode => (
  <div className="zoom-buttons">
    <IconButton icon={Minus} label="Zoom out" onClick={() => onZoom(-1)} />
    <IconButton icon={Plus} label="Zoom in" onClick={() => onZoom(1)} />
    <IconButton icon={Maximize} label="Show all" onClick={onFit} />
  </div>
);
