import { afterAll, expect, onTestFinished, test } from 'vitest';
import { reply } from '../bench/server/conversation.ts';
import { populate } from '../bench/server/population.ts';
import { connectRunner } from '../bench/server/simulated-runner.ts';
import { startStack } from '../support/stack.ts';

const stack = await startStack();
afterAll(() => stack.close());
const { runners } = await populate(stack, 4);

test('runners that arrive faster than the database answers are told when to return, and the rest get in', async () => {
  let turn = 0;
  // They take turns, since each has a limit of its own.
  function ask() {
    const { runnerId, secret } = runners[turn++ % runners.length];
    return fetch(`${stack.url}/v1/link/token`, { method: 'POST', body: JSON.stringify({ runnerId, secret }) });
  }
  const crowd = [];
  const late = [];
  await stack.sql.begin(async (sql) => {
    await sql`lock table identity.runner_secrets`;
    crowd.push(...Array.from({ length: 210 }, ask));
    await expect
      .poll(() => {
        crowd.push(ask().then((answer) => late.push(answer) && answer));
        return late.some(({ status, headers }) => status === 429 && headers.get('retry-after') === '1');
      })
      .toBe(true);
  });
  const statuses = (await Promise.all(crowd)).map(({ status }) => status);
  expect(new Set(statuses)).toEqual(new Set([200, 429]));
  expect((await ask()).status).toBe(200);
});

test('a runner that returns with nothing new rewrites neither its repos nor its session', async () => {
  const { runnerId, sessionId } = runners[1];
  const versions = () => stack.sql`select xmin::text from repos where runner_id = ${runnerId}
    union all select xmin::text from sessions where id = ${sessionId} order by 1`;
  (await connectRunner(stack.url, runners[1])).cut();
  const before = await versions();
  expect(before.length).toBeGreaterThan(3);
  (await connectRunner(stack.url, runners[1])).cut();
  expect(await versions()).toEqual(before);
});

test('a server that stops gives each runner its own time to return, the watched first and then the busy', async () => {
  const links = [];
  for (const runner of runners) links.push(await connectRunner(stack.url, runner));
  const shell = await stack.api.startSession(stack.repo.id);
  const terminal = await stack.api.terminal(shell.id);
  await expect.poll(terminal.screen).not.toBe('');
  await links[2].append([reply()]);

  await stack.stopServer();
  onTestFinished(() => stack.startServer());
  const closes = await Promise.all(links.map(({ closed }) => closed));
  expect(closes.map(([code]) => code)).toEqual([1012, 1012, 1012, 1012]);
  const waits = closes.map(([, reason]) => JSON.parse(reason).retryAfterMs);
  expect(waits[2]).toBe(4);
  expect(waits.toSorted((a, b) => a - b)).toEqual([4, 8, 12, 16]);
});
