import { feature } from 'topojson-client';
import countriesUrl from 'world-atlas/countries-50m.json?url';
import { project, type Spot } from './projection.js';

/** The edge of a piece of land, with the corners of its box. */
export interface Ring {
  readonly spots: readonly Spot[];
  readonly least: Spot;
  readonly most: Spot;
  /** On the largest piece of each country, with the middle of that piece. */
  readonly label?: { readonly title: string; readonly spot: Spot };
}

type Topology = Parameters<typeof feature>[0];

function ringOf(spots: readonly Spot[]): Ring {
  const [xs, ys] = [spots.map(([x]) => x), spots.map(([, y]) => y)];
  return { spots, least: [Math.min(...xs), Math.min(...ys)], most: [Math.max(...xs), Math.max(...ys)] };
}

/** Land that crosses the 180th meridian is drawn whole, once at each edge of the map. */
function ringsOf(positions: readonly number[][]): Ring[] {
  let turns = 0;
  const spots = positions.map(([lon, lat], index) => {
    turns -= Math.round((lon - (positions[index - 1]?.[0] ?? lon)) / 360);
    return project(lon + 360 * turns, lat);
  });
  // Antarctica goes all the way round, and is closed along the bottom.
  const ring = ringOf(turns === 0 ? spots : [...spots, [spots[spots.length - 1][0], 1], [spots[0][0], 1]]);
  const shift = ring.least[0] < 0 ? 1 : ring.most[0] > 1 ? -1 : 0;
  return shift === 0 ? [ring] : [ring, ringOf(ring.spots.map(([x, y]) => [x + shift, y]))];
}

const areaOf = ({ least, most }: Ring): number => (most[0] - least[0]) * (most[1] - least[1]);

function centroidOf({ spots }: Ring): Spot {
  let [area, sumX, sumY] = [0, 0, 0];
  spots.forEach(([x, y], index) => {
    const [nextX, nextY] = spots[(index + 1) % spots.length];
    const cross = x * nextY - nextX * y;
    [area, sumX, sumY] = [area + cross, sumX + (x + nextX) * cross, sumY + (y + nextY) * cross];
  });
  return [sumX / (3 * area), sumY / (3 * area)];
}

let loading: Promise<Ring[]> | undefined;

async function load(): Promise<Ring[]> {
  const topology = (await (await fetch(countriesUrl)).json()) as Topology;
  const countries = feature(topology, topology.objects.countries);
  return ('features' in countries ? countries.features : []).flatMap(({ geometry, properties }) => {
    const polygons =
      geometry.type === 'Polygon'
        ? [geometry.coordinates]
        : geometry.type === 'MultiPolygon'
          ? geometry.coordinates
          : [];
    const [largest, ...others] = polygons
      .flatMap((polygon) => polygon.flatMap(ringsOf))
      .sort((left, right) => areaOf(right) - areaOf(left));
    return [
      { ...largest, label: { title: (properties as { name: string }).name, spot: centroidOf(largest) } },
      ...others,
    ];
  });
}

/** Natural Earth's countries, which ship with the page. */
export const loadOutline = (): Promise<Ring[]> => (loading ??= load());
