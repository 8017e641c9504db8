const PLACEHOLDER_ORIGIN = 'http://origin.invalid';
/** By default, nginx fails on an upstream response whose headers exceed 4 KiB. */
const MAX_ENCODED_LENGTH = 3500;
/** A browser reads a second slash or a backslash as the start of a host. A site may decode one. */
const HOST_PREFIX_PATTERN = /^\/(?:%[01][\da-f])*(?:[/\\]|%(?:25)*(?:2f|5c))/i;

/** Returns `returnTo` as a normalized path of the same origin, or `/` if it is anything else. */
export function toSameOriginPath(returnTo: unknown): string {
  if (typeof returnTo !== 'string' || !returnTo.startsWith('/') || /\p{Cc}/u.test(returnTo)) {
    return '/';
  }
  const url = URL.parse(returnTo, PLACEHOLDER_ORIGIN);
  if (!url || HOST_PREFIX_PATTERN.test(returnTo)) return '/';
  // Checked again, because normalization turns `/.//host` into `//host`.
  const path = url.pathname + url.search + url.hash;
  return HOST_PREFIX_PATTERN.test(path) || path.startsWith('/gate/') ? '/' : path;
}

/** The relative URL of the waiting page that returns to `requestedUri`. */
export function buildWaitingPageUrl(workspaceId: string, requestedUri: unknown): string {
  const returnTo = encodeURIComponent(toSameOriginPath(requestedUri));
  return `/gate/${workspaceId}/?return_to=${returnTo.length > MAX_ENCODED_LENGTH ? '%2F' : returnTo}`;
}
