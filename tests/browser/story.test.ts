import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { CliProcess, type Env, runCli, scratchEnv, scratchFolder } from '../support/cli.ts';
import { audit } from './audit.ts';
import {
  describeInChromium,
  expectText,
  linkStatus,
  say,
  terminalRows,
  terminalStatus,
  typeInTerminal,
} from './browser.ts';

describeInChromium('from `farhand up` to a chat that drives a terminal', (openPage) => {
  let dir: string;
  let env: Env;
  let up: CliProcess;

  beforeAll(() => {
    dir = scratchFolder();
    env = scratchEnv(dir, { FARHAND_PORT: '0' });
    const cwd = join(dir, 'shop');
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'basket.txt'), '');
    execFileSync('git', ['init', '--quiet', '--initial-branch=main'], { cwd, env });
    up = new CliProcess(['up'], { env, cwd });
  });

  afterAll(async () => {
    await up.stop();
    await runCli(['runner', 'stop-sessions'], { env });
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });

  it('signs in, runs a shell, drives it from chat, and shows its screen as old once the runner stops', async () => {
    const [, link] = await up.waitFor(/(http\S+sign-in#code=\S+)\s/);
    const page = await openPage();
    await page.goto(String(link));

    await page.getByRole('button', { name: 'Start in shop' }).waitFor();
    await audit(page, 'first-session');
    await page.getByRole('button', { name: 'Start in shop' }).click();
    expect(page.url()).not.toContain('code=');
    await page.getByRole('radio', { name: 'Shell' }).check();
    await page.getByRole('button', { name: 'Start Shell' }).click();
    await typeInTerminal(page, 'echo typed-$((6 * 7))');
    await expectText(terminalRows(page)).toContain('typed-42');
    const [status, terminal] = await Promise.all(
      [linkStatus(page), page.locator('.screen')].map((it) => it.boundingBox()),
    );
    expect(status.x + status.width).toBeLessThan(terminal.x);
    await audit(page, 'shell');
    const sessionUrl = page.url();

    await page.getByRole('link', { name: 'Chat', exact: true }).click();
    await page.getByRole('heading', { name: 'Chat', exact: true }).waitFor();
    await say(page, '/send git status');
    const chat = page.getByRole('log', { name: 'Chat' });
    await chat.getByRole('link', { name: 'View session' }).waitFor();

    // A second tab shows when git has finished, so that the read cannot come too early.
    const watcher = await openPage({ storageState: await page.context().storageState() });
    await watcher.goto(sessionUrl);
    await expectText(terminalRows(watcher)).toContain('basket.txt');

    await say(page, '/read');
    const screens = chat.getByRole('figure');
    await expectText(screens).toMatch(/^Live when read, .*typed-42.*On branch main.*basket\.txt/s);

    expect((await runCli(['runner', 'stop'], { env })).code).toBe(0);
    await expectText(terminalStatus(watcher)).toMatch(/^Old screen, saved /);
    await expectText(watcher.locator('.session-alert')).toMatch(/is offline.*Last heard.*farhand runner/s);
    await watcher.setViewportSize({ width: 390, height: 780 });
    await watcher.getByRole('button', { name: 'Changes', exact: true }).click();
    await expectText(watcher.locator('.changes-pane')).toContain('when it is back');
    expect(await watcher.getByText('farhand runner').filter({ visible: true }).count()).toBe(1);
    await audit(watcher, 'changes-offline');

    await say(page, '/read');
    await expectText(screens.nth(1)).toMatch(/^Old screen, saved .*On branch main/s);
    await expectText(chat.getByRole('note').last()).toMatch(/offline.*farhand runner/s);
    expect(await page.getByText('The server is unreachable').count()).toBe(0);

    await page.reload();
    await expect.poll(() => screens.count()).toBe(2);
  }, 120_000);
});
