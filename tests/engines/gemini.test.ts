import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, beforeEach, expect } from 'vitest';
import { story } from '../support/story.ts';
import { DAILY_QUOTA } from './support/default-engines.ts';
import { type Driver, drive } from './support/driver.ts';
import { inboxOf } from './support/inbox.ts';
import { describeWithBinary, geminiScratch, REPLY_USAGE } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

/** Gemini takes tens of seconds to start on a busy machine, and starts again once a folder is trusted. */
const STARTUP = { timeout: 120_000 };

describeWithBinary('gemini', 'Gemini CLI, started from Farhand', () => {
  let model;
  let scratch;
  let stack;
  let gemini: Driver;

  const toolCalls = [{ name: 'run_shell_command', input: { command: 'touch approved; echo made' } }];
  const startRig = suiteRig({
    script: ({ prompt }) => (prompt.trim().endsWith('Make a file') ? { toolCalls } : 'Done.'),
    scratch: (model) => geminiScratch({ ...model, trusted: false }),
    repos: [{ name: 'app', engine: 'gemini' }],
  });
  beforeAll(async () => {
    ({ model, scratch, stack } = await startRig());
  });
  beforeEach(({ onTestFailed }) => onTestFailed(async () => console.error(await gemini.screen())));

  const start = async (settings) => drive(stack.api, (await stack.api.startSession(stack.repo.id, settings)).id);

  story(
    'one session goes from the trust dialog to a used-up quota',
    (step) => {
      step('holds a first prompt at the folder trust dialog', async () => {
        gemini = await start({ prompt: 'Make a file' });
        await expect.poll(gemini.screen, STARTUP).toContain('Do you trust');
        await gemini.reaches({ activity: 'waiting', hold: 'dialog' });
        expect(model.requests).toEqual([]);
      });

      step('keeps the card through a look from a phone, and is trusted from it', async () => {
        const inbox = inboxOf(stack.api, gemini.id);
        await expect.poll(() => inbox.open()).toMatchObject([{ title: 'Do you trust the files in this folder?' }]);
        const [ask] = await inbox.open();
        const phone = await stack.api.terminal(gemini.id);
        await expect.poll(phone.screen).toContain('Do you trust');
        phone.resize(42, 14, { claimIfFree: true });
        await expect.poll(gemini.screen).not.toMatch(/─{50}/);
        // Long enough for a card to follow a still screen.
        await sleep(4000);
        phone.close();
        await expect.poll(gemini.screen).toMatch(/╭─{100}/);
        await expect.poll(async () => (await inbox.answer(ask, { option: ask.detail.options[0] })).status).toBe(200);
        await expect.poll(gemini.said, STARTUP).toEqual(['Make a file']);
        expect(await gemini.dataOf('notice')).toEqual([]);
      });

      step('holds a message at the approval of a tool call, and records the turn', async () => {
        await gemini.reaches({ activity: 'waiting' });
        await expect.poll(gemini.screen).toContain('Allow once');
        const held = await gemini.send('Two\nlines @READ');
        await expect.poll(held).toMatchObject({ state: 'queued', waitingFor: 'dialog' });
        expect(existsSync(join(scratch.cwd, 'approved'))).toBe(false);

        await gemini.press('\r', () => expect.poll(held).toMatchObject({ state: 'delivered' }));
        await expect.poll(gemini.said).toEqual(['Make a file', 'Done.', 'Two\nlines @READ', 'Done.']);
        expect(await gemini.dataOf('tool.call')).toMatchObject([{ name: 'run_shell_command' }]);
        expect(await gemini.dataOf('tool.result')).toMatchObject([{ output: expect.stringContaining('made') }]);
        await gemini.reaches({ activity: 'idle', usage: { output: 3 * REPLY_USAGE.output } });
      });

      step("takes a tool's slash command as text", async () => {
        await stack.api.tool('send_to_cli', { repo: 'app', text: '/clear' });
        await expect.poll(async () => (await gemini.said()).slice(-2)).toEqual(['/clear', 'Done.']);
      });

      step("leaves a used-up quota's dialog to someone who has just typed, and then fails the turn", async () => {
        const { script } = model;
        model.script = () => DAILY_QUOTA;
        await gemini.press('x', () => gemini.reaches({ hold: 'draft' }));
        await gemini.press('\x7f', () => gemini.reaches({ hold: null }));
        await gemini.deliver('Once more');
        const inbox = inboxOf(stack.api, gemini.id);
        const [ask] = await inbox.raised('dialog');
        expect(ask.title).toContain('Usage limit reached');
        await inbox.answer(ask, { option: 'Stop' });
        await gemini.reaches({ lastTurn: { outcome: 'failed', error: { kind: 'usage_limit' } } });
        model.script = script;
      });
    },
    2 * STARTUP.timeout,
  );
});
