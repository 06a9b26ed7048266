import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { addRepo } from '../../apps/runner/src/workspaces/repos.ts';
import { expectFailure, runCli } from '../support/cli.ts';
import { UpHome } from '../support/up.ts';
import { openWindow } from './support/pty.ts';

it('offers to follow a moved folder, times its steps, and opens a browser with no link in its arguments', async () => {
  const scratch = new UpHome({ env: { BROWSER: '', DISPLAY: ':99' } });
  onTestFinished(() => scratch.close());
  const { dir, env } = scratch;
  const project = join(dir, 'old/project');
  mkdirSync(project, { recursive: true });
  const opened = join(dir, 'opened');
  for (const opener of ['xdg-open', 'open'])
    writeFileSync(join(dir, 'bin', opener), `#!/bin/sh\nprintf %s "$*" > ${opened}.new; mv ${opened}.new ${opened}\n`, {
      mode: 0o755,
    });
  addRepo(scratch.home, { path: project, check: 'true' }, env);
  const cwd = join(dir, 'moved/project');
  mkdirSync(dirname(cwd));
  renameSync(project, cwd);
  expectFailure(await runCli(['up'], { env, cwd }), /--moved/);

  const window = openWindow('trap : INT; farhand up', { env, cwd });
  window.resize(300, 40);
  await window.shows(/Point it at .*moved\/project/);
  window.type('\r');
  await expect.poll(() => existsSync(opened)).toBe(true);
  await window.shows(/Database +[\d.]+ s {2}done\n +Server +[\d.]+ s {2}done\n +Runner +[\d.]+ s {2}done\n/);
  await window.shows(/Repo +project \(.*moved\/project\)/);

  const page = readFileSync(opened, 'utf8');
  expect([dirname(page), statSync(page).mode & 0o777]).toEqual([env.HOME, 0o600]);
  for (const text of [readFileSync(page, 'utf8'), window.text()]) {
    const [, origin, code] = text.match(/(http:[^\s"]+)\/sign-in#code=([\w-]+)/);
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json', origin },
      body: JSON.stringify({ code }),
    };
    expect((await fetch(`${origin}/v1/sign-in`, request)).status).toBe(200);
  }
  window.type('\x03');
  await window.shows(/\[exit 0\]/);
  expect(readdirSync(env.HOME).filter((name) => name.endsWith('.html'))).toEqual([]);
});
