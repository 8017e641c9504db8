// Node's `Resolver` applies neither /etc/hosts nor the search list of /etc/resolv.conf.
import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';

/** Returns the addresses of the lower-case `hostname` in the text of a hosts(5) file. */
export function findHostsAddresses(hosts: string, hostname: string): LookupAddress[] {
  const name = hostname.replace(/\.$/, '');
  return splitFields(hosts.toLowerCase())
    .filter(([address = '', ...names]) => isIP(address) && names.includes(name))
    .map(([address = '']) => ({ address, family: isIP(address) }));
}

/** Returns the names to query, in the order that resolv.conf(5) defines. */
export function getSearchNames(resolvConf: string, hostname: string): string[] {
  if (hostname.endsWith('.')) return [hostname];
  const lines = splitFields(resolvConf);
  const [, ...domains] =
    lines.findLast(([keyword]) => keyword === 'search' || keyword === 'domain') ?? [];
  const minDotCount = Number(/^options\b.*\bndots:(\d+)/m.exec(resolvConf)?.[1] ?? 1);
  const qualifiedNames = domains
    .filter((domain) => domain !== '.')
    .map((domain) => `${hostname}.${domain}`);
  return hostname.split('.').length > minDotCount
    ? [hostname, ...qualifiedNames]
    : [...qualifiedNames, hostname];
}

function splitFields(text: string): string[][] {
  return text.split('\n').map((line) => line.replace(/#.*/, '').trim().split(/\s+/));
}
