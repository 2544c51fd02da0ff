import { useSyncExternalStore } from 'react';

export type Theme = 'light' | 'dark';

const STORAGE_KEY = 'finishline-theme';

const show = (theme: string): void => void (document.documentElement.dataset.theme = theme);

/** The system's, until the user chooses one. */
export function followTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const update = (): void => show(localStorage.getItem(STORAGE_KEY) ?? (system.matches ? 'dark' : 'light'));
  system.addEventListener('change', update);
  update();
}

export function chooseTheme(theme: Theme): void {
  localStorage.setItem(STORAGE_KEY, theme);
  show(theme);
}

function subscribe(listener: () => void): () => void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  return () => observer.disconnect();
}

export const useTheme = (): Theme =>
  useSyncExternalStore(subscribe, () => document.documentElement.dataset.theme as Theme);
