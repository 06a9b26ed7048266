import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { statePath } from '../../apps/runner/src/state/layout.ts';
import { QUICK_SWEEP } from '../support/cli.ts';
import { story } from '../support/story.ts';
import { pressAtDialog } from './support/claude-dialog.ts';
import { claudeRig, driven } from './support/claude-rig.ts';
import { describeWithBinary } from './support/index.ts';
import { ENGINE_BIN_DIR } from './support/scratch.ts';

describeWithBinary('claude', 'Claude Code in awkward cases', () => {
  const rig = claudeRig();
  let session;
  const setSettings = (settings) =>
    writeFileSync(join(rig.scratch.configDir, 'settings.json'), JSON.stringify(settings));

  story('one session has a huge prompt, and then loses its transcript', (step) => {
    step('takes 100 KB straight after launch as one prompt, and lets no paste-end marker act as a key', async () => {
      const body = `${'word '.repeat(79)}end.`.repeat(250);
      session = await rig.start({ prompt: `--version \x1b[201~\r${body}` });
      await expect.poll(() => rig.asked('--version'), { timeout: 50_000 }).toHaveLength(1);
      expect(rig.asked('--version')[0].prompt).toContain(body);
      await expect.poll(() => session.dataOf('user.message')).toMatchObject([{ messageId: expect.any(String) }]);
    });

    step('says when its transcript shrinks, and reads on', async () => {
      await session.converse('whole');
      const projects = join(rig.scratch.configDir, 'projects');
      truncateSync(join(projects, readdirSync(projects)[0], `${(await session.view()).conversationId}.jsonl`));
      await session.converse('onward');
      expect(await session.dataOf('notice')).toMatchObject([{ code: 'transcript_replaced' }]);
      await rig.stack.api.post(`${session.path}/stop`);
    });
  });

  it('refuses a conversation id that is not one', async () => {
    const start = { repoId: rig.stack.repo.id, conversationId: 'a;b' };
    expect((await rig.stack.api.post('/v1/sessions', start)).status).toBe(400);
  });

  it('reports the last words of a launch that fails', async () => {
    const repo = await rig.stack.addRepo({ name: 'broken', engine: 'claude', mode: 'nonsense' });
    const { body } = await rig.stack.api.post('/v1/sessions', { repoId: repo.id });
    expect(body.error).toEqual({ code: 'launch_failed', message: expect.stringMatching(/code 1.*nonsense/) });
  });

  it('binds nothing, and says so, when hooks are off and a wrapper hides the status file', async () => {
    const before = JSON.parse(readFileSync(join(rig.scratch.configDir, 'settings.json'), 'utf8'));
    onTestFinished(() => setSettings(before));
    setSettings({ disableAllHooks: true });
    const bin = join(rig.scratch.home, 'bin');
    mkdirSync(bin);
    writeFileSync(join(bin, 'claude'), `#!/bin/sh\n'${ENGINE_BIN_DIR}/claude' "$@"\nexit $?\n`, { mode: 0o755 });
    const env = { ...rig.scratch.env, PATH: `${bin}:${rig.scratch.env.PATH}` };
    const machine = await rig.stack.addMachine({
      env,
      repos: [{ name: 'wrapped', path: rig.scratch.cwd, engine: 'claude' }],
    });
    const { id } = await rig.stack.api.startSession((await machine.listedRepo('wrapped')).id, { prompt: 'Say blind' });
    const wrapped = driven(rig.stack, id);
    await expect.poll(() => wrapped.dataOf('notice')).toMatchObject([{ code: 'conversation_unknown' }]);
    await expect.poll(() => rig.asked('Say blind')).toHaveLength(1);
    expect(await wrapped.dataOf('conversation.changed')).toEqual([]);
  });
});

describeWithBinary('claude', 'Claude Code at work', () => {
  const rig = claudeRig({ serverEnv: { FARHAND_IDLE_SECONDS: '6', ...QUICK_SWEEP } });
  let session;
  let terminal;
  function runWhenAsked(input) {
    rig.model.script = ({ prompt }) => (prompt.includes('Run it') ? { toolCalls: [{ name: 'Bash', input }] } : 'Done.');
  }
  async function approve() {
    await expect.poll(session.screen).toContain('1. Yes');
    await expect.poll(session.view).toMatchObject({ activity: 'waiting' });
    await pressAtDialog(terminal, '1');
  }
  const declined = async () =>
    (await session.dataOf('notice'))
      .filter(({ code }) => code === 'reap_declined')
      .map(({ text }) => text)
      .join();

  story('is kept past the idle limit', (step) => {
    step(
      'is not reaped at an approval, and keeps its conversation when it runs another claude with the same hooks',
      async () => {
        const file = join(rig.scratch.cwd, 'nested.json');
        const hook = {
          type: 'command',
          command: `'${statePath(rig.stack.machine.home, 'hook')}' SessionStart $PPID && touch hooked`,
        };
        writeFileSync(file, JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }));
        runWhenAsked({
          command: 'ANTHROPIC_AUTH_TOKEN=scripted-key claude --settings nested.json -p Nested </dev/null',
        });
        session = await rig.start({ prompt: 'Run it' });
        await expect.poll(declined).toContain('waiting for an answer');
        terminal = await rig.stack.api.terminal(session.id);
        await approve();
        await expect.poll(() => session.texts('assistant.message')).toEqual(['Done.']);
        expect(readFileSync(join(rig.scratch.cwd, 'hooked'), 'utf8')).toBe('');
        expect(await session.dataOf('conversation.changed')).toEqual([]);
      },
    );

    step('is idle, and not reaped, while a background task runs', async () => {
      runWhenAsked({ command: 'touch started && sleep 600', run_in_background: true });
      await session.deliver('Run it');
      await approve();
      await session.ready();
      await terminal.close();
      await expect.poll(declined).toContain('background task');
      expect((await session.view()).state).toBe('live');
    });
  });
});
