import { expect, test } from 'vitest';
import { readServerConfig } from '../platform/config.ts';
import { clientAddress } from './client-address.ts';

function addressOf(remoteAddress: string, forwarded: string, FARHAND_TRUSTED_PROXIES?: string): string {
  const incoming = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
  return clientAddress({ config: readServerConfig({ FARHAND_TRUSTED_PROXIES }) }, incoming as never);
}

test.each([
  ['192.0.2.1', '192.0.2.1'],
  ['192.0.2.1:5678', '192.0.2.1'],
  ['::ffff:192.0.2.1', '192.0.2.1'],
  ['198.51.100.1, 192.0.2.1', '192.0.2.1'],
  ['2001:DB8:0:1:a:b:c:d', '2001:db8:0:1::/64'],
  ['[2001:db8::1:2:3:4:5]:443', '2001:db8:0:1::/64'],
  ['unknown', '::1'],
])('from a proxy on loopback, %s counts as %s', (forwarded, counted) => {
  expect(addressOf('::1', forwarded)).toBe(counted);
});

test('any other proxy is believed only if it is named', () => {
  expect(addressOf('::ffff:172.18.0.2', '192.0.2.1')).toBe('172.18.0.2');
  expect(addressOf('::ffff:172.18.0.2', '192.0.2.1', 'loopback, UniqueLocal')).toBe('192.0.2.1');
  expect(addressOf('127.0.0.1', '192.0.2.1', 'none')).toBe('127.0.0.1');
  expect(() => addressOf('::1', '', 'proxy.example')).toThrow(/FARHAND_TRUSTED_PROXIES is "proxy.example". Set it/);
});
