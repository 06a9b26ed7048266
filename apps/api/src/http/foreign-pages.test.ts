import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { readServerConfig } from '../platform/config.ts';
import { refuseForeignPages } from './foreign-pages.ts';

async function isLetIn(origin, path, headers, FARHAND_PREVIEW_URL = `${origin}:8443`) {
  const app = new Hono()
    .use(refuseForeignPages(readServerConfig({ FARHAND_PUBLIC_URL: origin, FARHAND_PREVIEW_URL })))
    .all('*', (http) => http.text('in'))
    .onError((error, http) => http.text(error.code));
  return (await (await app.request(origin + path, { headers: { cookie: 'a=b', ...headers } })).text()) === 'in';
}

test.each([
  ['/v1/me', { 'sec-fetch-site': 'same-origin' }, true],
  ['/v1/me', { 'sec-fetch-site': 'none' }, true],
  ['/v1/me', {}, true],
  ['/v1/me', { 'sec-fetch-site': 'same-site' }, false],
  ['/mcp', { 'sec-fetch-site': 'same-site' }, false],
  ['/v1/me', { 'sec-fetch-site': 'cross-site' }, false],
  ['/v1/me', { origin: 'https://host:8443' }, false],
  ['/v1/me', { origin: 'null' }, false],
  ['/v1/me', { referer: 'https://host:8443/page' }, false],
  ['/v1/me', { 'sec-fetch-site': 'same-site', authorization: 'Bearer x' }, true],
  ['/sessions/1', { 'sec-fetch-site': 'same-site', referer: 'https://host:8443/' }, true],
  ['/v1/auth/callback/oidc', { 'sec-fetch-site': 'same-site' }, true],
])('%s with %j is let in: %s', async (path, headers, expected) => {
  expect(await isLetIn('https://host', path, headers)).toBe(expected);
});

test('over plain HTTP beside previews, a cookie counts only if the request shows that it is from the console', async () => {
  expect(await isLetIn('http://host', '/v1/me', {})).toBe(false);
  expect(await isLetIn('http://host', '/v1/me', { referer: 'http://host/inbox' })).toBe(true);
  expect(await isLetIn('http://host', '/v1/me', {}, '')).toBe(true);
});
