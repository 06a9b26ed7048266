import { expect, it } from 'vitest';
import { engineEnvironment } from './environment.ts';

it("takes back what npm added, and leaves the person's own PATH", () => {
  const added = '/a/b/node_modules/.bin:/a/node_modules/.bin:/node_modules/.bin:/npm/run-script/lib/node-gyp-bin';
  const own = '/mine/node_modules/.bin:/usr/bin';
  const npm = { npm_execpath: '/npm', npm_config_prefix: '/p', INIT_CWD: '/a', NODE: '/node' };
  const env = engineEnvironment({ ...npm, PATH: `${added}:${added}:${own}`, NPM_TOKEN: 'mine' });
  expect(env.PATH).toBe(own);
  expect(Object.keys(env).sort()).toEqual(['COLORTERM', 'LANG', 'NPM_TOKEN', 'PATH', 'TERM']);
});
