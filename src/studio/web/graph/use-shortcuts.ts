import { useEffect } from 'react';

const isTextField = (target: Element): boolean => target.closest('input, textarea, select, [contenteditable]') !== null;

/** By names such as `mod+shift+z` and `delete`. Those without `mod` are left to a field that has the focus. */
export function useShortcuts(shortcuts: Readonly<Record<string, (() => void) | undefined>>): void {
  useEffect(() => {
    function press(event: KeyboardEvent): void {
      const target = event.target as HTMLElement;
      const hasModifier = event.ctrlKey || event.metaKey;
      const name = [hasModifier && 'mod', event.shiftKey && 'shift', event.key?.toLowerCase()]
        .filter(Boolean)
        .join('+');
      const action = shortcuts[name];
      if (!action || event.altKey || target.closest('dialog') || (!hasModifier && isTextField(target))) return;
      // What is being typed there is not in the graph yet: undo is the field's own, and anything else takes it in first.
      if ('pending' in target.dataset) {
        if (/\+[zy]$/.test(name)) return;
        target.blur();
      }
      event.preventDefault();
      action();
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
}
