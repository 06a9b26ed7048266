import { Failure } from '@farhand/protocol';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { startTenant } from '../support/tenant.ts';
import { TwoAgents } from '../support/two-agents.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectText, signIn, timeline } from './browser.ts';

const LIMIT = { kind: 'usage_limit', text: "You've hit your limit", retryAt: '2099-03-02T09:00:00.000Z' };
const SHOTS = process.env.FARHAND_TEST_SCREENSHOTS;
const EDIT = 'Keep the <b>cents</b> as integers.';

describeInChromium('a hand-over', (openPage) => {
  let tenant;
  let runner: TwoAgents;
  beforeAll(async () => {
    tenant = await startTenant({ repos: [] });
    await tenant.stopRunner();
    runner = new TwoAgents(readPairing(tenant.machine.home));
    await runner.connect();
  });
  afterAll(async () => {
    runner?.cut();
    await tenant?.close();
  });

  it('goes from the card of a usage limit to another agent, with an edited brief', async () => {
    const { id } = await tenant.api.startSession((await tenant.machine.listedRepo('scripted')).id, { mode: 'plan' });
    runner.beginTurn(id, 'Fix the cart total');
    await runner.endTurn(id, { reply: 'The sum is fixed. Next are the coupons.', error: LIMIT });

    const page = await openPage({ viewport: { width: 390, height: 800 } });
    // The scripted runner has no terminal to show.
    await page.addInitScript(() =>
      localStorage.setItem('farhand:layout:agent', '{"wide":"timeline","narrow":"timeline","share":50}'),
    );
    await signIn(page, tenant);
    const offer = page.getByRole('button', { name: 'Hand over…' });
    const dialog = page.getByRole('dialog');
    const brief = dialog.getByRole('textbox', { name: 'Brief' });
    await page.goto(`${tenant.url}/inbox`);
    await offer.waitFor();
    if (SHOTS) await auditBothWidths(page, 'hand-over-card');
    await offer.press('Enter');
    await expect.poll(() => brief.inputValue()).toContain('> Fix the cart total');
    await expectText(dialog).toContain('Claude Code will be stopped, with all that it started');
    await dialog.getByRole('radio', { name: 'Codex', checked: true }).and(page.locator(':focus')).waitFor();
    await auditBothWidths(page, 'hand-over-dialog');

    await brief.press('Control+Home');
    await runner.happen(id, 'assistant.message', { text: 'One more thought.' });
    await expect.poll(() => brief.inputValue()).toContain('> One more thought.');
    await page.keyboard.type(`${EDIT}\n`);
    await page.keyboard.press('Escape');
    await runner.happen(id, 'user.message', { text: 'Never touch prod' });
    await page.goto(`${tenant.url}/sessions/${id}`);
    await offer.waitFor();
    await page.getByRole('button', { name: /^More/ }).click();
    await page.getByRole('menuitem', { name: 'Hand over…' }).press('Enter');
    await expect.poll(() => brief.inputValue()).toContain(EDIT);

    await expectText(dialog).toContain('The session has moved on');
    if (SHOTS) await auditBothWidths(page, 'hand-over-moved-on');
    await dialog.getByRole('button', { name: 'Use the new brief' }).click();
    await expect.poll(() => brief.inputValue()).toContain('> Never touch prod');

    runner.launchObstacles.push(() => Promise.reject(new Failure('launch_failed', 'Codex exited at once.')));
    await dialog.getByLabel('Model').selectOption('small');
    await dialog.getByLabel('First message').fill('Do the coupons');
    await page.keyboard.press('Enter');
    await expectText(dialog).toContain('Codex exited at once.');
    await dialog.getByRole('radio', { name: 'Codex' }).press('ArrowLeft');
    await expectText(dialog).not.toContain('Codex exited at once.');

    const failed = (await tenant.api.list('GET /v1/sessions')).find(({ endReason }) => endReason === 'launch_failed');
    await page.goto(`${tenant.url}/sessions/${failed.id}`);
    await expectText(timeline(page)).toMatch(/^(?!.*Handed over).*Hand-over failed.*View session/s);
    if (SHOTS) await auditBothWidths(page, 'hand-over-failed');
    await page.getByRole('button', { name: 'Edit and send again' }).click();
    await brief.press('Control+Enter');
    await expectText(timeline(page)).toMatch(/from Claude Code session.*Do the coupons/s);
    const sent = {
      engine: 'codex',
      model: 'small',
      mode: 'plan',
      brief: expect.stringContaining(`${EDIT}\n\nYou are taking over`),
    };
    expect(runner.launches.slice(1)).toMatchObject([sent]);
    await page.getByText('The brief', { exact: true }).click();
    await expectText(page.locator('.fold-body')).toContain(EDIT);
    await auditBothWidths(page, 'hand-over-new');

    await page.getByRole('button', { name: 'Share this session' }).click();
    await expect
      .poll(() => page.getByLabel('They can also read this brief').inputValue())
      .toBe(runner.launches[1].brief);
    await auditBothWidths(page, 'hand-over-share');
    await page.keyboard.press('Escape');

    const next = page.url();
    await page.getByRole('link', { name: 'View session' }).click();
    await expectText(timeline(page)).toContain('over to Codex session');
    await page.getByRole('link', { name: 'Go to the session that took over' }).waitFor();
    expect(await page.locator('main').innerText()).not.toMatch(/resum/i);
    if (SHOTS) await auditBothWidths(page, 'hand-over-old');

    // One that is deleted is not found, as is one that is not shared.
    expect((await tenant.api.delete(`/v1/sessions/${id}`)).status).toBe(200);
    await Promise.all([page.waitForResponse(`**/v1/sessions/${id}`), page.goto(next)]);
    await page.getByText('The brief', { exact: true }).click();
    await expectText(timeline(page)).toMatch(/^(?!.*View session).*Handed over/s);
  });
});
