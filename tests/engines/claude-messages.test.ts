import { beforeAll, beforeEach, expect, it } from 'vitest';
import { escapeDialog } from './support/claude-dialog.ts';
import { claudeRig, echo } from './support/claude-rig.ts';
import { describeWithBinary, heldReply, REPLY_USAGE } from './support/index.ts';

const SECRET = `ghp_${'a1'.repeat(18)}`;
const VETO = 'if grep -q forbidden; then echo Not allowed >&2; exit 2; fi';

describeWithBinary('claude', 'Messages to Claude Code', () => {
  const rig = claudeRig({
    settings: { hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command: VETO }] }] } },
  });
  let session;
  beforeAll(async () => {
    session = await rig.start();
  });
  beforeEach(async () => {
    rig.model.script = echo;
    await session.ready();
  });

  it('follows a subagent, masks secrets, and totals the usage of every reply', async () => {
    const toolCalls = [
      { name: 'Agent', input: { description: 'Look', prompt: 'Say nested', run_in_background: false } },
    ];
    rig.model.script = ({ prompt, toolResults }) =>
      toolResults.length ? `Found ${SECRET}` : prompt.includes('Delegate') ? { toolCalls } : echo({ prompt });
    const askedBefore = rig.model.requests.length;
    const session = await rig.start({ prompt: `Delegate with ${SECRET}` });
    await expect
      .poll(() => session.texts('assistant.message'))
      .toEqual(expect.arrayContaining(['nested', 'Found [masked]']));
    await session.ready();
    const [{ callId }] = await session.dataOf('tool.call');
    expect(await session.dataOf('assistant.message')).toContainEqual(
      expect.objectContaining({ text: 'nested', parentCallId: callId }),
    );
    expect((await session.texts('user.message'))[0]).toBe('Delegate with [masked]');
    await expect
      .poll(async () => (await session.view()).usage.output / (rig.model.requests.length - askedBefore))
      .toBe(REPLY_USAGE.output);
  });

  it.each([1, 30])('returns a blocked prompt of %i lines, clears it, and sends the next alone', async (lines) => {
    const blocked = await session.send(Array.from({ length: lines }, (_, line) => `forbidden ${line}`).join('\n'));
    await session.converse(`after${lines}`);
    expect(await session.message(blocked)).toMatchObject({
      state: 'returned',
      reason: expect.stringContaining('Not allowed'),
    });
    expect(rig.asked('forbidden')).toEqual([]);
  });

  it('goes on after an early Esc puts a message back in the box', async () => {
    rig.model.script = () => heldReply().reply;
    await session.deliver('Ponder\nthis');
    await expect.poll(() => rig.asked('Ponder')).toHaveLength(1);
    rig.model.script = echo;
    const terminal = await rig.stack.api.terminal(session.id);
    terminal.type('\x1b');
    await expect.poll(session.view).toMatchObject({ activity: 'idle' });
    await session.converse('onward');
    expect((await session.texts('user.message')).at(-1)).toBe('Say onward');
    await terminal.close();
  });

  it('delivers a command that opens a dialog at once, and shows it once whether or not it is recorded', async () => {
    const terminal = await rig.stack.api.terminal(session.id);
    for (const command of ['/help', '/model']) {
      await session.deliver(command);
      await escapeDialog(terminal);
      await session.ready();
    }
    await session.converse('closed');
    expect((await session.texts('user.message')).slice(-3)).toEqual(['/help', '/model', 'Say closed']);
    expect(await session.dataOf('message.state')).not.toContainEqual(expect.objectContaining({ state: 'unconfirmed' }));
    await terminal.close();
  });

  it.each(['claude', 'shell'])('saves and clears a draft in %s, on request only', async (engine) => {
    const target = engine === 'claude' ? session : await rig.start({ engine });
    await target.ready();
    const terminal = await rig.stack.api.terminal(target.id);
    terminal.type(`mine ${SECRET}`);
    await expect.poll(target.screen).toContain('mine [masked]');
    await expect.poll(target.view).toMatchObject({ hold: 'draft' });
    const id = await target.send('echo freed$((1+1))');
    await expect.poll(() => target.message(id)).toMatchObject({ waitingFor: 'draft' });

    expect((await rig.stack.api.post(`${target.path}/draft/clear`)).body).toEqual({ text: 'mine [masked]' });
    expect(await target.dataOf('notice')).toEqual([{ code: 'draft_saved', text: 'mine [masked]' }]);
    await expect.poll(() => target.message(id)).toMatchObject({ state: 'delivered' });
    expect(await target.screen()).not.toContain('mine');
    await terminal.close();
  });
});
