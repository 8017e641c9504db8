import { Logger } from '@nestjs/common';
import ipaddr from 'ipaddr.js';
import { parseForwardedAddress } from '../../common/forwarded-address.js';

const PRIVATE_RANGES = ['private', 'uniqueLocal', 'carrierGradeNat', 'loopback'];

/**
 * Returns Fastify's `trustProxy` function. Fastify calls it for each address that forwarded a
 * request, starting with the peer as hop 0, until it returns false.
 */
export function createProxyTrust(cidrs: string[]): (address: string, hop: number) => boolean {
  const ranges = { trusted: cidrs.map((cidr) => ipaddr.parseCIDR(cidr)) };
  let hasWarned = false;

  return (text, hop) => {
    const address = parseForwardedAddress(text);
    if (!address) return false;
    if (ipaddr.subnetMatch(address, ranges) === 'trusted') return true;
    if (hop === 0 && !hasWarned && PRIVATE_RANGES.includes(address.range())) {
      hasWarned = true;
      Logger.warn(
        `X-Forwarded-For from ${address.toString()} is ignored, so its clients share one join limit. ` +
          'If that address is your proxy, add it to TRUST_PROXY.',
        'Server',
      );
    }
    return false;
  };
}
