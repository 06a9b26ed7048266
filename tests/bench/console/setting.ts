import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { type OpenPage, signIn, stopSessions } from '../../browser/browser.ts';
import { claudeRig, echo } from '../../engines/support/claude-rig.ts';
import { Relay, ROUND_TRIP_MS } from '../../support/relay.ts';
import { report } from '../measure.ts';

/** Claude Code calls this hook of the user's own together with Farhand's. */
const NOTE_THE_TIME = { type: 'command', command: 'date +%s%3N > "$HOME/hook-called"' };

/** For the enclosing suite: a server, a real Claude Code with a scripted model, and a relay in front of the server. */
export function consoleSetting(openPage: OpenPage) {
  const rig = claudeRig({ serverEnv: {}, settings: { hooks: { PermissionRequest: [{ hooks: [NOTE_THE_TIME] }] } } });
  const openAsks = () => rig.stack.api.listAt('/v1/asks?state=open');
  const setting = {
    relay: undefined as unknown as Relay,
    claude: undefined as unknown as Awaited<ReturnType<typeof rig.start>>,

    /** A browser of its own, signed in, that shows this page through the relay. */
    async open(path: string, options: BrowserContextOptions = {}): Promise<Page> {
      const page = await openPage({ serviceWorkers: 'allow', ...options });
      await signIn(page, rig.stack);
      await page.goto(setting.relay.url + path);
      return page;
    },

    /** The peer: one request from Chromium, on a connection that is open already. */
    async bareRequest(): Promise<number> {
      const page = await openPage();
      await page.goto(`${setting.relay.url}/manifest.webmanifest`);
      const ms = await page.evaluate(async () => {
        const ask = () => fetch('/v1/none').then((response) => response.text());
        await ask();
        const start = performance.now();
        await ask();
        return performance.now() - start;
      });
      await page.context().close();
      return ms;
    },

    /** Has Claude Code ask to run this command. Gives the time at which it called its hook. */
    async askToRun(command: string): Promise<number> {
      rig.model.script = () => {
        rig.model.script = echo;
        return { toolCalls: [{ name: 'Bash', input: { command } }] };
      };
      await setting.claude.deliver('Go on');
      await expect.poll(openAsks).toHaveLength(1);
      const noted = () => readFileSync(join(rig.scratch.home, 'hook-called'), 'utf8');
      await expect.poll(noted).toMatch(/\d\n/);
      return Number(noted());
    },

    async deny(): Promise<void> {
      const [{ id }] = await openAsks();
      await rig.stack.api.call('POST /v1/asks/{id}/answer', { id, body: { decision: 'deny' } });
      await setting.claude.ready();
    },
  };
  beforeAll(async () => {
    setting.relay = await Relay.start(rig.stack.url, Number(process.env.FARHAND_BENCH_ROUND_TRIP_MS ?? ROUND_TRIP_MS));
  });
  beforeEach(async () => {
    setting.claude = await rig.start();
    await setting.claude.ready();
  });
  afterEach(() => stopSessions(rig.stack));
  afterAll(() => setting.relay?.close());
  return setting;
}

/** By selector, a text that the element must have. */
export type Sight = Record<string, string>;

/** Runs in the page. Gives the time of the first frame that shows all of it. */
export function whenShown(sight: Sight): Promise<number> {
  const has = ([selector, text]: [string, string]) => document.querySelector(selector)?.textContent?.includes(text);
  return new Promise((resolve) => {
    const look = () => (Object.entries(sight).every(has) ? resolve(Date.now()) : requestAnimationFrame(look));
    look();
  });
}

/** A session's page that has this text in its timeline and its terminal, and says that both are live. */
export const liveSession = (text: string): Sight => ({
  '[role=log]': text,
  '.xterm-rows': text,
  '.link-status': 'Following',
  '.screen-bar .status': 'Live',
  '.page-header .status': 'Idle',
});

export function reportTrips(measure: string, ms: number, bareMs: number, target?: { atMost: number; aim?: number }) {
  const detail = `${Math.round(ms)} ms, a bare request ${Math.round(bareMs)} ms`;
  report(`${measure}, in round trips`, ms / bareMs, target, detail);
}
