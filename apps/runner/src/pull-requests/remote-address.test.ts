import { expect, test } from 'vitest';
import { parseRemote } from './remote-address.ts';

test.each([
  'https://github.com/acme/shop.js',
  'https://me:p@ss@WWW.GitHub.com/acme/shop.js.git/',
  'git@github.com:acme/shop.js.git',
  'github.com:/acme/shop.js',
  'ssh://git@ssh.github.com:443/acme/shop.js.git',
])('reads %s', (url) => {
  expect(parseRemote(url)).toEqual({ host: 'github.com', name: 'acme/shop.js', isSsh: !url.startsWith('https') });
});

test.each(['/srv/a:b/shop.git', '../shop', 'file:///srv/acme/shop', 'ext::ssh acme/shop', '-oProxyCommand=x:a/b', ''])(
  'finds no host in %j',
  (url) => expect(parseRemote(url)).toBeUndefined(),
);

test.each(['group/team/shop', '../user', 'acme/..', 'acme/shop?x=1'])('finds no repository in %s', (path) => {
  expect(parseRemote(`https://forge.example/${path}`)).toMatchObject({ host: 'forge.example', name: undefined });
});
