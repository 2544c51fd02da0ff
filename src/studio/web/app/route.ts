import { useMemo, useSyncExternalStore } from 'react';

/** What the page shows. It stands in the URL's fragment, so that reloading and going back work. */
export interface Route {
  readonly graph?: string;
  /** An ontology's file. With `graph`, that is the graph to go back to. */
  readonly ontology?: string;
  readonly runs?: string;
  readonly objects?: string;
  /** The chosen object's key, as JSON. */
  readonly key?: string;
  /** The property of that object whose claims are shown. */
  readonly why?: string;
  readonly view?: string;
  /** The one property whose conflicts are listed. */
  readonly property?: string;
  readonly search?: string;
  /** As JSON. */
  readonly filters?: string;
  /** A property, after a `-` for downwards or a `+` for upwards. */
  readonly sort?: string;
  /** From 1. */
  readonly page?: string;
  /** The map's zoom and middle. */
  readonly map?: string;
}

export const linkTo = (route: Route): string =>
  `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;

export const goTo = (route: Route): void => void (location.hash = linkTo(route));

/** For typing and dragging, of which going back should not retrace every step. */
export function stayAt(route: Route): void {
  history.replaceState(null, '', linkTo(route));
  dispatchEvent(new HashChangeEvent('hashchange'));
}

const routeOf = (hash: string): Route => Object.fromEntries(new URLSearchParams(hash.slice(1)));

export const currentRoute = (): Route => routeOf(location.hash);

/** From 0. Whatever was mistyped is the first. */
export const pageOf = ({ page = '' }: Route): number => (/^[1-9]\d{0,8}$/.test(page) ? Number(page) - 1 : 0);

export const pageText = (page: number): string | undefined => (page > 0 ? String(page + 1) : undefined);

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => routeOf(hash), [hash]);
}
