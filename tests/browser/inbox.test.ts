import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, Route } from 'playwright-core';
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { claudeRig } from '../engines/support/claude-rig.ts';
import { describeWithBinary, heldReply } from '../engines/support/index.ts';
import { openChat } from '../support/chat.ts';
import { describeInChromium, expectText, signIn, stopSessions, terminalStatus, timeline } from './browser.ts';
import { tapChannels } from './channels.ts';

const PHONE = { width: 390, height: 800 };
const bash = (command) => ({ name: 'Bash', input: { command } });
const task = (title, more) => ({
  name: 'mcp__farhand_tasks__assign_task',
  input: { title, why: 'Only you can.', ...more },
});

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('the inbox', (openPage) => {
    const rig = claudeRig();
    let claude;
    let untrusted;
    let page: Page;

    beforeAll(async () => {
      page = await openPage();
      await signIn(page, rig.stack);
      await page.getByRole('heading', { name: 'Start your first session' }).waitFor();
      await page.context().close();
      untrusted = await rig.stack.addRepo({ name: 'untrusted', engine: 'claude' });
    });
    beforeEach(async () => {
      claude = await rig.start();
      page = await openPage();
      await signIn(page, rig.stack);
    });
    afterEach(async () => {
      await page.context().close();
      await stopSessions(rig.stack);
    });

    const button = (name, within = page) => within.getByRole('button', { name, exact: true });
    const group = (name) => page.getByRole('region', { name });
    const made = (name) => existsSync(join(rig.scratch.cwd, name));
    const heard = () => rig.model.requests.map(({ prompt, toolResults }) => prompt + toolResults).join();

    /** Has the model make these calls, and returns what lets it end its turn. */
    async function calls(...toolCalls) {
      const { reply, release } = heldReply();
      await claude.ready();
      rig.model.script = () => {
        rig.model.script = () => reply;
        return { toolCalls };
      };
      await claude.deliver('Go on');
      return () => release('Done.');
    }
    /** Opens the inbox afresh once it has this many asks, which is quicker than its next poll. */
    async function showing(count) {
      await expect.poll(() => rig.stack.api.listAt('/v1/asks?state=open')).toHaveLength(count);
      await page.goto(`${rig.stack.url}/inbox`);
      await expect.poll(() => page.title()).toBe(`(${count}) Inbox · Farhand`);
    }

    it('counts an approval, allows it from the keyboard, and tells a second tab that it came late', async () => {
      (await calls(bash('touch allowed')))();
      await expect.poll(() => page.title()).toBe('(1) Inbox · Farhand');
      await expectText(page.getByRole('navigation', { name: 'Main' })).toMatch(/^Inbox\s+1/);
      await expectText(page.getByRole('article').locator('pre')).toBe('touch allowed');

      // This tab's socket brings nothing of the inbox, so nothing takes its card away first.
      const late = await openPage({ storageState: await page.context().storageState() });
      await tapChannels(late, /asks/, { isMuted: true });
      await late.goto(page.url());
      await button('Deny…', late).click();

      await page.keyboard.press('j');
      await expect.poll(() => page.locator('article:focus').count()).toBe(1);
      await button('Allow').press('Enter');
      await expect.poll(() => made('allowed')).toBe(true);
      await expectText(group('Recently answered')).toMatch(/Allowed by \w+/);
      await expect.poll(() => page.title()).toBe('Inbox · Farhand');

      await late.getByRole('textbox').evaluate((box: HTMLTextAreaElement) => box.form?.requestSubmit());
      await expectText(late.getByRole('alert')).toMatch(/has already allowed this.*was not used/s);
      await expect.poll(() => late.getByRole('textbox').count()).toBe(0);
      await late.context().close();
    });

    it('shows a diff in the session and in its chat, as one card that a denial settles', async () => {
      const chat = await openChat(rig.stack.api, { repoId: rig.stack.repo.id });
      await chat.run('/read');
      await page.goto(`${rig.stack.url}/chats/${chat.id}`);
      (await calls({ name: 'Write', input: { file_path: join(rig.scratch.cwd, 'note'), content: '<b>bold</b>' } }))();
      await expectText(page.getByRole('article').locator('ins')).toBe('<b>bold</b>');
      const terminalScript = new Promise<Route>((resolve) =>
        page.route('**/live-terminal-*.js', resolve, { times: 1 }),
      );
      await page.getByRole('article').locator('header').getByRole('link').click();

      // The chat and its card stay until the session's page has loaded. Its terminal loads later, and leaves the focus.
      await button('Deny…', page.getByRole('log', { name: 'Timeline' })).focus();
      await (await terminalScript).continue();
      await expectText(terminalStatus(page)).toBe('Live');
      await page.keyboard.press('Enter');
      await page.keyboard.type('Not that file\n');
      await expect.poll(heard).toContain('Not that file');
      await expectText(timeline(page).getByRole('article', { name: 'note' })).toMatch(/Denied by \w+\s+Not that file$/);
      expect(await timeline(page).getByRole('article').count()).toBe(1);
      expect(made('note')).toBe(false);
    });

    it('answers two questions on a phone, with several options and with words', async () => {
      const options = ['Red', 'Teal', 'Gold'].map((label) => ({ label, description: `Use ${label}` }));
      const questions = ['Which colours?', 'Which accent?'].map((question, index) => {
        return { question, header: `Part ${index}`, options, multiSelect: index === 0 };
      });
      (await calls({ name: 'AskUserQuestion', input: { questions } }))();
      await page.setViewportSize(PHONE);
      await showing(1);
      for (const name of ['Gold', 'Red']) await page.getByRole('checkbox', { name }).check();
      expect(await button('Answer').isDisabled()).toBe(true);
      await page.getByRole('radio', { name: 'Teal' }).check();
      await page.getByRole('textbox').last().fill('Plum');
      expect(await page.locator('.scroll').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
      await button('Answer').click();
      await expect.poll(heard).toMatch(/Red, Gold.*"Teal, Plum"/);
    });

    it('gives a question both the option and the words of a script', async () => {
      const options = ['Tea', 'Coffee'].map((label) => ({ label, description: label }));
      const questions = [{ question: 'Which drink?', header: 'Drink', options, multiSelect: false }];
      (await calls({ name: 'AskUserQuestion', input: { questions } }))();
      const open = () => rig.stack.api.listAt('/v1/asks?state=open');
      await expect.poll(async () => (await open())[0]?.title).toBe('Which drink?');
      await rig.stack.api.post(`/v1/asks/${(await open())[0].id}/answer`, { option: 'tea', text: 'no sugar' });
      await expect.poll(heard).toContain('"Tea, no sugar"');
    });

    it('answers tasks, warns of a secret, and sends an answer in mid-turn on request', async () => {
      const finish = await calls(
        task('Plug in the board', { kind: 'do', doneWhen: 'Its light is on' }),
        task('Name the key', { kind: 'answer' }),
        task('Pick a region', { kind: 'choose', options: ['North', 'South'] }),
      );
      await page.setViewportSize(PHONE);
      await showing(3);
      const card = (name) => page.getByRole('article', { name });
      await expectText(card('Plug in')).toMatch(/Task #\d.*Only you can\..*Done when Its light is on/s);

      await card('Name the key')
        .getByRole('textbox')
        .fill(`ghp_${'a'.repeat(36)}`);
      await button('Answer', card('Name the key')).click();
      await expectText(page.getByRole('alert')).toContain('looks like a secret');
      await button('Keep editing').click();
      await button('Reject…', card('Name the key')).click();
      await page.keyboard.type('It is in the vault\n');
      await expectText(group('Answers on their way')).toMatch(/Rejected by.*Goes when the agent is idle/s);

      await button('Done').click();
      await page.getByRole('radio', { name: 'South' }).check();
      await button('Answer', card('Pick a region')).click();
      const sent = page.waitForResponse('**/send-now');
      await button('Send now', card('Pick a region')).click();
      expect((await sent).status()).toBe(200);
      await expectText(card('Pick a region')).toMatch(/Sending|Delivered/);
      finish();
      for (const words of ['South', 'It is in the vault', 'Plug in the board'])
        await expect.poll(heard).toContain(words);
      expect(heard()).not.toContain('ghp_');
    });

    it("leads from a dialog's screen into the terminal, and says when a card's machine is offline", async () => {
      (await calls(bash('touch later')))();
      await page.setViewportSize(PHONE);
      await rig.stack.api.startSession(untrusted.id);
      await showing(2);
      const card = page.getByRole('article', { name: 'Trust this folder?' });
      await card.getByText('Its screen').click();
      await expectText(card.locator('pre')).toMatch(/trust/i);
      await page.getByRole('link', { name: 'Open the terminal' }).click();
      await expectText(page.locator('.xterm-rows')).toMatch(/trust/i);

      await rig.stack.killRunner();
      try {
        await rig.stack.machine.waitUntil('offline');
        await showing(2);
        await expectText(page.getByRole('article', { name: 'touch later' })).toContain('machine1 is offline');
        expect(await button('Allow').isDisabled()).toBe(true);
      } finally {
        await rig.stack.startRunner();
      }
    });
  });
});
