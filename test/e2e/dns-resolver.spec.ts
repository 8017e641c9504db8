import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { DnsResolverService } from '../../src/infrastructure/http-client/dns-resolver.service.js';
import { createTempDirectory } from '../support/temp-resources.js';
import { waitUntil } from '../support/wait-until.js';

const ADDRESSES = { 'healthy.test': [127, 0, 0, 2], 'api.team.test': [127, 0, 0, 3] };
const queriedNames = new Set<string>();

/** Answers A queries for `ADDRESSES`, never answers names that start with `hanging`, and has no other record. */
const dnsServer = createSocket('udp4').on('message', (query, { port, address }) => {
  const labels: string[] = [];
  let offset = 12;
  for (; query[offset]; offset += query[offset] + 1)
    labels.push(query.toString('latin1', offset + 1, offset + 1 + query[offset]));
  const name = labels.join('.').toLowerCase();
  queriedNames.add(name);
  if (name.startsWith('hanging')) return;
  const bytes = query.readUInt16BE(offset + 1) === 1 && ADDRESSES[name];
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, bytes ? 1 : 0, 0, 0, 0, 0];
  const answer = bytes ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...bytes] : [];
  dnsServer.send(
    Buffer.from([...header, ...query.subarray(12, offset + 5), ...answer]),
    port,
    address,
  );
});
await once(dnsServer.bind(0, '127.0.0.1'), 'listening');

const directory = createTempDirectory();
const dns = new DnsResolverService();
dns.resolver.setServers([`127.0.0.1:${dnsServer.address().port}`]);
Object.assign(dns.filePaths, {
  hosts: join(directory, 'hosts'),
  resolvConf: join(directory, 'resolv.conf'),
});
writeFileSync(
  dns.filePaths.hosts,
  '# 127.0.0.9 alias\n127.0.0.4\tlisted.test Alias # note\r\n::1 alias\n',
);
writeFileSync(dns.filePaths.resolvConf, 'search other.test team.test\noptions ndots:1\n');
afterAll(() => {
  dnsServer.close();
  rmSync(directory, { recursive: true });
});

test('names whose DNS server hangs do not block the lookup of another name', async () => {
  let settledCount = 0;
  for (let index = 0; index < 50; index++)
    dns.resolve(`hanging-${index}.test.`).catch(() => settledCount++);
  await waitUntil(() => queriedNames.size === 50);
  expect(await dns.resolve('healthy.test')).toEqual([{ address: '127.0.0.2', family: 4 }]);
  expect(settledCount).toBe(0);
  dns.resolver.cancel();
  await waitUntil(() => settledCount === 50);
});

test('the hosts file is used before DNS', async () => {
  expect(await dns.resolve('alias')).toEqual([
    { address: '127.0.0.4', family: 4 },
    { address: '::1', family: 6 },
  ]);
  expect(queriedNames).not.toContain('alias');
});

test('a short name is completed from the search list, and an unknown name rejects', async () => {
  expect(await dns.resolve('api')).toEqual([{ address: '127.0.0.3', family: 4 }]);
  await expect(dns.resolve('missing.test')).rejects.toThrow('no A or AAAA record');
});
