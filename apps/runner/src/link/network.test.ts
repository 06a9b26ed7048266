import { afterEach, expect, it, vi } from 'vitest';
import { proxyFor } from './network.ts';

afterEach(() => vi.unstubAllEnvs());

it.each([
  ['https://a.example', 'proxy.example:3128', '', 'http://proxy.example:3128/'],
  ['https://a.example', 'https://proxy.example', '', 'https://proxy.example/'],
  ['https://a.corp.example:8443', 'http://p', 'other, Corp.Example', undefined],
  ['https://acorp.example', 'http://p', 'corp.example', 'http://p/'],
  ['https://a.example', 'http://p', '*', undefined],
  ['http://127.0.0.1:4780', 'http://p', '', undefined],
])('routes %s, given proxy %s and NO_PROXY "%s"', (url, proxy, exempt, expected) => {
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, proxy);
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, exempt);
  expect(proxyFor(url)?.href).toBe(expected);
});
