import { expect, it, onTestFinished } from 'vitest';
import { addNoTerminalRunner } from '../support/no-terminal-runner.ts';
import { startTenant } from '../support/tenant.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectText, signIn, timeline } from './browser.ts';

describeInChromium('a session without a terminal', (openPage) => {
  async function open(options) {
    const [tenant, page] = await Promise.all([startTenant(options), openPage()]);
    onTestFinished(async () => {
      await page.context().close();
      await tenant.close();
    });
    await signIn(page, tenant);
    return { tenant, page, button: (name) => page.getByRole('button', { name, exact: typeof name === 'string' }) };
  }

  it('shows a long reply whole and once, and never leads to a terminal', async () => {
    const { tenant, page, button } = await open({ repos: [] });
    const { runner, id } = await addNoTerminalRunner(tenant.api);
    onTestFinished(() => runner.cut());
    const words = Array.from({ length: 1500 }, (_, index) => `w${index} `);
    const shown = () => expect.poll(async () => (await timeline(page).innerText()).match(/\bw\d+/g)?.join(' '));
    const upTo = (count) => words.slice(0, count).join('').trim();

    // The page opens in mid-reply, more than a page of pieces after its start.
    runner.beginTurn(id, 'Write at length');
    const replyId = runner.stream(id, words.slice(0, 450).with(449, `w449 ${'\n\n-'.repeat(40)} `));
    await runner.report(id);
    await page.goto(`${tenant.url}/sessions/${id}#terminal`);
    await shown().toBe(upTo(450));
    await expectText(page.locator('.tabs button')).toBe('Timeline\nChanges\nFiles');
    for (const start of [450, 800, 1150]) {
      runner.stream(id, words.slice(start, start + 350), replyId);
      await runner.report(id);
    }
    await shown().toBe(upTo(1500));
    await expectText(timeline(page)).toContain('Write at length');
    await runner.happen(id, 'assistant.message', { replyId, text: upTo(3) });
    await shown().toBe(upTo(3));

    runner.stream(id, ['Half', 'way']);
    await runner.endTurn(id, { error: { kind: 'auth', text: 'Run `agent login`.' } });
    await expectText(timeline(page)).toMatch(/w2\s+Halfway\s+This reply broke off.*from a shell.*Open a shell here/s);
    await runner.raise(id, 'Run a command', { tool: { name: 'execute', input: { command: 'echo …' } }, partial: true });
    await expectText(timeline(page)).toContain('there is no terminal that shows the rest');
    expect(await page.locator('a[href$="#terminal"], .screen').count()).toBe(0);
    await auditBothWidths(page, 'no-terminal-asks');
    await button('Deny…').click();
    await button('Deny').click();
    await expect.poll(() => runner.answers).toEqual([{ decision: 'deny' }]);

    await button(/^Change model/).click();
    await page.getByRole('combobox').fill('Vendor-5 29');
    await expectText(page.getByRole('option')).toMatch(
      /^vendor-5\/model-229-instruct\nvendor-5\/model-292-instruct\n.*299-instruct$/,
    );
    await auditBothWidths(page, 'no-terminal-models');
    await page.keyboard.press('Enter');
    await button('Change model: vendor-5/model-229-instruct').waitFor();

    await page.keyboard.press('Control+k');
    await page.getByRole('combobox').fill('show t');
    await expectText(page.getByRole('option')).toContain('Show timeline');
    await expectText(page.getByRole('option')).not.toContain('Show terminal');
    await page.getByRole('combobox').fill('start work in a new');
    await page.keyboard.press('Enter');
    await button('Model: Default model').click();
    await page.getByPlaceholder('Search the models').fill('299');
    await page.keyboard.press('Enter');
    await button('Model: vendor-5/model-299-instruct').waitFor();
    await auditBothWidths(page, 'no-terminal-start');
  });
});
