import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { story } from '../support/story.ts';
import { claudeScratch, describeWithBinary, openCli, REPLY_USAGE } from './support/index.ts';
import { suiteRig } from './support/rig.ts';
import { claudePrompt, jsonLines, scratchFile } from './support/transcripts.ts';

describeWithBinary('claude', 'a Claude Code conversation that Farhand did not start', () => {
  const conversationId = randomUUID();
  let scratch;
  let stack;
  let outside;
  let watch;

  const startRig = suiteRig({
    serverEnv: {},
    script: ({ prompt }) => `Answer to ${prompt.match(/question (one|two|three|forked)/)?.[0]}.`,
    scratch: claudeScratch,
    // The repo's own engine is the shell, so a conversation's engine has to come from the conversation.
    repos: [{ name: 'app' }],
  });
  beforeAll(async () => {
    ({ scratch, stack } = await startRig());
    outside = openCli(scratch, 'claude', ['--session-id', conversationId, 'question one']);
  });
  afterAll(() => outside?.kill());

  const listed = async () =>
    (await stack.api.list('GET /v1/repos/{id}/conversations', { id: stack.repo.id })).find(
      ({ id }) => id === conversationId,
    );
  const session = (id) => stack.api.call('GET /v1/sessions/{id}', { id });
  const said = async (id) =>
    (await stack.api.events(id)).filter(({ type }) => type.endsWith('.message')).map(({ data }) => data.text);
  const turns = (...names) => names.flatMap((name) => [`question ${name}`, `Answer to question ${name}.`]);
  const cli = async (...args) => JSON.parse((await stack.cli([...args, '--json'])).stdout);
  const fileOf = (id, cwd = scratch.cwd) =>
    join(scratch.configDir, 'projects', cwd.replace(/[^a-z0-9]/gi, '-'), `${id}.jsonl`);
  const transcript = () => readFileSync(fileOf(conversationId), 'utf8');
  const byHand = (command) =>
    execFileSync('bash', ['-c', `claude() { echo "$PWD $*"; }; ${command}`], { env: scratch.env, encoding: 'utf8' });

  story('is listed, watched, forked and continued', (step) => {
    step('is listed as running, and nothing of it is stored', async () => {
      await expect.poll(outside.screen).toContain('Answer to question one.');
      const resumeCommand = `cd ${scratch.cwd} && claude --resume ${conversationId} --fork-session`;
      await expect.poll(listed).toMatchObject({ engine: 'claude', running: true, resumeCommand });
      expect((await stack.cli(['conversations'])).stdout).toMatch(new RegExp(`${conversationId} +claude +running`));
      expect(await stack.sql`select from events`).toHaveLength(0);
    });

    step('is watched live and read-only, with its usage, through a restart of the runner', async () => {
      watch = await cli('watch', conversationId.slice(0, 8));
      expect(watch).toMatchObject({ watching: true, pid: null, primary: false, conversationId });
      await expect.poll(() => said(watch.id)).toEqual(turns('one'));

      await stack.killRunner();
      outside.paste('question two');
      await expect.poll(outside.screen).toContain('question two');
      outside.write('\r');
      await stack.startRunner();
      await expect.poll(() => said(watch.id)).toEqual(turns('one', 'two'));
      await expect.poll(async () => (await session(watch.id)).usage.output).toBe(2 * REPLY_USAGE.output);

      const sent = await stack.api.post(`/v1/sessions/${watch.id}/messages`, { id: randomUUID(), text: 'hello' });
      expect(sent.body.error.code).toBe('watch_only');
      await expect(stack.api.terminal(watch.id)).rejects.toThrow('409');
      expect((await cli('watch', conversationId)).id).toBe(watch.id);
      expect((await cli('runner', 'status')).sessions).toEqual([]);
    });

    step('is forked while it runs, with a warning, and the original is untouched', async () => {
      const fork = await stack.api.startSession(stack.repo.id, { conversationId, prompt: 'question forked' });
      expect(fork).toMatchObject({ engine: 'claude', continuity: 'forked' });
      expect(fork.conversationId).not.toBe(conversationId);
      await expect.poll(() => said(fork.id)).toEqual(turns('one', 'two', 'forked'));
      await expect.poll(async () => (await session(fork.id)).usage.output).toBe(REPLY_USAGE.output);
      const notices = (await stack.api.events(fork.id)).filter(({ type }) => type === 'notice');
      expect(notices).toMatchObject([
        { data: { code: 'conversation_forked', text: expect.stringContaining('same folder') } },
      ]);
      expect(transcript()).not.toContain('question forked');
      await stack.api.call('POST /v1/sessions/{id}/stop', { id: fork.id });
    });

    step('is continued under its own id once it has ended, which ends the watch', async () => {
      await outside.kill();
      await expect.poll(listed).toMatchObject({ running: false });
      expect(byHand((await listed()).resumeCommand)).toBe(`${scratch.cwd} --resume ${conversationId}\n`);

      const resumed = await cli('resume', conversationId);
      expect(resumed).toMatchObject({ continuity: 'resumed', conversationId });
      await stack.api.tool('send_to_cli', { session: resumed.id, text: 'question three' });
      await expect.poll(() => said(resumed.id)).toEqual(turns('one', 'two', 'three'));
      expect(transcript()).toContain('question three');
      expect((await session(watch.id)).state).toBe('ended');
      expect(await said(watch.id)).toEqual(turns('one', 'two'));

      process.kill((await session(resumed.id)).pid, 'SIGKILL');
      await expect.poll(() => session(resumed.id)).toMatchObject({ state: 'ended' });
      rmSync(join(scratch.configDir, 'sessions'), { recursive: true });
      expect(await listed()).toMatchObject({ running: false });
    });

    step('counts each reply once when it and its fork are watched afterwards', async () => {
      for (const { id } of await stack.api.list('GET /v1/repos/{id}/conversations', { id: stack.repo.id })) {
        const again = await cli('watch', id);
        await expect.poll(async () => (await session(again.id)).usage.output).toBe(3 * REPLY_USAGE.output);
        await stack.api.call('POST /v1/sessions/{id}/stop', { id: again.id });
      }
      expect((await stack.api.call('GET /v1/usage')).total.output).toBe(4 * REPLY_USAGE.output);
    });

    step('is forked if there is no telling, with 200 entries of history shown once and at no cost', async () => {
      const entries = transcript().trim().split('\n').map(JSON.parse);
      const [asked, answered] = ['user', 'assistant'].map((kind) => entries.find(({ type }) => type === kind));
      const [id, uuids] = [randomUUID(), Array.from({ length: 200 }, () => randomUUID())];
      const history = uuids.map((_, index) => `entry ${index}`);
      const grown = history.map((text, index) => ({
        ...(index % 2 ? answered : asked),
        sessionId: id,
        uuid: uuids[index],
        parentUuid: uuids[index - 1] ?? null,
        message:
          index % 2
            ? { ...answered.message, id: `msg_${index}`, content: [{ type: 'text', text }] }
            : { role: 'user', content: text },
      }));
      scratchFile(jsonLines(grown), fileOf(id));

      const fork = await stack.api.startSession(stack.repo.id, { conversationId: id, prompt: 'question forked' });
      expect(fork.continuity).toBe('forked');
      await expect.poll(() => said(fork.id)).toEqual([...history, ...turns('forked')]);
      await expect.poll(async () => (await session(fork.id)).usage).toMatchObject(REPLY_USAGE);
      await stack.api.call('POST /v1/sessions/{id}/stop', { id: fork.id });
    });

    step('belongs to its own folder, even where names collide or look like shell', async () => {
      const held = [];
      for (const [index, name] of ['a-b/c', 'a/b-c', 'my_app.v2', '日本', "it's $HOME"].entries()) {
        const [id, path] = [randomUUID(), join(scratch.home, name)];
        mkdirSync(path, { recursive: true });
        scratchFile(jsonLines([claudePrompt('u', name, { cwd: path, origin: { kind: 'human' } })]), fileOf(id, path));
        held.push({ id, path, repo: await stack.addRepo({ name: `odd${index}`, path }) });
      }
      for (const { id, path, repo } of held) {
        const found = await stack.api.list('GET /v1/repos/{id}/conversations', { id: repo.id });
        expect(found).toMatchObject([{ id, running: null }]);
        expect(byHand(found[0].resumeCommand)).toBe(`${path} --resume ${id} --fork-session\n`);
      }
      const crossed = { repoId: held[1].repo.id, engine: 'claude', conversationId: held[0].id };
      expect((await stack.api.post('/v1/sessions', crossed)).body.error.message).toContain('another folder');
    });
  });

  it('names the causes when there is no such conversation', async () => {
    const { status, body } = await stack.api.post('/v1/sessions', {
      repoId: stack.repo.id,
      conversationId: randomUUID(),
    });
    expect([status, body.error.message]).toEqual([404, expect.stringContaining('transcript was deleted')]);
  });
});
