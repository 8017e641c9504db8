import { useLayoutEffect } from 'preact/hooks';

function pressShortcutButton(event: KeyboardEvent): void {
  const isTyping =
    event.target instanceof Element &&
    event.target.matches('input:not([type=checkbox]), select:not(.transfer *), textarea');
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || hasModifier || event.repeat || document.querySelector('dialog[open]')) return;
  // On a layout without Latin letters, the key's position selects the shortcut.
  const letter = /^[a-z]$/i.test(event.key)
    ? event.key.toUpperCase()
    : event.code.replace(/^Key/, '');
  const button = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(letter)}"]`);
  if (!button) return;
  // Otherwise the letter is typed into a field that the action focuses.
  event.preventDefault();
  button.click();
}

/** While mounted, a letter presses the button that names it in `aria-keyshortcuts`. */
export function useShortcuts(): void {
  useLayoutEffect(() => {
    addEventListener('keydown', pressShortcutButton);
    return () => removeEventListener('keydown', pressShortcutButton);
  }, []);
}
