import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { claudeScratch, describeWithBinary, openCli, startModelServer } from '../engines/support/index.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import {
  composer,
  describeInChromium,
  expectText,
  say,
  signIn,
  terminalRows,
  terminalStatus,
  timeline,
} from './browser.ts';

const REFUSING_HOOK = 'if grep -q forbidden; then echo "Not in this repo" >&2; exit 2; fi';

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('a conversation started in a terminal', (openPage) => {
    let model;
    let scratch;
    let outside;
    let tenant: Tenant;
    let page: Page;

    beforeAll(async () => {
      model = await startModelServer(({ prompt }) => `Answer to ${prompt.match(/question \w+/)?.[0]}.`);
      const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: REFUSING_HOOK }] }] };
      scratch = claudeScratch({ modelUrl: model.url, settings: { hooks } });
      outside = openCli(scratch, 'claude', ['question one']);
      tenant = await startTenant({ runnerEnv: scratch.env, repos: [{ name: 'app', path: scratch.cwd }] });
      page = await openPage();
      await signIn(page, tenant);
    });
    afterAll(async () => {
      await outside?.kill();
      await tenant?.close();
      await model.close();
      scratch.remove();
    });

    const button = (name: string) => page.getByRole('button', { name, exact: true });

    it('is watched while it runs, and continued once it has ended', { timeout: 180_000 }, async () => {
      // It is listed as running, and is watched with its usage and no way to type.
      await expect.poll(outside.screen).toContain('Answer to question one.');
      await page.getByRole('link', { name: 'Conversations in app' }).click();
      await expectText(page.getByRole('region', { name: 'Conversations' })).toMatch(/Running.*Claude Code/s);
      await button('Watch').click();
      await expectText(timeline(page)).toContain('Answer to question one.');
      await expectText(page.locator('.usage')).toMatch(/^\d.* tokens/);
      expect(await page.locator('textarea, .screen').count()).toBe(0);

      await button('Fork').click();
      await expectText(page.getByRole('dialog')).toMatch(
        /Both edit the same folder.*claude --resume \S+ --fork-session/s,
      );
      await button('Cancel').click();

      // It is continued once it has ended, with its history set apart.
      await outside.kill();
      await page.goto(`${tenant.url}/repos/${tenant.repo.id}/conversations`);
      await button('Continue').click();
      await button('Continue conversation').click();
      await expectText(timeline(page)).toContain('Earlier history');
      await say(page, 'question two');
      await expectText(timeline(page)).toMatch(/question one\..*End of earlier history.*Answer to question two\./s);
      await expectText(timeline(page)).toContain('resumed its conversation');

      // It gives a message that a hook refused back for editing, with the secret that its timeline masks.
      const secret = `ghp_${'a'.repeat(36)}`;
      await say(page, `question forbidden ${secret}`);
      await expectText(timeline(page).getByRole('note')).toMatch(/Message returned.*\[masked\].*Not in this repo/s);
      const events = await tenant.api.events(page.url().split('/').at(-1));
      expect(JSON.stringify(events)).toMatch(/question forbidden \[masked\]/);
      expect(JSON.stringify(events)).not.toContain(secret);
      expect((await timeline(page).innerText()).split('Not in this repo')).toHaveLength(2);
      await page.reload();
      await button('Edit and send again').click();
      await expect.poll(() => composer(page).inputValue()).toBe(`question forbidden ${secret}`);
      await say(page, 'question allowed');
      await expectText(timeline(page)).toContain('Answer to question allowed.');

      // It saves and clears a draft in the terminal that a message waits for.
      await expectText(terminalStatus(page)).toBe('Live');
      await page.locator('.xterm-screen').click();
      await page.keyboard.type('half a thought');
      await expectText(terminalRows(page)).toContain('half a thought');
      await say(page, 'question three');
      await button('Save and clear the draft').click();
      await expectText(timeline(page)).toMatch(/Draft saved from the terminal\s+half a thought/);
      await expectText(timeline(page)).toContain('Answer to question three.');
    });
  });
});
