import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { type Driver, drive } from './support/driver.ts';
import { inboxOf } from './support/inbox.ts';
import { codexScratch, describeWithBinary } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

const ALLOW = { decision: 'allow' };

describeWithBinary('codex', "Codex's approvals", () => {
  let model;
  let scratch;
  let stack;
  let codex: Driver;
  let inbox: ReturnType<typeof inboxOf>;
  const made = (name) => existsSync(join(scratch.cwd, name));

  async function runs(...commands) {
    await codex.reaches({ activity: 'idle' });
    const escalated = (cmd) => ({ name: 'exec_command', input: { cmd, sandbox_permissions: 'require_escalated' } });
    model.script = () => {
      model.script = () => 'Done.';
      return { toolCalls: commands.map(escalated) };
    };
    await codex.deliver('Go on');
    return inbox.raised('permission', commands.length);
  }

  const startRig = suiteRig({
    scratch: codexScratch,
    repos: [
      { name: 'app', engine: 'codex' },
      { name: 'untrusted', engine: 'codex' },
    ],
  });
  beforeAll(async () => {
    ({ model, scratch, stack } = await startRig());
  });
  beforeEach(async () => {
    // One session serves every test, until a test ends it.
    if (codex && (await codex.session()).state === 'live') return;
    codex = drive(stack.api, (await stack.api.startSession(stack.repo.id)).id);
    inbox = inboxOf(stack.api, codex.id);
  });

  it('shows two at once, and allows one and denies the other, with no review and no change to its settings', async () => {
    const [a, b] = await runs('touch a', 'touch b');
    expect(a).toMatchObject({ title: 'Run touch a', detail: { tool: { input: { command: 'touch a' } } } });
    await codex.reaches({ activity: 'waiting', hold: 'dialog' });
    expect((await inbox.answer(b, { ...ALLOW, scope: 'session' })).status).toBe(400);
    expect((await inbox.answer(b, ALLOW)).status).toBe(200);
    expect((await inbox.answer(a, { decision: 'deny', reason: 'Only b' })).status).toBe(200);
    await expect.poll(() => model.requests.at(-1).toolResults.join()).toContain('Only b');
    expect([made('a'), made('b')]).toEqual([false, true]);
    // A model that is not in code mode has its calls recorded in another form.
    const call = { name: 'exec_command', input: expect.objectContaining({ cmd: 'touch b' }) };
    await expect.poll(() => codex.dataOf('tool.call')).toContainEqual(expect.objectContaining(call));
    await expect.poll(() => codex.dataOf('tool.result')).toContainEqual(expect.objectContaining({ isError: false }));
    expect(readFileSync(join(scratch.configDir, 'config.toml'), 'utf8')).not.toContain('hooks');
  });

  it('brings up its own dialog at a key, which approves nothing however often it is pressed', async () => {
    const [ask] = await runs('touch local');
    const terminal = await stack.api.terminal(codex.id);
    await expect.poll(terminal.screen).toContain('press a key to answer here');
    await expect
      .poll(() => {
        terminal.type('y');
        return terminal.screen();
      })
      .toContain('Would you like to run');
    const [dialog] = await inbox.raised('dialog');
    await inbox.becomes(dialog, { detail: { screen: expect.stringContaining('$ touch local') } });
    expect(await inbox.answer(ask, ALLOW)).toMatchObject({ status: 409 });
    expect(made('local')).toBe(false);

    // The pause after which keys count again has no sign but their effect.
    await expect.poll(() => made('local') || terminal.type('\r'), { interval: 1000 }).toBe(true);
    await inbox.empties();
    terminal.close();
  });

  it('shows a patch, and cancels it when the session is stopped', async () => {
    const patch = '*** Begin Patch\n*** Add File: new.txt\n+hello\n*** End Patch';
    const [ask] = await runs(`apply_patch <<'END'\n${patch}\nEND`);
    expect(ask).toMatchObject({ title: 'Edit new.txt', detail: { tool: { input: { command: patch } } } });
    await codex.stop();
    expect(await inbox.read(ask)).toMatchObject({ state: 'cancelled' });
    expect(made('new.txt')).toBe(false);
  });

  it('shows folder trust as one dialog, through a restart of the daemon, until the terminal answers it', async () => {
    const { id } = await stack.api.startSession(stack.repos[1].id);
    const [untrusted, its] = [drive(stack.api, id), inboxOf(stack.api, id)];
    const [dialog] = await its.raised('dialog');
    expect(dialog.detail.screen).toMatch(/trust/i);
    expect((await its.answer(dialog, ALLOW)).body.error.message).toContain('{option}');
    await stack.killRunner();
    await stack.startRunner();
    const moved = { state: 'open', detail: { screen: expect.stringContaining('› 2.') } };
    await untrusted.press('\x1b[B', () => its.becomes(dialog, moved));
    await untrusted.press('\x1b[A\r', its.empties);
    expect(new Set((await untrusted.dataOf('ask.state')).map((ask) => ask.id))).toEqual(new Set([dialog.id]));
  });
});
