import ipaddr from 'ipaddr.js';
import { MAX_URL_LENGTH } from '../../common/decorators/validation.decorators.js';

/** The range that IANA has allocated for the public IPv6 internet. */
const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
/** The NAT64 prefix: the last four bytes are the IPv4 destination. */
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

/** Whether an IP address is public, or within a range that the operator has allowed. */
export function isAddressAllowed(address: string, allowCidrs: readonly string[]): boolean {
  const ip = ipaddr.process(address);
  const isInRange = (range: typeof NAT64): boolean =>
    ip.kind() === range[0].kind() && ip.match(range);
  if (allowCidrs.some((cidr) => isInRange(ipaddr.parseCIDR(cidr)))) return true;
  if (isInRange(NAT64)) return isAddressAllowed(ip.toByteArray().slice(-4).join('.'), allowCidrs);
  return ip.range() === 'unicast' && (ip.kind() === 'ipv4' || isInRange(GLOBAL_UNICAST));
}

/**
 * Returns a validation message to append to a field name, or undefined if the URL is allowed. A host
 * name passes here: its addresses are checked at connection time.
 */
export function validateUrl(text: unknown, allowCidrs: readonly string[]): string | undefined {
  if (typeof text !== 'string' || !URL.canParse(text)) return 'must be an https:// URL';
  if (text.length > MAX_URL_LENGTH) return `must be at most ${MAX_URL_LENGTH} characters`;
  const { protocol, username, password, hostname } = new URL(text);
  if (protocol !== 'https:') return 'must be an https:// URL';
  if (username || password) return 'must not contain a user name or a password';
  // The URL parser has already turned forms such as `0x7f.1` into dotted decimal.
  const host = hostname.replace(/^\[|\]$/g, '');
  if (ipaddr.isValid(host) && !isAddressAllowed(host, allowCidrs)) {
    return `names ${host}, which is not a public address and not in WEBHOOK_ALLOW_CIDRS`;
  }
  return undefined;
}
