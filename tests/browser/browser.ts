import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Tenant } from '../support/tenant.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** The headless shell draws no browser around each page, so it is lighter. It has no notifications. */
function findChromium(whole: boolean): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const names = whole ? NAMES : ['chromium-headless-shell', ...NAMES];
  return (
    process.env.FARHAND_TEST_CHROMIUM ?? names.flatMap((name) => folders.map((dir) => join(dir, name))).find(existsSync)
  );
}

export type OpenPage = (options?: BrowserContextOptions) => Promise<Page>;

/** `args` are for Chromium. `blocked` matches what the suite means the content security policy to stop. */
type Options = { whole?: boolean; args?: string[]; blocked?: RegExp };

/** A suite with a Chromium of its own. It fails if any page throws, or breaks the content security policy. */
export function describeInChromium(name: string, suite: (openPage: OpenPage) => void, options: Options = {}): void {
  const { whole = false, args = [], blocked } = options;
  const executablePath = findChromium(whole);
  if (!executablePath) {
    const why = `${name}: skipped, since there is no Chromium on PATH. Install it, or set FARHAND_TEST_CHROMIUM.`;
    console.warn(why);
    it.skip(why, () => {});
    return;
  }
  describe(name, () => {
    let browser: Browser;
    const faults: string[] = [];
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args: [...QUIET, ...args] });
    });
    afterAll(async () => {
      await browser?.close();
      expect(faults.filter((fault) => !blocked?.test(fault))).toEqual([]);
    });
    suite(async (options) => {
      const context = await browser.newContext({
        viewport: { width: 1280, height: 800 },
        reducedMotion: 'reduce',
        // The console's would download all of its files for each test, and hide requests from `page.route`.
        serviceWorkers: 'block',
        ...options,
      });
      context.on('weberror', (fault) => faults.push(String(fault.error().stack)));
      context.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
      return context.newPage();
    });
  });
}

/** Waits for the text of everything that `locator` matches. */
export function expectText(locator: Locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n').replaceAll('\u00a0', ' '));
}

/** The same, without waiting until a machine is next asked: it is asked again as when a person returns to the tab. */
export function expectFreshText(locator: Locator) {
  let [dueAt, waitMs] = [0, 500];
  return expect.poll(async () => {
    if (Date.now() > dueAt) {
      await locator.page().evaluate(() => {
        Object.defineProperty(document, 'hidden', { value: true, configurable: true });
        dispatchEvent(new Event('visibilitychange'));
        Reflect.deleteProperty(document, 'hidden');
        dispatchEvent(new Event('visibilitychange'));
      });
      [dueAt, waitMs] = [Date.now() + waitMs, waitMs * 1.5];
    }
    return (await locator.allInnerTexts()).join('\n');
  });
}

export async function signIn(page: Page, tenant: Tenant): Promise<void> {
  await page.goto((await tenant.api.post('/v1/sign-in-links')).body.url);
  await page.waitForURL('**/inbox');
}

export async function stopSessions({ api }: Tenant): Promise<void> {
  const live = await api.listAt('/v1/sessions?state=live');
  await Promise.all(live.map(({ id }) => api.post(`/v1/sessions/${id}/stop`)));
  await expect.poll(() => api.listAt('/v1/sessions?state=live')).toEqual([]);
}

export const timeline = (page: Page) => page.getByRole('log');
export const linkStatus = (page: Page) => page.locator('.link-status');
export const fromEnd = (page: Page) =>
  timeline(page).evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
export const terminalRows = (page: Page) => page.locator('.xterm-rows');
export const terminalStatus = (page: Page) => page.locator('.screen-bar .status');
export const composer = (page: Page) => page.getByRole('textbox', { name: 'Message' });

export async function typeInTerminal(page: Page, line: string): Promise<void> {
  await expectText(terminalStatus(page)).toBe('Live');
  await page.locator('.xterm-screen').click();
  await page.keyboard.type(`${line}\n`);
}

export async function say(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  // On a touch screen, Enter alone adds a line.
  const isTouch = await page.evaluate(() => matchMedia('(pointer: coarse)').matches);
  await composer(page).press(isTouch ? 'Control+Enter' : 'Enter');
}
