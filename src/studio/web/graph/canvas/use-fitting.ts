import { getViewportForBounds, useReactFlow } from '@xyflow/react';
import { type RefObject, useCallback, useEffect, useRef } from 'react';
import type { Layout } from './layout.js';

export const LEAST_ZOOM = 0.1;

// Room for the lines that turn, and for the legend below.
const MARGIN = { x: 52, top: 28, bottom: 60 };

/** Keeps the whole graph in view as it and its pane change, until the user moves the view. */
export function useFitting(
  pane: RefObject<HTMLElement | null>,
  { width, height }: Layout,
): { fit(): void; release(): void } {
  const { setViewport, viewportInitialized } = useReactFlow();
  const isFollowing = useRef(true);

  const follow = useCallback(() => {
    if (!pane.current || !isFollowing.current || !viewportInitialized) return;
    const bounds = {
      x: -MARGIN.x,
      y: -MARGIN.top,
      width: width + 2 * MARGIN.x,
      height: height + MARGIN.top + MARGIN.bottom,
    };
    void setViewport(
      getViewportForBounds(bounds, pane.current.clientWidth, pane.current.clientHeight, LEAST_ZOOM, 1, 0),
    );
  }, [pane, width, height, setViewport, viewportInitialized]);

  useEffect(() => {
    const observer = new ResizeObserver(follow);
    if (pane.current) observer.observe(pane.current);
    return () => observer.disconnect();
  }, [pane, follow]);

  return {
    fit() {
      isFollowing.current = true;
      follow();
    },
    release: () => void (isFollowing.current = false),
  };
}
