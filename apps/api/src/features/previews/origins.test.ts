import { describe, expect, test } from 'vitest';
import { readServerConfig } from '../../platform/config.ts';
import { isOwnPreviewName, isPreviewHost, originPattern, previewName } from './origins.ts';

const configOf = (FARHAND_PREVIEW_URL?, FARHAND_PUBLIC_URL = 'https://farhand.example.com') =>
  readServerConfig({ FARHAND_PREVIEW_URL, FARHAND_PUBLIC_URL });
const name = previewName('secret', { repoId: 'repo', worktree: '' }, 5173);

test('a name is one DNS label, and differs by workspace and by port', () => {
  expect(name).toMatch(/^[a-z\d-]{1,63}$/);
  const others = [
    previewName('secret', { repoId: 'repo', worktree: 'fix/Cart' }, 5173),
    previewName('secret', { repoId: 'other', worktree: '' }, 5173),
    previewName('secret', { repoId: 'repo', worktree: '' }, 3000),
  ];
  expect(new Set([name, ...others]).size).toBe(4);
});

test.each([
  [undefined, 'http://127.0.0.1:4780', 'http://*.localhost:4780'],
  [undefined, 'http://localhost:9000', 'http://*.localhost:9000'],
  [undefined, 'https://localhost:8443', 'http://*.localhost:4780'],
  [' HTTPS://*.Preview.Example.com/\r', 'https://farhand.example.com', 'https://*.preview.example.com'],
  ['https://farhand.example.com:8443', 'http://127.0.0.1:4780', 'https://farhand.example.com:8443'],
])('with the setting %j, a browser at %s gets %s', (setting, page, pattern) => {
  expect(originPattern(configOf(setting), new URL(page))).toBe(pattern);
});

test.each([undefined, 'http://*.localhost:4780'])('with the setting %j, a phone is told what to set', (setting) => {
  const { message } = originPattern(configOf(setting), new URL('https://laptop.tailnet.ts.net'));
  expect(message).toMatch(/FARHAND_PREVIEW_URL.*https:\/\/laptop\.tailnet\.ts\.net:8443/);
});

test.each([
  'preview.example.com',
  'https://example.com/previews',
  'https://pre*.example.com',
  'https://a.*.example.com',
  'https://*',
  'https://farhand.example.com',
  'http://farhand.example.com',
  'http://localhost:4780',
])('%s is refused as the setting', (setting) => {
  expect(() => configOf(setting)).toThrow(/^FARHAND_PREVIEW_URL/);
});

describe('a host', () => {
  test("is a preview's by its name under a wildcard, even one that covers the console", () => {
    const config = configOf('https://*.example.com');
    const hosts = [
      `${name}.example.com`,
      `${name.toUpperCase()}.example.com:443`,
      'farhand.example.com',
      `${name}.org`,
    ];
    expect(hosts.map((host) => isPreviewHost(config, host))).toEqual([true, true, false, false]);
  });

  test('is the one origin only with its port', () => {
    const config = configOf('https://farhand.example.com:8443');
    const hosts = ['farhand.example.com:8443', 'farhand.example.com', 'farhand.example.com:443', undefined];
    expect(hosts.map((host) => isPreviewHost(config, host))).toEqual([true, false, false, false]);
  });

  test('earns a certificate only if this server made its name', () => {
    const settings = { config: configOf('https://*.example.com'), secret: 'secret' };
    const hosts = [`${name}.example.com`, `${name.replace('5173', '5174')}.example.com`, `${name}.example.org`, 'x'];
    expect(hosts.map((host) => isOwnPreviewName(settings, host))).toEqual([true, false, false, false]);
  });
});
