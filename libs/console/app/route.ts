import { batch, signal } from '@preact/signals';

function splitHash(): [path: string, query: string] {
  const [path = '', ...query] = location.hash.split('?');
  return [path, query.join('?')];
}

/** The segments of a URL hash such as `#/queues/q_123/deliveries?status=failed`. */
export const route = signal<string[]>([]);
const parameters = signal(new URLSearchParams());
/** Incremented to send every list back to its first page. */
export const listResetCount = signal(0);

function readHash(): void {
  const [path, query] = splitHash();
  batch(() => {
    // Accepts only id characters, because segments are interpolated into request paths.
    route.value = path.split('/').filter((segment) => /^[\w-]+$/.test(segment));
    parameters.value = new URLSearchParams(query);
  });
}
readHash();
addEventListener('hashchange', readHash);

export function navigateTo(path: string): void {
  location.hash = `/${path}`;
  readHash();
}

function replaceParameters(next: URLSearchParams): void {
  history.replaceState(null, '', `${splitHash()[0] || '#/'}${next.size > 0 ? `?${next}` : ''}`);
  parameters.value = next;
}

/** View state that is kept in the URL, so that it survives a reload. Blank means absent. */
export function useRouteParameter(name: string): [value: string, set: (value: string) => void] {
  function setValue(value: string): void {
    const next = new URLSearchParams(parameters.peek());
    if (value === '') next.delete(name);
    else next.set(name, value);
    replaceParameters(next);
  }
  return [parameters.value.get(name) ?? '', setValue];
}

/** Clears every search and filter, and shows first pages, where a new item is. */
export function resetLists(): void {
  replaceParameters(new URLSearchParams());
  listResetCount.value++;
}
