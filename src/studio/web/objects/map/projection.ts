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

export function boundsOf(view: View, size: Size): Record<'north' | 'west' | 'south' | 'east', number> {
  const [[left, top], [right, bottom]] = [toWorld([0, 0], view, size), toWorld([size.width, size.height], view, size)];
  const lon = (x: number): number => clamp((x - 0.5) * 360, -180, 180);
  const lat = (y: number): number =>
    y <= 0 ? 90 : y >= 1 ? -90 : (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI;
  return { north: lat(top), west: lon(left), south: lat(bottom), east: lon(right) };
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
