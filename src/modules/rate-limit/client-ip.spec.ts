import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { normalizeClientIp } from './client-ip.js';

const options = { seed: 1 };
const groups = fc.array(fc.nat(0xffff), { minLength: 4, maxLength: 4 });
const formatIpv6 = (parts: number[]) => parts.map((part) => part.toString(16)).join(':');

test('every forwarded form of an IPv4 address normalizes to that address', async () => {
  await fc.assert(
    fc.property(fc.ipV4(), fc.nat(65_535), (address, port) => {
      const forms = [
        address,
        `${address}:${port}`,
        `::ffff:${address}`,
        `[::ffff:${address}]:${port}`,
      ];
      expect(forms.map(normalizeClientIp)).toEqual(forms.map(() => address));
    }),
    options,
  );
});

test('IPv6 addresses are one client exactly when they share a /64', async () => {
  await fc.assert(
    fc.property(fc.nat(0xfffe), groups, groups, (subnet, host, otherHost) => {
      const normalize = (...parts: number[]) =>
        normalizeClientIp(formatIpv6([0x2001, 0xdb8, 0, ...parts]));
      expect(normalize(subnet, ...host)).toBe(normalize(subnet, ...otherHost));
      expect(normalize(subnet, ...host)).not.toBe(normalize(subnet + 1, ...host));
    }),
    options,
  );
});

test('all invalid addresses count as one client', () => {
  expect(new Set(['', 'hidden', '[x]:1'].map(normalizeClientIp)).size).toBe(1);
});
