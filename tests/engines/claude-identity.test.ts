import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, it } from 'vitest';
import { Channel } from '../../apps/runner/src/host/channel.ts';
import { sessionFiles } from '../../apps/runner/src/state/layout.ts';
import { story } from '../support/story.ts';
import { claudeRig } from './support/claude-rig.ts';
import { describeWithBinary } from './support/index.ts';

describeWithBinary('claude', 'The conversation of a Claude Code session', () => {
  const rig = claudeRig();
  let one;
  let two;
  let first;

  story('is followed through every way of changing it', (step) => {
    step('stays its own when two sessions in one folder clear at once', async () => {
      [one, two] = await Promise.all([rig.start(), rig.start()]);
      await one.converse('before');
      await two.ready();
      first = (await one.view()).conversationId;
      const ids = await Promise.all([one.send('/clear'), two.send('/clear')]);
      await Promise.all([one.converse('one'), two.converse('two')]);
      expect(await one.dataOf('conversation.changed')).toMatchObject([
        { from: first, cause: 'clear', messageId: ids[0] },
      ]);
      expect(await two.dataOf('conversation.changed')).toMatchObject([{ messageId: ids[1] }]);
      expect(await one.texts('user.message')).toEqual(['Say before', '/clear', 'Say one']);
      expect(await two.texts('assistant.message')).toEqual(['two']);
      await rig.stack.api.post(`${two.path}/stop`);
    });

    step('follows /resume with the history shown once, and keeps its id through /compact', async () => {
      const messageId = await one.deliver(`/resume ${first}`);
      await one.converse('back');
      await one.deliver('/compact');
      await expect.poll(() => one.dataOf('conversation.compacted')).toHaveLength(1);
      await one.converse('compacted');
      expect((await one.dataOf('conversation.changed')).slice(1)).toEqual([
        { from: expect.any(String), to: first, cause: 'resume', messageId },
      ]);
      expect((await one.texts('user.message')).slice(3)).toEqual([
        `/resume ${first}`,
        'Say back',
        '/compact',
        'Say compacted',
      ]);
    });

    step('returns a message that waited while a person cleared at the keyboard', async () => {
      const terminal = await rig.stack.api.terminal(one.id);
      terminal.type('/clear');
      await expect.poll(one.screen).toMatch(/❯.\/clear\s*\n─/);
      await expect.poll(one.view).toMatchObject({ hold: 'draft' });
      const id = await one.send('Too late');
      terminal.type('\r');
      await expect.poll(() => one.message(id)).toMatchObject({ state: 'returned' });
      expect((await one.dataOf('conversation.changed')).slice(2)).toEqual([
        { from: first, to: expect.any(String), cause: 'clear' },
      ]);
      await terminal.close();
    });

    step('returns a message that waited for the runner, if the conversation changed before it came back', async () => {
      const { pid, conversationId } = await one.view();
      await one.ready();
      await rig.stack.killRunner();
      const id = await one.send('Too late');
      const record = JSON.parse(readFileSync(sessionFiles(rig.stack.machine.home, one.id).record, 'utf8'));
      const keyboard = new Channel(connect(record.socket), { onFrame() {}, onClose() {} });
      keyboard.send({ type: 'view' });
      keyboard.send(Buffer.from('\x1b[200~/clear\x1b[201~\r'));
      const journal = () => readFileSync(sessionFiles(rig.stack.machine.home, one.id).journal, 'utf8');
      await expect.poll(() => journal().match(/"source":"clear"/g)).toHaveLength(3);
      keyboard.destroy();
      await rig.stack.startRunner();
      await expect.poll(() => one.message(id)).toMatchObject({ state: 'returned' });
      await expect.poll(one.view).not.toMatchObject({ conversationId });
      expect((await one.view()).pid).toBe(pid);
      expect(rig.asked('Too late')).toEqual([]);
    });

    step('follows /resume and /compact typed at the keyboard', async () => {
      const { conversationId: from } = await one.view();
      const replies = await one.texts('assistant.message');
      const terminal = await rig.stack.api.terminal(one.id);
      async function enter(command) {
        await one.ready();
        terminal.type(`\x1b[200~${command}\x1b[201~`);
        await expect.poll(one.view).toMatchObject({ hold: 'draft' });
        await expect.poll(one.screen).toMatch(new RegExp(`─\n❯.${command}`));
        terminal.type('\r');
      }
      await enter(`/resume ${first}`);
      await expect.poll(one.view).toMatchObject({ conversationId: first });
      await one.converse('returned');
      await enter('/compact');
      await expect.poll(() => one.dataOf('conversation.compacted')).toHaveLength(2);
      await one.converse('smaller');
      expect((await one.dataOf('conversation.changed')).slice(4)).toEqual([{ from, to: first, cause: 'resume' }]);
      expect(await one.texts('assistant.message')).toEqual([...replies, 'returned', 'smaller']);
      await terminal.close();
    });
  });
});

describeWithBinary('claude', 'Claude Code with an offer to make at its start', () => {
  const rig = claudeRig({ settings: { permissions: { defaultMode: 'default' } } });

  it('holds the first prompt until the offer is answered', async () => {
    const session = await rig.start({ prompt: 'Say held' });
    await expect.poll(session.view, { timeout: 15000 }).toMatchObject({ activity: 'waiting', hold: 'dialog' });
    expect(rig.asked('Say held')).toEqual([]);
    (await rig.stack.api.terminal(session.id)).type('\x1b');
    await expect.poll(() => session.texts('assistant.message')).toEqual(['held']);
    expect(rig.asked('Say held')).toHaveLength(1);
  });
});

describeWithBinary('claude', 'Claude Code with its hooks off', () => {
  const rig = claudeRig({ settings: { disableAllHooks: true } });

  it('is followed through /clear by its status file', async () => {
    const session = await rig.start();
    await session.converse('before');
    const from = (await session.view()).conversationId;
    const messageId = await session.deliver('/clear');
    await session.converse('after');
    expect(await session.dataOf('conversation.changed')).toMatchObject([{ from, messageId }]);
    expect(await session.texts('user.message')).toEqual(['Say before', '/clear', 'Say after']);
  });
});
