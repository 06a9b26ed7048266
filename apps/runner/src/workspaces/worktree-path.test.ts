import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, expect, it, vi } from 'vitest';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-place-')));
afterEach(() => vi.unstubAllEnvs());
afterAll(() => rmSync(root, { recursive: true }));

it.each([
  ['jo', undefined, 'jo/farhand-worktrees'],
  ['Jo Smith', undefined, 'farhand-worktrees'],
  ['jo', 'my state', 'my state/runner/worktrees'],
])('a user whose home is %s, with FARHAND_HOME %s, has worktrees in %s', async (user, given, expected) => {
  mkdirSync(join(root, user), { recursive: true });
  vi.stubEnv('HOME', join(root, user));
  vi.stubEnv('XDG_DATA_HOME', undefined);
  vi.resetModules();
  const { defaultHome } = await import('../state/default-home.ts');
  const { worktreesFolder } = await import('./worktree-path.ts');
  const folder = worktreesFolder(given ? join(root, given) : defaultHome(), join(root, user, 'my shop'));
  expect(dirname(folder)).toBe(join(root, expected));
  expect(folder).toMatch(/\/my-shop-\w{8}$/);
});
