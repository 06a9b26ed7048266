import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { BEAT_INTERVAL_MS } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { describeInChromium } from '../../browser/browser.ts';
import { describeWithBinary } from '../../engines/support/index.ts';
import { interleaved, median, report } from '../measure.ts';
import { consoleSetting, liveSession, reportTrips, type Sight, whenShown } from './setting.ts';

/** Longer than the slowest thing that a page does by the clock, which is to say that its session is seen. */
const IDLE_MS = 65_000;
/** A beat is missed, but the socket has not yet been silent for long enough to be given up. */
const AWAY_MS = BEAT_INTERVAL_MS + 1000;
const SETTLE_MS = 3000;
const TURNS = 10;
const NO_WORKER = { serviceWorkers: 'block' } as const;
const PHONE = { viewport: { width: 390, height: 800 } };

const newWord = () => `w${randomUUID().slice(0, 8)}`;

/** Runs in the page. Headless Chromium never hides a tab, and knows nothing of the relay. Gives the time. */
function tellPage({ cause, away }: { cause: string; away: boolean }): number {
  const now = Date.now();
  if (cause === 'online') dispatchEvent(new Event(away ? 'offline' : 'online'));
  else {
    Object.defineProperties(document, {
      hidden: { value: away, configurable: true },
      visibilityState: { value: away ? 'hidden' : 'visible', configurable: true },
    });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  }
  return now;
}

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('the console behind a slow link', (openPage) => {
    const setting = consoleSetting(openPage);
    const { open, bareRequest: bare } = setting;
    const sessionPath = () => `/sessions/${setting.claude.id}`;

    async function openSettled(path: string, options = {}): Promise<Page> {
      const page = await open(path, { ...NO_WORKER, ...options });
      await page.locator('.page-header').waitFor();
      await sleep(SETTLE_MS);
      return page;
    }

    it('shows an approval in an open inbox', async () => {
      const page = await openSettled('/inbox');
      const ms = await interleaved({
        bare,
        async approval() {
          const command = `touch ${newWord()}`;
          const [shownAt, calledAt] = await Promise.all([
            page.evaluate(whenShown, { main: command }),
            setting.askToRun(command),
          ]);
          await setting.deny();
          await page.locator('.ask:not([data-settled])').waitFor({ state: 'detached' });
          return shownAt - calledAt;
        },
      });
      await page.context().close();
      reportTrips('An approval shows in an open inbox', ms.approval, ms.bare, { atMost: 3, aim: 1.5 });
    });

    it('asks nothing while idle', async () => {
      await setting.claude.converse(newWord());
      const places = [
        ['the inbox', '/inbox'],
        ['the overview', '/sessions'],
        ['machines', '/machines'],
        ["a session's page", sessionPath()],
        ["a session's page on a phone", sessionPath(), PHONE],
      ] as const;
      const tabs = [];
      for (const [name, path, options] of places) {
        const page = await open('/manifest.webmanifest', { ...NO_WORKER, ...options });
        const tab = { name, page, sockets: [], requests: [], frames: [] };
        page.on('request', (request) => tab.requests.push(new URL(request.url()).pathname));
        page.on('websocket', (socket) => {
          tab.sockets.push(socket);
          for (const way of ['framesent', 'framereceived']) socket.on(way, ({ payload }) => tab.frames.push(payload));
        });
        await page.goto(setting.relay.url + path);
        await page.locator('.page-header').waitFor();
        tabs.push(tab);
      }
      await sleep(2 * SETTLE_MS);
      for (const tab of tabs) {
        Object.assign(tab, { requests: [], frames: [], sockets: tab.sockets.filter((socket) => !socket.isClosed()) });
      }
      await sleep(IDLE_MS);
      for (const { name, page, sockets, requests, frames } of tabs) {
        const bytes = frames.reduce((sum, frame) => sum + frame.length, 0);
        const detail = `in ${IDLE_MS / 1000} s: ${[...new Set(requests)].join(' ') || 'none'}`;
        report(`Requests from ${name}, idle`, requests.length, { atMost: 0 }, detail);
        report(`Sockets of ${name}`, sockets.length, { atMost: 1 }, `${frames.length} frames, ${bytes} bytes`);
        await page.context().close();
      }
    });

    it.each([
      ['with the service worker', {}, true, { atMost: 4, aim: 1 }],
      ['without it', NO_WORKER, true, { atMost: 4 }],
      ['with neither it nor a copy', NO_WORKER, false, undefined],
    ])("shows a session's page on a repeat visit, %s", async (how, options, hasCopy, target) => {
      let word = '';
      for (let turn = 0; turn < TURNS; turn++) {
        word = newWord();
        await setting.claude.converse(word);
      }
      // The first visit is not measured, and so need not be slow.
      const { delayMs } = setting.relay.proxy;
      setting.relay.proxy.delayMs = 0;
      let page = await open(sessionPath(), options);
      await page.evaluate(whenShown, liveSession(word));
      const context = page.context();
      const hasShell = () => page.evaluate(async () => !!(await caches.match('/index.html')));
      if (options !== NO_WORKER) await expect.poll(hasShell).toBe(true);
      setting.relay.proxy.delayMs = delayMs;
      if (!hasCopy) await context.addInitScript(() => location.host && localStorage.clear());
      const sights = JSON.stringify([{ '[role=log]': word }, liveSession(word)]);
      await context.addInitScript(`window.shown = Promise.all(${sights}.map(${whenShown}))`);

      const untilLive: number[] = [];
      const ms = await interleaved({
        bare,
        async readable() {
          await sleep(SETTLE_MS);
          await page.close();
          page = await context.newPage();
          // Nothing is running or connected, as after an hour away.
          const devtools = await context.newCDPSession(page);
          await devtools.send('ServiceWorker.enable');
          await devtools.send('ServiceWorker.stopAllWorkers');
          setting.relay.proxy.cut();
          await page.goto(setting.relay.url + sessionPath(), { waitUntil: 'commit' });
          const [readable, live] = await page.evaluate<number[]>(
            'shown.then((times) => times.map((time) => time - performance.timeOrigin))',
          );
          untilLive.push(live);
          return readable;
        },
      });
      await context.close();
      reportTrips(`A repeat visit is readable, ${how}`, ms.readable, ms.bare, target);
      reportTrips(`A repeat visit is live, ${how}`, median(untilLive), ms.bare);
    });

    /** Each round has a browser of its own, so that it starts with no dead connection. */
    async function timeReturn(path: string, cause: string, meanwhile: () => Promise<Sight>): Promise<number> {
      const page = await openSettled(path);
      await page.evaluate(tellPage, { cause, away: true });
      setting.relay.goDead();
      const [sight] = await Promise.all([meanwhile(), sleep(AWAY_MS)]);
      const shown = page.evaluate(whenShown, sight);
      setting.relay.comeBack();
      const backAt = await page.evaluate(tellPage, { cause, away: false });
      const ms = (await shown) - backAt;
      await page.context().close();
      return ms;
    }

    it.each([
      ['the network returns', 'online'],
      ['the tab wakes', 'visibilitychange'],
    ])('is live again after %s', async (what, cause) => {
      const ms = await interleaved({
        bare,
        async inbox() {
          const command = `touch ${newWord()}`;
          const meanwhile = () => setting.askToRun(command).then(() => ({ main: command }));
          return timeReturn('/inbox', cause, meanwhile).finally(setting.deny);
        },
        session() {
          const word = newWord();
          return timeReturn(sessionPath(), cause, () => setting.claude.converse(word).then(() => liveSession(word)));
        },
      });
      reportTrips(`The inbox is live after ${what}`, ms.inbox, ms.bare, { atMost: 4, aim: 2 });
      reportTrips(`A session's page is live after ${what}`, ms.session, ms.bare, { atMost: 4, aim: 2 });
    });
  });
});
