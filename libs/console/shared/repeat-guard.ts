/**
 * Ignores the second click of a double click, and a held Enter key. Either would activate whichever
 * button took the place of the first: the next row's, or one in a dialog that just opened.
 */
export function ignoreRepeatedActivation(): void {
  function cancelIf(event: Event, isRepeat: boolean): void {
    if (!isRepeat) return;
    event.preventDefault();
    event.stopPropagation();
  }
  const isGuarded = ({ target }: Event): boolean =>
    target instanceof Element && target.closest('button:not(.pager *), a') !== null;

  addEventListener('click', (event) => cancelIf(event, event.detail > 1 && isGuarded(event)), true);
  addEventListener(
    'keydown',
    (event) => cancelIf(event, event.repeat && event.key === 'Enter'),
    true,
  );
}
