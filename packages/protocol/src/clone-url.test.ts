import { expect, it } from 'vitest';
import { parseCloneUrl } from './clone-url.ts';

it.each([
  ['https://git.example/acme/shop', 'https://git.example/acme/shop'],
  ['  HTTPS://git.example/acme/shop.git/\r\n', 'https://git.example/acme/shop.git'],
  ['git clone git@git.example:acme/shop.git', 'git@git.example:acme/shop.git'],
  ['work:acme/shop', 'work:acme/shop'],
  ['git.example/acme/shop', 'https://git.example/acme/shop'],
  ['ssh://git@[::1]:2222/~me/shop/.git', 'ssh://git@[::1]:2222/~me/shop/.git'],
  ['ssh://git@git.example:22/shop', 'ssh://git@git.example:22/shop'],
  ['https://git.example/acme/shop?private_token=s3cret#readme', 'https://git.example/acme/shop'],
  ['https://s3cret@git.example:8443/acme/shop', 'https://git.example:8443/acme/shop'],
])('reads %j', (typed, url) => {
  expect(parseCloneUrl(typed)).toEqual({ url, folder: 'shop' });
  expect(parseCloneUrl(url).url).toBe(url);
});

it.each([
  '',
  '-utrue',
  '--upload-pack=true',
  'https://git.example/shop --upload-pack=true',
  'https://git.example/shop\n--bare',
  'ext::true',
  'fd::3',
  'file:///srv/shop',
  'FILE:/srv/shop',
  '/srv/shop',
  './shop',
  '../a:b',
  '~/shop',
  'shop',
  'ssh://-oProxyCommand=true/shop',
  'ssh://%2doProxyCommand/shop',
  'ssh://git@-host/shop',
  'ssh://-user@git.example/shop',
  '-host:shop',
  'git@-host:shop',
  'git@git.example:-shop',
  'https://git.example',
])('refuses %j', (typed) => {
  expect(() => parseCloneUrl(typed)).toThrow('not the URL of a git remote');
});

it.each([
  'https://me:s3cret@git.example/shop',
  'https://me@corp.example:s3cret@git.example/shop',
  'https://me:12/s3cret@git.example/shop',
  'ssh://me:s3cret@git.example/shop',
  'me:s3cret@git.example:shop',
  `ghp_${'s3cret'.repeat(6)}@git.example:shop`,
])('refuses the secret in %j without repeating it', (typed) => {
  expect(() => parseCloneUrl(typed)).toThrow(/^(?!.*s3cret).*password or a token/);
});
