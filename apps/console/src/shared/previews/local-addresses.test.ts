import { expect, it } from 'vitest';
import { findLocalAddresses } from './local-addresses.ts';

const found = (text: string): string[] => findLocalAddresses(text).map(({ start, end }) => text.slice(start, end));

it.each([
  ['It is on http://localhost:5173.', 'http://localhost:5173'],
  ['  ➜  Local:   http://localhost:5173/', 'http://localhost:5173/'],
  ['Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...', 'http://0.0.0.0:8000/'],
  ['Serving HTTP on :: port 8000 (http://[::]:8000/) ...', 'http://[::]:8000/'],
  ['see HTTP://LocalHost:3000/a/b?x=1&y[]=2#top, then', 'HTTP://LocalHost:3000/a/b?x=1&y[]=2#top'],
  ['(http://127.0.0.1:3000/wiki/A_(b))', 'http://127.0.0.1:3000/wiki/A_(b)'],
  ['[http://[::1]:3000/x]', 'http://[::1]:3000/x'],
  ["curl 'localhost:8080/api?q=é'", 'localhost:8080/api?q=é'],
  ['│http://localhost/│', 'http://localhost/'],
  ['打开http://localhost:5173/。然后', 'http://localhost:5173/'],
])('finds the address in %s', (text, address) => {
  expect(found(text)).toEqual([address]);
});

it.each([
  'it listens on localhost, or 127.0.0.1',
  'postgres://me@localhost:5432/shop redis://localhost:6379',
  'http://localhost.example.com:3000 http://localhost:80@example.com http://app.localhost:3000',
  'http://127.0.0.10:3000 10.0.0.0:80 http://localhost:99999 http://localhost:PORT',
  'https://example.com/localhost:3000',
])('finds none in %s', (text) => {
  expect(found(text)).toEqual([]);
});

it('gives a scheme to an address that has none', () => {
  expect(findLocalAddresses('localhost:1 https://localhost:2').map(({ address }) => address)).toEqual([
    'http://localhost:1',
    'https://localhost:2',
  ]);
});
