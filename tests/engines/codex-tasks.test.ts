import { beforeAll, beforeEach, expect } from 'vitest';
import { story } from '../support/story.ts';
import { type Driver, drive } from './support/driver.ts';
import { codexScratch, describeWithBinary } from './support/index.ts';
import { suiteRig } from './support/rig.ts';
import { READY, task, taskDriver } from './support/tasks.ts';

describeWithBinary('codex', "Codex's tasks for the person", () => {
  let model;
  let stack;
  let codex: Driver;
  let tasks: ReturnType<typeof taskDriver>;
  const start = async (options = {}) => drive(stack.api, (await stack.api.startSession(stack.repo.id, options)).id);

  const startRig = suiteRig({ serverEnv: {}, scratch: codexScratch, repos: [{ name: 'app', engine: 'codex' }] });
  beforeAll(async () => {
    ({ model, stack } = await startRig());
    tasks = taskDriver(stack.api, model, (name) => ({ name, namespace: 'mcp__farhand_tasks' }));
    codex = await start();
  });
  beforeEach(({ onTestFailed }) => onTestFailed(async () => console.error(await codex.screen())));

  story('five tasks go through one conversation and its resumption', (step) => {
    step(
      'assigns with no approval, even to a stalled server, and hears answers through list_tasks, with Send now and when idle',
      async () => {
        const turn = await tasks.beginTurn(codex);
        for (const title of ['Listed', 'Hurried', 'Patient', 'Beside']) {
          expect(await turn.call(task(title, { kind: 'do' }))).toContain('Assigned');
        }
        process.kill(stack.server.child.pid, 'SIGSTOP');
        const stalled = await turn
          .call(task('Left open', { kind: 'do' }))
          .finally(() => process.kill(stack.server.child.pid, 'SIGCONT'));
        expect(stalled).toContain('kept on this machine');
        await expect.poll(() => tasks.titled('Left open')).toMatchObject({ number: 5 });

        await tasks.answer('Listed', { text: 'in the\n"list"' });
        expect(await turn.call(['list_tasks'])).toContain('in the');
        await tasks.delivery('Listed').toEqual({ state: 'delivered' });

        await tasks.answer('Patient', { done: true });
        await tasks.answer('Hurried', { text: 'at once' });
        await tasks.sendNow('Hurried');
        await expect.poll(codex.screen).toMatch(/↳.*Farhand/);
        await turn.call(['list_tasks']);
        expect(await turn.call(['withdraw_task', { number: 99 }])).toContain('no task #99');
        await tasks.delivery('Hurried').toEqual({ state: 'delivered' });
        await tasks.delivery('Patient').toEqual({ state: 'waiting' });
        turn.end();
        for (const text of ['marked it done', 'answered: at once', 'answered: in the'])
          await tasks.timesHeard(text).toBe(1);
      },
    );

    step('hears an answer that waited behind a draft in the turn of that prompt', async () => {
      await codex.reaches(READY);
      await codex.press('My own words', () => codex.reaches({ hold: 'draft' }));
      await tasks.answer('Beside', { text: 'alongside' });
      await codex.press('\r', () => tasks.delivery('Beside').toEqual({ state: 'delivered' }));
      await tasks.timesHeard('alongside').toBe(1);
    });

    step('tells the session that resumes the conversation its open tasks', async () => {
      await codex.reaches(READY);
      const { conversationId } = await codex.session();
      await codex.stop();
      codex = await start({ conversationId, engine: 'codex' });
      await codex.deliver('Where were we?');
      await tasks.timesHeard('Where were we?').toBe(1);
      expect(await tasks.titled('Left open')).toMatchObject({ sessionId: codex.id });
      const { tools } = model.requests.at(-1).body;
      expect(JSON.stringify(tools)).toContain('#5 \\"Left open\\" (do): open');
    });
  });
});
