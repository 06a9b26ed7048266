import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { AskingRunner } from '../support/asking-runner.ts';
import { Relay } from '../support/relay.ts';
import { startTenant } from '../support/tenant.ts';
import { describeInChromium, expectText, linkStatus, say, signIn, timeline } from './browser.ts';
import { recordChannels, tapChannels } from './channels.ts';

describeInChromium("the tab's one socket", (openPage) => {
  let tenant;
  let runner: AskingRunner;
  let page;
  let id: string;
  let requests: string[];
  let sockets;

  beforeAll(async () => {
    tenant = await startTenant({ repos: [] });
    await tenant.stopRunner();
    runner = new AskingRunner(readPairing(tenant.machine.home));
    await runner.connect();
  });
  beforeEach(async () => {
    ({ id } = await tenant.api.startSession((await tenant.machine.listedRepo('scripted')).id, { engine: 'claude' }));
    page = await openPage();
    await signIn(page, tenant);
    await page.goto('about:blank');
    [requests, sockets] = [[], []];
    page.on('request', (request) => request.url().includes('/v1/') && requests.push(request.url()));
    page.on('websocket', (socket) => sockets.push(socket));
  });
  afterEach(async () => {
    await page.context().close();
    await runner.happen(id, 'session.ended', { reason: 'exited' });
  });
  afterAll(async () => {
    runner?.cut();
    await tenant?.close();
  });

  const main = () => expectText(page.locator('main'));
  const ask = (command) =>
    runner.raise(id, command, { tool: { name: 'Bash', input: { command } }, canRemember: false });

  it('brings an approval and a machine going offline with no request, and makes none while idle', async () => {
    await page.clock.install();
    await page.goto(`${tenant.url}/inbox`);
    await main().toContain('Nothing needs you');
    await ask('touch first');
    await main().toContain('touch first');

    requests.length = 0;
    // In steps that are shorter than the socket's silence, each with a frame to end it.
    for (const count of [2, 3, 4]) {
      await page.clock.runFor(6000);
      await ask(`touch ${count}`);
      await main().toContain(`touch ${count}`);
    }
    runner.cut();
    await main().toContain('offline');
    await runner.connect();
    await main().not.toContain('offline');
    expect(requests).toEqual([]);
    expect(sockets).toHaveLength(1);
  });

  it.each([
    ['the network returns', () => dispatchEvent(new Event('online'))],
    ['the tab wakes', () => document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))],
  ])('catches up at once when %s, though its old socket never closed', async (cause, wake) => {
    const relay = await Relay.start(tenant.url, 0);
    try {
      // Its timers stand still, so no deadline can be what reconnects.
      await page.clock.install();
      await page.goto(`${relay.url}/sessions/${id}`);
      await expectText(linkStatus(page)).toBe('Following');
      await page.clock.pauseAt(await page.evaluate(() => Date.now() + 2000));
      relay.goDead();
      await tenant.api.call('PATCH /v1/sessions/{id}', { id, body: { name: 'Renamed meanwhile' } });
      await runner.happen(id, 'assistant.message', { text: 'Said meanwhile' });
      relay.comeBack();
      const before = sockets.length;
      await page.evaluate(wake);
      await expect.poll(() => sockets.length).toBeGreaterThan(before);
      await page.clock.resume();
      await expectText(timeline(page)).toContain('Said meanwhile');
      await main().toContain('Renamed meanwhile');
      expect(sockets).toHaveLength(before + 1);

      // The browser still holds its old HTTP connections.
      requests.length = 0;
      await say(page, `Sent after ${cause}`);
      await expect.poll(() => runner.heard).toContain(`Sent after ${cause}`);
      expect(requests.filter((url) => !url.endsWith('/me'))).toEqual([]);
    } finally {
      await relay.close();
    }
  });

  it('watches only the inbox while the tab is hidden', async () => {
    const channels = recordChannels(page);
    const show = (hidden) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        dispatchEvent(new Event('visibilitychange'));
      }, hidden);
    await page.goto(`${tenant.url}/sessions/${id}`);
    await expect.poll(() => channels.join()).toContain('/ports');
    await show(true);
    await ask('touch hidden');
    await expect.poll(() => page.title()).toContain('(1)');
    channels.length = 0;
    await show(false);
    await expect.poll(() => channels.join()).toContain('/ports');
  });

  it.each(['visibilitychange', 'online'])('keeps a socket that works through the event %s', async (type) => {
    await page.goto(`${tenant.url}/sessions/${id}`);
    await expectText(linkStatus(page)).toBe('Following');
    await page.evaluate((type) => document.dispatchEvent(new Event(type, { bubbles: true })), type);
    await expect.poll(() => sockets.map((socket) => socket.isClosed())).toEqual([false, true]);
  });

  it('stops saying that nothing needs you once the server no longer confirms it', async () => {
    const tap = await tapChannels(page, /asks/);
    await page.clock.install();
    await page.goto(`${tenant.url}/inbox`);
    await main().toContain('Nothing needs you');
    tap.isMuted = true;
    await page.clock.setSystemTime(Date.now() + 60_000);
    await main().toContain('out of date');
    tap.isMuted = false;
    await main().toContain('Nothing needs you');
  });

  it('still shows an approval where sockets do not get through', async () => {
    await page.routeWebSocket(/live/, (socket) => socket.close());
    await page.goto(`${tenant.url}/inbox`);
    await main().toContain('Nothing needs you');
    await ask('touch anyway');
    await main().toContain('touch anyway');
  });
});
