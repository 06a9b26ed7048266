import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { STARTUP } from '../support/default-engines.ts';
import { drive } from '../support/driver.ts';
import { REPLY_USAGE } from '../support/index.ts';
import type { Rig } from './rig.ts';
import type { Checks } from './supports.ts';

const heard = ({ turns }) => turns.map(({ text }) => text);
const conversationOf = async (session) => (await session.session()).conversationId;
const conversations = ({ api, repo }: Rig) => api.list('GET /v1/repos/{id}/conversations', { id: repo.id });

/** A session that goes on from the turn `Say WORD` shows it once, and pays only for its own next turn. */
async function expectHistoryOnce(rig: Rig, session, word: string) {
  const lastTurns = async () => (await session.said()).filter((text) => text.includes(word));
  await expect.poll(lastTurns, STARTUP).toEqual([`Say ${word}`, word]);
  await rig.ready(session);
  expect(await session.session()).toMatchObject({ usage: { input: 0, output: 0 } });
  expect(heard(await rig.converse(`${word}Next`, session))).toContain(word);
  expect(await lastTurns()).toEqual([`Say ${word}`, word, `Say ${word}Next`, `${word}Next`]);
  expect(await session.dataOf('assistant.message')).toContainEqual(
    expect.objectContaining({ text: word, imported: true }),
  );
  expect(await session.turns()).toHaveLength(1);
  await session.reaches({ usage: REPLY_USAGE });
}

/** Has a turn, lets the session be reaped, and reads the repo, which opens the next. */
async function reapAndReopen(rig: Rig) {
  const { stack, session } = rig;
  await rig.converse('remembered');
  await rig.ready();
  const conversationId = await conversationOf(session);
  await stack.restartServer({ FARHAND_IDLE_SECONDS: '1' });
  try {
    await session.reaches({ endReason: 'idle' });
  } finally {
    await stack.restartServer({ FARHAND_IDLE_SECONDS: undefined });
  }
  await stack.machine.waitUntil('online');
  const { sessionId, notices } = await rig.api.tool('read_terminal', { repo: 'app' });
  expect(notices.map(({ code }) => code)).toEqual(['session_opened', 'previous_session_reaped']);
  rig.use(sessionId);
  return { conversationId, told: notices.map(({ text }) => text).join(' ') };
}

export const CONVERSATION_CHECKS: Checks = {
  resume: {
    async yes(rig) {
      const { conversationId, told } = await reapAndReopen(rig);
      expect(told).toMatch(/resumed the previous conversation.*was reaped/);
      await expectHistoryOnce(rig, rig.session, 'remembered');
      expect(await rig.session.session()).toMatchObject({ continuity: 'resumed', conversationId });
    },
    async no(rig) {
      const { conversationId, told } = await reapAndReopen(rig);
      expect(told).not.toContain('resumed the previous');
      await rig.ready();
      expect((await rig.converse('briefed')).prompt).toContain('Me: Say remembered');
      expect(await rig.session.said()).toEqual(['Say briefed', 'briefed']);
      await rig.session.reaches({ continuity: 'briefed', usage: REPLY_USAGE });
      expect(await conversationOf(rig.session)).not.toBe(conversationId);
    },
  },

  fork: {
    /** It shows its history at once, and keeps it through a stop before any message. */
    async yes(rig) {
      await rig.converse('parent');
      const goOn = async (route, { id }) => drive(rig.api, (await rig.api.call(route, { id })).id);
      const unused = await goOn('POST /v1/sessions/{id}/fork', rig.session);
      await expect.poll(async () => (await unused.said()).slice(-2), STARTUP).toEqual(['Say parent', 'parent']);
      expect(await unused.session()).toMatchObject({ continuity: 'forked', usage: { input: 0, output: 0 } });
      await unused.stop();

      const fork = await goOn('POST /v1/sessions/{id}/resume', unused);
      await expectHistoryOnce(rig, fork, 'parent');
      expect([null, await conversationOf(rig.session)]).not.toContain(await conversationOf(fork));
      await fork.stop();
      expect(heard(await rig.converse('apart'))).not.toContain('parentNext');
    },
    async no({ api, session }) {
      expect((await api.post(`/v1/sessions/${session.id}/fork`)).body.error.code).toBe('unsupported_engine');
    },
  },

  follow: {
    async yes(rig) {
      await rig.converse('forgotten');
      const from = await conversationOf(rig.session);
      await rig.session.deliver('/clear');
      expect(heard(await rig.converse('afresh'))).not.toContain('forgotten');
      const to = await conversationOf(rig.session);
      expect(to).not.toBe(from);
      expect((await rig.dataOf('conversation.changed')).at(-1)).toMatchObject({ from, to });
    },
    /** It cannot leave its conversation, so the timeline misses nothing. */
    async no(rig) {
      await rig.converse('kept');
      const before = await conversationOf(rig.session);
      await rig.session.deliver('/clear');
      expect(heard(await rig.converse('still'))).toContain('kept');
      expect(await conversationOf(rig.session)).toBe(before);
    },
  },

  pickUp: {
    /** It begins in a subfolder whose name is decomposed, as on a Mac. */
    async yes(rig) {
      const { api, repo, facts } = rig;
      const cwd = rig.path('caf\u0065\u0301');
      mkdirSync(cwd);
      const byHand = promisify(execFile)(facts.binary, [...facts.byHand, 'Say outside'], { cwd, env: rig.scratch.env });
      byHand.child.stdin.end();
      await byHand;
      const found = (await conversations(rig)).find(({ resumeCommand }) => resumeCommand.includes(cwd));
      const conversationId = found.id;
      const watch = await api.call('POST /v1/repos/{id}/conversations/{conversationId}/watch', {
        id: repo.id,
        conversationId,
      });
      await expect.poll(drive(api, watch.id).said).toEqual(['Say outside', 'outside']);

      const continued = drive(api, (await api.startSession(repo.id, { conversationId })).id);
      await expectHistoryOnce(rig, continued, 'outside');
      expect((await continued.session()).cwd.normalize()).toBe(cwd.normalize());
      await Promise.all([continued.stop(), drive(api, watch.id).stop()]);
    },
    async no(rig) {
      await rig.converse('unlisted');
      expect(await conversations(rig)).toEqual([]);
      const path = `/v1/repos/${rig.repo.id}/conversations/${await conversationOf(rig.session)}/watch`;
      expect((await rig.api.post(path)).body.error.code).toBe('not_found');
    },
  },
};
