import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAY_BE_DONE } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { claudeScratch, describeWithBinary } from '../engines/support/index.ts';
import { suiteRig } from '../engines/support/rig.ts';
import type { Stack } from '../support/stack.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, say, signIn, stopSessions, timeline } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
const SLOW = { timeout: 180_000 };
const LONG = Array.from({ length: 100 }, (_, index) => `line ${index + 1}\n`).join('');

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('the views of the changes, and undo', (openPage) => {
    const start = suiteRig({
      scratch: claudeScratch,
      repos: [{ name: 'app', engine: 'claude', modes: 'acceptEdits' }],
      script({ prompt, toolResults }) {
        const names = prompt.match(/Create ([\w. ]+) now/)?.[1].split(' ');
        if (!names || toolResults.length > 0) return 'Done.';
        const write = (name) => ({ name: 'Write', input: { file_path: pathOf(name), content: `${name}\n` } });
        return { toolCalls: names.map(write) };
      },
    });
    let stack: Stack;
    let page: Page;

    const pathOf = (name: string) => join(stack.repo.path, name);
    const read = (name: string) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : null);
    const git = (...args: string[]) => execFileSync('git', args, { cwd: stack.repo.path, env: stack.machine.env });
    const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
    const card = (name: string) => page.getByRole('region', { name, exact: true });
    const listed = () => page.locator('.file-card').evaluateAll((cards) => cards.map((each) => each.ariaLabel));
    const focused = () => page.evaluate(() => document.activeElement.className);
    const dialog = () => page.getByRole('dialog');

    function write(name: string, text: string) {
      mkdirSync(dirname(pathOf(name)), { recursive: true });
      writeFileSync(pathOf(name), text);
    }

    async function visit(path: string, device = {}) {
      page = await openPage(device);
      await signIn(page, stack);
      await page.goto(`${stack.url}/sessions/${path}`);
    }

    beforeAll(async () => {
      ({ stack } = await start());
      write('long.txt', LONG);
      write('dos.txt', 'one\ntwo\n');
      write('old.txt', 'It will be renamed.\n');
      git('init', '--quiet', '--initial-branch=main');
      git('add', '.');
      git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message=Start');
    });
    beforeEach(() => {
      git('reset', '--hard');
      git('clean', '-fd');
    });
    afterEach(async () => {
      await page?.context().close();
      await stopSessions(stack);
    });

    it('shows each turn, undoes exactly what the plan showed, once, and reverses that', SLOW, async () => {
      const { id } = await stack.api.startSession(stack.repo.id, { mode: 'acceptEdits' });
      const ended = async () => (await stack.api.events(id)).filter(({ type }) => type === 'turn.ended').length;
      await visit(id, PHONE);
      for (const [index, prompt] of ['Create a.txt b.txt now', 'Only talk', 'Create c.txt now'].entries()) {
        await say(page, prompt);
        await expect.poll(ended).toBe(index + 1);
      }
      const turns = page.getByRole('figure', { name: 'Changes of this turn' });
      await expectText(turns).toMatch(/^2 files changed\s+\+2.*a\.txt.*b\.txt.*1 file changed.*c\.txt\s+\+1$/s);
      expect(await turns.count()).toBe(2);

      const other = await page.context().newPage();
      await other.goto(page.url());
      const marks = (window: Page) =>
        expect.poll(async () => {
          const heads = await timeline(window).locator('.change-row > div').allInnerTexts();
          return heads.map((head) => head.match(/Undone|Reversed/) ?? head.match(/\w+$/)).join();
        });
      await marks(other).toBe('Undo,Undo');

      await turns.first().getByRole('link').tap();
      await expect.poll(listed).toEqual(['a.txt', 'b.txt']);
      await page.reload();
      await expect.poll(listed).toEqual(['a.txt', 'b.txt']);
      await expectText(page.locator('.changes-bar')).toContain('+3');
      await audit(page, 'turn');

      await button('Undo this turn').tap();
      await expectText(dialog().getByRole('listitem')).toMatch(/^Delete\s+a\.txt\s+Delete\s+b\.txt$/);
      write('b.txt', 'Mine\n');
      await button('Undo 2 files').tap();
      await expectText(dialog().getByRole('listitem').first()).toMatch(/b\.txt\s+Changed since/);
      expect([read('a.txt'), read('b.txt')]).toEqual(['a.txt\n', 'Mine\n']);
      await audit(page, 'undo-plan');

      const lost = { error: { code: 'runner_offline', message: `The link broke. ${MAY_BE_DONE}` } };
      async function loseAnswer(route) {
        await route.fetch();
        await stack.killRunner();
        await stack.machine.waitUntil('offline');
        await route.fulfill({ status: 503, json: lost });
      }
      await page.route('**/restore', loseAnswer, { times: 1 });
      await button('Undo 2 files').tap();
      await expectText(dialog().getByRole('alert')).toContain(MAY_BE_DONE);
      await button('Undo 2 files').press('Enter');
      await expectText(dialog().getByRole('alert')).toContain('is offline');
      await expectText(dialog()).toContain(MAY_BE_DONE);
      await audit(page, 'undo-lost');
      await stack.startRunner();
      await dialog().getByRole('alert').waitFor({ state: 'detached' });
      await expectText(dialog()).toContain(MAY_BE_DONE);
      await button('Undo 2 files').press('Enter');
      await expectText(dialog().getByRole('heading')).toBe('Put back 2 files');
      expect(['a.txt', 'b.txt', 'c.txt'].map(read)).toEqual([null, null, 'c.txt\n']);
      await marks(other).toBe('Undone,Undo,Reverse');
      await button('Reverse…').press('Enter');
      await button('Reverse 2 files').press('Enter');
      await button('Done').press('Enter');
      expect(['a.txt', 'b.txt'].map(read)).toEqual(['a.txt\n', 'Mine\n']);
      await marks(other).toBe('Undo,Undo,Reversed,Reverse');
      await other.close();

      await button('Undo all since this turn').press('Enter');
      await button('Undo 3 files').press('Enter');
      await button('Done').press('Enter');
      expect(['a.txt', 'b.txt', 'c.txt'].map(read)).toEqual([null, null, null]);
      await expectText(page.getByLabel('Turn', { exact: true })).toContain('Turn 1, undone');
      expect(await page.locator('.turn-undo').getByRole('button').count()).toBe(2);
      await button('Timeline').press('Enter');
      await page.waitForURL(({ search }) => !search.includes('changes'));
      await page.reload();
      await marks(page).toBe('Undone,Undone,Reversed,Reverse,Reverse');
      const restores = timeline(page).getByRole('figure', { name: 'Files put back' });
      await expectText(restores).toMatch(
        /undid turn 1: “Create a.txt b.txt now”.*reversed the undo of turn 1.*undid all since turn 1: .* 3 files/s,
      );
      expect(await restores.count()).toBe(3);
      await audit(page, 'timeline-changes');
      await restores.last().getByRole('button').press('Enter');
      await button('Reverse 3 files').press('Enter');
      await button('Done').press('Enter');
      expect(read('c.txt')).toBe('c.txt\n');
      await marks(page).toBe('Undo,Undo,Reversed,Reverse,Reversed,Reverse');
      expect(await restores.getByRole('button').count()).toBe(4);

      const viewer = await stack.addMember('viewer');
      await stack.api.put(`/v1/sessions/${id}/shares/${viewer.userId}`, { access: 'view' });
      await signIn(page, viewer);
      await page.goto(`${stack.url}/sessions/${id}`);
      await turns.last().getByRole('link').press('Enter');
      await expect.poll(listed).toEqual(['c.txt']);
      await expect.poll(focused).toContain('changes-pane');
      expect(
        await page
          .locator('button')
          .filter({ hasText: /Undo|Reverse/ })
          .count(),
      ).toBe(0);
      expect(await button(/Discard/).count()).toBe(0);

      // A session that resumes it has its turns too.
      await stopSessions(stack);
      const resumed = await stack.api.call('POST /v1/sessions/{id}/resume', { id });
      await signIn(page, stack);
      await page.goto(`${stack.url}/sessions/${resumed.id}#changes`);
      await page.getByLabel('Turn', { exact: true }).selectOption({ label: 'Turn 3: Create c.txt now (1 file)' });
      await expect.poll(listed).toEqual(['c.txt']);
      const { stdout } = await stack.machine.cli(['undo', resumed.id, '--dry-run']);
      expect(stdout).toMatch(/^Undoing turn 3 .*delete +c\.txt/s);

      // What it undoes is marked on the timeline that has the turn.
      await button('Discard the changes to c.txt').press('Enter');
      await button('Discard 1 file').press('Enter');
      await button('Done').press('Enter');
      await button('Timeline').press('Enter');
      await expectText(restores).toContain('discarded changes of turn 3');
      await page.goto(`${stack.url}/sessions/${id}`);
      await marks(page).toMatch(/^Undo,Undone,/);
      await expectText(restores.last()).toMatch(/discarded changes of turn 3.*from another session/s);
      await audit(page, 'timeline-elsewhere');

      // It can be undone again once a person has brought its file back.
      write('c.txt', 'c.txt\n');
      await turns.last().getByRole('button').press('Enter');
      await button('Undo 1 file').waitFor();
      await button('Cancel').press('Enter');
      await marks(page).toMatch(/^Undo,Undo,/);
    });

    it('expands context, words what lines cannot show, and discards a file, from the keyboard', SLOW, async () => {
      write('long.txt', LONG.replace('line 50\n', 'fifty\n'));
      const { id } = await stack.api.startSession(stack.repo.id, { engine: 'shell' });
      await visit(`${id}#changes`);
      await button('Show 1 uncommitted file').press('Enter');
      await page.waitForURL('**?changes=uncommitted');
      const numbers = () => card('long.txt').locator('.line-number').allInnerTexts();
      const ends = async () => [(await numbers())[0], (await numbers()).at(-1)];
      await expect.poll(ends).toEqual(['47', '53']);
      await button('Show 20 lines from line 27').press('Enter');
      await expect.poll(ends).toEqual(['27', '53']);
      await page.keyboard.press('Enter');
      await button('Show 6 lines from line 1').press('Enter');
      await expect.poll(() => page.evaluate(() => document.activeElement.textContent)).toBe('1');
      await button('Show 20 lines from line 54').press('Enter');
      await expect.poll(ends).toEqual(['1', '73']);
      expect(await numbers()).toHaveLength(74);

      write('dos.txt', 'one\r\ntwo\r\n');
      git('mv', 'old.txt', 'new.txt');
      for (let index = 0; index < 1100; index++) write(`flood/${index}.js`, `${index}\n`);
      await page.reload();
      await expectText(card('dos.txt')).toContain('line endings changed from LF to CRLF. Nothing else did.');
      expect(await card('dos.txt').innerText()).not.toContain('two');
      await expectText(card('flood/')).toContain('1,100 files');
      await button('Show the lines').press('Enter');
      await audit(page, 'uncommitted');
      await button('List its files').press('Enter');
      await card('flood/0.js').getByRole('button').first().press('Enter');
      await expectText(card('flood/0.js').locator('ins')).toBe('0');
      await button('Hide its files').press('Enter');

      await button('Discard the changes to new.txt').press('Enter');
      await button('Discard 2 files').press('Enter');
      // The rename is still in git's index, and its Discard button is gone.
      await expectText(page.locator('.file-card[aria-label="new.txt"]')).toContain('Only staged');
      await button('Done').press('Enter');
      await expect.poll(focused).toContain('changes-pane');
      expect([read('old.txt'), read('new.txt')]).toEqual(['It will be renamed.\n', null]);
      git('reset', '--quiet');

      // All goes back to where the session started, and not to the last commit.
      write('long.txt', 'Gone\n');
      await button('All').press('Enter');
      await page.waitForURL('**?changes=all');
      await page.reload();
      await button('Discard the changes to long.txt').press('Enter');
      await button('Discard 1 file').press('Enter');
      await button('Done').press('Enter');
      expect(read('long.txt')).toContain('fifty');
      await expect.poll(listed).toEqual(['dos.txt', 'flood/']);
    });
  });
});
