import {
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useRef,
  useState,
} from 'react';
import { useTheme } from '../../app/theme.js';
import { paint } from './paint.js';
import { moved, type Size, type Spot, toScreen, type View, zoomed } from './projection.js';
import { useBackdrop } from './use-backdrop.js';

export interface MapMarker {
  readonly key: readonly string[];
  readonly title: string;
  readonly spot: Spot;
}

interface Props {
  view: View;
  size: Size;
  places: readonly MapMarker[];
  chosen?: MapMarker;
  onView(view: View): void;
  onChoose(key: readonly string[]): void;
}

const REACH = 12;
const DRAG_THRESHOLD = 4;

const pans: Readonly<Record<string, Spot>> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};
const zooms: Readonly<Record<string, number>> = { '+': 2, '=': 2, '-': 0.5 };

const spotOf = ({ nativeEvent }: MouseEvent): Spot => [nativeEvent.offsetX, nativeEvent.offsetY];

export function MapCanvas({ view, size, places, chosen, onView, onChoose }: Props): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ from: Spot; view: View; hasMoved: boolean }>(undefined);
  const [hovered, setHovered] = useState<readonly MapMarker[]>([]);
  const backdrop = useBackdrop();

  const theme = useTheme();

  useEffect(() => {
    const scene = { ...backdrop, view, size, places, chosen };
    const frame = requestAnimationFrame(() => canvas.current && paint(canvas.current, scene));
    return () => cancelAnimationFrame(frame);
  }, [backdrop, view, size, places, chosen, theme]);

  /** Nearest first. */
  const around = ([x, y]: Spot, reach: number): MapMarker[] =>
    places
      .map((place) => {
        const [placeX, placeY] = toScreen(place.spot, view, size);
        return { place, distance: Math.hypot(placeX - x, placeY - y) };
      })
      .filter(({ distance }) => distance < reach)
      .sort((left, right) => left.distance - right.distance)
      .map(({ place }) => place);

  /** Each time the next, so that objects in one spot can all be reached. */
  function open(at: Spot, reach: number): void {
    const near = around(at, reach);
    if (near.length > 0) onChoose(near[(near.findIndex((place) => place === chosen) + 1) % near.length].key);
  }

  function move(event: PointerEvent): void {
    const at = spotOf(event);
    if (!drag.current) return setHovered(around(at, REACH));
    const way: Spot = [at[0] - drag.current.from[0], at[1] - drag.current.from[1]];
    drag.current.hasMoved ||= Math.hypot(...way) > DRAG_THRESHOLD;
    if (drag.current.hasMoved) onView(moved(drag.current.view, way));
  }

  function press({ key }: KeyboardEvent): void {
    if (key in pans) onView(moved(view, pans[key]));
    if (key in zooms) onView(zoomed(view, zooms[key], size));
    if (key === 'Enter') open([size.width / 2, size.height / 2], Infinity);
  }

  const nearest = hovered.at(0);
  const [left, top] = nearest ? toScreen(nearest.spot, view, size) : [];
  return (
    <>
      <canvas
        ref={canvas}
        tabIndex={0}
        role="application"
        aria-label="Map. Arrows move it, plus and minus zoom, and Enter opens the objects, from the middle outwards."
        className={nearest && 'pointing'}
        onKeyDown={press}
        onWheel={(event) => onView(zoomed(view, 2 ** (-event.deltaY / 250), size, spotOf(event)))}
        onDoubleClick={(event) => onView(zoomed(view, 2, size, spotOf(event)))}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = { from: spotOf(event), view, hasMoved: false };
        }}
        onPointerMove={move}
        onPointerLeave={() => setHovered([])}
        onPointerUp={(event) => drag.current?.hasMoved === false && open(spotOf(event), REACH)}
        onLostPointerCapture={() => (drag.current = undefined)}
      />
      {backdrop.failure && (
        <div className="map-caption alarming top" role="alert">
          {backdrop.failure}
        </div>
      )}
      {nearest && (
        <div className="map-tip" role="tooltip" style={{ left, top }}>
          {nearest.title} {hovered.length > 1 && <span className="faint">and {hovered.length - 1} more</span>}
        </div>
      )}
    </>
  );
}
