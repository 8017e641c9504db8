import type { LookupAddress } from 'node:dns';
import { Resolver } from 'node:dns/promises';
import { readFile } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { withTimeout } from '../../common/with-timeout.js';
import { findHostsAddresses, getSearchNames } from './resolver-files.js';

const CACHE_TTL_MS = 10_000;
/** Once the A query has addresses, the AAAA query gets this much longer (RFC 8305 suggests 50 ms). */
const IPV6_DELAY_MS = 50;

/**
 * Resolves host names with c-ares, on the event loop: `dns.lookup` would hold one of libuv's few
 * threads for as long as a name's DNS server hangs. A stale entry is returned while it is refreshed.
 */
@Injectable()
export class DnsResolverService {
  readonly resolver = new Resolver({ timeout: 2000, tries: 2 });
  readonly filePaths = { hosts: '/etc/hosts', resolvConf: '/etc/resolv.conf' };
  private readonly files = new LRUCache<string, string>({
    max: 2,
    ttl: CACHE_TTL_MS,
    fetchMethod: (path) => readFile(path, 'utf8').catch(() => ''),
  });
  private readonly addresses = new LRUCache<string, LookupAddress[]>({
    max: 10_000,
    ttl: CACHE_TTL_MS,
    allowStale: true,
    fetchMethod: (hostname) => this.findAddresses(hostname),
  });

  resolve(hostname: string): Promise<LookupAddress[]> {
    return this.addresses.forceFetch(hostname);
  }

  private async findAddresses(hostname: string): Promise<LookupAddress[]> {
    const hostsAddresses = findHostsAddresses(
      await this.files.forceFetch(this.filePaths.hosts),
      hostname,
    );
    if (hostsAddresses.length > 0) return hostsAddresses;
    const resolvConf = await this.files.forceFetch(this.filePaths.resolvConf);
    for (const name of getSearchNames(resolvConf, hostname)) {
      const addresses = await this.queryAddresses(name);
      if (addresses.length > 0) return addresses;
    }
    throw new Error(`${hostname} has no A or AAAA record`);
  }

  private async queryAddresses(name: string): Promise<LookupAddress[]> {
    const ipv6Query = this.resolver.resolve6(name).catch(() => []);
    const ipv4 = await this.resolver.resolve4(name).catch(() => []);
    const ipv6 = await (ipv4.length > 0
      ? withTimeout(IPV6_DELAY_MS, ipv6Query, () => [])
      : ipv6Query);
    return [
      ...ipv4.map((address) => ({ address, family: 4 })),
      ...ipv6.map((address) => ({ address, family: 6 })),
    ];
  }
}
