import ipaddr from 'ipaddr.js';

/** Some proxies forward `203.0.113.7:51234` or `[2001:db8::7]:51234`. */
const ADDRESS_WITH_PORT = /^(?:([\d.]+):\d+|\[(.+)\](?::\d+)?)$/;

/** Parses one element of `X-Forwarded-For`. An IPv4-mapped address becomes an IPv4 one. */
export function parseForwardedAddress(forwarded = ''): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const text = forwarded.replace(ADDRESS_WITH_PORT, '$1$2');
  return ipaddr.isValid(text) ? ipaddr.process(text) : undefined;
}
