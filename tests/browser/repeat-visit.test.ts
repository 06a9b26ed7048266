import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { AskingRunner } from '../support/asking-runner.ts';
import { Relay } from '../support/relay.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { auditBothWidths } from './audit.ts';
import { composer, describeInChromium, expectText, linkStatus, timeline } from './browser.ts';
import { serveOtherConsole } from './other-console.ts';

const BASE = '/tools/agents';
const WITH_WORKER = { serviceWorkers: 'allow' } as const;

describeInChromium('a repeat visit, on a server under a path', (openPage) => {
  let stack: Stack;
  let runner: AskingRunner;
  let repoId: string;
  let relay: Relay;
  let page: Page;
  let id: string;

  beforeAll(async () => {
    stack = await startStack({ repos: [] });
    await stack.stopRunner();
    await stack.stopServer();
    stack.serverEnv.FARHAND_PUBLIC_URL = stack.url + BASE;
    await stack.startServer();
    runner = new AskingRunner(readPairing(stack.machine.home));
    await runner.connect();
    repoId = (await stack.machine.listedRepo('scripted')).id;
  });
  beforeEach(async () => {
    relay = await Relay.start(stack.url, 0);
    ({ id } = await stack.api.startSession(repoId));
    await say(1, 3);
  });
  afterEach(async () => {
    await page?.context().close();
    await relay.close();
  });
  afterAll(async () => {
    runner?.cut();
    await stack?.close();
  });

  const at = (path: string) => `${relay.url}${BASE}/${path}`;
  const notice = (within = page) => within.locator('.copy-notice');
  const lines = async () => (await timeline(page).innerText()).match(/(?<=line )\d+/g)?.map(Number) ?? [];
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const kept = () => page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith('farhand:copy')));
  const entry = () => page.evaluate(() => document.scripts[0]?.src).catch(String);
  const cached = () =>
    page.evaluate(async () => {
      const all = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
      return all.flat().map(({ url }) => url);
    });

  async function say(first: number, last: number) {
    for (const line of range(first, last)) runner.record(id, 'assistant.message', { text: `line ${line}` });
    await runner.report(id);
  }
  async function signInAs({ api }, tab = page) {
    await tab.goto(at(`sign-in#code=${(await api.post('/v1/sign-in-links')).body.code}`));
    await tab.waitForURL('**/inbox');
  }
  async function visit(options = {}, person = stack.org) {
    page = await openPage(options);
    await signInAs(person);
    await page.goto(at(`sessions/${id}`));
    await expect.poll(kept).toContain(`farhand:copy:${id}`);
  }
  /** Comes back in a new tab after `meanwhile`. Requests to the API wait until `release()`, and are listed in `asked`. */
  async function comeBack(meanwhile = async (): Promise<unknown> => {}, path = `sessions/${id}`) {
    const tab = await page.context().newPage();
    await page.goto('about:blank');
    await page.close();
    page = tab;
    await meanwhile();
    const asked: string[] = [];
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    relay.proxy.tap = (chunk) => {
      const path = /^\w+ \S*(\/v1\/[^\s?]+)/.exec(String(chunk))?.[1];
      return path && asked.push(path) && held;
    };
    await page.goto(at(path), { waitUntil: 'commit' });
    return { release, asked };
  }

  it('shows the copy with nothing live in it, and then what is so, where the reader had scrolled to', async () => {
    await say(4, 60);
    runner.beginTurn(id, 'Clean up');
    await runner.raise(id, 'Run rm', { tool: { name: 'Bash', input: { command: 'rm -r build' } } });
    await visit();
    await page.getByRole('button', { name: 'Allow', exact: true }).waitFor();
    const { release } = await comeBack(() => say(61, 300));

    await expectText(notice()).toMatch(/^An old copy, saved (just now|\d+ s ago)/);
    expect(await lines()).toEqual(range(1, 60));
    await expectText(page.locator('main .status')).toMatch(/^Old copy\n(Connecting|Reconnecting)…$/);
    await expectText(timeline(page)).toContain('Run rm');
    expect(await page.locator('.page-header, .feed, .dock').getByRole('button').count()).toBe(0);
    await auditBothWidths(page, 'old-copy');

    await timeline(page).evaluate((box) => box.scrollTo(0, 300));
    await page.getByRole('button', { name: 'Latest' }).waitFor();
    // From the top of the feed, which a notice about the server pushes down.
    const place = () =>
      timeline(page)
        .getByText('line 15', { exact: true })
        .evaluate((row) =>
          Math.round(row.getBoundingClientRect().y - row.closest('[role=log]').getBoundingClientRect().y),
        );
    const before = await place();
    release();
    await composer(page).waitFor();
    expect(await notice().count()).toBe(0);
    expect(await place()).toEqual(before);
    const shown = await lines();
    expect(shown).toEqual(range(1, shown.length));
    await page.getByRole('button', { name: 'Latest' }).click();
    await expect.poll(lines).toEqual(range(101, 300));
  });

  it("gives way to a restored server's events, though they have the same numbers", async () => {
    await visit();
    const { release } = await comeBack(async () => {
      await stack.sql`delete from events where timeline_id = ${id} and data->>'text' in ('line 2', 'line 3')`;
      await stack.sql`update timelines set head = head - 2 where id = ${id}`;
      await say(7, 9);
    });
    await expect.poll(lines).toEqual([1, 2, 3]);
    release();
    await expectText(linkStatus(page)).toBe('Following');
    await say(10, 10);
    await expect.poll(lines).toEqual([1, 7, 8, 9, 10]);
  });

  it('asks for the person, the session and its events at once, and works where storage is full', async () => {
    page = await openPage(WITH_WORKER);
    await page.context().addInitScript(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException('Full', 'QuotaExceededError');
      };
    });
    await signInAs(stack);
    const { release, asked } = await comeBack();
    await expect
      .poll(() => asked)
      .toEqual(expect.arrayContaining(['/v1/me', `/v1/sessions/${id}`, `/v1/sessions/${id}/events`]));
    release();
    await composer(page).waitFor();
    await expect.poll(lines).toEqual([1, 2, 3]);
  });

  it('is removed once its share is taken back or its session deleted, whichever page is open', async () => {
    const guest = await stack.addMember('guest');
    const share = `/v1/sessions/${id}/shares/${guest.userId}`;
    await stack.api.put(share, { access: 'view' });
    await visit({}, guest);
    (await comeBack(() => stack.api.delete(share))).release();
    await page.getByRole('heading', { name: 'No such session' }).waitFor();
    expect(await kept()).toEqual(['farhand:copy-owner']);

    await stack.api.put(share, { access: 'view' });
    await page.reload();
    await expect.poll(kept).toContain(`farhand:copy:${id}`);
    await runner.happen(id, 'session.ended', { reason: 'exited', exitCode: 0 });
    (await comeBack(() => stack.api.delete(`/v1/sessions/${id}`), 'machines')).release();
    await expect.poll(kept).toEqual(['farhand:copy-owner']);
  });

  it('of an ended session is removed while another page is open, and its owner is told of a deletion', async () => {
    const guest = await stack.addMember('reader');
    const share = `/v1/sessions/${id}/shares/${guest.userId}`;
    await stack.api.put(share, { access: 'view' });
    await runner.happen(id, 'session.ended', { reason: 'exited', exitCode: 0 });
    await visit({}, guest);
    await page.goto(at('machines'));
    const reads = () => page.evaluate((url) => performance.getEntriesByName(url).length, at(`v1/sessions/${id}`));
    await expect.poll(reads).toBe(1);
    expect(await kept()).toContain(`farhand:copy:${id}`);
    await stack.api.delete(share);
    await expect.poll(kept).toEqual(['farhand:copy-owner']);
    await page.context().close();

    await visit();
    await stack.api.delete(`/v1/sessions/${id}`);
    await expectText(page.locator('main h2')).toBe('This session was deleted');
  });

  it('is listed while the server has yet to say who is signed in', async () => {
    await visit();
    const { release } = await comeBack(undefined, '');
    await expectText(page.locator('.empty')).toMatch(/^Loading…\s+Copies in this browser/);
    release();
    await page.locator('.sidebar').waitFor();
  });

  it('loses only the part whose code it could not fetch, until the network returns', async () => {
    await visit();
    const failed = page.locator('.pane.empty').getByText('could not be loaded');
    await composer(page).fill('half a thought');
    await page.context().setOffline(true);
    await page.getByRole('button', { name: 'Commands' }).click();
    await page.getByRole('alert').getByRole('button', { name: 'Close' }).click();
    await page.getByRole('button', { name: 'Changes' }).click();
    await failed.waitFor();
    await auditBothWidths(page, 'not-loaded');
    await page.context().setOffline(false);
    await page.locator('.changes-pane').waitFor();
    await page.getByRole('button', { name: 'Timeline' }).click();
    expect(await composer(page).inputValue()).toBe('half a thought');

    await page.context().setOffline(true);
    await page.getByRole('link', { name: 'Machines' }).click();
    await failed.waitFor();
    await page.context().setOffline(false);
    await page.getByRole('heading', { name: 'Machines', exact: true }).waitFor();
  });

  it('is removed at sign-out, at a refusal, and before anyone else is signed in', async () => {
    await visit();
    await page.getByRole('button', { name: 'Account' }).click();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.waitForURL('**/sign-in');
    expect(await kept()).toEqual([]);
    await page.context().close();

    await visit();
    (await comeBack(() => page.context().clearCookies())).release();
    await page.getByRole('heading', { name: 'Sign in to Farhand' }).waitFor();
    await expect.poll(kept).toEqual([]);
    await page.context().close();

    // The server never gets to say who has signed in, and a tab that shows the copy lets go of it.
    await visit();
    const other = await stack.addMember('other');
    await page.context().route('**/v1/{me,sessions/**}', (route) => route.abort());
    await page.context().routeWebSocket(/./, () => {});
    await page.reload();
    await notice().waitFor();
    await signInAs(other, await page.context().newPage());
    expect(await kept()).toEqual([]);
    await timeline(page).waitFor({ state: 'detached' });
    expect(await page.locator('.sidebar').count()).toBe(0);
  });

  it('is read with no network, from a cache that holds only the console', async () => {
    await visit(WITH_WORKER);
    await expect.poll(cached).toContain(at('index.html'));
    const others = (await cached()).filter((url) => !url.startsWith(at('assets/')));
    expect(others.sort()).toEqual([at('icon.svg'), at('index.html')]);
    await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache');
    relay.proxy.mode = 'refusing';
    relay.proxy.cut();

    await page.goto(at('inbox'));
    const link = page.getByRole('navigation', { name: 'Copies in this browser' }).getByRole('link');
    await link.waitFor();
    await auditBothWidths(page, 'copies');
    await link.click();
    await page.reload();
    await expectText(notice()).toContain('There is no connection to the server');
    expect(await lines()).toEqual([1, 2, 3]);
    await auditBothWidths(page, 'copy-offline');
    const paths = ['sign-in', 'join', 'consent/1', 'oauth2/authorize', 'mcp', 'install', `v1/sessions/${id}/export`];
    for (const path of paths) {
      const tab = await page.context().newPage();
      await expect(tab.goto(at(path)), path).rejects.toThrow('net::');
      await tab.close();
    }

    await say(4, 4);
    relay.comeBack();
    await composer(page).waitFor();
    await expect.poll(lines).toEqual([1, 2, 3, 4]);
  });

  it('leaves a kept console for the new one after an upgrade', async () => {
    const { targetPort } = relay.proxy;
    relay.proxy.targetPort = await serveOtherConsole(join(stack.dir, 'older'), BASE);
    page = await openPage(WITH_WORKER);
    await page.goto(at('inbox'));
    await expect.poll(cached).toContain(at('index.html'));
    relay.proxy.targetPort = targetPort;
    relay.proxy.cut();

    const first = await page.goto(at(`sessions/${id}`), { waitUntil: 'commit' });
    expect(first.fromServiceWorker()).toBe(true);
    await page.getByRole('heading', { name: 'Sign in to Farhand' }).waitFor();
    await expect.poll(entry).toMatch(/index-[\w-]{8}\.js$/);
    await expect
      .poll(async () => (await cached()).filter((url) => /-other|index.html/.test(url)))
      .toEqual([at('index.html')]);
  });

  it('tells a page in use of an upgrade, and reloads it when it needs a file that is gone', async () => {
    await visit();
    await composer(page).pressSequentially('half a thought');
    relay.proxy.targetPort = await serveOtherConsole(join(stack.dir, 'newer'), BASE);
    relay.proxy.cut();
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    await page.getByText('Farhand was upgraded.').waitFor();
    expect(await composer(page).inputValue()).toBe('half a thought');
    await auditBothWidths(page, 'upgraded');
    await page.getByRole('button', { name: 'Commands' }).click();
    await expect.poll(entry).toContain('-other');
  });
});
