import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isAddressAllowed, validateUrl } from './address-policy.js';

test.each([
  ...['0.0.0.0', '127.0.0.1', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.169.254'],
  ...['100.64.0.1', '192.0.2.1', '198.18.0.1', '224.0.0.1', '240.0.0.1', '255.255.255.255'],
  ...['::', '::1', 'fe80::1', 'fd00::1', 'ff02::1', '2001:db8::1', '2002:7f00:1::', '::7f00:1'],
  ...['::ffff:10.0.0.1', '64:ff9b::a00:1'],
])('%s is not public', (address) => {
  expect(isAddressAllowed(address, [])).toBe(false);
});

test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
  '%s is public',
  (address) => expect(isAddressAllowed(address, [])).toBe(true),
);

test('an allowed range permits only the addresses in it', () => {
  const allowed = ['10.1.0.0/16', 'fd00::/64'];
  const addresses = ['10.1.9.9', '::ffff:10.1.9.9', 'fd00::9', '10.2.0.1', 'fd01::9'];
  expect(addresses.filter((address) => isAddressAllowed(address, allowed))).toEqual(
    addresses.slice(0, 3),
  );
});

test('an IPv4 address gets the same result in every URL notation', async () => {
  await fc.assert(
    fc.property(fc.ipV4(), (address) => {
      const number = address.split('.').reduce((sum, byte) => sum * 256 + Number(byte), 0);
      const hosts = [number, `0x${number.toString(16)}`, `[::ffff:${address}]`, `${address}.`];
      for (const host of hosts) {
        expect(validateUrl(`https://${host}/`, []) === undefined).toBe(
          isAddressAllowed(address, []),
        );
      }
    }),
    { seed: 7, numRuns: 300 },
  );
});

test.each([
  ['http://example.com/', /https/],
  ['example.com', /https/],
  [42, /https/],
  ['https://user:password@example.com/', /user name/],
  [`https://example.com/${'a'.repeat(2048)}`, /2048/],
  ['https://[::1]/', /WEBHOOK_ALLOW_CIDRS/],
])('the message for a rejected URL states the cause (%#)', (url, reason) => {
  expect(validateUrl(url, [])).toMatch(reason);
});
