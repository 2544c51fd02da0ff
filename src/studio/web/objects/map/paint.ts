import type { Ring } from './outline.js';
import { type Size, type Spot, TILE_SIZE, toScreen, toWorld, type View } from './projection.js';

interface NamedSpot {
  readonly title: string;
  readonly spot: Spot;
}

export interface Scene {
  readonly view: View;
  readonly size: Size;
  readonly outline: readonly Ring[];
  readonly places: readonly NamedSpot[];
  readonly chosen?: NamedSpot;
  /** Nothing until the tile has loaded. */
  tileAt?(zoom: number, x: number, y: number): HTMLImageElement | undefined;
}

const MOST_NAMED = 200;
const NAME_CHARACTERS = 32;
const LINE_HEIGHT = 14;
const DOT_RADIUS = 5.5;

type Pen = CanvasRenderingContext2D;

function traceLand(pen: Pen, { view, size, outline }: Scene): void {
  const [[left, top], [right, bottom]] = [toWorld([0, 0], view, size), toWorld([size.width, size.height], view, size)];
  pen.beginPath();
  for (const { spots, least, most } of outline) {
    if (most[0] < left || least[0] > right || most[1] < top || least[1] > bottom) continue;
    let last = toScreen(spots[0], view, size);
    pen.moveTo(...last);
    for (const spot of spots) {
      const next = toScreen(spot, view, size);
      if (Math.abs(next[0] - last[0]) + Math.abs(next[1] - last[1]) > 1.5) pen.lineTo(...(last = next));
    }
    pen.closePath();
  }
}

function paintTiles(pen: Pen, { view, size, tileAt }: Scene): void {
  const zoom = Math.round(Math.log2(view.scale / TILE_SIZE));
  const count = 2 ** zoom;
  const tileOf = (corner: Spot): number[] =>
    toWorld(corner, view, size).map((at) => Math.max(0, Math.min(count - 1, Math.floor(at * count))));
  const [[left, top], [right, bottom]] = [tileOf([0, 0]), tileOf([size.width, size.height])];
  const side = Math.ceil(view.scale / count);
  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const image = tileAt?.(zoom, x, y);
      const [screenX, screenY] = toScreen([x / count, y / count], view, size);
      if (image) pen.drawImage(image, Math.floor(screenX), Math.floor(screenY), side, side);
    }
  }
}

/** Gives the function that writes a name at a spot, unless that would cover an earlier one or one of the `dots`. */
function namer(pen: Pen, dots: readonly Spot[]): (title: string, spot: Spot, isCentred?: boolean) => void {
  const taken = dots.map(([x, y]) => ({ left: x - DOT_RADIUS, right: x + DOT_RADIUS, y }));
  return (title, [x, y], isCentred) => {
    const text = title.length > NAME_CHARACTERS ? `${title.slice(0, NAME_CHARACTERS)}…` : title;
    const { width } = pen.measureText(text);
    const left = isCentred ? x - width / 2 : x + 2 * DOT_RADIUS;
    if (taken.some((box) => Math.abs(box.y - y) < LINE_HEIGHT && box.left < left + width && left < box.right)) return;
    taken.push({ left, right: left + width, y });
    pen.strokeText(text, left, y);
    pen.fillText(text, left, y);
  };
}

function paintNames(
  pen: Pen,
  { view, size, outline, places, chosen, tileAt }: Scene,
  colour: (name: string) => string,
): void {
  const visible = [...(chosen ? [chosen] : []), ...places.filter((place) => place !== chosen)]
    .map(({ title, spot }) => ({ title, spot: toScreen(spot, view, size) }))
    .filter(({ spot: [x, y] }) => x >= 0 && y >= 0 && x <= size.width && y <= size.height);
  const named = visible.length <= MOST_NAMED ? visible : [];
  const write = namer(
    pen,
    named.map(({ spot }) => spot),
  );
  [pen.font, pen.textBaseline, pen.lineWidth] = [`500 11.5px ${colour('--sans')}`, 'middle', 3];
  [pen.fillStyle, pen.strokeStyle] = [colour('--text'), colour('--land')];
  for (const { title, spot } of named) write(title, spot);
  // Tiles bring their own names.
  pen.fillStyle = colour('--faint');
  for (const { label, least, most } of tileAt ? [] : outline) {
    const fits = label && (most[0] - least[0]) * view.scale > 1.2 * pen.measureText(label.title).width;
    if (fits) write(label.title, toScreen(label.spot, view, size), true);
  }
}

export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const { view, size, places, chosen } = scene;
  const pen = canvas.getContext('2d') as Pen;
  const colour = (name: string): string => getComputedStyle(canvas).getPropertyValue(name);
  [canvas.width, canvas.height] = [size.width * devicePixelRatio, size.height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);

  traceLand(pen, scene);
  [pen.fillStyle, pen.strokeStyle, pen.lineJoin] = [colour('--land'), colour('--coast'), 'round'];
  pen.fill();
  pen.stroke();
  paintTiles(pen, scene);

  function dot(spot: Spot, radius: number, isRinged: boolean): void {
    pen.beginPath();
    pen.arc(...toScreen(spot, view, size), radius, 0, 2 * Math.PI);
    pen.fill();
    if (isRinged) pen.stroke();
  }
  const isCrowded = places.length > 1000;
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colour('--accent'), colour('--surface'), 1.5];
  pen.globalAlpha = isCrowded ? 0.65 : 1;
  for (const { spot } of places) dot(spot, isCrowded ? 2.5 : DOT_RADIUS, !isCrowded);
  [pen.fillStyle, pen.globalAlpha, pen.lineWidth] = [colour('--orange'), 1, 2.5];
  if (chosen) dot(chosen.spot, 8, true);
  paintNames(pen, scene, colour);
}
