// Web Mercator, as tiles use it. The world is a square from 0 to 1, with north at the top.

export type Spot = readonly [x: number, y: number];

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface View {
  readonly centre: Spot;
  /** The world's width in pixels. */
  readonly scale: number;
}

export const TILE_SIZE = 256;

const EQUATOR_METRES = 40_075_017;
const MOST_LATITUDE = 85.0511;
const MOST_SCALE = TILE_SIZE * 2 ** 19;
// The outline says nothing at street level, so a single point is shown with the country around it.
const LONE_POINT_SCALE = TILE_SIZE * 2 ** 6;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

export function project(lon: number, lat: number): Spot {
  const radians = (clamp(lat, -MOST_LATITUDE, MOST_LATITUDE) * Math.PI) / 180;
  return [lon / 360 + 0.5, 0.5 - Math.asinh(Math.tan(radians)) / (2 * Math.PI)];
}

export const toScreen = ([x, y]: Spot, { centre, scale }: View, { width, height }: Size): Spot => [
  (x - centre[0]) * scale + width / 2,
  (y - centre[1]) * scale + height / 2,
];

export const toWorld = ([x, y]: Spot, { centre, scale }: View, { width, height }: Size): Spot => [
  (x - width / 2) / scale + centre[0],
  (y - height / 2) / scale + centre[1],
];

const longitudeAt = (x: number): number => clamp((x - 0.5) * 360, -180, 180);

const latitudeAt = (y: number): number =>
  y <= 0 ? 90 : y >= 1 ? -90 : (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI;

export function boundsOf(view: View, size: Size): Record<'north' | 'west' | 'south' | 'east', number> {
  const [[left, top], [right, bottom]] = [toWorld([0, 0], view, size), toWorld([size.width, size.height], view, size)];
  return { north: latitudeAt(top), west: longitudeAt(left), south: latitudeAt(bottom), east: longitudeAt(right) };
}

/** `zoom/latitude/longitude`, as other maps have it in their addresses. */
export const viewText = ({ centre: [x, y], scale }: View): string =>
  [Math.log2(scale / TILE_SIZE).toFixed(2), latitudeAt(y).toFixed(6), longitudeAt(x).toFixed(6)].join('/');

export function parseView(text = ''): View | undefined {
  const parts = text.split('/').map(Number);
  if (parts.length !== 3 || !parts.every(Number.isFinite)) return undefined;
  const [zoom, lat, lon] = parts;
  return {
    centre: project(clamp(lon, -180, 180), lat),
    scale: clamp(TILE_SIZE * 2 ** zoom, 2 * TILE_SIZE, MOST_SCALE),
  };
}

/** A round distance, and how wide it is in the middle of the map. */
export function scaleBarOf({ centre, scale }: View, mostPixels: number): { metres: number; pixels: number } {
  const metresAPixel =
    (EQUATOR_METRES * Math.cos((clamp(latitudeAt(centre[1]), -MOST_LATITUDE, MOST_LATITUDE) * Math.PI) / 180)) / scale;
  const power = 10 ** Math.floor(Math.log10(metresAPixel * mostPixels));
  const metres = power * ([5, 2].find((digit) => digit * power <= metresAPixel * mostPixels) ?? 1);
  return { metres, pixels: metres / metresAPixel };
}

export const moved = ({ centre, scale }: View, [right, down]: Spot): View => ({
  centre: [clamp(centre[0] - right / scale, 0, 1), clamp(centre[1] - down / scale, 0, 1)],
  scale,
});

/** What lies at `pivot` on the screen stays there. */
export function zoomed(view: View, factor: number, size: Size, pivot: Spot = [size.width / 2, size.height / 2]): View {
  const scaled = { ...view, scale: clamp(view.scale * factor, 2 * TILE_SIZE, MOST_SCALE) };
  const [x, y] = toScreen(toWorld(pivot, view, size), scaled, size);
  return moved(scaled, [pivot[0] - x, pivot[1] - y]);
}

export function viewOfAll(spots: readonly Spot[], { width, height }: Size): View {
  if (spots.length === 0) return { centre: [0.5, 0.45], scale: width };
  const [xs, ys] = [spots.map(([x]) => x), spots.map(([, y]) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = 0.8 * Math.min(width / (right - left), height / (bottom - top));
  return {
    centre: [(left + right) / 2, (top + bottom) / 2],
    scale: Number.isFinite(scale) ? clamp(scale, 2 * TILE_SIZE, TILE_SIZE * 2 ** 15) : LONE_POINT_SCALE,
  };
}

/** The view of all but a few that lie far off, as an overseas branch or a point at 0, 0 does, where that is much closer. */
export function viewOfMost(spots: readonly Spot[], size: Size): View {
  const all = viewOfAll(spots, size);
  const middle = [0, 1].map(
    (axis) => spots.map((spot) => spot[axis]).sort((left, right) => left - right)[spots.length >> 1],
  );
  const distanceOf = ([x, y]: Spot): number => Math.hypot(x - middle[0], y - middle[1]);
  const nearest = spots.toSorted((left, right) => distanceOf(left) - distanceOf(right));
  const reach = 2 * distanceOf(nearest[Math.floor(0.9 * (spots.length - 1))] ?? [0, 0]);
  const most = viewOfAll(
    nearest.filter((spot) => distanceOf(spot) <= reach),
    size,
  );
  return reach > 0 && most.scale > 2 * all.scale ? most : all;
}
