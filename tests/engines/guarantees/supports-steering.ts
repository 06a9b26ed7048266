import { expect } from 'vitest';
import { heldReply } from '../support/index.ts';
import type { Rig } from './rig.ts';
import type { Checks } from './supports.ts';

async function change(rig: Rig, body: object) {
  await rig.ready();
  return rig.api.call('PATCH /v1/sessions/{id}', { id: rig.session.id, body });
}

async function expectRefused({ session, facts }: Rig, body: object) {
  expect((await session.change(body)).body.error.code).toBe('unsupported_engine');
  expect(await session.session()).toMatchObject({ model: facts.model, mode: facts.mode });
}

export const STEERING_CHECKS: Checks = {
  interrupt: {
    /** Before any output, after a tool call, and at an approval. */
    async yes(rig) {
      const { id, pid } = await rig.session.session();
      const interrupt = () => rig.api.call('POST /v1/sessions/{id}/interrupt', { id });
      const interrupted = { outcome: 'interrupted' };
      await rig.beginHeld('endless');
      await interrupt();
      await rig.turnsAre({ ...interrupted, prompt: 'Say endless', reply: null });
      expect((await rig.dataOf('turn.ended'))[0].takenBack).toBe(rig.facts.takesBack);

      const calls = (command) => ({ toolCalls: [rig.facts.shell(command)] });
      rig.replies(calls('echo half$((1 + 1)) | tee half'), heldReply().reply, calls('touch unanswered'));
      await rig.session.deliver('Say halfway');
      await rig.answer(await rig.approval('tee half'), 'allow');
      await expect.poll(() => rig.model.requests.at(-1).toolResults.join()).toContain('half2');
      await interrupt();
      await rig.turnsAre(interrupted, { ...interrupted, prompt: 'Say halfway' });

      await rig.session.deliver('Say asking');
      await rig.approval('touch unanswered');
      await interrupt();
      await rig.turnsAre(interrupted, interrupted, interrupted);
      await rig.inbox.empties();
      const remembered = JSON.stringify((await rig.converse('onward')).turns);
      const prompts = (await rig.turns()).map(({ prompt }) => prompt);
      for (const [index, { takenBack }] of (await rig.dataOf('turn.ended')).entries())
        if (takenBack) expect(remembered).not.toContain(prompts[index]);
      expect(rig.sh('ls')).not.toContain('unanswered');
      expect(await rig.dataOf('notice')).toEqual([]);
      expect(await rig.session.session()).toMatchObject({ state: 'live', pid });
    },
  },

  changeModel: {
    async yes(rig) {
      const { choice, asked, back } = rig.facts.otherModel;
      await change(rig, { model: choice });
      expect((await rig.converse('changed')).model).toBe(asked);
      expect(await change(rig, { model: back })).toMatchObject({ model: rig.facts.model });
    },
    no: (rig) => expectRefused(rig, { model: rig.facts.otherModel.choice }),
  },

  changeMode: {
    async yes(rig) {
      const { mode, looserMode, write } = rig.facts;
      expect(await change(rig, { mode: looserMode })).toMatchObject({ mode: looserMode });
      rig.replies({ toolCalls: [write(rig.path('unasked'), 'yes\n')] });
      await rig.converse('loosened');
      expect(rig.sh('cat unasked')).toBe('yes');

      expect(await change(rig, { mode })).toMatchObject({ mode });
      rig.replies({ toolCalls: [write(rig.path('asked-again'), 'yes\n')] });
      await rig.session.deliver('Say tightened');
      await rig.answer(await rig.approval('asked-again'), 'allow');
      await rig.turnsAre({ reply: 'Done.' }, { outcome: 'completed' });
    },
    no: (rig) => expectRefused(rig, { mode: rig.facts.looserMode }),
  },
};
