import { type ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import type { Bounds, Points } from '../../../store-protocol.js';
import { useCall } from '../../app/calls.js';
import { currentRoute, stayAt } from '../../app/route.js';
import { useProject } from '../../app/session.js';
import { counted, number } from '../../app/wording.js';
import { ErrorState, Loading } from '../../controls/states.js';
import { ZoomButtons } from '../../controls/zoom-buttons.js';
import type { ListingProps } from '../object-table.js';
import { MapCanvas, type MapMarker } from './map-canvas.js';
import {
  boundsOf,
  parseView,
  project,
  scaleBarOf,
  type Size,
  type Spot,
  toScreen,
  type View,
  viewOfAll,
  viewOfMost,
  viewText,
  zoomed,
} from './projection.js';

const SCALE_PIXELS = 120;
// Browsers refuse an address that changes with every frame of a drag.
const ADDRESS_DELAY = 200;

const placesOf = (answer?: Points): MapMarker[] =>
  answer?.points.map(({ key, title, lon, lat }) => ({ key, title, spot: project(lon, lat) })) ?? [];

const cornersOf = (extent?: Bounds): Spot[] =>
  extent ? [project(extent.west, extent.north), project(extent.east, extent.south)] : [];

function captionOf({ points, matches }: Points, outside: number): string {
  if (matches === 0) return 'No object with a place here';
  if (points.length < matches)
    return `An even sample of ${number(points.length)} from ${number(matches)} objects. Zoom in for all.`;
  return `${counted(matches, 'object')} on the map${outside > 0 ? `, ${number(outside)} of them out of view` : ''}`;
}

function ScaleBar({ view }: { view: View }): ReactNode {
  const { metres, pixels } = scaleBarOf(view, SCALE_PIXELS);
  return (
    <div className="map-scale" role="img" aria-label="Scale" style={{ width: pixels }}>
      {metres < 1000 ? `${number(metres)} m` : `${number(metres / 1000)} km`}
    </div>
  );
}

/** The view that the user has chosen, which follows the address and, a moment later, goes into it. */
function useOwnView(written?: string): [View | undefined, (view: View) => void] {
  const [moving, setMoving] = useState<View>();
  useEffect(() => {
    if (!moving) return undefined;
    const timer = setTimeout(() => {
      stayAt({ ...currentRoute(), map: viewText(moving) });
      setMoving(undefined);
    }, ADDRESS_DELAY);
    return () => clearTimeout(timer);
  }, [moving]);
  const addressed = useMemo(() => parseView(written), [written]);
  return [moving ?? addressed, setMoving];
}

/** Opens on where most of the objects are. Where they are too many, the store is asked for those in view. */
export function ObjectMap({
  route,
  selection,
  chosen,
  onChoose,
  onBounds,
}: ListingProps & { onBounds(bounds?: Bounds): void }): ReactNode {
  const stamp = useProject().stamps.store;
  const [size, setSize] = useState<Size>();
  const [ownView, setView] = useOwnView(route.map);

  const all = useCall('points', selection, { stamp, delay: 200 });
  const opening = useMemo(
    () =>
      size &&
      viewOfMost(
        placesOf(all.answer).map(({ spot }) => spot),
        size,
      ),
    [all.answer, size],
  );
  const view = ownView ?? opening;
  const bounds = useMemo(() => view && size && boundsOf(view, size), [view, size]);
  useEffect(() => onBounds(bounds), [onBounds, bounds]);
  const isSample = all.answer !== undefined && all.answer.points.length < all.answer.matches;
  const inView = useCall('points', isSample && ownView ? { ...selection, bounds } : undefined, {
    stamp,
    delay: 200,
    subject: JSON.stringify(selection),
  });
  const shown = inView.answer ?? all.answer;
  const places = useMemo(() => placesOf(shown), [shown]);

  const measure = useCallback((element: HTMLElement | null) => {
    if (!element) return undefined;
    const observer = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const error = all.error ?? inView.error;
  if (error) return <ErrorState title="The map cannot be shown" diagnostic={error} />;
  const isOutside = ({ spot }: MapMarker): boolean => {
    const [x, y] = view && size ? toScreen(spot, view, size) : [0, 0];
    return x < 0 || y < 0 || x > (size?.width ?? 0) || y > (size?.height ?? 0);
  };
  return (
    <div className="map" ref={measure} aria-busy={all.isLoading || inView.isLoading}>
      {view && size && shown ? (
        <>
          <MapCanvas
            {...{ view, size, places, onChoose }}
            chosen={places.find(({ key }) => JSON.stringify(key) === chosen)}
            onView={setView}
          />
          <div className="map-caption" role="status">
            {captionOf(shown, places.filter(isOutside).length)}
          </div>
          <ScaleBar view={view} />
          <ZoomButtons
            onZoom={(direction) => setView(zoomed(view, 2 ** direction, size))}
            onFit={() => setView(viewOfAll(cornersOf(all.answer?.extent), size))}
          />
        </>
      ) : (
        <Loading />
      )}
    </div>
  );
}
