import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { openChat } from '../support/chat.ts';
import type { Stack } from '../support/stack.ts';
import { story } from '../support/story.ts';
import { claudeScratch, describeWithBinary, type ModelServer, type Scratch } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

describeWithBinary('claude', 'Claude Code, started from Farhand', () => {
  let model: ModelServer;
  let scratch: Scratch;
  let stack: Stack;
  let sessionId: string;

  const startRig = suiteRig({
    scratch: claudeScratch,
    repos: [
      { name: 'trusted', engine: 'claude' },
      { name: 'untrusted', engine: 'claude' },
    ],
  });
  beforeAll(async () => {
    ({ model, scratch, stack } = await startRig());
  });

  beforeEach(() => {
    model.script = () => 'Done.';
  });

  const session = (id = sessionId) => stack.api.call('GET /v1/sessions/{id}', { id });
  const dataOf = async (type, id = sessionId) =>
    (await stack.api.events(id)).filter((event) => event.type === type).map((event) => event.data);
  const texts = async (type, id = sessionId) => (await dataOf(type, id)).map(({ text }) => text);
  const asked = (text) => model.requests.filter(({ prompt }) => prompt.includes(text));
  const message = (id) =>
    stack.api.call('GET /v1/sessions/{id}/messages/{messageId}', { id: sessionId, messageId: id });
  async function send(text) {
    const id = randomUUID();
    await stack.api.call('POST /v1/sessions/{id}/messages', { id: sessionId, body: { id, text } });
    return id;
  }
  async function deliver(text) {
    const id = await send(text);
    await expect.poll(() => message(id)).toMatchObject({ state: 'delivered' });
    return id;
  }

  describe('in a session that is running', () => {
    beforeAll(async () => {
      sessionId = (await stack.api.startSession(stack.repo.id)).id;
    });
    beforeEach(async () => {
      await expect.poll(session).toMatchObject({ activity: 'idle', hold: null });
    });
    afterAll(() => stack.api.stopSessions());

    it('takes a long message of many lines as the words of its user', async () => {
      const text = `${Array.from({ length: 60 }, (_, line) => `Line ${line} ${'é'.repeat(80)}`).join('\n')}\nC:\\`;
      await deliver(text);
      await expect.poll(() => asked(text)).toHaveLength(1);
      expect(asked(text)[0].prompt).not.toContain('<pasted_content');
    });

    it("takes a tool's bang command as text", async () => {
      await stack.api.tool('send_to_cli', { repo: 'trusted', text: '!touch ran' });
      await expect.poll(() => asked('!touch ran')).toHaveLength(1);
      expect(existsSync(join(scratch.cwd, 'ran'))).toBe(false);
    });

    it.each(['/exit', ' /model haiku', '\n/clear', 'exit', ':q'])("takes a tool's %j as text", async (text) => {
      expect(await stack.api.tool('send_to_cli', { repo: 'trusted', text })).toMatchObject({ ok: true });
      await expect.poll(() => model.requests.some(({ prompt }) => prompt.includes(`Message: ${text}`))).toBe(true);
    });

    it('holds a message at an approval and over a draft, and approves nothing', async () => {
      const toolCalls = [{ name: 'Bash', input: { command: 'touch approved' } }];
      model.script = ({ prompt }) => (prompt.includes('Make a file') ? { toolCalls } : 'Done.');
      await deliver('Make a file');
      await expect.poll(session).toMatchObject({ activity: 'waiting' });
      model.script = () => 'Done.';
      const terminal = await stack.api.terminal(sessionId);
      const id = await send('After the dialog');
      expect(await message(id)).toMatchObject({ state: 'queued', waitingFor: 'dialog' });

      terminal.type('\x1b');
      await expect.poll(() => message(id)).toMatchObject({ state: 'delivered' });
      expect(existsSync(join(scratch.cwd, 'approved'))).toBe(false);

      await expect.poll(session).toMatchObject({ hold: null });
      terminal.type('my own words');
      await expect.poll(session).toMatchObject({ hold: 'draft' });
      const later = await send('After the draft');
      expect(await message(later)).toMatchObject({ waitingFor: 'draft' });
      terminal.type('\r');
      await expect
        .poll(async () => (await texts('user.message')).slice(-2))
        .toEqual(['my own words', 'After the draft']);
      await terminal.close();
    });
  });

  story('one conversation is begun, forked, resumed and cleared', (step) => {
    step('answers a /send from a chat', async () => {
      onTestFinished(() => stack.api.stopSessions());
      model.script = ({ prompt }) => (prompt.includes('capital of Peru') ? 'It is Lima.' : 'Done.');
      const chat = await openChat(stack.api, { repoId: stack.repo.id });
      const sent = await chat.run('/send What is the capital of Peru?');
      sessionId = sent.sessionId;

      await expect.poll(() => texts('assistant.message')).toEqual(['It is Lima.']);
      expect(await dataOf('user.message')).toMatchObject([
        { text: 'What is the capital of Peru?', messageId: sent.message.id, sender: expect.anything() },
      ]);
      expect(await message(sent.message.id)).toMatchObject({ state: 'delivered' });
      expect((await chat.run('/read')).screen.text).toMatch(/It is Lima\.[\s\S]*manual mode/);
      expect(await dataOf('conversation.changed')).toEqual([]);
    });

    step('forks a conversation that is running, and resumes one that is not', async () => {
      model.script = () => 'Done.';
      const { conversationId } = await session();
      const fork = await stack.api.startSession(stack.repo.id, { conversationId });
      expect(fork.continuity).toBe('forked');
      expect(fork.conversationId).not.toBe(conversationId);
      await Promise.all([fork.id, sessionId].map((id) => stack.api.post(`/v1/sessions/${id}/stop`)));

      const resumed = await stack.api.startSession(stack.repo.id, { conversationId, prompt: 'Go on' });
      sessionId = resumed.id;
      expect(resumed).toMatchObject({ continuity: 'resumed', conversationId });
      await expect.poll(() => asked('Go on')).toHaveLength(1);
      expect(asked('Go on')[0].turns.some(({ text }) => text === 'It is Lima.')).toBe(true);
      const own = async () => (await dataOf('user.message')).filter(({ imported }) => !imported);
      await expect.poll(own).toMatchObject([{ text: 'Go on' }]);
    });

    step("follows its process through a person's /clear", async () => {
      const { conversationId } = await session();
      await deliver('/clear');
      await deliver('A clean start');
      expect(await dataOf('conversation.changed')).toMatchObject([{ from: conversationId, cause: 'clear' }]);
    });
  });

  it('holds a first prompt at the folder trust dialog, and delivers it once afterwards', async () => {
    sessionId = (await stack.api.startSession(stack.repos[1].id, { prompt: 'Held at the door' })).id;
    await expect.poll(session).toMatchObject({ activity: 'waiting', hold: 'dialog' });
    expect(asked('Held at the door')).toEqual([]);

    const terminal = await stack.api.terminal(sessionId);
    await expect.poll(terminal.screen).toContain('❯ No, exit');
    terminal.type('\x1b[B');
    await expect.poll(terminal.screen).toContain('❯ Yes');
    terminal.type('\r');
    await expect.poll(() => texts('assistant.message')).toEqual(['Done.']);
    expect(await texts('user.message')).toEqual(['Held at the door']);
    expect(asked('Held at the door')).toHaveLength(1);
    await terminal.close();
  });
});
