import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { expectFailure } from '../support/cli.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { story } from '../support/story.ts';
import { isRunning, until } from '../support/wait.ts';
import { DETACH, openWindow } from './support/pty.ts';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack();
});
afterAll(() => stack?.close());

const open = (script, cwd = stack.repo.path) => openWindow(script, { cwd, env: { ...stack.machine.env } });
const liveIn = (cwd) =>
  until('a live session', async () =>
    (await stack.api.list('GET /v1/sessions')).find((one) => one.cwd === cwd && one.state === 'live'),
  );

it('offers to register the enclosing checkout, and exits as the engine does', async () => {
  const folder = join(stack.dir, 'fresh/src');
  mkdirSync(folder, { recursive: true });
  mkdirSync(join(stack.dir, 'fresh/.git'));
  const window = open(`farhand run; farhand run Shell -- -c 'echo quick; exit 7'`, folder);
  await window.shows(/fresh is not a repo yet/);
  window.type('n\r');
  await window.shows(/Nothing was started.*fresh is not a repo yet/s);
  window.type('\r');
  await window.shows(/^quick\n\[exit 7\]/m);
  expect((await stack.machine.listedRepo('fresh')).path).toBe(join(stack.dir, 'fresh'));
});

it('explains a missing terminal and misplaced arguments', async () => {
  expectFailure(await stack.cli(['run']), /needs a terminal.*farhand send/);
  expectFailure(await stack.cli(['run', 'claude', '--continue']), /Put -- before/);
});

const signalCli = (signal) => (window) =>
  process.kill(Number(execFileSync('pgrep', ['-P', String(window.pid)], { encoding: 'utf8' })), signal);

story('one session is run, and attached to until its death', (step) => {
  let session;

  step("runs in the caller's folder with their arguments and variables, which the server never sees", async () => {
    const folder = join(stack.repo.path, 'deep/er');
    mkdirSync(folder, { recursive: true });
    const window = open(
      'echo earlier; PS1=ready\\> KEY=private-value DATABASE_URL=mine farhand run -- --norc -s private-argument',
      folder,
    );
    await window.shows(/ready>/);
    window.type('echo $(expr $KEY : ".*") $(expr $1 : ".*") $DATABASE_URL $(stty size) $(basename $PWD)\r');
    await window.shows(/^13 16 mine 30 100 er$/m);
    expect(window.text()).toMatch(/^earlier\nSession \w{8}\. Ctrl-\] detaches/);

    session = await liveIn(folder);
    const phone = await stack.api.terminal(session.id);
    await expect.poll(phone.screen).toContain('13 16 mine');
    phone.type('echo from-$((1+1))\r');
    await window.shows(/^from-2$/m);
    await phone.close();

    const rows = await stack.sql`select to_jsonb(sessions) from sessions`;
    expect(JSON.stringify([rows, await stack.api.events(session.id)]) + stack.server.stdout).not.toContain('private-');
    expect(readdirSync(join(stack.machine.home, 'runner/tickets'))).toEqual([]);
    window.type(DETACH);
    await window.shows(/Detached.*farhand attach \w{8}.*\n\[exit 0\]/);
    expect(isRunning(session.pid)).toBe(true);
  });

  step(
    'attaches with the server and the daemon down, and follows the window without repeating its history',
    async () => {
      onTestFinished(() => stack.startServer().then(stack.startRunner));
      await Promise.all([stack.killServer(), stack.killRunner()]);
      const window = open('farhand attach DEMO', '/');
      await window.shows(/^from-2$/m);
      window.type('seq 1001 1060\r');
      await window.shows(/^1060$/m);
      window.type('until [ "$(stty size)" = \'20 70\' ]; do sleep .05; done; echo re$((0))sized\r');
      window.resize(70, 20);
      await window.shows(/^re0sized$/m);
      expect(window.text().match(/^(from-2|1005)$/gm)).toEqual(['from-2', '1005']);
      window.type("stty -onlcr; printf 'up\\ndown'; stty onlcr; echo\r");
      await window.shows(/^up\n {2}down/m);
      await window.close();
      expect(isRunning(session.pid)).toBe(true);
    },
  );

  for (const [name, leave, code] of [
    ['the detach key as the kitty protocol spells it', (window) => window.type('\x1b[93;5u'), 0],
    ['SIGTERM', signalCli('SIGTERM'), 0],
    ["the session's death", () => process.kill(session.pid, 'SIGKILL'), 137],
  ]) {
    step(`restores the terminal after ${name}`, async () => {
      const window = open(`before=$(stty -g); farhand attach; echo "code $?"; [ "$before" = "$(stty -g)" ]`);
      await window.shows(/ready>/);
      window.type(`printf '\\e[?1049h\\e[?1002h\\e[?1h%s\\n' full-${code}-$$\r`);
      await window.shows(new RegExp(`full-${code}-\\d+`));
      const state = () => ({ screen: window.terminal.buffer.active.type, ...window.terminal.modes });
      await expect
        .poll(state)
        .toMatchObject({ screen: 'alternate', mouseTrackingMode: 'drag', bracketedPasteMode: true });
      leave(window);
      await window.shows(new RegExp(`code ${code}\\n\\[exit 0\\]`));
      expect(state()).toMatchObject({
        screen: 'normal',
        mouseTrackingMode: 'none',
        bracketedPasteMode: false,
        applicationCursorKeysMode: false,
      });
    });
  }
});
