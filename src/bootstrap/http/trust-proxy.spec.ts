import { expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import fastify from 'fastify';
import { createProxyTrust } from './trust-proxy.js';

const warn = jest.spyOn(Logger, 'warn').mockReturnValue();

function createIpResolver(cidrs: string[]) {
  const app = fastify({ trustProxy: createProxyTrust(cidrs) }).get('/', ({ ip }) => ip);
  return async (remoteAddress: string, forwardedFor?: string) => {
    const headers = forwardedFor ? { 'x-forwarded-for': forwardedFor } : {};
    return (await app.inject({ url: '/', remoteAddress, headers })).body;
  };
}

test.each([
  ['127.0.0.1', '127.0.0.2:4000, 127.0.0.1:5000', '127.0.0.2:4000'],
  ['::ffff:127.0.0.1', '127.0.0.3, 127.0.0.2, [::1]:5000', '127.0.0.2'],
  ['::1', '127.0.0.2, unknown', 'unknown'],
])('peer %s with X-Forwarded-For "%s" resolves to %s', async (peer, header, ip) => {
  expect(await createIpResolver(['127.0.0.1/32', '::1/128'])(peer, header)).toBe(ip);
});

test('the header of an untrusted peer is ignored, and logged once with the setting', async () => {
  const resolveIp = createIpResolver(['127.0.0.1/32']);
  await resolveIp('127.0.0.5');
  expect(warn).not.toHaveBeenCalled();
  for (const header of ['127.0.0.2', '127.0.0.3']) {
    expect(await resolveIp('127.0.0.5', header)).toBe('127.0.0.5');
  }
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/127.0.0.5.*TRUST_PROXY/), 'Server']]);
});
