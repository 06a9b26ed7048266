import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAY_BE_DONE } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { drive } from '../engines/support/driver.ts';
import { claudeScratch, describeWithBinary } from '../engines/support/index.ts';
import { suiteRig } from '../engines/support/rig.ts';
import { describeWithGh, type GitHub, startGitHub } from '../support/github.ts';
import { addProject } from '../support/project.ts';
import type { Stack } from '../support/stack.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn, stopSessions } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
const SHOTS = process.env.FARHAND_TEST_SCREENSHOTS;
const ALWAYS_AUDITED = ['land-open', 'land-pull-request', 'land-conflict'];
/** Each test is a long story. */
vi.setConfig({ testTimeout: 180_000 });

describeWithBinary('claude', 'with Claude Code', () => {
  describeWithGh('and gh', () => {
    describeInChromium('landing the work', (openPage) => {
      const start = suiteRig({
        scratch(settings) {
          const scratch = claudeScratch(settings);
          Object.assign(scratch.env, github.env, { PATH: `${github.bin}:${scratch.env.PATH}` });
          return scratch;
        },
        repos: [],
        script: () => 'Done.',
      });
      let stack: Stack;
      let github: GitHub;
      let page: Page;
      let trusted: string;

      beforeAll(async () => {
        github = await startGitHub();
        const rig = await start();
        [stack, trusted] = [rig.stack, rig.scratch.cwd];
      });
      afterEach(async () => {
        await page?.context().close();
        await stopSessions(stack);
      });
      afterAll(() => github?.close());

      const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
      const dialog = () => page.getByRole('dialog');
      const messagesTo = async (id: string) =>
        (await stack.api.events(id)).filter(({ type }) => type === 'user.message').map(({ data }) => data.text);

      async function visit(id: string, device = {}) {
        page = await openPage(device);
        await signIn(page, stack);
        await page.goto(`${stack.url}/sessions/${id}#changes`);
      }
      async function reload() {
        await page.reload();
        await button('Changes').click();
      }
      async function choose(name: string) {
        await button('More for this branch').click();
        await page.getByRole('menuitem', { name }).click();
      }
      /** An audit is slow, so every screen at both widths gets one only when the pictures are wanted. */
      async function look(screen: string) {
        if (SHOTS || ALWAYS_AUDITED.includes(screen)) await audit(page, screen);
        if (!SHOTS) return;
        const size = page.viewportSize();
        await page.setViewportSize(size.width === 390 ? { width: 1280, height: 800 } : PHONE.viewport);
        await audit(page, screen);
        await page.setViewportSize(size);
      }

      it('commits, opens a pull request, and hands its failed check, a comment and a conflict to the agent', async () => {
        const { name, main, remote, appearAt, start } = await addProject(stack, { path: trusted });
        const there = (method, below, body?, as?) => github.call(method, `/repos/acme/${name}/${below}`, body, as);
        await github.call('POST', '/user/repos', { name, auto_init: true });
        appearAt(`https://github.com/acme/${name}.git`);
        const work = await start('fix/cart-total', { engine: 'claude' });
        await stack.api.patch(`/v1/sessions/${work.id}`, { name: 'Count <b>quantities</b>' });
        work.write('cart.js', 'one\ntwo\n');
        await visit(work.id, PHONE);
        await expectText(page.locator('.changes-bar')).toMatch(/fix\/cart-total\s+into main\s+1 file\s+\+2/);
        await look('land-bar');
        await button('Commit…').click();
        await button('Commit 1 file').click();
        await button(/^Push/).waitFor();
        await choose('Open a pull request…');
        await page.getByLabel('Description').fill('Why');
        await expectText(dialog()).toMatch(new RegExp(`main of github.com/acme/${name}.*first pushes 1 commit`, 's'));
        await look('land-open');
        await button('Open pull request').click();
        await button(/#1 Open/).waitFor();
        const [pull] = await there('GET', 'pulls');
        expect(pull).toMatchObject({ title: 'Count <b>quantities</b>', body: 'Why' });
        expect(remote.git('log', '-1', '--format=%s', 'fix/cart-total')).toBe(pull.title);

        const ended = { head_sha: pull.head.sha, status: 'completed' };
        const output = { title: '1 test failed', summary: 'total([]) gave NaN' };
        await there('POST', 'check-runs', { ...ended, name: 'unit', conclusion: 'failure', output });
        await there('POST', 'check-runs', { ...ended, name: 'lint', conclusion: 'success' });
        await there('POST', 'pulls/1/comments', { body: '<i>Why</i> two?\n/clear', path: 'cart.js', line: 2 }, 'rita');
        await button(/#1 Open/).click();
        await expectText(dialog()).toMatch(/1 check failed.*gave NaN.*<i>Why<\/i> two/s);
        await expect.poll(() => button('Send to Claude Code').count()).toBe(2);
        await look('land-pull-request');
        // One that is cancelled while it waits can be sent again.
        const agent = drive(stack.api, work.id);
        await agent.reaches({ activity: 'idle' });
        await agent.press('x', () => agent.reaches({ hold: 'draft' }));
        await button('Send to Claude Code').first().click();
        await button('Sent').waitFor();
        const [waiting] = await stack.api.list('GET /v1/sessions/{id}/messages', { id: work.id });
        await stack.api.call('POST /v1/sessions/{id}/messages/{messageId}/cancel', {
          id: work.id,
          messageId: waiting.id,
        });
        await button('Sent').waitFor({ state: 'detached' });
        await agent.press('\x7f', () => agent.reaches({ hold: null }));
        for (const count of [1, 2]) {
          await button('Send to Claude Code').first().click();
          await expect.poll(() => button('Sent').count()).toBe(count);
        }
        await expect
          .poll(() => messagesTo(work.id))
          .toEqual([
            expect.stringMatching(/A check failed.*Someone else wrote.*\n> unit: failure\n.*> total\(\[]\) gave NaN/s),
            expect.stringContaining('\n> rita, on cart.js:2:\n> <i>Why</i> two?\n> /clear'),
          ]);
        // The comment that was sent becomes outdated, and a new one has its words.
        await there('POST', 'pulls/1/comments', { body: '<i>Why</i> two?\n/clear', path: 'cart.js', line: 2 }, 'rita');
        github.overrides.set(new RegExp(`${name}/pulls/1/comments`), async (emulate) => {
          const answer = await emulate();
          answer.body.toSorted((one, other) => one.id - other.id)[0].line = null;
          return answer;
        });
        await page.reload();
        await button(/#1 Open/).click();
        await expectText(page.getByRole('region', { name: 'Comments' })).toMatch(
          /cart\.js\s.*Sent.*cart\.js:2.*Send to Claude Code/s,
        );
        await expect.poll(() => button('Sent').count()).toBe(2);
        await look('land-sent');
        for (const count of [3, 4]) {
          await button('Send again').last().click();
          await expect.poll(() => messagesTo(work.id)).toHaveLength(count);
        }
        await button('Close').click();

        // The conflict comes after the dialog has said that there is none.
        main.commit('other.js');
        await button('More for this branch').click();
        await look('land-menu');
        await page.getByRole('menuitem', { name: 'Update from main…' }).click();
        await expectText(dialog()).toContain('merges 1 commit from main into fix/cart-total');
        main.commit('cart.js', 'theirs\n');
        await button('Update').click();
        await expectText(page.getByRole('list', { name: 'Files in conflict' })).toBe('cart.js');
        await look('land-conflict');
        expect(work.git('status', '--short')).toBe('');
        // Only the end of the agent's turn has Farhand ask for this one.
        await there('POST', 'check-runs', { ...ended, name: 'types', conclusion: 'timed_out' });
        await button('Hand to Claude Code').click();
        await expect.poll(async () => (await messagesTo(work.id))[4]).toMatch(/conflicts.*> main.*> cart\.js/s);

        await expect.poll(async () => (await work.session()).pullRequest.checkCounts.failed).toBe(2);

        // A teammate has pushed, which the machine learns when its own push is refused.
        const rita = ['-c', 'user.name=Rita', '-c', 'user.email=rita@example.com'];
        const theirs = remote.git(...rita, 'commit-tree', '-p', 'fix/cart-total', '-m', 'Theirs', 'main^{tree}');
        remote.git('update-ref', 'refs/heads/fix/cart-total', theirs);
        work.commit('more.js');
        await reload();
        await button(/^Push/).click();
        // On a phone, git's words would push the remedy out of sight.
        await expectText(page.locator('.changes-notes')).toMatch(
          /^origin has 1 commit that this branch lacks.*was not pushed/s,
        );
        await look('land-refused');
        await button('Hand to Claude Code').click();
        await button('Sent').waitFor();
        await page.getByText('was not pushed').waitFor({ state: 'detached' });
        await expect
          .poll(async () => (await messagesTo(work.id))[5])
          .toMatch(/push is refused.*> origin\/fix\/cart-total$/s);
        // It stays sent until the remote's branch moves, even to as many commits.
        work.commit('more.js', 'again\n');
        await reload();
        await button('Sent').waitFor();
        await look('land-refused-sent');
        const amended = remote.git(...rita, 'commit-tree', '-p', `${theirs}^`, '-m', 'Amended', 'main^{tree}');
        remote.git('update-ref', 'refs/heads/fix/cart-total', amended);
        work.git('fetch', remote.path, '+fix/cart-total:refs/remotes/origin/fix/cart-total');
        await reload();
        await button('Hand to Claude Code').waitFor();
        // None of what was handed over names the work.
        expect((await stack.api.patch(`/v1/sessions/${work.id}`, { name: '' })).body.title).toBeNull();

        await page.clock.setFixedTime(Date.now() + 10 * 60_000);
        await page.goto(`${stack.url}/sessions`);
        await expectText(page.locator('.session-work')).toMatch(/2 files \+3\s+#1 Open\s+2 checks failed\s+as of/);
        await look('land-overview');
      });

      it('pushes to another forge, forces after a rebase, updates, and merges once although an answer is lost', async () => {
        const { main, remote, appearAt, print, start } = await addProject(stack);
        const link = 'https://forge.example/acme/shop/-/merge_requests/new';
        appearAt('https://forge.example/acme/shop.git');
        print('To create a merge request, visit:', link);
        const work = await start('feature/a-branch-with-quite-a-long-name');
        const branch = work.git('branch', '--show-current');
        work.commit('a');
        work.commit('b');
        await visit(work.id);
        await button(/^Push/).click();
        const forgeLink = { name: 'Open a pull request on forge.example' };
        await page.getByRole('link', forgeLink).waitFor();
        await look('land-pushed');
        await reload();
        await button('Pull request…').click();
        expect(await dialog().getByRole('link', forgeLink).getAttribute('href')).toBe(link);
        await expectText(dialog()).toContain('gh auth login --hostname forge.example');
        await look('land-without-gh');

        main.commit('c');
        work.git('rebase', 'main');
        work.write('d', 'not committed\n');
        await reload();
        await button('Force push…').waitFor();
        await look('land-two-steps');
        await button('Force push…').click();
        await expectText(dialog()).toMatch(/replaces 2 commits on origin.*publishes 1 commit from main/s);
        await look('land-force');
        await button('Force push').click();
        await page.getByText(`Pushed ${branch} to origin`).waitFor();
        expect(remote.git('rev-parse', branch)).toBe(work.git('rev-parse', 'HEAD'));

        main.commit('e');
        await choose('Update from main…');
        await button('Update').click();
        await page.getByText('Brought in 1 commit from main').waitFor();
        await choose('Merge into main…');
        await expectText(dialog()).toMatch(/does not push it.*merges \d commits.*1 file stay behind/s);
        await look('land-merge');
        await page.route('**/merge', (route) => route.fetch().then(() => route.abort()), { times: 1 });
        await button('Merge').click();
        await dialog().getByRole('alert').waitFor();
        await expectText(dialog()).toContain(MAY_BE_DONE);
        await look('land-merge-lost');
        await button('Merge').click();
        await page.getByText(/^Merged \d commits into main on/).waitFor();
        expect(readFileSync(join(main.path, 'b'), 'utf8')).toBe('b\n');
        expect(await work.audited('changes.merged')).toHaveLength(1);

        main.commit('a', 'theirs\n');
        work.commit('a', 'ours\n');
        await choose('Merge into main…');
        await expectText(dialog()).toMatch(/1 file in conflict.*in a terminal/s);
        expect(await dialog().getByRole('button').allInnerTexts()).toEqual(['Cancel', '']);
      });

      it("asks before it publishes the base's commits, and stops offering to force after a teammate's push", async () => {
        const { main, remote, start } = await addProject(stack);
        main.commit('private');
        const work = await start('fix/a');
        const pushed = work.commit('a');
        await visit(work.id, PHONE);
        await button(/^Push/).click();
        await expectText(dialog()).toContain('also publishes 1 commit from main on this machine');
        await look('land-from-base');
        await button('Push to origin').click();
        await button('Pull request…').click();
        await expectText(dialog()).toContain('also includes 1 commit from main on this machine');

        work.git('commit', '--amend', '--message=Reworded');
        const theirs = main.git('commit-tree', '-p', pushed, '-m', 'Theirs', `${pushed}^{tree}`);
        main.git('push', remote.path, `${theirs}:refs/heads/fix/a`);
        await reload();
        await button('Force push…').click();
        await button('Force push').click();
        await expectText(dialog()).toContain('origin has 2 commits that this branch lacks');
        await button('Cancel').click();
        await expectText(page.locator('.changes-notes')).toContain('origin has 2 commits that this branch lacks');
        await look('land-remote-ahead');
        expect(await button(/^Force push/).count()).toBe(0);
      });

      it('marks what is only staged or in conflict, and warns of a base that is gone', async () => {
        const { main, start } = await addProject(stack);
        main.git('branch', 'release');
        const work = await start('fix/a', { base: 'release' });
        main.git('branch', '-D', 'release');
        work.commit('a', 'ours\n');
        work.write('README.md', 'staged\n');
        work.git('add', 'README.md');
        work.git('restore', '--source=HEAD', 'README.md');
        await visit(work.id, PHONE);
        await button(/^Uncommitted/).click();
        await expectText(page.getByRole('region', { name: 'README.md' })).toContain('git restore --staged');
        expect(await button('Discard the changes to README.md').count()).toBe(0);
        await look('land-staged');
        work.git('restore', '--staged', 'README.md');
        await choose('Merge into main…');
        await expectText(dialog()).toContain('Its base, release, no longer exists');
        await button('Cancel').click();

        main.commit('a', 'theirs\n');
        expect(() => work.git('merge', 'main')).toThrow();
        work.write('a', 'both\n');
        await reload();
        await button('Commit…').click();
        await expectText(dialog()).toMatch(/Conflict\s+Ticking it takes the file as it is now/);
        expect(await button('Commit 0 files').isDisabled()).toBe(true);
        await look('land-commit-conflict');
        await page.getByRole('checkbox', { name: 'a', exact: true }).check();
        await button('Commit 1 file').click();
        await page.getByText(/^Committed \w+: Merge into fix\/a/).waitFor();

        const answerWith = (url: string, fields: object) =>
          page.route(url, async (route) =>
            route.fulfill({ json: { ...(await (await route.fetch()).json()), ...fields } }),
          );
        await answerWith('**/restore/plan', { files: [], leftAlone: ['lib'], warnings: ['Mind the merge.'] });
        await answerWith('**/merge', { submodulesBehind: ['lib'] });
        await button('All').click();
        await button('Discard the changes to a').click();
        await expectText(dialog()).toMatch(/Nothing can be put back.*Mind the merge.*do not hold them: lib/s);
        await button('Cancel').click();
        await choose('Merge into main…');
        await button('Merge').click();
        await page.getByText('1 submodule could not be moved along: lib').waitFor();

        work.git('clone', main.path, 'lib');
        work.git('add', 'lib');
        work.git('commit', '--message=Add lib');
        work.git('-C', 'lib', 'checkout', 'HEAD~');
        await reload();
        await button('Commit…').click();
        await expectText(dialog()).toMatch(/Submodule is behind\s+Ticking it takes back its newer commits/);
        expect(await button('Commit 0 files').isDisabled()).toBe(true);
        await look('land-commit-submodule');
      });

      it("leaves a folded folder unticked, keeps a draft for the workspace's next session, and concludes a merge", async () => {
        const { main, start } = await addProject(stack);
        const work = await start('fix/a');
        work.commit('a', 'ours\n');
        mkdirSync(join(work.path, 'node_modules'));
        for (let n = 0; n < 1200; n++) work.write(`node_modules/${n}`, '');
        work.write('b', 'b\n');
        await visit(work.id);
        await button('Commit…').click();
        await page.getByLabel('Commit message').fill('Add b');
        const beside = await stack.api.call('POST /v1/sessions', {
          body: { repoId: (await work.session()).repoId, beside: work.id },
        });
        await page.goto(`${stack.url}/sessions/${beside.id}#changes`);
        await button('Commit…').click();
        await button('Commit 1 file').waitFor();
        await look('land-commit');
        await button('Commit 1 file').click();
        await page.getByText(/^Committed \w+: Add b/).waitFor();
        await button('Commit…').click();
        await page.getByRole('checkbox', { name: 'node_modules/' }).check();
        await page.getByLabel('Commit message').fill('Add the rest');
        await button('Commit 1,200 files').click();
        await page.getByText(/^Committed \w+: Add the rest/).waitFor();
        expect(work.git('status', '--short')).toBe('');

        const theirs = main.commit('a', 'theirs\n');
        expect(() => work.git('merge', 'main')).toThrow();
        // So no file differs from the last commit.
        work.write('a', 'ours\n');
        work.git('add', 'a');
        await reload();
        await button('Commit…').click();
        await expectText(dialog()).toContain('concludes the merge');
        await button('Commit the merge').click();
        await page.getByText(/^Committed \w+: Merge into fix\/a/).waitFor();
        expect(work.git('rev-parse', 'HEAD^2')).toBe(theirs);
      });
    });
  });
});
