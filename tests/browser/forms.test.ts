import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { seeder } from '../support/seed.ts';
import { startTenant } from '../support/tenant.ts';
import { composer, describeInChromium, expectText, say, signIn, terminalRows } from './browser.ts';

describeInChromium('an action does what its screen showed, once', (openPage) => {
  let tenant;
  let seed;
  let machine;
  let repo;
  let shell: string;
  let page: Page;

  beforeAll(async () => {
    tenant = await startTenant({ repos: [] });
    seed = await seeder(tenant);
    machine = await tenant.addMachine({ repos: [{ name: 'demo' }] });
    repo = await machine.listedRepo('demo');
    shell = (await tenant.api.startSession(repo.id)).id;
  });
  beforeEach(async () => {
    page = await openPage();
    await signIn(page, tenant);
  });
  afterEach(() => page?.context().close());
  afterAll(async () => {
    seed?.runner.cut();
    await tenant?.close();
  });

  const button = (name, within: Page | Locator = page) => within.getByRole('button', { name, exact: true });
  const card = (name) => page.getByRole('article', { name });
  const visit = (path, tab = page) => tab.goto(`${tenant.url}/${path}`);
  const heard = () => seed.runner.heard.join('\n');
  const answer = (id, body) => tenant.api.post(`/v1/asks/${id}/answer`, body);

  async function assign(session, title, more = {}) {
    const id = randomUUID();
    const input = { title, why: 'Why', kind: 'do', ...more };
    await seed.runner.happen(session, 'task.requested', { id, name: 'assign_task', input });
    return id;
  }

  /** A double click, slow enough for the page to change between its two clicks. */
  async function doubleClick(target: Locator, between: () => Promise<unknown>) {
    await target.click();
    await between();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }

  it('makes one token, however soon the second submit comes', async () => {
    await visit('settings/tokens');
    await page.getByRole('textbox', { name: 'Name' }).fill('twice');
    let posts = 0;
    page.on('request', (sent) => sent.method() === 'POST' && sent.url().includes('/tokens') && posts++);
    await button('Make a token').evaluate((submit: HTMLElement) => [submit.click(), submit.click()]);
    await button('Revoke twice').first().waitFor();
    expect(posts).toBe(1);
  });

  it('leaves open the dialog that a double click opened, and closes it at a click outside', async () => {
    await tenant.api.post('/v1/tokens', { name: 'spare' });
    await visit('settings/tokens');
    await doubleClick(button('Revoke spare'), () => page.getByRole('dialog').waitFor());
    expect(await page.getByRole('dialog').count()).toBe(1);
    await page.mouse.click(5, 5);
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  });

  it('resumes on a double click, and does not open the old session', async () => {
    const { id } = await tenant.api.startSession(repo.id);
    await tenant.api.patch(`/v1/sessions/${id}`, { name: 'Old' });
    await tenant.api.post(`/v1/sessions/${id}/stop`);
    await visit('sessions');
    // The second click comes while the button is disabled, over the row's link.
    const request = new Promise((resolve) => page.route(/resume$/, resolve, { times: 1 }));
    await doubleClick(button('Resume Old'), () => page.getByText('Resuming').waitFor());
    await (await request).continue();
    await button('Resume Old').waitFor({ state: 'detached' });
    expect(page.url()).toMatch(/sessions$/);
    expect(await page.getByRole('dialog').count()).toBe(0);
  });

  it('sends words together with an option or with Done, and refuses a mix that would drop any', async () => {
    const session = await seed.session();
    const region = await assign(session, 'Pick a region', { kind: 'choose', options: ['North', 'South'] });
    await assign(session, 'Plug it in');
    for (const mix of [
      { option: 'North', reject: 'No' },
      { text: 'a', answers: ['b'] },
      { done: true, text: 'a' },
    ])
      expect((await answer(region, mix)).status, JSON.stringify(mix)).toBe(400);

    await visit('inbox');
    await card('Pick a region').getByRole('textbox').fill('but not before Monday');
    await page.getByRole('radio', { name: 'South' }).check();
    await button('Answer', card('Pick a region')).click();
    await expect.poll(heard).toMatch(/chose: South\s+They added: but not before Monday/);
    await expectText(card('Pick a region').locator('blockquote')).toBe('South\nbut not before Monday');
    await card('Plug it in').getByRole('textbox').fill('left socket');
    await button('Done', card('Plug it in')).click();
    await expect.poll(heard).toContain('marked it done. They added: left socket');
  });

  it('answers one card at a double tap, and says that the answer waits for the next session', async () => {
    const session = await seed.session();
    for (const title of ['First', 'Second']) await assign(session, title);
    await seed.runner.happen(session, 'session.ended', { reason: 'lost' });
    const phone = await openPage({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });
    await signIn(phone, tenant);
    await button('Done', phone).first().waitFor();
    const { x, y } = (await button('Done', phone).first().boundingBox()) as { x: number; y: number };
    const cdp = await phone.context().newCDPSession(phone);
    // The taps carry their own times, so the page may take as long as it likes between them.
    const start = Date.now() / 1000;
    async function tap(timestamp: number) {
      await cdp.send('Input.dispatchTouchEvent', {
        type: 'touchStart',
        touchPoints: [{ x: x + 9, y: y + 9 }],
        timestamp,
      });
      await cdp.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], timestamp: timestamp + 0.03 });
    }
    await tap(start);
    await expect.poll(() => button('Done', phone).count()).toBe(1);
    await tap(start + 0.2);

    const first = phone.getByRole('article', { name: 'First' });
    await expectText(first).toContain('Waits for the next session');
    expect(await button('Send now', first).count()).toBe(0);
    await phone.reload();
    await button('Done', phone).waitFor();
    await phone.context().close();
  });

  it('does not undo, from an open form, what another window changed', async () => {
    const name = async () => (await tenant.api.get(`/v1/sessions/${shell}`)).body.name;
    await visit(`sessions/${shell}`);
    await button('More for Shell').click();
    await page.getByRole('menuitem', { name: 'Rename' }).click();
    await page.getByRole('dialog').waitFor();
    await tenant.api.patch(`/v1/sessions/${shell}`, { name: 'Theirs' });
    await button('Rename').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await name()).toBe('Theirs');

    await visit('notifications');
    const turn = page.getByRole('checkbox', { name: 'A turn finishes' });
    await Promise.all([page.waitForResponse((sent) => sent.request().method() === 'PATCH'), turn.uncheck()]);
    await tenant.api.patch('/v1/notifications', { kinds: { turn: true } });
    await expect.poll(() => turn.isChecked()).toBe(true);
  });

  it('refuses to commit a file that changed under the dialog, and points out a secret', async () => {
    const git = (...args: string[]) => String(execFileSync('git', args, { cwd: repo.path, env: machine.env }));
    const write = (name: string, text: string) => writeFileSync(join(repo.path, name), text);
    git('config', 'user.name', 'Test');
    git('config', 'user.email', 'test@example.com');
    write('a.js', '1\n2\n3\n');
    git('add', '.');
    git('commit', '--message=By the agent');
    write('a.js', '1\n2\n3\n4\n');
    write('key', `ghp_${'a'.repeat(36)}\n`);
    await visit(`sessions/${shell}#changes`);
    await button('Commit…').click();
    const dialog = page.getByRole('dialog');
    await expectText(dialog).toMatch(/a\.js\s+\+1\s.*key\s+Holds a secret.*would commit a secret/s);
    await page.getByRole('checkbox', { name: 'key' }).uncheck();
    await page.getByLabel('Commit message').fill('Four');

    write('a.js', '1\n2\n3\nunseen\n');
    await button('Commit 1 file').click();
    await expectText(dialog).toMatch(/Changed just now.*Nothing was committed\. a\.js changed/s);
    expect(await button('Commit 0 files').isDisabled()).toBe(true);
    await button('Diff of a.js').click();
    await expectText(dialog.locator('ins')).toBe('unseen');
    await page.getByRole('checkbox', { name: 'a.js' }).check();
    await button('Commit 1 file').click();
    await dialog.waitFor({ state: 'detached' });
    expect(git('show', '--numstat', '--format=%s')).toBe('Four\n\n1\t0\ta.js\n');

    writeFileSync(join(repo.path, '.git/hooks/pre-commit'), '#!/bin/sh\ngit add --all', { mode: 0o755 });
    write('a.js', '5\n');
    await button('Commit…').click();
    await page.getByRole('checkbox', { name: 'key' }).uncheck();
    await expectText(dialog).toContain('1 of 2 ticked');
    await page.getByLabel('Commit message').fill('Five');
    await button('Commit 1 file').click();
    await expectText(dialog).toContain('Nothing was committed. key would be added by a git hook');
    expect(git('log', '-1', '--format=%s')).toBe('Four\n');
    await button('Cancel').click();
  });

  it('keeps a draft and an unsent message when their tab closes, until the person signs out', async () => {
    const tab = await page.context().newPage();
    await tab.route('**/messages*', (route) =>
      route.request().method() === 'POST' ? route.abort() : route.continue(),
    );
    await visit(`sessions/${shell}`, tab);
    await say(tab, 'echo $((6*7))');
    await button('Retry', tab).waitFor();
    await composer(tab).fill('half a thought');
    await tab.close();

    await visit(`sessions/${shell}`);
    expect(await composer(page).inputValue()).toBe('half a thought');
    await button('Retry').click();
    await expectText(terminalRows(page)).toContain('42');

    await page.getByRole('button', { name: /account/i }).click();
    await button('Sign out').click();
    await page.waitForURL('**/sign-in');
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('half a thought');
  });
});
