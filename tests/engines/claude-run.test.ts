import { join } from 'node:path';
import { afterEach, expect, it } from 'vitest';
import { openWindow } from '../laptop/support/pty.ts';
import { standIn } from '../laptop/support/stand-in.ts';
import { until } from '../support/wait.ts';
import { claudeRig, driven, echo } from './support/claude-rig.ts';
import { describeWithBinary, heldReply } from './support/index.ts';

describeWithBinary('claude', 'Claude Code under `farhand run`', () => {
  const rig = claudeRig();
  afterEach(() => rig.stack.api.stopSessions());

  it('takes a prompt as an argument, keeps the machine awake while it works, and continues with -c', async () => {
    const { machine, api, repo } = rig.stack;
    const bin = join(machine.dir, 'power');
    const calls = standIn(
      bin,
      process.platform === 'darwin' ? 'caffeinate' : 'systemd-inhibit',
      'cat; echo released >> "$0.calls"',
    );
    await machine.stopRunner();
    Object.assign(machine.env, { FARHAND_KEEP_AWAKE: 'on', PATH: `${bin}:${machine.env.PATH}` });
    await machine.startRunner();
    const live = async () =>
      driven(
        rig.stack,
        (
          await until('a session', async () =>
            (await api.list('GET /v1/sessions')).find(({ state }) => state === 'live'),
          )
        ).id,
      );
    const { reply, release } = heldReply();
    rig.model.script = () => reply;

    const window = openWindow(`farhand run claude -- 'Think it over'; echo between; farhand run -- -c`, {
      env: machine.env,
      cwd: repo.path,
    });
    const first = await live();
    await expect.poll(calls).toEqual([expect.stringMatching(/idle|-i/)]);
    await until('the prompt', () => rig.asked('Think it over').length);
    rig.model.script = echo;
    release('Thought over.');
    await window.shows(/Thought over\./);
    await expect.poll(() => calls().at(-1)).toBe('released');

    let drawn = '';
    window.terminal.onWriteParsed(() => (drawn += window.text()));
    window.type('\x1a');
    await expect.poll(() => drawn).toMatch(/is suspended.*❯[^❯]*shift\+tab/s);
    await expect.poll(() => window.terminal.modes.bracketedPasteMode).toBe(true);

    const { conversationId } = await first.view();
    await api.post(`${first.path}/stop`);
    await window.shows(/stopped from elsewhere.*between/s);
    const second = await live();
    await second.converse('again');
    await window.shows(/Say again/);
    expect(await second.view()).toMatchObject({ conversationId });
  });

  it('refuses to be a second writer of an open conversation, and forks it on request', async () => {
    const { machine, repo } = rig.stack;
    const open = await rig.start();
    await open.converse('first');
    const { conversationId } = await open.view();
    const runs = ['-c', `--resume=${conversationId}`, '-c --fork-session'].map((args) => `farhand run -- ${args}`);
    const window = openWindow(runs.join('; '), { env: machine.env, cwd: repo.path });
    let drawn = '';
    window.terminal.onWriteParsed(() => (drawn += window.text()));
    await window.shows(/Say first/);
    expect(drawn).toMatch(/(is open in another Claude Code.*){2}/s);
    expect(window.text()).not.toContain('also open in another terminal');
  });

  it('stops a second writer that chose the conversation by its name', async () => {
    const { machine, repo } = rig.stack;
    const open = await rig.start();
    await open.converse('named');
    await open.deliver('/rename checkout-bug');
    const window = openWindow('farhand run -- --resume checkout-bug', { env: machine.env, cwd: repo.path });
    await window.shows(/is open in another Claude Code/);
    await open.converse('alone');
  });
});
