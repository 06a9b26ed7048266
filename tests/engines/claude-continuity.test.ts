import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { story } from '../support/story.ts';
import { parentOf } from '../support/wait.ts';
import { claudeRig, driven, echo } from './support/claude-rig.ts';
import { describeWithBinary, heldReply } from './support/index.ts';

describeWithBinary('claude', 'Reopening Claude Code', () => {
  const rig = claudeRig();
  let session;
  let conversationId;

  async function reopen() {
    const { sessionId } = await rig.stack.api.tool('read_terminal', { repo: 'work' });
    session = driven(rig.stack, sessionId);
  }

  story('one conversation is lost, and resumed twice', (step) => {
    step('says that a lost session was mid-turn, and briefs the next if the transcript is gone', async () => {
      rig.model.script = () => heldReply().reply;
      session = await rig.start({ prompt: 'Ponder' });
      ({ conversationId } = await session.view());
      await expect.poll(() => rig.asked('Ponder')).toHaveLength(1);
      await expect.poll(() => session.texts('user.message')).toEqual(['Ponder']);
      process.kill(parentOf((await session.view()).pid), 'SIGKILL');
      await expect.poll(() => session.dataOf('session.ended')).toMatchObject([{ reason: 'lost', midTurn: true }]);

      const projects = join(rig.scratch.configDir, 'projects');
      for (const name of readdirSync(projects))
        rmSync(join(projects, name, `${conversationId}.jsonl`), { force: true });
      rig.model.script = echo;
      await reopen();
      await session.converse('again');
      expect((await session.view()).continuity).toBe('briefed');
      expect(await session.dataOf('notice')).toContainEqual({
        code: 'continuity_failed',
        text: expect.stringContaining('deleted'),
      });
      expect(rig.asked('Say again')[0].prompt).toContain('Me: Ponder');
    });

    step('gives two resumes at once one writer and one fork', async () => {
      ({ conversationId } = await session.view());
      await rig.stack.api.post(`${session.path}/stop`);
      const both = await Promise.all(
        [1, 2].map(() => rig.stack.api.startSession(rig.stack.repo.id, { conversationId })),
      );
      expect(both.map(({ continuity }) => continuity).sort()).toEqual(['forked', 'resumed']);
      expect(both.filter((one) => one.conversationId === conversationId)).toHaveLength(1);
    });
  });

  it('never calls an empty conversation resumed', async () => {
    session = await rig.start();
    await session.deliver('/clear');
    ({ conversationId } = await session.view());
    await rig.stack.api.post(`${session.path}/stop`);
    const { body } = await rig.stack.api.post('/v1/sessions', { repoId: rig.stack.repo.id, conversationId });
    expect(body.error.message).toMatch(/was cleared|never had a prompt/);
  });
});
