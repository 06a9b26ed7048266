import { execFile, execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { claudeScratch, codexScratch, describeWithBinary } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

const PICTURE = fileURLToPath(new URL('../../apps/console/public/icon-192.png', import.meta.url));
const BY_HAND = { claude: ['--print', 'Say byhand'], codex: ['exec', 'Say byhand'] };

for (const [engine, makeScratch] of Object.entries({ claude: claudeScratch, codex: codexScratch })) {
  describeWithBinary(engine, `The conversations of ${engine}, and their folders`, () => {
    const rig = steeringRig({
      scratch(model) {
        const scratch = makeScratch(model);
        const git = (...args) => execFileSync('git', args, { cwd: scratch.cwd, env: scratch.env });
        git('init', '--quiet');
        git('-c', 'user.name=Tester', '-c', 'user.email=tester@example.com', 'commit', '--allow-empty', '-m', 'First');
        return scratch;
      },
      repos: [{ name: 'app', engine, mode: engine === 'claude' ? 'acceptEdits' : undefined }],
    });
    const stopAfterwards = () => onTestFinished(() => rig.session.stop());

    it("delivers a picture's bare path once, alone or after a line", async () => {
      const path = join(rig.scratch.cwd, 'shot.png');
      copyFileSync(PICTURE, path);
      await rig.start();
      stopAfterwards();
      for (const text of [`What is wrong here?\n${path}`, ` ${path}`]) await rig.session.deliver(text);
      await expect
        .poll(async () => (await rig.session.turns()).map(({ outcome }) => outcome))
        .toEqual(['completed', 'completed']);
    });

    it("shows a fork's history at once, and keeps it through a stop before any message", async () => {
      await rig.start();
      stopAfterwards();
      await rig.converse('parent');
      const { id } = await rig.stack.api.call('POST /v1/sessions/{id}/fork', { id: rig.session.id });
      await rig.session.stop();
      rig.use(id);
      await expect.poll(rig.session.said).toEqual(['Say parent', 'parent']);
      await rig.resume();
      expect((await rig.converse('child')).turns.map(({ text }) => text)).toContain('parent');
      expect(await rig.session.said()).toEqual(['Say parent', 'parent', 'Say child', 'child']);
      expect((await rig.session.session()).usage.output).toBe(20);
    });

    it('lists and resumes one that was started by hand in a subfolder with a decomposed name', async () => {
      const cwd = join(rig.scratch.cwd, 'caf\u0065\u0301');
      mkdirSync(cwd);
      const child = promisify(execFile)(engine, BY_HAND[engine], { cwd, env: rig.scratch.env });
      child.child.stdin.end();
      await child;
      const { items } = await rig.stack.api.call('GET /v1/repos/{id}/conversations', { id: rig.stack.repo.id });
      const found = items.find(({ resumeCommand }) => resumeCommand.includes(cwd));
      await rig.start({ conversationId: found.id });
      stopAfterwards();
      expect((await rig.converse('again')).turns.map(({ text }) => text)).toContain('byhand');
      expect((await rig.session.session()).cwd.normalize()).toBe(cwd.normalize());
    });

    if (engine !== 'claude') return;

    it('follows it into a worktree of its own, with its receipts, changes and resume', async () => {
      const cwd = join(rig.scratch.cwd, '.claude/worktrees/side');
      const write = { name: 'Write', input: { file_path: join(cwd, 'new.txt'), content: 'new\n' } };
      rig.replies({ toolCalls: [{ name: 'EnterWorktree', input: { name: 'side' } }] }, { toolCalls: [write] });
      await rig.start();
      stopAfterwards();
      await rig.converse('move');
      await rig.converse('moved');
      await rig.session.reaches({ cwd, branch: 'worktree-side' });
      const changed = async () =>
        (await rig.stack.api.call('GET /v1/sessions/{id}/diff', { id: rig.session.id })).files;
      expect(await changed()).toMatchObject([{ path: 'new.txt' }]);
      await rig.resume();
      expect((await rig.converse('back')).turns.map(({ text }) => text)).toContain('moved');
      expect(await rig.session.session()).toMatchObject({ cwd, continuity: 'resumed' });
      expect(await changed()).toMatchObject([{ path: 'new.txt' }]);
    });
  });
}
