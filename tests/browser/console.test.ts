import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { type Stack, startStack } from '../support/stack.ts';
import {
  composer,
  describeInChromium,
  expectText,
  say,
  terminalRows,
  terminalStatus,
  timeline,
  typeInTerminal,
} from './browser.ts';
import { tapChannels } from './channels.ts';

describeInChromium('the console', (openPage) => {
  let stack: Stack;
  let page: Page;

  beforeAll(async () => {
    stack = await startStack({ repos: [{ name: 'demo' }, { name: 'quiet' }] });
  });
  afterAll(() => stack?.close());
  afterEach(() => page?.context().close());

  async function visit(path: string, options = {}) {
    page = await openPage(options);
    // As on a plain-HTTP origin.
    await page.addInitScript('delete Crypto.prototype.randomUUID');
    await page.goto(stack.url + path);
    await page.getByLabel('API token').fill(` ${stack.org.token} `);
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Skip to content' }).waitFor();
  }

  async function visitShell(options = {}) {
    const { id } = await stack.api.startSession(stack.repo.id);
    await visit(`/sessions/${id}`, options);
    await expectText(terminalStatus(page)).toBe('Live');
    return id;
  }

  const sentTo = async (id: string) =>
    (await stack.api.events(id)).filter(({ type }) => type === 'user.message').map(({ data }) => data.text);

  it('says what to do about a spent link, and signs out for good', async () => {
    page = await openPage();
    await page.goto(`${stack.url}/sign-in#code=spent`);
    await expectText(page.getByRole('alert')).toContain('farhand link');
    expect(page.url()).toBe(`${stack.url}/sign-in`);

    await page.goto((await stack.api.post('/v1/sign-in-links')).body.url);
    await page.getByRole('button', { name: 'Account' }).click();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.waitForURL('**/sign-in');
    await page.goto(`${stack.url}/machines`);
    await expectText(page.getByRole('heading')).toBe('Sign in to Farhand');
  });

  it('shows a notice as a card of its own, and markup as text', async () => {
    const markup = '<img src=x><b>bold</b>';
    await visit('/chats');
    await page.getByLabel('Repo').selectOption({ label: 'quiet' });
    await composer(page).pressSequentially('/sen');
    await expectText(page.getByRole('listbox').getByRole('option', { selected: true })).toContain('/send');
    await page.keyboard.type(`\necho '${markup}'\n`);

    const chat = page.getByRole('log');
    await expectText(chat.getByRole('note')).toMatch(/^Session opened.*quiet/s);
    await expectText(chat).toContain(`/send echo '${markup}'`);
    expect(await page.locator('main img, main b').count()).toBe(0);
  });

  it('sends nothing on the Enter that confirms an input method, and keeps the draft across a reload', async () => {
    const id = await visitShell();
    await composer(page).fill('echo にほん');
    await composer(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await composer(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
    await page.reload();
    expect(await composer(page).inputValue()).toBe('echo にほん');
    await say(page, 'echo 日本');
    await expect.poll(() => sentTo(id)).toEqual(['echo 日本']);
  });

  it('leaves terminal queries to the host', async () => {
    await visitShell();
    // The queries go straight into the page's socket, so that they reach it whatever the host passes on.
    const tap = await tapChannels(page, /terminal/, { keepsKeys: true });
    await page.reload();
    await expectText(terminalRows(page)).toContain('demo');
    tap.output(Buffer.from('\x1b[6n\x1b[c\x1b[>c\x1b[?2004$p\x1b]11;?\x07\x1bP$qm\x1b\\\x1b[?1004h\r\nasked'));
    await expectText(terminalRows(page)).toContain('asked');
    await typeInTerminal(page, 'x');
    await expect.poll(() => tap.typed).toContain('x\r');
    expect(tap.typed).toBe('x\r');
  });

  it('fits the terminal to a phone, and keeps the last screen after a stop', async () => {
    await visitShell({ viewport: { width: 390, height: 760 } });
    await typeInTerminal(page, 'echo columns-$(tput cols)');
    await expectText(terminalRows(page)).toMatch(/columns-4\d\b/);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);

    await page.getByRole('button', { name: 'Stop Shell' }).click();
    await page.getByRole('button', { name: 'Stop session' }).click();
    await expectText(page.locator('main')).toMatch(/The session was stopped.*Old screen, saved.*columns-4/s);
  });

  it('draws on after an erase from the corner', async () => {
    await visitShell();
    await expectText(terminalStatus(page)).toBe('Live');
    // Erasing from the last cell, before anything has scrolled, makes xterm itself throw.
    await say(page, String.raw`printf '\e[999;999H\e[1J\e[H'; echo erased-$((1 + 1))`);
    await expectText(terminalRows(page)).toMatch(/^erased-2/);
  });

  it.each(['request', 'response'])('types a message once when its %s is lost and the page reloads', async (lost) => {
    const id = await visitShell();
    // Without its timeline, the page cannot learn that the message arrived.
    await tapChannels(page, /events\/socket/, { isMuted: true });
    await page.route(/\/events\?/, (route) => route.abort());
    await page.addInitScript((key) => localStorage.removeItem(key), `farhand:copy:${id}`);
    await page.reload();
    let dropping = true;
    await page.route('**/messages', async (route) => {
      if (!dropping || route.request().method() !== 'POST') return route.continue();
      if (lost === 'response') await route.fetch();
      await route.abort();
    });
    await say(page, 'echo count-$((++n))');
    await page.getByRole('button', { name: 'Retry' }).waitFor();
    dropping = false;
    await page.reload();
    await page.getByRole('button', { name: 'Retry' }).click();
    await say(page, 'echo total-$n');
    await expectText(terminalRows(page)).toContain('total-1');
    await expect.poll(() => sentTo(id)).toEqual(['echo count-$((++n))', 'echo total-$n']);
  });

  it('remembers how the reader divided the page', async () => {
    await visitShell();
    const width = async () => Math.round(Number((await timeline(page).boundingBox())?.width));
    const before = await width();
    await page.getByRole('separator').hover();
    await page.mouse.down();
    await page.mouse.move(800, 400);
    await page.mouse.up();
    const after = await width();
    expect(after).toBeGreaterThan(before + 100);

    await page.getByRole('button', { name: 'Terminal', exact: true }).click();
    await page.reload();
    await expectText(terminalStatus(page)).toBe('Live');
    expect(await timeline(page).count()).toBe(0);
    await page.getByRole('button', { name: 'Both' }).click();
    expect(await width()).toBe(after);
  });

  it("shows a stored time in the reader's zone, with its age as of now", async () => {
    const { id } = await stack.api.startSession(stack.repo.id);
    const notice = { code: 'reap_declined', text: 'Typed in 2020-03-01 14:05 UTC (3 minutes ago).' };
    await stack.sql`update events set type = 'notice', data = ${stack.sql.json(notice)} where timeline_id = ${id}`;
    await visit(`/sessions/${id}`, { timezoneId: 'Asia/Tokyo', locale: 'en-GB' });
    await expectText(timeline(page)).toMatch(/Typed in 1 Mar 2020, 23:05 \(\d+ days ago\)\./);
  });

  it('claims nothing live while the server is down, and afterwards sends a held message once', async () => {
    const id = await visitShell();
    await stack.killServer();
    await expectText(page.getByRole('alert')).toContain('The server is unreachable');
    await expectText(terminalStatus(page)).toMatch(/^Old screen/);
    await expectText(page.locator('main')).not.toMatch(/\b(Live|Idle|Following|offline)\b/);
    await say(page, 'echo held-$((6 * 7))');
    await page.getByRole('button', { name: 'Retry' }).waitFor();

    await stack.startServer();
    await expectText(terminalStatus(page)).toBe('Live');
    await page.getByRole('button', { name: 'Retry' }).click();
    await expectText(terminalRows(page)).toContain('held-42');
    await expectText(page.getByRole('log')).toContain('echo held-');
    expect(await sentTo(id)).toEqual(['echo held-$((6 * 7))']);
  });
});
