import { readFileSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, expect } from 'vitest';
import { findRollout } from '../../apps/runner/src/engines/codex/home.ts';
import { story } from '../support/story.ts';
import { parentOf, until } from '../support/wait.ts';
import { drive } from './support/driver.ts';
import { codexScratch, describeWithBinary, openCli, REPLY_USAGE } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

describeWithBinary('codex', 'a Codex conversation that outlives its process', () => {
  let model;
  let scratch;
  let stack;
  let outside;
  let conversationId;
  let codex;

  const startRig = suiteRig({
    script: ({ prompt }) => `Answer ${prompt.match(/question (\w+)\s*$/)?.[1]}.`,
    scratch: codexScratch,
    repos: [{ name: 'app', engine: 'codex' }],
  });
  beforeAll(async () => {
    ({ model, scratch, stack } = await startRig());
    outside = openCli(scratch, 'codex', ['--no-daemon', 'question one']);
  });
  afterAll(() => outside?.kill());

  const listed = async () =>
    (await stack.api.list('GET /v1/repos/{id}/conversations', { id: stack.repo.id })).find(
      ({ id }) => id === (conversationId ?? id),
    );
  const turns = (...names) => names.flatMap((name) => [`question ${name}`, `Answer ${name}.`]);
  const start = async (settings) => drive(stack.api, (await stack.api.startSession(stack.repo.id, settings)).id);
  const rollout = () => findRollout(scratch.configDir, conversationId).file;

  story('is watched, forked, continued and lost', (step) => {
    step('is listed as running, and watched with its usage', async () => {
      await expect.poll(outside.screen).toContain('Answer one.');
      conversationId = (await until('the listing', listed)).id;
      const resumeCommand = `cd ${scratch.cwd} && codex fork ${conversationId}`;
      expect(await listed()).toMatchObject({ engine: 'codex', running: true, resumeCommand });

      const { body } = await stack.api.post(`/v1/repos/${stack.repo.id}/conversations/${conversationId}/watch`);
      const watch = drive(stack.api, body.id);
      await expect.poll(watch.said).toEqual(turns('one'));
      await watch.reaches({ pid: null, usage: REPLY_USAGE });
    });

    step('is forked while it runs, with its history once and none of its usage', async () => {
      const fork = await start({ conversationId, prompt: 'question forked' });
      await expect.poll(fork.said).toEqual(turns('one', 'forked'));
      await fork.reaches({ continuity: 'forked', activity: 'idle', usage: REPLY_USAGE });
      expect([null, conversationId]).not.toContain((await fork.session()).conversationId);
      expect(readFileSync(rollout(), 'utf8')).not.toContain('question forked');
      await fork.stop();
    });

    step('is continued under its own id once its process has been killed', async () => {
      await outside.kill();
      const resumeCommand = `cd ${scratch.cwd} && codex resume ${conversationId}`;
      await expect.poll(listed).toMatchObject({ running: false, resumeCommand });
      codex = await start({ conversationId, prompt: 'question two' });
      await expect.poll(codex.said).toEqual(turns('one', 'two'));
      await codex.reaches({ continuity: 'resumed', conversationId, activity: 'idle', usage: REPLY_USAGE });
      expect(await codex.dataOf('conversation.changed')).toEqual([]);
    });

    step('gives way to a brief once its transcript is deleted', async () => {
      process.kill(parentOf((await codex.session()).pid), 'SIGKILL');
      await codex.reaches({ endReason: 'lost' });
      rmSync(rollout());

      const { sessionId } = await stack.api.tool('send_to_cli', { repo: 'app', text: 'question four' });
      codex = drive(stack.api, sessionId);
      await expect.poll(codex.said).toEqual(turns('four'));
      await codex.reaches({ continuity: 'briefed' });
      expect(model.requests.at(-1).prompt).toContain('Answer two.');
    });
  });
});
