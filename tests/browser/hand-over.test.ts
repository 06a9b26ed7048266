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
    const { id } = await tenant.api.startSession((await tenant.machine.listedRepo('scripted')).id);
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
    await page.keyboard.type(`${EDIT}\n`);
    await page.keyboard.press('Escape');
    await page.goto(`${tenant.url}/sessions/${id}`);
    await offer.waitFor();
    await page.getByRole('button', { name: /^More/ }).click();
    await page.getByRole('menuitem', { name: 'Hand over…' }).press('Enter');
    await expect.poll(() => brief.inputValue()).toContain(EDIT);

    await expectText(dialog).toContain('lacks whatever has happened since');

    runner.launchObstacles.push(() => Promise.reject(new Failure('launch_failed', 'Codex exited at once.')));
    await dialog.getByLabel('Model').selectOption('small');
    await dialog.getByLabel('First message').fill('Do the coupons');
    await page.keyboard.press('Enter');
    await expectText(dialog).toContain('Codex exited at once.');
    await brief.press('Control+Enter');
    await expectText(timeline(page)).toMatch(/from Claude Code session.*Do the coupons/s);
    const sent = { engine: 'codex', model: 'small', brief: expect.stringContaining(`${EDIT}\nYou are taking over`) };
    expect(runner.launches.slice(1)).toMatchObject([sent]);
    await page.getByText('The brief', { exact: true }).click();
    await expectText(page.locator('.fold-body')).toContain(EDIT);
    await auditBothWidths(page, 'hand-over-new');

    await page.getByRole('link', { name: 'View session' }).click();
    await expectText(timeline(page)).toContain('over to Codex session');
    await page.getByRole('link', { name: 'Go to the session that took over' }).waitFor();
    expect(await page.locator('main').innerText()).not.toMatch(/resum/i);
    if (SHOTS) await auditBothWidths(page, 'hand-over-old');
  });
});
