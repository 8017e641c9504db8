import { sendRequest } from '../shared/request.js';

/** Returns a segment of the page's URL path; `fromEnd` 1 is the last. */
export function getPathSegment(fromEnd: number): string {
  return location.pathname.split('/').filter(Boolean).at(-fromEnd) ?? '';
}

export function getStatusToken(entry: { status_url: string }): string {
  return entry.status_url.split('/').at(-1) ?? '';
}

export function sendPublicRequest<T>(
  ...[method, path, options]: Parameters<typeof sendRequest>
): Promise<T> {
  return sendRequest<T>(method, `v1/public/${path}`, options);
}
