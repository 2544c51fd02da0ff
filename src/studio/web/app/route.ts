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
}

export const linkTo = (route: Route): string =>
  `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;

export const goTo = (route: Route): void => void (location.hash = linkTo(route));

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => Object.fromEntries(new URLSearchParams(hash.slice(1))), [hash]);
}
