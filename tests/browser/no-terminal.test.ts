import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeWithBinary, startModelServer } from '../engines/support/index.ts';
import { opencodeScratch } from '../engines/support/scratch.ts';
import { openWindow } from '../laptop/support/pty.ts';
import { addNoTerminalRunner } from '../support/no-terminal-runner.ts';
import { startTenant } from '../support/tenant.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectText, say, signIn, terminalRows, timeline, typeInTerminal } from './browser.ts';
import { recordChannels } from './channels.ts';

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

    // An approval with options of the agent's own comes as a question.
    const questions = [{ question: 'Delete it?', options: [{ label: 'Yes' }] }];
    await runner.raise(
      id,
      'Delete it?',
      { questions, tool: { name: 'execute', input: { command: 'rm a' } } },
      'question',
    );
    await expectText(page.locator('.ask .code')).toContain('rm a');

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

  describeWithBinary('opencode', 'with OpenCode', () => {
    it('streams a reply, shows an edit to approve, and opens a shell beside it', { timeout: 180_000 }, async () => {
      const model = await startModelServer();
      const scratch = opencodeScratch({ modelUrl: model.url });
      onTestFinished(async () => {
        await model.close();
        scratch.remove();
      });
      const filePath = join(scratch.cwd, 'cart.ts');
      writeFileSync(filePath, 'const tax = 0.2;\nexport const total = price;\n');
      const repos = [{ name: 'shop', path: scratch.cwd }];
      const { tenant, page, button } = await open({ runnerEnv: scratch.env, repos });
      const inShell = (script) =>
        openWindow(script, { cwd: scratch.cwd, env: { ...tenant.machine.env, ...scratch.env } });
      const { id } = await tenant.api.startSession(tenant.repo.id, { engine: 'opencode' });
      const sockets = recordChannels(page);
      await page.goto(`${tenant.url}/sessions/${id}`);

      let finish;
      const stall = new Promise((resolve) => (finish = resolve));
      const replies = [
        { text: 'I will **look** at the cart first.\n\n', stall },
        { toolCalls: [{ name: 'read', input: { filePath } }] },
        { toolCalls: [{ name: 'edit', input: { filePath, oldString: '= price', newString: '= price * (1 + tax)' } }] },
        { toolCalls: [{ name: 'bash', input: { command: 'wc -l cart.ts', description: 'Count the lines' } }] },
        'The total has its tax.',
      ];
      model.script = () => replies.shift();
      await say(page, 'Fix the cart total');
      await expectText(timeline(page)).toContain('I will look at the cart');
      await page.reload();
      await expectText(timeline(page)).toContain('I will look at the cart');
      expect((await tenant.api.events(id)).map(({ type }) => type)).not.toContain('assistant.message');
      finish('finish');
      await say(page, 'Go on');

      await expectText(page.locator('.ask :is(del, ins)')).toMatch(/total = price;\n.*total = price \* \(1 \+ tax\);$/);
      await auditBothWidths(page, 'opencode-approval');
      await button('Allow').click();
      await expectText(page.locator('.ask .code')).toContain('wc -l cart.ts');
      await button('Allow').click();
      await expectText(timeline(page)).toContain('The total has its tax.');
      expect(readFileSync(filePath, 'utf8')).toContain('(1 + tax)');
      expect((await timeline(page).innerText()).split('at the cart')).toHaveLength(2);
      await page.locator('summary', { hasText: /^edit\s*cart.ts/ }).click();
      await expectText(timeline(page).locator('ins')).toContain('(1 + tax)');
      await auditBothWidths(page, 'opencode-timeline');
      expect(sockets.join()).toMatch(/events\/socket/);
      expect(sockets.join()).not.toContain('terminal');
      expect((await tenant.machine.cli(['read', id])).stdout).toMatch(/Fix the cart total.*The total has its tax/s);
      await inShell('farhand run opencode; farhand attach').shows(/nothing was started.*has no terminal.*\[exit 1\]/s);
      expect(await tenant.api.list('GET /v1/sessions')).toHaveLength(1);

      await button('Open a shell here').click();
      await typeInTerminal(page, 'cat cart.ts');
      await expectText(terminalRows(page)).toContain('(1 + tax)');
      await inShell('farhand attach').shows(/1 \+ tax/);
    });
  });
});
