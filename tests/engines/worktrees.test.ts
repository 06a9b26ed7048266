import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { defaultHomeEnv, expectFailure } from '../support/cli.ts';
import { driven, echo } from './support/claude-rig.ts';
import { describeWithBinary } from './support/index.ts';
import { suiteRig } from './support/rig.ts';
import { claudeScratch, codexScratch } from './support/scratch.ts';

function commit(cwd, env) {
  const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim();
  git('-c', 'init.defaultBranch=main', 'init', '--quiet');
  git('-c', 'user.name=T', '-c', 'user.email=t@example.com', 'commit', '--allow-empty', '--message=Work');
  return git('rev-parse', 'HEAD');
}

/** Worktrees then go where most people's do, far from both the repo and Farhand's state. */
const withDefaultHome = (makeScratch) => (settings) => {
  const scratch = makeScratch(settings);
  return { ...scratch, env: { ...scratch.env, ...defaultHomeEnv(scratch.env.HOME) } };
};

describeWithBinary('claude', 'Claude Code in a worktree of a repo that it trusts', () => {
  const startRig = suiteRig({
    script(request) {
      const file_path = request.prompt.match(/Read (.+\.txt)$/m)?.[1];
      const command = request.toolResults.length === 0 && request.prompt.match(/Run (cp .+)$/m)?.[1];
      if (command) return { toolCalls: [{ name: 'Bash', input: { command } }] };
      return file_path ? { toolCalls: [{ name: 'Read', input: { file_path } }] } : echo(request);
    },
    scratch: withDefaultHome(claudeScratch),
    repos: [
      {
        name: 'work',
        engine: 'claude',
        setup: 'touch ready',
        check: 'test -e ready',
        models: 'my-model',
        modes: 'AcceptEdits',
      },
    ],
  });
  let rig;
  let base;
  beforeAll(async () => {
    rig = await startRig();
    base = commit(rig.scratch.cwd, rig.scratch.env);
  });
  const fileOf = ({ id }, name) => join(rig.stack.machine.home, 'runner/sessions', id, name);

  it('starts with no dialog, and keeps its conversation, model, mode and base when resumed or forked', async () => {
    const { api, repo } = rig.stack;
    const { id, cwd, conversationId } = await api.startSession(repo.id, {
      worktree: true,
      prompt: 'Say first',
      model: 'my-model',
      mode: 'acceptedits',
    });
    expect(cwd).toContain(`${rig.scratch.env.HOME}/farhand-worktrees/`);
    const first = driven(rig.stack, id);
    await expect.poll(first.view).toMatchObject({ lastLine: 'first', activity: 'idle' });
    await api.post(`${first.path}/stop`);
    commit(cwd, rig.scratch.env);

    const resumed = driven(rig.stack, (await api.post(`${first.path}/resume`)).body.id);
    await resumed.converse('second');
    expect(await resumed.view()).toMatchObject({ cwd, conversationId, continuity: 'resumed', mode: 'acceptEdits' });
    expect(await resumed.screen()).toContain('accept edits on');
    expect(rig.model.requests.at(-1).body.model).toBe('my-model');
    expect(JSON.parse(readFileSync(fileOf(resumed, 'record.json'), 'utf8')).base).toBe(base);

    const fork = await api.post(`${resumed.path}/fork`);
    expect(fork.body).toMatchObject({ cwd, continuity: 'forked', title: 'Say first (fork)', model: 'my-model' });
    await Promise.all([fork.body, resumed].map((session) => api.post(`/v1/sessions/${session.id}/stop`)));
  });

  it('has its turn undone by a bare `farhand undo` there, which warns first, and passes over a shell', async () => {
    const { api, repo, machine } = rig.stack;
    const { id, cwd } = await api.startSession(repo.id, { worktree: 'undo/me', mode: 'acceptEdits' });
    const sh = (script) => execFileSync('sh', ['-ec', script], { cwd, env: rig.scratch.env, encoding: 'utf8' });
    const undo = (...flags) => machine.cli(['undo', ...flags], { cwd: join(cwd, 'below') });
    await expect.poll(driven(rig.stack, id).view).toMatchObject({ activity: 'idle' });
    sh('mkdir below; echo one > a; echo two > b');
    await driven(rig.stack, id).deliver('Run cp a b');
    await expect
      .poll(() => api.list('GET /v1/sessions/{id}/turns', { id }))
      .toMatchObject([{ changes: { totals: { files: 1 } } }]);
    const shell = await api.startSession(repo.id, { beside: id, engine: 'shell' });
    await api.post(`/v1/sessions/${id}/stop`);
    sh('echo mine > b; git add b');

    const refused = await undo();
    expect(refused.stdout.split('\n')).toEqual([
      'Undoing turn 1 ("Run cp a b") will:',
      '  put back    b  (changed since, and that goes too)',
      expect.stringMatching(/^Warning: What is staged of b stays staged/),
      '',
    ]);
    expectFailure(refused, /Nothing was changed. b changed since. Add --yes/);
    expect(sh('cat b')).toBe('mine\n');
    const [, ...reversal] = (await undo('--yes')).stdout.match(/To reverse it: farhand undo (\w+) (--reverse) (\S+)/);
    expect(sh('cat b')).toBe('two\n');
    expect((await undo()).stdout).toBe('Turn 1 ("Run cp a b") is undone already. Choose another with --turn.\n');

    sh('rm b; mkdir b; touch b/kept');
    expectFailure(await undo(...reversal), /Nothing was changed. b\/kept is in the way/);
    await api.post(`/v1/sessions/${shell.id}/stop`);
  });

  it('counts a turn as undone until its files are written again, and tells each session that this concerns', async () => {
    const { api, repo } = rig.stack;
    const { id, cwd } = await api.startSession(repo.id, { worktree: 'undo/marks', mode: 'acceptEdits' });
    const startShell = () => api.startSession(repo.id, { beside: id, engine: 'shell' });
    const [shell, other] = [await startShell(), await startShell()];
    const turns = () => api.list('GET /v1/sessions/{id}/turns', { id });
    const undone = async () => (await turns()).map((turn) => turn.undone);
    const restore = (from, target) =>
      api.call('POST /v1/sessions/{id}/restore', { id: from.id, body: { ...target, id: randomUUID() } });
    const told = async (session) =>
      (await api.events(session.id)).flatMap(({ type, data }) =>
        type === 'files.restored' ? `${data.target}${data.elsewhere ? ' elsewhere' : ''}` : [],
      );
    async function copyTo(name) {
      const count = (await turns()).length;
      await driven(rig.stack, id).deliver(`Run cp a ${name}`);
      await expect.poll(async () => (await turns())[count]?.changes?.files).toMatchObject([{ path: name }]);
      await expect.poll(driven(rig.stack, id).view).toMatchObject({ activity: 'idle' });
      return (await turns())[count].id;
    }
    await expect.poll(driven(rig.stack, id).view).toMatchObject({ activity: 'idle' });
    writeFileSync(join(cwd, 'a'), 'one');
    const turn = await copyTo('b');
    execFileSync('git', ['add', 'b'], { cwd, env: rig.scratch.env });
    commit(cwd, rig.scratch.env);

    await restore(shell, { turn });
    expect(await undone()).toEqual([true]);
    const { undo } = await restore(shell, { scope: 'uncommitted', paths: ['b'] });
    expect([await undone(), await told(other)]).toEqual([[false], []]);
    await restore(other, { checkpoint: undo });
    expect(await Promise.all([{ id }, shell, other].map(told))).toEqual([
      ['turn elsewhere', 'scope elsewhere', 'checkpoint elsewhere'],
      ['turn', 'scope', 'checkpoint elsewhere'],
      ['checkpoint'],
    ]);
    await copyTo('c');
    expect(await undone()).toEqual([true, false]);
    await copyTo('b');
    expect(await undone()).toEqual([false, false, false]);
    await Promise.all([{ id }, shell, other].map((session) => api.post(`/v1/sessions/${session.id}/stop`)));
  });

  it("passes a run's check in the worktree, and reads an attachment without asking", async () => {
    const { api } = rig.stack;
    const { runId, sessionId } = await api.tool('start_work', { objective: 'Say done', worktree: 'run/one' });
    await expect
      .poll(() => api.call('GET /v1/runs/{id}', { id: runId }))
      .toMatchObject({ state: 'done', verified: true });

    const session = driven(rig.stack, sessionId);
    expect(statSync(fileOf(session, 'attachments')).mode & 0o777).toBe(0o700);
    writeFileSync(fileOf(session, 'attachments/note.txt'), 'pasted words');
    await session.deliver(`Read ${fileOf(session, 'attachments/note.txt')}`);
    await expect
      .poll(() => session.dataOf('tool.result'))
      .toMatchObject([{ output: expect.stringContaining('pasted words') }]);
  });
});

describeWithBinary('codex', 'Codex in a worktree of a repo that it trusts', () => {
  const startRig = suiteRig({
    script: echo,
    scratch: withDefaultHome(codexScratch),
    repos: [{ name: 'work', engine: 'codex', setup: 'echo set up', models: 'my-model' }],
  });

  it('starts with no dialog, on the chosen model', async () => {
    const { stack, scratch, model } = await startRig();
    commit(scratch.cwd, scratch.env);
    const { id, cwd } = await stack.api.startSession(stack.repo.id, {
      worktree: true,
      prompt: 'Say first',
      model: 'my-model',
    });
    expect(cwd).toContain(`${scratch.env.HOME}/farhand-worktrees/`);
    const session = driven(stack, id);
    await expect.poll(session.view).toMatchObject({ lastLine: 'first' });
    expect(model.requests.find(({ prompt }) => prompt.includes('Say first')).body.model).toBe('my-model');
  });
});
