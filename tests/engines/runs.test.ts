import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { openChat } from '../support/chat.ts';
import { inboxOf } from './support/inbox.ts';
import { claudeScratch, describeWithBinary, heldReply } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

const CHECK = 'sh check.sh';

describeWithBinary('claude', 'a run through Claude Code', () => {
  let model;
  let scratch;
  let stack;
  let api;

  const startRig = suiteRig({
    serverEnv: {},
    scratch: claudeScratch,
    repos: [{ name: 'api', engine: 'claude', mode: 'acceptEdits', check: CHECK }],
  });
  beforeAll(async () => {
    ({ model, scratch, stack } = await startRig());
    api = stack.api;
  });

  beforeEach(() => {
    model.script = () => 'Done.';
  });

  const run = (id) => api.call('GET /v1/runs/{id}', { id });
  const asked = (text) => model.requests.filter(({ prompt }) => prompt.includes(text));
  const useCheck = (script) => writeFileSync(join(scratch.cwd, 'check.sh'), script);
  const start = async (objective, settings) =>
    (await api.tool('start_work', { repo: 'api', objective, ...settings })).runId;
  const prompts = async (id) =>
    (await api.events(id)).filter(({ type }) => type === 'user.message').map(({ data }) => data.text);

  it('is unverified where the repo has no check', async () => {
    const setCheck = (check) => stack.machine.registerRepo({ name: 'api', path: scratch.cwd, engine: 'claude', check });
    setCheck('');
    onTestFinished(() => setCheck(CHECK));
    const id = await start('Tidy up');
    await expect
      .poll(() => run(id))
      .toMatchObject({ state: 'done', verified: false, steps: 1, reason: expect.stringContaining('unverified') });
  });

  it('fixes a failing check on its second step, though the server and the runner are killed in between', async () => {
    useCheck('test -f fixed || { echo "fixed is missing"; exit 1; }');
    const firstTurn = heldReply();
    const write = { name: 'Write', input: { file_path: join(scratch.cwd, 'fixed'), content: 'yes' } };
    model.script = ({ prompt }) =>
      prompt.includes('fixed is missing')
        ? { toolCalls: [write] }
        : prompt.includes('Fix the test')
          ? firstTurn.reply
          : 'Done.';

    const chat = await openChat(api, { repoId: stack.repo.id });
    const { runId, sessionId } = await chat.run('/work Fix the test');
    await expect.poll(() => asked('Fix the test')).toHaveLength(1);
    for (const [tool, input] of [
      ['send_to_cli', { text: 'Hi' }],
      ['start_work', { objective: 'Another' }],
    ]) {
      expect(await api.tool(tool, { repo: 'api', ...input })).toMatchObject({ ok: false, code: 'busy' });
    }

    await Promise.all([stack.killServer(), stack.killRunner()]);
    firstTurn.release('I had a look.');
    await stack.startServer();
    await expect
      .poll(() => run(runId))
      .toMatchObject({ state: 'waiting', steps: 1, reason: expect.stringContaining('runner') });
    await stack.startRunner();

    await expect.poll(() => run(runId)).toMatchObject({ state: 'done', verified: true, steps: 2 });
    const all = await prompts(sessionId);
    expect(all.slice(all.indexOf('Fix the test'))).toEqual([
      'Fix the test',
      expect.stringMatching(/code 1.*fixed is missing/s),
    ]);
    expect((await chat.events()).at(-1)).toMatchObject({ type: 'run.state', data: { id: runId, state: 'done' } });
    expect((await api.tool('check_work')).text).toContain('The check passed');
    expect((await api.call('GET /v1/sessions/{id}', { id: sessionId })).state).toBe('live');
    rmSync(join(scratch.cwd, 'fixed'));
  });

  it('fails after an error that no wait mends, though its check passes, and names it', async () => {
    useCheck('true');
    model.script = () => ({ status: 400, message: 'Refused by the script' });
    const id = await start('Meet a 400');
    await expect.poll(async () => (await run(id)).state).toMatch(/done|failed/);
    expect(await run(id)).toMatchObject({ state: 'failed', verified: false });
    expect((await run(id)).reason).toMatch(/ended in an error: .*400/s);
  });

  it.each([
    [429, 'rate limit'],
    [401, 'sign the agent in'],
  ])('waits out a %i, though its check passes, and goes on without using a step', async (status, awaited) => {
    useCheck('true');
    model.script = () => ({ status, message: 'Refused by the script' });
    const id = await start(`Meet a ${status}`);
    await expect.poll(() => run(id)).toMatchObject({ state: 'waiting', reason: expect.stringContaining(awaited) });
    model.script = () => 'Done.';
    const inbox = inboxOf(api, (await run(id)).sessionId);
    await inbox.answer((await inbox.raised('error'))[0], { retry: true });
    await expect.poll(() => run(id)).toMatchObject({ state: 'done', verified: true, steps: 1 });
  });

  it('is judged by its own turn alone, and fails on an empty reply', async () => {
    useCheck('true');
    for (const [objective, reply, outcome] of [
      ['/compact the logs', 'Done.', { state: 'done' }],
      ['/clear', { text: '' }, { state: 'failed', reason: expect.stringContaining('without a reply') }],
    ]) {
      model.script = () => reply;
      const id = await start(objective);
      await expect.poll(async () => (await run(id)).state).toMatch(/done|failed/);
      expect(await run(id)).toMatchObject(outcome);
    }
  });

  it('stops on the same failure three times, and at its step cap, and says why', async () => {
    model.script = () => 'Done.';
    useCheck('echo "1 failed in $$ms"; exit 1');
    const stuck = await start('Try');
    await expect
      .poll(() => run(stuck))
      .toMatchObject({ state: 'failed', steps: 3, reason: expect.stringContaining('same way 3 times') });

    const capped = await start('Try', { maxSteps: 1 });
    await expect
      .poll(() => run(capped))
      .toMatchObject({ state: 'failed', steps: 1, reason: expect.stringContaining('limit of 1 steps') });
  });

  it('says when it changed no file, whatever its check writes', async () => {
    execFileSync('git', ['init', '--quiet'], { cwd: scratch.cwd, env: stack.machine.env });
    useCheck('date +%N > coverage');
    const write = { name: 'Write', input: { file_path: join(scratch.cwd, 'edited'), content: 'yes' } };
    model.script = ({ prompt }) => (prompt.includes('Edit a file') ? { toolCalls: [write] } : 'Done.');
    for (const [objective, changedNothing, reason] of [
      ['Edit nothing', true, 'It changed no file. The check passed: `sh check.sh`.'],
      ['Edit a file', false, 'The check passed: `sh check.sh`.'],
    ]) {
      const id = await start(objective);
      await expect.poll(() => run(id)).toMatchObject({ state: 'done', changedNothing, reason });
    }
  });

  it('waits at an approval without using a step, and goes on when it is answered', async () => {
    useCheck('test -f approved');
    const toolCalls = [
      { name: 'Bash', input: { command: 'node -e "fs.writeFileSync(`approved`, ``)"'.replaceAll('`', "'") } },
    ];
    model.script = ({ prompt }) => (prompt.includes('Ask first') ? { toolCalls } : 'Done.');
    const id = await start('Ask first');
    await expect.poll(() => run(id)).toMatchObject({ state: 'waiting', paused: false, steps: 1 });
    const terminal = await api.terminal((await run(id)).sessionId);
    await expect.poll(terminal.screen).toContain('1. Yes');
    // The dialog ignores keys for a moment after it opens.
    await expect
      .poll(async () => ((await run(id)).state === 'waiting' ? terminal.type('\r') : 'answered'), { interval: 2000 })
      .toBe('answered');
    await expect.poll(() => run(id)).toMatchObject({ state: 'done', steps: 1 });
    await terminal.close();
  });

  it("is paused by a person's typing or message until they resume it, and can be stopped", async () => {
    useCheck('true');
    const turn = heldReply();
    model.script = ({ prompt }) => (prompt.includes('Slowly') ? turn.reply : 'Done.');
    const id = await start('Slowly');
    await expect.poll(() => asked('Slowly')).toHaveLength(1);
    const { sessionId } = await run(id);

    const terminal = await api.terminal(sessionId);
    terminal.type('\x05');
    await expect
      .poll(() => run(id))
      .toMatchObject({ state: 'waiting', paused: true, reason: expect.stringContaining('typed') });
    expect(await api.call('POST /v1/runs/{id}/resume', { id })).toMatchObject({ state: 'running', paused: false });

    await api.call('POST /v1/sessions/{id}/messages', { id: sessionId, body: { id: randomUUID(), text: 'Mine' } });
    turn.release('Finished.');
    await expect.poll(() => asked('Mine')).toHaveLength(1);
    await expect.poll(async () => (await api.call('GET /v1/sessions/{id}', { id: sessionId })).activity).toBe('idle');
    expect(await run(id)).toMatchObject({ state: 'waiting', paused: true });
    expect((await api.tool('stop_work', { runId: id })).text).toContain('is stopped');
    expect((await api.call('GET /v1/sessions/{id}', { id: sessionId })).state).toBe('live');
    await terminal.close();
  });

  it('picks or opens an agent where the primary is a shell', async () => {
    const repo = await stack.addRepo({ name: 'web' });
    const shell = await api.startSession(repo.id);
    const chat = await openChat(api, { repoId: repo.id });
    await chat.run('/read');
    const opened = await chat.run('/work Look around');
    expect(opened).toMatchObject({ ok: true, notices: [{ code: 'session_opened' }], siblings: [shell.id] });
    await api.tool('stop_work', { runId: opened.runId });
    const picked = await api.tool('start_work', { repo: 'web', objective: 'Look again' });
    expect(picked).toMatchObject({ ok: true, notices: [], sessionId: opened.sessionId });
  });

  it('stops at its time cap', async () => {
    useCheck('true');
    const id = await start('Quickly', { maxMinutes: 0.001 });
    await expect.poll(() => run(id)).toMatchObject({ state: 'failed', reason: expect.stringContaining('time limit') });
  });
});
