import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_ATTACHMENT_BYTES } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { claudeScratch, describeWithBinary, heldReply } from '../engines/support/index.ts';
import { suiteRig } from '../engines/support/rig.ts';
import type { Stack } from '../support/stack.ts';
import { audit } from './audit.ts';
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

    const saved = () => stack.api.list('GET /v1/sessions/{id}/comments', { id });
    const savedWords = async () => (await saved()).map(({ text, draft }) => draft ?? text).sort();
    const editor = (on = page) => on.getByRole('textbox', { name: 'Comment' });

    beforeAll(async () => {
      ({ stack } = await start());
      write('a.js', 'one\ntwo\nthree\n');
      git('init', '--quiet', '--initial-branch=main');
      git('config', 'user.name', 'Test');
      git('config', 'user.email', 'test@example.com');
      git('add', '.');
      git('commit', '--message=Start');
      git('tag', 'start');
    });
    beforeEach(async () => {
      git('reset', '--hard', 'start');
      git('clean', '-fd');
      ({ id } = await stack.api.startSession(stack.repo.id));
    });
    afterEach(async () => {
      await page?.context().close();
      await stopSessions(stack);
      for (const { id: commentId, version } of await saved())
        await stack.api.delete(`/v1/sessions/${id}/comments/${commentId}?version=${version}`);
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
      expect(await editor().inputValue()).toBe('Keep th');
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

    it('carries comments from a phone to a desk and through a resume, and drops only a discarded edit', async () => {
      write('a.js', 'one\nsame()\ntwo\nthree\nsame()\n');
      await visit(`${id}#changes`, PHONE);
      await button('Comment on line 2').tap();
      await editor().fill('Not this one');
      await button('Add comment').tap();
      await button('Comment on line 5').tap();
      await editor().fill('Half writ');
      await expect.poll(savedWords).toEqual(['Half writ', 'Not this one']);
      write('a.js', 'one\nother()\ntwo\nthree\nsame()\n');
      await page.reload();
      await expectText(page.locator('.unplaced-comment')).toMatch(/^Outdated a.js:2 read same\(\)\s+Not this one$/);
      await audit(page, 'comments');
      await page.context().close();

      await stopSessions(stack);
      ({ id } = await stack.api.call('POST /v1/sessions/{id}/resume', { id, body: {} }));
      await visit(`${id}?changes=uncommitted`);
      expect(await editor().inputValue()).toBe('Half writ');
      await button('Add comment').click();
      await button('Edit the comment').first().click();
      await page.keyboard.type('ten');
      await expect.poll(savedWords).toContain('Half written');
      await button('Discard edit').click();
      await expect.poll(savedWords).toEqual(['Half writ', 'Not this one']);
    });

    it('loses no words and sends none twice, with two windows and a broken network', async () => {
      write('a.js', 'one\n2\n3\n');
      await visit(`${id}#changes`);
      const desk = page;
      onTestFinished(() => desk.context().close());
      await visit(`${id}#changes`);

      // The server has both comments, and this window is never told so.
      const loseAnswer = (route) => route.fetch().then(() => route.abort());
      await page.route('**/comments/*', loseAnswer);
      await button('Comment on line 2').click();
      await editor().fill('First');
      await expect.poll(savedWords).toEqual(['First']);
      await page.route('**/comments/*', (route) => route.abort());
      await button('Add comment').click();
      const second = { path: 'a.js', line: { sign: '+', number: 3, text: '3' }, text: 'Second' };
      await stack.api.put(`/v1/sessions/${id}/comments/${randomUUID()}`, second);
      await page.reload();
      await expectText(page.locator('.send-comments')).toContain('Kept in this browser');
      await button('Comment on line 1').click();
      await page.keyboard.type('Typed offline\n');

      await desk.route('**/comments/send', loseAnswer, { times: 1 });
      await desk.getByRole('button', { name: 'Send 2 comments' }).click();
      await expectText(desk.locator('.comment')).toBe('');
      await page.unrouteAll({ behavior: 'wait' });
      await expect.poll(savedWords).toEqual(['Typed offline']);
      await expectText(page.locator('.comment')).toBe('Typed offline');

      // Both windows edit one comment, and this one is late.
      await page.route('**/comments/*', (route) => route.abort());
      await button('Edit the comment').click();
      await page.keyboard.type(' here');
      await desk.getByRole('button', { name: 'Edit the comment' }).click();
      await desk.keyboard.type(' at the desk\n');
      await expect.poll(savedWords).toEqual(['Typed offline at the desk']);
      await page.unrouteAll({ behavior: 'wait' });
      await expect.poll(savedWords).toEqual(['Typed offline at the desk', 'Typed offline here']);
      await expectText(page.locator('.comment')).toContain('Another window changed');
      await expect.poll(delivered).toEqual([expect.stringMatching(/> 2\nFirst\n\na.js:3\n> 3\nSecond$/)]);
    });

    it("takes over the comments that an earlier console kept in the browser for the workspace's sessions", async () => {
      const earlier = await stack.api.startSession(stack.repo.id, { engine: 'shell' });
      write('a.js', 'one\n2\nthree\n');
      await visit(id);
      const line = { sign: '+', number: 2, text: '2' };
      const kept = (text, editing) => JSON.stringify([{ id: randomUUID(), path: 'a.js', line, text, editing }]);
      await page.evaluate((items) => Object.assign(localStorage, items), {
        [`farhand:unsent:${stack.org.userId}:${stack.org.orgId}:comments:${earlier.id}`]: kept('Finished', false),
        [`farhand:comments:${id}`]: kept('Unfinish', true),
      });
      await button('Changes').click();
      await expect.poll(savedWords).toEqual(['Finished', 'Unfinish']);
      expect(await editor().inputValue()).toBe('Unfinish');
      await expectText(page.locator('.patch-line .comment')).toContain('Finished');
      await expect.poll(() => page.evaluate(() => Object.keys(localStorage).join())).not.toContain('comment');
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
