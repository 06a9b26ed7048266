import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_ATTACHMENT_BYTES } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { claudeScratch, describeWithBinary, heldReply } from '../engines/support/index.ts';
import { suiteRig } from '../engines/support/rig.ts';
import type { Stack } from '../support/stack.ts';
import {
  composer,
  describeInChromium,
  expectText,
  say,
  signIn,
  stopSessions,
  terminalRows,
  terminalStatus,
  timeline,
} from './browser.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('working from the session page', (openPage) => {
    const start = suiteRig({
      scratch: claudeScratch,
      repos: [{ name: 'app', engine: 'claude' }],
      script({ prompt, toolResults }) {
        const file_path = prompt.match(/Attached file: `(.*p\.txt)`/)?.[1];
        if (file_path) return { toolCalls: [{ name: 'Read', input: { file_path } }] };
        if (toolResults.length > 0) return `I read: ${toolResults[0]?.match(/pasted/)}`;
        return prompt.includes('Take your time') ? heldReply().reply : 'Done.';
      },
    });
    let stack: Stack;
    let page: Page;
    let id: string;

    const git = (...args: string[]) =>
      String(execFileSync('git', args, { cwd: stack.repo.path, env: stack.machine.env }));
    const write = (name: string, text: string, mode = 0o644) =>
      writeFileSync(join(stack.repo.path, name), text, { mode });
    const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
    const delivered = async () =>
      (await stack.api.events(id))
        .filter(({ type, data }) => type === 'user.message' && data.messageId)
        .map(({ data }) => data.text);

    beforeAll(async () => {
      ({ stack } = await start());
      write('a.js', 'one\ntwo\nthree\n');
      git('init', '--quiet', '--initial-branch=main');
      git('config', 'user.name', 'Test');
      git('config', 'user.email', 'test@example.com');
      git('add', '.');
      git('commit', '--message=Start');
    });
    beforeEach(async () => {
      ({ id } = await stack.api.startSession(stack.repo.id));
    });
    afterEach(async () => {
      await page?.context().close();
      await stopSessions(stack);
    });

    async function visit(path: string, device = {}) {
      page = await openPage(device);
      await signIn(page, stack);
      await page.goto(`${stack.url}/sessions/${path}`);
    }

    it('keeps comments across a reload and an edit, and sends them as one message', async () => {
      write('a.js', 'one\n<b>2</b>\nthree\n');
      write('b.js', 'new\n');
      await visit(`${id}#changes`);
      await button('Comment on line 2').click();
      await page.keyboard.type('Spell it out\n');
      await page.keyboard.press('ArrowUp');
      await page.keyboard.press('Enter');
      await page.keyboard.type('Keep th');
      write('a.js', 'zero\none\n<b>2</b>\nthree\n');
      await page.reload();
      await button('Changes').click();
      expect(await page.getByRole('textbox', { name: 'Comment' }).inputValue()).toBe('Keep th');
      await button('Send 2 comments').click();
      await expect
        .poll(delivered)
        .toEqual([
          expect.stringContaining(
            'a.js:2 (a line that was removed)\n> two\nKeep th\n\na.js:3\n> <b>2</b>\nSpell it out',
          ),
        ]);
      await expectText(timeline(page)).toContain('Done.');
    });

    it('keeps the message of a refused commit, and warns of a shared folder', async () => {
      await stack.api.startSession(stack.repo.id, { engine: 'shell' });
      write('.git/hooks/pre-commit', '#!/bin/sh\necho Not today; exit 1', 0o755);
      write('a.js', 'changed\n');
      write('b.js', 'new\n');
      await visit(id);
      await button('Changes').click();
      await button('Commit…').click();
      await expectText(page.getByRole('dialog')).toContain('shared with 1 other live session');
      await page.getByRole('checkbox', { name: 'a.js' }).uncheck();
      await page.getByLabel('Commit message').fill('Add b');
      await button('Commit 1 file').click();
      await expectText(page.getByRole('alert')).toContain('Not today');
      rmSync(join(stack.repo.path, '.git/hooks/pre-commit'));
      await button('Commit 1 file').click();
      await expectText(page.getByRole('region', { name: 'b.js' })).toContain('Committed');
      expect(git('show', '--name-only', '--format=%s')).toBe('Add b\n\nb.js\n');
    });

    it('gives the agent the paths of a picked, a pasted and a dropped file', async () => {
      await visit(id);
      await button('Timeline').click();
      const picked = { name: 'my shot.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') };
      await page.locator('[type=file]').setInputFiles(picked);
      await composer(page).evaluate((box, tooMany) => {
        const holding = (name, content) => {
          const data = new DataTransfer();
          data.items.add(new File([content], name));
          return data;
        };
        box.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData: holding('p.txt', 'pasted') }));
        for (const dataTransfer of [holding('d.txt', 'dropped'), holding('big', new Uint8Array(tooMany))])
          document.body.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer }));
      }, MAX_ATTACHMENT_BYTES + 1);
      await expectText(page.getByRole('list', { name: 'Attachments' })).toMatch(/big was not attached.*20 MiB/);
      await composer(page).fill('Look');
      expect(await button('Send').isDisabled()).toBe(true);
      await button('Remove big').click();
      await button('Send').click();
      await expect.poll(delivered).toHaveLength(1);
      const paths = (await delivered())[0].match(/(?<=Attached file: `)[^`]+/g);
      expect(paths.map((path) => readFileSync(path))).toEqual([
        picked.buffer,
        Buffer.from('pasted'),
        Buffer.from('dropped'),
      ]);
      await expectText(timeline(page)).toContain('I read: pasted');
    });

    it("interrupts a turn from a phone's timeline", async () => {
      await visit(id, PHONE);
      await say(page, 'Take your time');
      const activity = async () => (await stack.api.get(`/v1/sessions/${id}`)).body.activity;
      await expect.poll(activity).toBe('working');
      await button('Interrupt').tap();
      await expect.poll(activity).toBe('idle');
      expect(await page.locator('.screen').count()).toBe(0);
    });

    it('has a key bar whose arrows follow the cursor mode, and a text box above the keyboard', async () => {
      const shell = await stack.api.startSession(stack.repo.id, { engine: 'shell' });
      await visit(shell.id, PHONE);
      await expectText(terminalStatus(page)).toBe('Live');
      const read = (mode, bytes) => `printf '\\033[?1${mode}<%s>' ${mode}; head -c${bytes} | od -An -tx1`;
      await say(page, `stty raw -echo; ${read('l', 7)}; ${read('h', 3)}; stty sane`);
      await expectText(terminalRows(page)).toContain('<l>');
      for (const key of ['Esc', 'Tab', 'Ctrl-C', 'Enter', 'Up']) await button(key).tap();
      await expectText(terminalRows(page)).toMatch(/1b 09 03 0d 1b 5b 41.*<h>/s);
      await button('Left').tap();
      await expectText(terminalRows(page)).toContain('1b 4f 44');
      expect(await composer(page).evaluate((box) => box === document.activeElement)).toBe(true);

      // As Safari reports a keyboard: the visible part shrinks, and the page does not.
      await page.evaluate(() =>
        Object.defineProperty(visualViewport, 'height', { value: 420 }).dispatchEvent(new Event('resize')),
      );
      expect(await composer(page).evaluate((box) => box.getBoundingClientRect().bottom)).toBeLessThanOrEqual(420);
    });
  });
});
