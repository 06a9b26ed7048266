import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { addRepo, listRepos, removeRepo } from './repos.ts';

let home: string;
const add = (settings) => addRepo(home, settings, { HOME: home, PATH: join(home, 'bin'), SHELL: '/bin/sh' });

beforeEach(() => {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-repos-')));
  vi.stubEnv('HOME', home);
  for (const folder of ['app', 'other/app', 'bin']) mkdirSync(join(home, folder), { recursive: true });
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

it('takes every spelling of a folder as one repo, and keeps the settings that are not named', () => {
  symlinkSync(join(home, 'app'), join(home, 'link'));
  add({ path: '~/app/', check: 'npm test' });
  add({ path: join(home, 'link'), name: 'Web', engine: ' Shell ' });
  expect(listRepos(home)).toEqual([{ path: join(home, 'app'), name: 'Web', engine: 'shell', check: 'npm test' }]);
  removeRepo(home, 'web');
  expect(listRepos(home)).toEqual([]);
});

it('gives folders of one name different names', () => {
  expect(['~/app', '~/other/app'].map((path) => add({ path }).name)).toEqual(['app', 'app-2']);
  expect(() => add({ path: '~/bin', name: 'APP' })).toThrow(/already named app/);
});

it('names a missing folder, and where it looked for a missing engine', () => {
  expect(() => add({ path: '~/nowhere' })).toThrow(`${home}/nowhere does not exist`);
  expect(() => add({ path: '~/app', engine: 'claude' })).toThrow(`found no claude in ${home}/bin`);
});

it('defaults to an agent that is installed under nvm and not on PATH', () => {
  const bin = join(home, '.nvm/versions/node/v20.1.0/bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, 'claude'), '', { mode: 0o700 });
  expect(add({ path: '~/app' }).engine).toBe('claude');
});

it('takes no untested agent for the default, nor its name for a prefix unless it is installed', () => {
  for (const name of ['agent', 'codex']) writeFileSync(join(home, 'bin', name), '', { mode: 0o755 });
  const { models } = add({ path: '~/app', engine: 'codex', models: 'qwen:7b cursor:fast' });
  expect(models).toEqual({ codex: ['qwen:7b'], cursor: ['fast'] });
  rmSync(join(home, 'bin/codex'));
  expect(add({ path: '~/other/app' }).engine).toBe('shell');
});
