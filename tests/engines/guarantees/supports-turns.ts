import { expect } from 'vitest';
import { openChat } from '../../support/chat.ts';
import { heldReply, REPLY_USAGE } from '../support/index.ts';
import { inSeconds } from './failures.ts';
import type { Checks } from './supports.ts';

/** Every other event is part of the conversation, so one that is not expected fails the test. */
const BESIDE_THE_CONVERSATION =
  /^(message\.state|ask\.state|usage|assistant\.delta|turn\.changes|conversation\.changed)$/;

export const TURN_CHECKS: Checks = {
  timeline: {
    async yes(rig) {
      const { facts, session } = rig;
      const before = (await session.session()).usage;
      const resetsAt = inSeconds(3600);
      const headers = facts.quotaHeaders?.(resetsAt);
      const toolCalls = [facts.shell('echo $((6 * 7)) | tee answer')];
      rig.replies(
        { thinking: 'It needs a sum.', text: 'Adding up.', toolCalls, headers },
        { text: 'It is 42.', headers },
      );
      const message = await session.send('Say sum');
      await rig.answer(await rig.approval('tee answer'), 'allow');
      const { id: messageId } = await message();
      await rig.turnsAre({ outcome: 'completed', prompt: 'Say sum', reply: 'It is 42.', messageId });

      expect((await rig.dataOf('message.state')).at(-1)).toMatchObject({ id: messageId, state: 'delivered' });
      const [call] = await rig.dataOf('tool.call');
      expect(JSON.stringify(call.input)).toContain('echo $((6 * 7)) | tee answer');
      expect((await rig.events()).filter(({ type }) => !BESIDE_THE_CONVERSATION.test(type))).toMatchObject([
        { type: 'turn.started', data: { messageId } },
        { type: 'user.message', data: { text: 'Say sum', messageId, sender: { id: rig.stack.org.userId } } },
        { type: 'assistant.thinking', data: { text: expect.stringContaining('It needs a sum.') } },
        { type: 'assistant.message', data: { text: 'Adding up.' } },
        { type: 'tool.call' },
        { type: 'tool.result', data: { callId: call.callId, output: expect.stringContaining('42'), isError: false } },
        { type: 'assistant.message', data: { text: 'It is 42.' } },
        { type: 'turn.ended', data: { outcome: 'completed' } },
      ]);

      const usage = Object.fromEntries(Object.entries(REPLY_USAGE).map(([key, one]) => [key, before[key] + 2 * one]));
      const context = { used: expect.toBeOneOf([130, 150]), size: expect.any(Number) };
      const quota = headers ? [{ name: '5 hours', usedPercent: 25, resetsAt: resetsAt.toISOString() }] : [];
      await session.reaches({ usage, context, quota, model: facts.model, mode: facts.mode, unread: true });
    },
  },

  activity: {
    async yes(rig) {
      const release = await rig.beginHeld('slowly');
      await rig.session.reaches({ activity: 'working', hold: 'turn' });
      const queued = await rig.session.send('Say queued');
      await expect.poll(queued).toMatchObject({ state: 'queued', waitingFor: 'turn' });
      release('At last.');
      await rig.turnsAre({ reply: 'At last.' }, { prompt: 'Say queued', reply: 'queued', outcome: 'completed' });
      expect(await queued()).toMatchObject({ state: 'delivered' });
      expect(rig.asked('queued')).toHaveLength(1);
      await rig.ready();
    },
  },

  terminal: {
    async yes({ session, ...rig }) {
      await session.press('Say typed', () => expect.poll(session.screen).toContain('Say typed'));
      await session.reaches({ hold: 'draft' });
      await session.press('\r', () => rig.turnsAre({ prompt: 'Say typed', reply: 'typed', messageId: null }));
      await rig.turnsAre({ outcome: 'completed' });
    },
    /** It streams its replies, and gives its conversation for a screen. */
    async no(rig) {
      const { reply: stall, release: finish } = heldReply();
      rig.replies({ text: 'Still being written', stall });
      await rig.session.deliver('Say streamed');
      const streamed = async () => (await rig.dataOf('assistant.delta')).map(({ text }) => text).join('');
      // The last word waits, since more text could make it a secret.
      await expect.poll(streamed).toBe('Still being ');
      expect(await rig.dataOf('assistant.message')).toEqual([]);
      finish('finish');
      await rig.turnsAre({ outcome: 'completed' });
      const [{ replyId }] = await rig.dataOf('assistant.delta');
      expect(await rig.dataOf('assistant.message')).toMatchObject([{ replyId, text: 'Still being written' }]);

      expect(await rig.session.screen()).toMatch(/Say streamed.*Still being written/s);
      await expect(rig.api.terminal(rig.session.id)).rejects.toThrow('409');
    },
  },

  chat: {
    async yes(rig) {
      expect(await rig.api.call('GET /v1/chat-model')).toMatchObject({ kind: rig.engine });
      const turn = await (await openChat(rig.api)).say('Say chatted');
      expect(turn.filter(({ type }) => type === 'assistant.message')).toMatchObject([{ data: { text: 'chatted' } }]);
    },
    no: async ({ api }) => expect(await api.call('GET /v1/chat-model')).toMatchObject({ kind: 'commands' }),
  },
};
