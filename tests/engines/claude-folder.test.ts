import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { claudeScratch, describeWithBinary } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

describeWithBinary('claude', 'The folder of Claude Code', () => {
  const rig = steeringRig({
    scratch(model) {
      const scratch = claudeScratch(model);
      const git = (...args) => execFileSync('git', args, { cwd: scratch.cwd, env: scratch.env });
      git('init', '--quiet');
      git('-c', 'user.name=Tester', '-c', 'user.email=tester@example.com', 'commit', '--allow-empty', '-m', 'First');
      return scratch;
    },
    repos: [{ name: 'app', engine: 'claude', mode: 'acceptEdits' }],
  });

  it('follows it into a worktree of its own, with its receipts, changes and resume', async () => {
    const cwd = join(rig.scratch.cwd, '.claude/worktrees/side');
    const write = { name: 'Write', input: { file_path: join(cwd, 'new.txt'), content: 'new\n' } };
    rig.replies({ toolCalls: [{ name: 'EnterWorktree', input: { name: 'side' } }] }, { toolCalls: [write] });
    await rig.start();
    await rig.converse('move');
    await rig.converse('moved');
    await rig.session.reaches({ cwd, branch: 'worktree-side' });
    const changed = async () => (await rig.stack.api.call('GET /v1/sessions/{id}/diff', { id: rig.session.id })).files;
    expect(await changed()).toMatchObject([{ path: 'new.txt' }]);
    await rig.resume();
    expect((await rig.converse('back')).turns.map(({ text }) => text)).toContain('moved');
    expect(await rig.session.session()).toMatchObject({ cwd, continuity: 'resumed' });
    expect(await changed()).toMatchObject([{ path: 'new.txt' }]);
  });
});
