import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, expect } from 'vitest';
import { engineOfSession } from '../../apps/runner/src/engines/lookup.ts';
import { sessionFiles } from '../../apps/runner/src/state/layout.ts';
import { deriveEvents } from '../../apps/runner/src/timeline/derive.ts';
import { Progress } from '../../apps/runner/src/timeline/progress.ts';
import { story } from '../support/story.ts';
import { DEFAULT_ENGINES, STARTUP, said } from './support/default-engines.ts';
import { drive } from './support/driver.ts';
import { inboxOf } from './support/inbox.ts';
import { describeWithBinary, heldReply } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

/** What a daemon that had never run would make of a session's files. */
async function deriveAll(home: string, id: string) {
  const files = sessionFiles(home, id);
  const record = JSON.parse(readFileSync(files.record, 'utf8'));
  const events = [];
  for (let step = { progress: Progress.parse({}), more: true, events: [] }; step.more; events.push(...step.events))
    step = await deriveEvents({ files, record, engine: engineOfSession(record) }, step.progress, Date.now());
  return events;
}

for (const [engine, facts] of Object.entries(DEFAULT_ENGINES)) {
  describeWithBinary(engine, `The turns of ${engine}`, () => {
    let model;
    let stack;
    let session;
    const startRig = suiteRig({
      script: said,
      scratch: facts.scratch,
      repos: [{ name: 'app', engine }],
      serverEnv: {},
    });
    beforeAll(async () => {
      ({ model, stack } = await startRig());
    });
    beforeEach(({ onTestFailed }) => onTestFailed(async () => console.error(await session.screen())));

    const lastTurnIs = (turn) =>
      expect.poll(async () => (await session.turns()).at(-1), { timeout: 60_000 }).toMatchObject(turn);
    const asked = (word) => model.requests.filter((request) => said(request) === word);
    /** The model gives these replies, and then says what it is told to. */
    function replies(...first) {
      model.script = (request) => first.shift() ?? said(request);
    }

    story(
      'one session has turns of every outcome',
      (step) => {
        step('completes one, and reports its model, mode, context and quota', async () => {
          const resetsAt = new Date((Math.ceil(Date.now() / 1000) + 3600) * 1000);
          const headers = facts.quotaHeaders?.(resetsAt);
          const quota = headers ? [{ name: '5 hours', usedPercent: 25, resetsAt: resetsAt.toISOString() }] : [];
          replies({ text: 'one', headers });
          session = drive(stack.api, (await stack.api.startSession(stack.repo.id, { prompt: 'Say one' })).id);
          await lastTurnIs({ outcome: 'completed', prompt: 'Say one', reply: 'one', messageId: expect.any(String) });
          const context = { used: expect.toBeOneOf([130, 150]), size: expect.any(Number) };
          await session.reaches({ model: facts.model, mode: facts.mode, context, quota, unread: true });
        });

        step('completes one whose error it retries by itself', async () => {
          replies({ status: 500, message: 'Briefly down', headers: { 'x-should-retry': 'true' } });
          await session.deliver('Say two');
          await lastTurnIs({ outcome: 'completed', reply: 'two' });
          expect(asked('two')).toHaveLength(2);
        });

        step('interrupts one', async () => {
          replies(heldReply().reply);
          await session.deliver('Say three');
          await expect.poll(() => asked('three')).toHaveLength(1);
          await stack.api.call('POST /v1/sessions/{id}/interrupt', { id: session.id });
          await lastTurnIs({ outcome: 'interrupted', prompt: 'Say three', reply: null });
          expect((await session.dataOf('turn.ended')).at(-1).takenBack).toBe(facts.takesBack);
        });

        step('fails one while neither the daemon nor the server runs, and retries it', async () => {
          const held = heldReply();
          model.script = () => held.reply;
          await session.deliver('Say four');
          await expect.poll(() => asked('four')).toHaveLength(1);
          await Promise.all([stack.machine.killRunner(), stack.killServer()]);
          held.release({ status: 400, message: 'Refused by the script' });
          await stack.startServer();
          await stack.machine.startRunner();
          const error = { kind: 'other', text: expect.stringContaining('Refused by the script') };
          await lastTurnIs({ outcome: 'failed', prompt: 'Say four', error });
          const inbox = inboxOf(stack.api, session.id);
          const [ask] = await inbox.raised('error');
          expect(ask.detail).toMatchObject({ error });
          replies();
          await inbox.answer(ask, { retry: true });
          await lastTurnIs({ outcome: 'completed', reply: 'four' });
        });

        step('continues at the reset of a usage limit, across a restart of the server', async () => {
          const inbox = inboxOf(stack.api, session.id);
          let resetsAt: Date;
          model.script = (request) => {
            resetsAt ??= new Date((Math.ceil(Date.now() / 1000) + 10) * 1000);
            return Date.now() < resetsAt.getTime() ? facts.usageLimit(resetsAt) : said(request);
          };
          await session.deliver('Say five');
          await lastTurnIs({ outcome: 'failed', prompt: 'Say five', error: { kind: 'usage_limit' } });
          const [ask] = await inbox.raised('error');
          expect(Math.abs(Date.parse(ask.detail.error.retryAt) - resetsAt.getTime())).toBeLessThan(5000);
          expect(await session.screen()).not.toMatch(/continuing automatically/i);
          expect((await inbox.answer(ask, { retry: 'at_reset' })).status).toBe(200);
          expect(await session.session()).toMatchObject({ continuesAt: ask.detail.error.retryAt, unread: false });
          await stack.restartServer();
          await lastTurnIs({ outcome: 'completed', reply: 'five' });
        });

        step('says that it must be signed in again', async () => {
          model.script = () => ({ status: 401, message: 'No such key', error: { type: 'authentication_error' } });
          await session.deliver('Say six');
          await lastTurnIs({ outcome: 'failed', prompt: 'Say six', error: { kind: 'auth' } });
        });

        step('has each turn once, and the same ones when all is read again from the top', async () => {
          const outcomes = 'completed completed interrupted failed completed failed completed failed';
          expect((await session.turns()).map(({ outcome }) => outcome).join(' ')).toBe(outcomes);
          const ofTurns = (events) =>
            events
              .filter(({ type }) => /^turn\.(started|ended)/.test(type))
              .map(({ type, at, data }) => ({ type, at, data }));
          expect(ofTurns(await deriveAll(stack.machine.home, session.id))).toEqual(
            ofTurns(await stack.api.events(session.id)),
          );
        });
      },
      3 * STARTUP.timeout,
    );
  });
}
