import { useEffect } from 'react';

/** By names such as `mod+shift+z`, where `mod` is Ctrl or ⌘. */
export function useShortcuts(shortcuts: Readonly<Record<string, (() => void) | undefined>>): void {
  useEffect(() => {
    function press(event: KeyboardEvent): void {
      const target = event.target as HTMLElement;
      const hasModifier = event.ctrlKey || event.metaKey;
      const name = [hasModifier && 'mod', event.shiftKey && 'shift', event.key?.toLowerCase()]
        .filter(Boolean)
        .join('+');
      const action = shortcuts[name];
      if (!action || event.altKey || event.defaultPrevented || target.closest('dialog')) return;
      // What is being typed there is not in the file: undo is the field's own, and anything else takes a name in first.
      if (/\+[zy]$/.test(name) && target.closest('[data-pending], [data-own-undo]')) return;
      if ('pending' in target.dataset) target.blur();
      event.preventDefault();
      action();
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
}
