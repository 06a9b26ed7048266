import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeWithGh, startGitHub } from '../support/github.ts';
import { addProject } from '../support/project.ts';
import { addSchedule } from '../support/schedules.ts';
import { claudeScratch, describeWithBinary } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

/** As the manual has them. */
const ALLOWED = ['Bash(npm *)', 'Bash(git add *)', 'Bash(git commit *)', 'Bash(git push *)', 'Bash(gh *)'];

describeWithBinary('claude', 'a schedule through Claude Code', () => {
  describeWithGh('with gh', () => {
    let github;
    let rig;
    const startRig = suiteRig({
      serverEnv: {},
      scratch(model) {
        const scratch = claudeScratch(model);
        Object.assign(scratch.env, github.env, { PATH: `${github.bin}:${scratch.env.PATH}` });
        return scratch;
      },
      repos: [],
    });
    beforeAll(async () => {
      github = await startGitHub();
      rig = await startRig();
    });
    afterAll(() => github?.close());

    it('opens a pull request with nobody there, and leaves nothing behind on a day with nothing to do', async () => {
      const { model, scratch, stack } = rig;
      const { name, repo, main, remote } = await addProject(stack, { path: scratch.cwd });
      mkdirSync(join(scratch.cwd, '.claude'));
      main.commit('.claude/settings.json', JSON.stringify({ permissions: { allow: ALLOWED } }));
      const [setup, check] = ['touch installed.lock', 'test -f README.md && date > checked.log'];
      main.commit('.gitignore', '*.log\nreports\n');
      stack.machine.registerRepo({ name, path: scratch.cwd, engine: 'claude', modes: 'acceptEdits', setup, check });
      await expect.poll(() => stack.machine.listedRepo(name)).toMatchObject({ engine: 'claude' });
      await github.call('POST', '/user/repos', { name, auto_init: true });
      const schedule = await addSchedule(stack.api, stack.sql, { repoId: repo.id, mode: 'acceptEdits' });
      const session = (id) => stack.api.call('GET /v1/sessions/{id}', { id });

      model.script = () => 'All are up to date.';
      await schedule.dueIn(0);
      const quiet = await schedule.newest({ state: 'done', worktree: { fate: 'removed' } });
      const ended = await session(quiet.sessionId);
      expect([ended.state, existsSync(ended.cwd), main.git('branch', '--list', 'farhand/*')]).toEqual([
        'ended',
        false,
        '',
      ]);

      // A command that outlasts the turn writes what git ignores, and wakes the agent.
      const report = { command: 'npm run report', run_in_background: true };
      const scripts = { report: 'sleep 3; mkdir reports; touch reports/today.md' };
      main.commit('package.json', JSON.stringify({ scripts }));
      const replies = [{ toolCalls: [{ name: 'Bash', input: report }] }, 'Started it.', 'It has finished.'];
      model.script = () => replies.shift() ?? 'Done.';
      await schedule.run();
      const reported = await schedule.newest({
        state: 'done',
        worktree: { fate: expect.stringMatching(/kept|removed/) },
      });
      expect([reported.reason, replies]).toEqual([expect.stringContaining('reports/today.md'), []]);

      const branch = async () => (await schedule.firings())[0].worktree.branch;
      const steps = [
        async () => 'touch package-lock.json',
        async () => 'git add package-lock.json && git commit -m "Update the dependencies"',
        async () => 'git push -u origin HEAD',
        async () => `gh api repos/acme/${name}/pulls -f title=Update -f base=main -f head=${await branch()}`,
      ];
      model.script = async () => {
        const command = await steps.shift()?.();
        return command ? { toolCalls: [{ name: 'Bash', input: { command } }] } : 'Opened it.';
      };
      expect((await schedule.run(randomUUID())).status).toBe(200);
      const busy = await schedule.newest({ state: 'done', worktree: { fate: 'kept' } });
      expect(busy.reason).toMatch(/check passed.*commits of its own/);
      expect(remote.git('log', '-1', '--format=%s', busy.worktree.branch)).toBe('Update the dependencies');
      expect(await github.call('GET', `/repos/acme/${name}/pulls`)).toMatchObject([
        { head: { ref: busy.worktree.branch } },
      ]);
      expect(await session(busy.sessionId)).toMatchObject({ state: 'live' });
    });
  });
});
