import { randomUUID } from 'node:crypto';
import { Failure } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { AskingRunner, OUTSIDE } from '../support/asking-runner.ts';
import { openChat } from '../support/chat.ts';
import { startTenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn, timeline } from './browser.ts';

const PHONE = { width: 390, height: 800 };
const RESET = '2099-03-02T09:00:00.000Z';
const LIMIT = { kind: 'usage_limit', text: "You've hit your <b>limit</b>", retryAt: RESET };
const PLAN = `# Fix the cart

1. Multiply by the **quantity** in \`src/cart.js\`.
2. Stop the total at zero.

| File | Change |
|---|---|
| \`src/shop/checkout/cart/totals/discounts/seasonal.js\` | One line |

<script>the last line</script>`;
const TRUST = {
  title: 'Do you trust this folder?',
  text: 'It may run commands in /scripted.',
  options: [
    { label: 'Yes, I trust this folder, and every other one that is in its parent folder' },
    { label: 'No, exit' },
  ],
};

describeInChromium('cards and the to-do list', (openPage) => {
  let tenant;
  let runner: AskingRunner;
  let repoId: string;
  let page: Page;

  beforeAll(async () => {
    tenant = await startTenant({ repos: [] });
    await tenant.stopRunner();
    runner = new AskingRunner(readPairing(tenant.machine.home));
    await runner.connect();
    await runner.allowModes(['default', 'acceptEdits']);
    repoId = (await tenant.machine.listedRepo('scripted')).id;
  });
  beforeEach(async () => {
    Object.assign(runner, { heard: [], answers: [], hasTurns: true });
    page = await openPage({ timezoneId: 'Asia/Tokyo', locale: 'en-GB' });
    await signIn(page, tenant);
  });
  afterEach(async () => {
    await page.context().close();
    for (const id of runner.sessions.keys()) await end(id);
    for (const { id } of await tenant.api.list('GET /v1/sessions'))
      await tenant.api.call('DELETE /v1/sessions/{id}', { id });
  });
  afterAll(async () => {
    runner?.cut();
    await tenant?.close();
  });

  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const card = (name) => page.getByRole('article', { name });
  const group = (name) => page.getByRole('region', { name, exact: true });
  const row = (name) => page.locator('main').getByRole('listitem').filter({ hasText: name });
  const controls = (name) => expectText(card(name).locator('.button'));
  const visit = (path) => page.goto(`${tenant.url}/${path}`);
  const end = (id, reason = 'exited') => runner.happen(id, 'session.ended', { reason });
  const start = async () => (await tenant.api.startSession(repoId, { engine: 'claude' })).id;
  const stored = () => page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes('unsent')));

  async function afterTurn(prompt, ending) {
    const id = await start();
    runner.beginTurn(id, prompt);
    await runner.endTurn(id, ending);
    return id;
  }

  async function auditBothWidths(screen) {
    await audit(page, screen);
    await page.setViewportSize(PHONE);
    await audit(page, screen);
    expect(await page.locator('.scroll').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  }

  it('offers for each failed turn only what can mend it, and says what was done', async () => {
    const limited = await afterTurn('Limited', { error: LIMIT });
    const signedOut = await afterTurn('Signed out', { error: { kind: 'auth', text: 'Please run /login' } });
    await afterTurn('Try me', { error: { kind: 'rate_limit', text: '429', retryAt: '2020-01-01T00:00:00.000Z' } });
    await tenant.api.call('PATCH /v1/sessions/{id}', { id: limited, body: { name: 'Renamed' } });
    const conversation = { id: repoId, conversationId: OUTSIDE.id };
    const watch = await tenant.api.call('POST /v1/repos/{id}/conversations/{conversationId}/watch', conversation);
    await runner.endTurn(watch.id, { error: { kind: 'billing', text: 'No credit' } });
    await visit('inbox');
    await expectText(card('usage limit').getByRole('link')).toBe('Renamed · scripted on machine1');
    await controls('billing').toBe('Dismiss');
    await expectText(card('usage limit')).toMatch(/your <b>limit<\/b>\s+The limit resets on Mon,? 2 Mar at 18:00\./);
    expect(await card('usage limit').getAttribute('data-tone')).toBe('bad');
    await controls('usage limit').toBe('Continue when the limit resets\nRetry\nHand over…\nDismiss');
    await controls('rate limited').toBe('Retry\nDismiss');
    await controls('sign in').toBe('Sign in again\nRetry\nDismiss');
    expect(await page.getByRole('link', { name: 'Sign in again' }).getAttribute('href')).toContain(
      `${signedOut}#terminal`,
    );
    await auditBothWidths('failed-turns');

    await button('Continue when the limit resets').click();
    await expectText(card('usage limit')).toMatch(/Set to continue on Mon,? 2 Mar at 18:00 by/);
    expect(await tenant.api.list('GET /v1/sessions/{id}/messages', { id: limited })).toMatchObject([
      { text: 'Limited', waitingFor: 'time' },
    ]);
    for (const name of ['sign in', 'billing']) {
      await button('Dismiss', card(name)).click();
      await expectText(card(name)).toContain('Dismissed by');
    }
    await button('Retry', card('rate limited')).click();
    await expectText(card('rate limited')).toContain('Retried by');
    await expect.poll(() => runner.heard).toEqual(['Try me']);
  });

  it('says in a chat that a run goes on by itself, and does not offer the same again', async () => {
    const id = await start();
    const chat = await openChat(tenant.api, { repoId });
    await chat.run('/work Fix the cart');
    await expect.poll(() => runner.heard).toHaveLength(1);
    await runner.endTurn(id, { error: LIMIT });
    await visit(`chats/${chat.id}`);
    await expectText(card('usage limit')).toMatch(/The run tries again by itself on Mon,? 2 Mar at 18:00\./);
    await controls('usage limit').toBe('Retry now\nHand over…\nDismiss');
    expect(await timeline(page).innerText()).not.toContain('Working…');
    await button('Retry now').click();
    await expect.poll(() => runner.heard).toHaveLength(2);
  });

  it('shows a plan whole, and offers to accept edits only in a mode that the owner allows', async () => {
    const id = await start();
    const tool = { name: 'ExitPlanMode', input: { plan: PLAN } };
    await runner.raise(id, 'First', { tool, plan: PLAN, editMode: 'acceptEdits' });
    await runner.raise(id, 'Second', { tool, plan: 'Use [masked].', editMode: 'bypassPermissions', partial: true });
    await visit('inbox');
    await controls('Plan: First').toBe('Approve\nApprove and accept edits\nAsk for changes…');
    await controls('Plan: Second').toBe('Open the terminal\nApprove\nAsk for changes…');
    await expectText(card('First').locator('.markdown :is(h1, strong)')).toBe('Fix the cart\nquantity');
    expect((await card('First').innerText()).split('<script>the last line</script>')).toHaveLength(2);
    await auditBothWidths('plans');
    expect(await page.locator('.markdown-table').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);

    await button('Approve and accept edits').click();
    await expectText(card('First')).toContain('Approved with edits accepted by');
    await button('Ask for changes…').click();
    expect(await button('Ask for changes').isDisabled()).toBe(true);
    await page.keyboard.type('Add a test\n');
    await expectText(card('Second')).toMatch(/Sent back for changes by \w+\s+Add a test/);
    expect(runner.answers).toEqual([
      { decision: 'allow', mode: 'acceptEdits' },
      { decision: 'deny', reason: 'Add a test' },
    ]);
    await card('First').getByText('The plan').click();
    await expectText(card('First')).toContain('the last line');
  });

  it('answers a list from its card, shows each refusal, and lets no key choose', async () => {
    const [id, other] = [await start(), await start()];
    await runner.showDialog(id, TRUST);
    await runner.showDialog(other);
    await visit('inbox');
    await controls('trust this').toBe(TRUST.options.map(({ label }) => label).join('\n'));
    await controls('Waiting at a dialog').toBe('Open the terminal');
    await expectText(card('trust this')).toContain(TRUST.text);
    for (const key of ['j', 'Enter', ' ', '1', 'y']) await page.keyboard.press(key);
    await auditBothWidths('dialogs');
    await card('trust this').getByText('Its screen').click();
    await expectText(card('trust this').locator('pre')).toBe('The whole screen');
    await card('trust this').getByText('Its screen').click();

    runner.refusals.push(() => Promise.reject(new Failure('busy', 'Someone is typing in the terminal.')));
    await button('No, exit').click();
    await expectText(page.getByRole('alert')).toBe('Someone is typing in the terminal.');
    await controls('trust this').toMatch(/Open the terminal$/);

    runner.refusals.push(async () => {
      await runner.showDialog(id, { title: 'Ready?', text: '', plan: '# Steps', options: [{ label: 'Go' }] });
      throw new Failure('conflict', 'That dialog has closed or changed, so nothing was chosen.');
    });
    await button('No, exit').press('Enter');
    await expectText(card('Plan: Ready?').locator('h1')).toBe('Steps');
    await expectText(page.getByRole('alert')).toMatch(/trust this folder.*nothing was chosen/s);
    await page.keyboard.press('Enter');
    expect(runner.answers).toEqual([]);

    await button('Go').click();
    await expectText(card('Ready?')).toMatch(/Answered by \w+\s+Go/);
    expect(runner.answers).toEqual([{ option: 'Go' }]);
  });

  it('keeps half-written answers from page to page, until their asks close or the person signs out', async () => {
    const id = await start();
    const questions = [{ question: 'Which?', options: [{ label: 'Tea' }, { label: 'Coffee' }] }];
    const plan = await runner.raise(id, 'Cart', { plan: PLAN });
    const question = await runner.raise(id, 'Which?', { questions }, 'question');
    const input = { title: 'Region', why: 'Why', kind: 'choose', options: ['North', 'South'] };
    await runner.happen(id, 'task.requested', { id: randomUUID(), name: 'assign_task', input });
    await visit('inbox');
    await button('Ask for changes…').click();
    await page.keyboard.type('Half a');
    for (const name of ['Tea', 'South']) await page.getByRole('radio', { name }).check();
    await card('Which?').getByRole('textbox').fill('no sugar');
    await card('Region').getByRole('textbox').fill('for now');

    const written = () =>
      page
        .locator('article :is(textarea, :checked)')
        .evaluateAll((all) => all.map((each) => (each.checked ? each.labels[0].textContent.trim() : each.value)));
    for (const path of [`sessions/${id}#timeline`, 'inbox']) {
      await visit(path);
      await expect.poll(written).toEqual(['Half a', 'Tea', 'no sugar', 'South', 'for now']);
    }
    expect(await page.locator('textarea:focus').count()).toBe(0);

    await visit('sessions');
    for (const ask of [plan, question])
      await runner.happen(id, 'ask.settled', { id: ask, state: 'cancelled', answer: null, answeredBy: null, note: '' });
    expect(await stored()).toHaveLength(4);
    await visit('inbox');
    await expect.poll(stored).toHaveLength(2);
    await expect.poll(written).toEqual(['South', 'for now']);

    await page.getByRole('button', { name: /^Account/ }).click();
    await button('Sign out').click();
    await page.waitForURL('**/sign-in');
    expect(await stored()).toEqual([]);
  });

  it('says that nothing needs you only when it knows so', async () => {
    const says = () => expectText(page.locator('.empty'));
    const failed = await afterTurn('Limited', { error: LIMIT });
    await end(failed, 'idle');
    const id = await start();
    runner.cut();
    await visit('inbox');
    await says().toMatch(/^Nothing to answer.*1 session ended with a failed turn.*machine1 is offline/s);
    await audit(page, 'caveats');

    await runner.connect();
    await runner.allowModes(['default', 'acceptEdits']);
    await tenant.api.call('POST /v1/sessions/{id}/seen', { id: failed });
    await visit('inbox');
    await says().toContain('Nothing needs you');

    const input = { title: 'Plug it in', why: 'Why', kind: 'do' };
    await runner.happen(id, 'task.requested', { id: randomUUID(), name: 'assign_task', input });
    runner.fates.push('blocked');
    await visit('inbox');
    await button('Done').click();
    await expectText(card('Plug it in')).toContain('Held');
    expect(await page.locator('.empty').count()).toBe(0);
  });

  it('lists a failure in red, and unread sessions until they are opened or marked', async () => {
    const failed = await afterTurn('Limited', { error: LIMIT });
    const reaped = await afterTurn('Reaped since', { reply: 'It is fixed.' });
    await end(reaped, 'idle');
    const finished = await afterTurn('Finished', { reply: 'Done.' });
    await afterTurn('Stopped early', { outcome: 'interrupted' });
    await visit('sessions');
    await expectText(group('Needs you').locator('[data-tone=bad], [data-failed]')).toBe(`${LIMIT.text}\nUsage limit`);
    await expectText(group('Unread').locator('strong')).toBe('Finished\nReaped since');
    await expectText(group('Open').locator('strong')).toBe('Stopped early');
    expect(await row('Reaped since').getByRole('link', { name: 'Unread' }).count()).toBe(1);
    await auditBothWidths('to-do-list');

    for (const id of [failed, finished, reaped]) {
      await page.keyboard.press('u');
      await page.waitForURL(`**/sessions/${id}`);
      await expect.poll(() => tenant.api.call('GET /v1/sessions/{id}', { id })).toMatchObject({ unread: false });
    }
    await runner.endTurn(finished, { reply: 'Done again.' });
    await page.keyboard.press('g');
    await page.keyboard.press('s');
    await expectText(group('Unread').locator('strong')).toBe('Finished');
    await expectText(group('Reaped or lost')).toContain('Reaped since');
    await button('Mark all read').click();
    await expectText(group('Open')).toContain('Finished');
    expect(await page.getByRole('img', { name: 'Unread' }).count()).toBe(0);
  });
});
