import { useEffect, useMemo, useState } from 'react';
import { useProject } from '../../app/session.js';
import { loadOutline, type Ring } from './outline.js';
import type { Scene } from './paint.js';

const MOST_TILES = 400;

/** What lies under the points. It is a new object whenever a part arrives. */
export function useBackdrop(): Pick<Scene, 'outline' | 'tileAt'> & { readonly failure?: string } {
  const { tiles } = useProject();
  const [outline, setOutline] = useState<readonly Ring[]>([]);
  const [failed, setFailed] = useState<string>();
  const [arrived, setArrived] = useState(0);
  useEffect(() => void loadOutline().then(setOutline), []);

  const tileAt = useMemo((): Scene['tileAt'] => {
    if (tiles === undefined) return undefined;
    const images = new Map<string, HTMLImageElement>();
    return (zoom, x, y) => {
      const url = tiles.replace('{z}', String(zoom)).replace('{x}', String(x)).replace('{y}', String(y));
      const image =
        images.get(url) ??
        Object.assign(new Image(), {
          src: url,
          onload: () => setArrived((count) => count + 1),
          onerror: () => setFailed(new URL(url).host),
        });
      images.delete(url);
      images.set(url, image);
      if (images.size > MOST_TILES) images.delete(images.keys().next().value as string);
      return image.naturalWidth > 0 ? image : undefined;
    };
  }, [tiles]);

  const failure = failed && `The tile server ${failed} did not give some tiles, so an outline stands in for them.`;
  return useMemo(() => ({ outline, tileAt, arrived, failure }), [outline, tileAt, arrived, failure]);
}
