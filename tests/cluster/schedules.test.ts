import { expect, it, onTestFinished } from 'vitest';
import { addSchedule } from '../support/schedules.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { twoNodes } from './support/pair.ts';
import { describeWithRedis } from './support/redis.ts';

describeWithRedis('schedules on two nodes', () => {
  const pair = twoNodes();

  it('fire once, though both nodes are told of the time, and though the node that was told is killed', async () => {
    const { a, b, site } = pair;
    const { runner, repo } = await addScriptedRunner(b.api);
    onTestFinished(() => runner.cut());
    runner.hasTurns = true;
    const add = (objective) => addSchedule(b.api, site.sql, { repoId: repo.id, worktree: false, objective });
    const objectives = ['One', 'Two', 'Three', 'Four'];
    const [last, ...all] = await Promise.all(['Last', ...objectives].map(add));
    const tell = ({ api }, { id }) => api.call('PATCH /v1/schedules/{id}', { id, body: {} });
    const dueIn = (ms, some) =>
      site.sql`update schedules set next_at = ${new Date(Date.now() + ms)} where id in ${site.sql(some.map(({ id }) => id))}`;

    await dueIn(500, all);
    await Promise.all([a, b, a, b].flatMap((node) => all.map((schedule) => tell(node, schedule))));
    await expect.poll(() => runner.heard.toSorted()).toEqual(objectives.toSorted());

    await dueIn(1000, [last]);
    await tell(a, last);
    await a.process.stop('SIGKILL');
    await expect.poll(() => runner.heard).toContain('Last');
    for (const schedule of [...all, last])
      expect(await schedule.firings()).toMatchObject([{ state: 'running', times: 1 }]);
    expect(await site.sql`select from schedules where next_at > now()`).toHaveLength(5);
    expect([runner.heard.length, runner.sessions.size, (await site.sql`select from runs`).length]).toEqual([5, 5, 5]);
  });
});
