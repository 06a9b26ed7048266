import { Failure } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { SUPPORTS_ALL } from '../../apps/runner/src/engines/supports.ts';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { ScriptedRunner } from '../support/scripted-runner.ts';
import { startTenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { composer, describeInChromium, expectText, say, signIn, timeline } from './browser.ts';

const [PHONE, DESK] = [
  { width: 390, height: 800 },
  { width: 1280, height: 800 },
];
const RESET = '2099-03-02T09:00:00.000Z';
const LOCAL_RESET = '2 Mar 2099, 18:00';
const LIMIT = { kind: 'usage_limit', text: "You've hit your <b>limit</b>", retryAt: RESET };
const CHOICES = { models: ['sonnet', 'opus'], modes: ['default', 'plan'] };
const READINGS = {
  model: 'claude-sonnet-4-5-20250929',
  mode: 'default',
  context: { used: 50_000, size: 200_000 },
  quota: [
    { name: 'Five hours', usedPercent: 88.4, resetsAt: RESET },
    { name: 'Week', usedPercent: 30 },
    { name: 'Reset since', usedPercent: 100, resetsAt: '2020-01-01T00:00:00.000Z' },
  ],
};

/** It also reports readings, and changes them when asked. */
class SteeredRunner extends ScriptedRunner {
  /** What each of the next changes waits for, or fails with. */
  obstacles = [];

  offer(supports = {}) {
    return this.link.peer.request('inventory', {
      repos: [{ path: '/scripted', name: 'scripted', engine: 'claude', choices: { claude: CHOICES } }],
      engines: [
        { name: 'claude', label: 'Scripted', agent: true, installed: true, supports: { ...SUPPORTS_ALL, ...supports } },
      ],
    });
  }

  read(sessionId, changes) {
    const session = this.sessions.get(sessionId);
    session.readings = { ...session.readings, ...changes };
    return this.link.peer.request('events.append', { sessionId, events: [], cursors: {}, readings: session.readings });
  }

  handlers() {
    return {
      ...super.handlers(),
      'session.steer': async ({ sessionId, model, mode }) => {
        await this.obstacles.shift()?.();
        await this.read(sessionId, model ? { model: `claude-${model}-4-5` } : { mode });
        return {};
      },
    };
  }
}

describeInChromium("turns on a session's page", (openPage) => {
  let tenant;
  let runner: SteeredRunner;
  let repoId: string;
  let page: Page;
  let id: string;

  beforeAll(async () => {
    tenant = await startTenant({ repos: [] });
    await tenant.stopRunner();
    runner = new SteeredRunner(readPairing(tenant.machine.home));
    await runner.connect();
    await runner.offer();
    repoId = (await tenant.machine.listedRepo('scripted')).id;
  });
  beforeEach(async () => {
    Object.assign(runner, { heard: [], hasTurns: true });
    await runner.offer();
    page = await openPage({ viewport: PHONE, timezoneId: 'Asia/Tokyo', locale: 'en-GB' });
    // The scripted runner has no terminal to show.
    await page.addInitScript(() =>
      localStorage.setItem('farhand:layout:agent', '{"wide":"timeline","narrow":"timeline","share":50}'),
    );
    [{ id }] = await Promise.all([tenant.api.startSession(repoId, { engine: 'claude' }), signIn(page, tenant)]);
  });
  afterEach(async () => {
    await page.context().close();
    for (const each of runner.sessions.keys()) await runner.happen(each, 'session.ended', { reason: 'stopped' });
  });
  afterAll(async () => {
    runner?.cut();
    await tenant?.close();
  });

  const button = (name) => page.getByRole('button', { name, exact: true });
  const visit = (tab = page) => tab.goto(`${tenant.url}/sessions/${id}`);
  const session = () => tenant.api.call('GET /v1/sessions/{id}', { id });
  const record = (type, data) => runner.record(id, type, data);
  const settings = (tab = page) => tab.getByRole('button', { name: /^Change mode/ });

  async function choose(kind, name) {
    await page.getByRole('button', { name: `Change ${kind}:` }).click();
    await page.getByRole('menuitemradio', { name }).click();
  }

  async function auditBothWidths(screen) {
    await page.setViewportSize(DESK);
    await audit(page, screen);
    await page.setViewportSize(PHONE);
    await audit(page, screen);
    expect(await timeline(page).evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  }

  it('says once why turns have no checkpoint, and shows the first files of a turn as text', async () => {
    const files = [...'abcdefg'].map((name) => ({
      path: `<b>${name}</b>`,
      status: 'added',
      additions: 1,
      deletions: 0,
    }));
    const none = { totals: null, files: [], missing: 'The disk was full.' };
    for (const changes of [none, none, { totals: { files: 9, additions: 9, deletions: 0 }, files }]) {
      record('turn.changes', { turnId: runner.beginTurn(id, 'Go'), ...changes });
      await runner.endTurn(id);
    }
    await visit();
    await expectText(timeline(page).getByRole('figure')).toMatch(
      /^9 files changed.*<b>e<\/b>\s+\+1\s+And 4 more files$/s,
    );
    await expect.poll(() => timeline(page).getByText(none.missing).count()).toBe(1);
  });

  it('shows the readings, and of a change only what the engine confirmed', async () => {
    await runner.read(id, READINGS);
    await visit();
    await expectText(page.locator('.readings')).toMatch(
      /^claude-sonnet-4-5-20250929\s+Ask first\s+25% context used\s+11% quota left$/,
    );
    await page.getByText('quota left').click();
    await expectText(page.locator('.limits dl')).toMatch(
      new RegExp(`50,000 of 200,000 tokens\\s+Five hours\\s+11% left\\s+Resets ${LOCAL_RESET}.*Week\\s+70% left$`, 's'),
    );
    await auditBothWidths('readings');
    await page.getByText('quota left').click();

    let confirm: (value: null) => void;
    const confirmed = new Promise((resolve) => {
      confirm = resolve;
    });
    runner.obstacles = [() => confirmed, () => Promise.reject(new Failure('busy', 'Scripted is in a turn.'))];
    await choose('model', 'opus');
    await expectText(page.locator('.readings')).toContain('Changing the model to opus…');
    await expectText(settings()).toBe('claude-sonnet-4-5-20250929\nAsk first');
    confirm(null);
    await expectText(settings()).toBe('claude-opus-4-5\nAsk first');

    await choose('mode', 'Plan only');
    await expectText(page.getByRole('alert')).toBe('Scripted is in a turn.');
    await expectText(settings()).toBe('claude-opus-4-5\nAsk first');
    await settings().last().press('Enter');
    await expectText(page.locator('[role=menuitemradio]:focus')).toContain('Ask first');
    await audit(page, 'mode-menu');
    await page.getByRole('menuitemradio', { name: 'Plan only' }).press('Enter');
    await expectText(settings()).toBe('claude-opus-4-5\nPlan only');
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('offers no change that the engine cannot make, and none to a viewer or after the end', async () => {
    await Promise.all([runner.read(id, READINGS), runner.offer({ changeModel: false })]);
    await visit();
    await expectText(settings()).toBe('Ask first');
    await expectText(page.locator('.readings')).toContain('claude-sonnet');

    const [mate, tab] = await Promise.all([tenant.addMember('mate'), openPage()]);
    onTestFinished(() => tab.context().close());
    await tenant.api.call('PUT /v1/sessions/{id}/shares/{userId}', {
      id,
      userId: mate.userId,
      body: { access: 'view' },
    });
    await signIn(tab, mate);
    await visit(tab);
    await expectText(tab.locator('.readings')).toMatch(/claude-sonnet.*Ask first/s);
    expect(await settings(tab).count()).toBe(0);

    await runner.happen(id, 'session.ended', { reason: 'exited' });
    await expectText(page.locator('.readings')).toMatch(/Ask first\s+25% context used$/);
    expect(await settings().count()).toBe(0);
  });

  it('says once how each turn ended, and gives back a prompt that was taken back', async () => {
    // As a session from before turns has them.
    record('user.message', { text: 'Old prompt' });
    record('agent.error', { text: 'Old error' });
    record('turn.interrupted', {});
    await visit();
    await say(page, 'Take your time');
    await expect.poll(() => runner.heard).toHaveLength(1);
    await runner.happen(id, 'assistant.message', { text: 'Working on it.' });
    await button('Interrupt').click();
    await expect.poll(session).toMatchObject({ lastTurn: { outcome: 'interrupted' } });

    record('turn.ended', { turnId: runner.beginTurn(id, 'Too soon'), outcome: 'interrupted', takenBack: true });
    runner.beginTurn(id, 'Fix it');
    record('agent.error', { text: LIMIT.text });
    await runner.endTurn(id, { error: LIMIT });
    const failures = timeline(page).locator('.event > [data-tone=bad]');
    await expectText(failures).toMatch(/Old error.*your <b>limit<\/b>.*Retry/s);
    await expectText(timeline(page)).toMatch(
      /Old error\s+Interrupted.*Working on it\.\s+Interrupted.*Too soon\s+Interr/s,
    );
    const text = await timeline(page).innerText();
    expect([text.match(/Interrupted/g).length, text.match(/<b>limit/g).length]).toEqual([3, 1]);
    await auditBothWidths('endings');

    await button('Dismiss').click();
    await expectText(failures.last()).toMatch(/^The turn failed · Usage limit.*your <b>limit<\/b>$/s);
    await button('Edit and send again').click();
    await expect.poll(() => composer(page).inputValue()).toBe('Too soon');
  });

  it("shows a command's output, a move, a plan, and a todo list that changes in place", async () => {
    const change = (callId, items) => {
      record('tool.call', { callId, name: 'TaskUpdate', input: {} });
      record('tool.result', { callId, output: 'Updated', isError: false });
      return runner.happen(id, 'todos.changed', { callId, whole: false, items });
    };
    record('user.message', { text: '!ls' });
    record('command.output', { text: '<i>cart.js</i>' });
    runner.beginTurn(id, 'Fix the cart');
    record('folder.changed', { cwd: `/scripted/.worktrees/${'side'.repeat(15)}` });
    record('tool.call', { callId: 'plan', name: 'ExitPlanMode', input: { plan: '# The cart\n\n1. **Multiply** it.' } });
    record('tool.result', { callId: 'plan', output: 'Approved', isError: false });
    await change('a', [
      { id: '1', text: 'Read the cart', status: 'in_progress' },
      { id: '2', text: 'Fix the <total>' },
    ]);
    await visit();
    const list = timeline(page).getByRole('region', { name: 'Todo list' });
    await expectText(list).toMatch(/0 of 2 done\s+Read the cart\s+Fix the <total>/);
    const drawn = await list.elementHandle();
    record('assistant.message', { text: 'I have read it.' });
    await change('b', [
      { id: '1', status: 'completed' },
      { id: '2', status: 'in_progress' },
    ]);
    await expect.poll(() => drawn.innerText()).toContain('1 of 2 done');
    await expectText(list.getByRole('listitem').filter({ has: page.getByLabel('Done') })).toBe('Read the cart');
    await expectText(page.getByRole('region', { name: 'Progress' })).toMatch(/1 of 2 done\s+Fix the <total>/);
    await expectText(timeline(page)).toMatch(/<i>cart\.js<\/i>.*Moved to \/scripted\/.*<total>\s+I have read it\.$/s);
    expect([await list.count(), await page.getByText('TaskUpdate').count()]).toEqual([1, 0]);
    await timeline(page).locator('summary', { hasText: 'Plan' }).click();
    await expectText(timeline(page).locator('.markdown :is(h1, strong)')).toBe('The cart\nMultiply');
    await auditBothWidths('todos');
  });

  it('says when a scheduled message goes and cancels it, and says what a run waits for', async () => {
    const [tray, dock] = [page.locator('.tray'), page.locator('.dock')];
    await runner.endTurn(id, { error: LIMIT });
    await visit();
    await button('Continue when the limit resets').click();
    await expectText(tray).toContain(`Waiting until ${LOCAL_RESET}`);
    await button('Cancel').click();
    await expectText(tray).toBe('');
    expect(await tenant.api.list('GET /v1/sessions/{id}/messages', { id })).toEqual([]);

    await tenant.api.tool('start_work', { session: id, objective: 'Work' });
    await expect.poll(() => runner.heard).toEqual(['Work']);
    await runner.endTurn(id, { error: LIMIT });
    await expectText(dock).toContain(`Waiting for the usage limit to reset. It tries again at ${LOCAL_RESET} (in`);
    await expectText(tray).toContain('Waiting until');
    await auditBothWidths('waiting-run');
    await button('Send now').click();
    await expect.poll(() => runner.heard).toEqual(['Work', 'Work']);
    await runner.endTurn(id, { error: { kind: 'auth', text: 'Please run /login' } });
    await expectText(dock).toContain('Waiting for someone to sign the agent in');
  });

  it('marks a finished turn as read only while the page is visible', async () => {
    const show = (state) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'visibilityState', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
      }, state);
    await runner.endTurn(id, { reply: 'First.' });
    await visit();
    await expect.poll(session).toMatchObject({ unread: false });
    await show('hidden');
    await runner.endTurn(id, { reply: 'Second.' });
    await expectText(timeline(page)).toContain('Second.');
    // The header follows the session, so by then the page knows of every turn before this one.
    await runner.endTurn(id, { error: LIMIT });
    await expectText(page.locator('.page-header')).toContain('Usage limit');
    await button('Retry').waitFor();
    expect(await session()).toMatchObject({ unread: true });
    await show('visible');
    await expect.poll(session).toMatchObject({ unread: false });
  });

  it('has the repo and the branch in the header of a phone, with Share and Delete in its menu', async () => {
    await runner.endTurn(id, { reply: 'Done.' });
    await runner.link.peer.request('session.status', {
      sessionId: id,
      activity: 'idle',
      hold: null,
      branch: 'fix-cart',
    });
    await visit();
    await expectText(page.locator('.session-place:visible')).toBe('scripted · fix-cart');
    expect(await page.getByRole('button', { name: /^(Share|Delete)/ }).count()).toBe(0);
    const more = page.getByRole('button', { name: 'More for' });
    await more.click();
    await page.getByRole('menuitem', { name: 'Share' }).waitFor();
    await audit(page, 'header-menu');
    await page.getByRole('menuitem', { name: 'Share' }).click();
    await expectText(page.getByRole('dialog')).toContain('running commands on your machine');
    await page.keyboard.press('Escape');
    await runner.happen(id, 'session.ended', { reason: 'exited' });
    await more.click();
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await button('Delete session').click();
    await page.waitForURL('**/sessions');
    expect((await tenant.api.get(`/v1/sessions/${id}`)).status).toBe(404);
  });

  it('keeps the page when the code of one of its parts cannot be fetched', async () => {
    await page.route('**/rare-parts-*.js', (route) => route.abort());
    await visit();
    await composer(page).fill('Half a thought');
    await runner.happen(id, 'todos.changed', { callId: 'a', whole: true, items: [] });
    await expectText(timeline(page)).toMatch(/could not be loaded.*Reload/s);
    expect(await composer(page).inputValue()).toBe('Half a thought');
  });
});
