import ipaddr from 'ipaddr.js';
import { parseForwardedAddress } from '../../common/forwarded-address.js';

/** Returns an IPv4 address, or the /64 prefix of an IPv6 one, since a host can use all of its /64. */
export function normalizeClientIp(forwarded: string): string {
  const address = parseForwardedAddress(forwarded);
  if (!address) return 'unknown';
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}
