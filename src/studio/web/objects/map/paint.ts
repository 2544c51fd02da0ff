import type { Ring } from './outline.js';
import { type Size, type Spot, TILE_SIZE, toScreen, toWorld, type View } from './projection.js';

export interface Scene {
  readonly view: View;
  readonly size: Size;
  readonly outline: readonly Ring[];
  readonly spots: readonly Spot[];
  readonly chosen?: Spot;
  /** Nothing until the tile has loaded. */
  tileAt?(zoom: number, x: number, y: number): HTMLImageElement | undefined;
}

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

export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const { view, size, spots, chosen } = scene;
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
  const isCrowded = spots.length > 1000;
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colour('--accent'), colour('--surface'), 1.5];
  pen.globalAlpha = isCrowded ? 0.65 : 1;
  for (const spot of spots) dot(spot, isCrowded ? 2.5 : 5.5, !isCrowded);
  [pen.fillStyle, pen.globalAlpha, pen.lineWidth] = [colour('--orange'), 1, 2.5];
  if (chosen) dot(chosen, 8, true);
}
