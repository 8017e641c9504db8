import { getSavedKey, saveKey } from '../session.js';

function hasTokenFragment(): boolean {
  return /^#[^/]/.test(location.hash);
}

/**
 * Moves the token from the URL's fragment to this tab's storage, so that it is in no copied URL and
 * survives a reload. Returns null if the tab has no portal token.
 */
export function consumePortalToken(): string | null {
  // Opening a second link in this tab changes only the fragment.
  addEventListener('hashchange', () => hasTokenFragment() && location.reload());
  if (!hasTokenFragment()) return getSavedKey();
  const token = /^#(ps_[\w.-]*[\w-])/.exec(location.hash)?.[1] ?? null;
  saveKey(token);
  history.replaceState(null, '', '#/webhooks');
  return token;
}
