import { afterAll, expect, onTestFinished } from 'vitest';
import { startSlack } from '../support/slack.ts';
import { story } from '../support/story.ts';
import { startTelegram } from '../support/telegram.ts';
import { until } from '../support/wait.ts';
import { twoNodes } from './support/pair.ts';
import { describeWithRedis } from './support/redis.ts';

describeWithRedis('two nodes with a Slack bot and a Telegram bot', () => {
  let apps = [];
  const pair = twoNodes(async () => {
    apps = await Promise.all([startSlack(), startTelegram()]);
    return { ...apps[0].env, ...apps[1].env };
  });
  afterAll(() => Promise.all(apps.map((app) => app.close())));

  const inEach = (work) => Promise.all(apps.map(work));
  const listed = async (node) => (await node.api.call('GET /v1/bots')).items;
  const holders = async () => (await pair.site.sql`select held_by from bots order by app`).map((row) => row.held_by);
  const connections = () => apps.map((app) => app.connections());
  async function untilConnected(node) {
    await expect.poll(() => listed(node)).toMatchObject(Array(2).fill({ connected: true, problem: null }));
    await expect.poll(connections).toEqual([1, 1]);
  }
  const isSettled = async () => {
    const [{ busy }] = await pair.site.sql`select exists (select from bot_updates where sealed is not null) as busy`;
    return !busy;
  };

  story('keep one connection to each through a kill, a stop and new tokens', (step) => {
    let members;
    let first;
    let mostConnections = 0;
    const helpsOf = (member) => member.messages().filter(({ text }) => text.includes('List these commands')).length;

    step('one node connects, and members link', async () => {
      const watch = setInterval(() => {
        mostConnections = Math.max(mostConnections, ...connections());
      }, 10);
      onTestFinished(() => clearInterval(watch));
      // Frozen, so that it is `a` that gets both.
      pair.b.process.child.kill('SIGSTOP');
      const bots = await inEach((app) => pair.a.api.call('POST /v1/bots', { body: app.tokens }));
      await untilConnected(pair.a);
      pair.b.process.child.kill('SIGCONT');
      first = await holders();
      members = await inEach(async (app, index) => {
        const member = app.addPerson('Ada');
        const { code, url } = await pair.b.api.call('POST /v1/bots/{id}/link', { id: bots[index].id, body: {} });
        const start = new URL(url).searchParams.get('start');
        await member.say(start ? `/start ${start}` : code);
        await expect.poll(member.messages).toMatchObject([{ text: expect.stringContaining('Linked to') }]);
        return member;
      });
    });

    step('an emptied Redis and lost connections to Postgres change nothing', async () => {
      await pair.redis.empty();
      await pair.site.sql`select pg_terminate_backend(pid) from pg_stat_activity
        where datname = current_database() and application_name like 'farhand_%'`;
      const [{ now }] = await pair.site.sql`select now()`;
      await until('a renewal of both', async () => {
        const renewed = await pair.site.sql`select from bots where held_until > ${now}::timestamptz + interval '12 s'`;
        return renewed.length === 2;
      });
      expect([await holders(), connections()]).toEqual([first, [1, 1]]);
    });

    step('the other takes over from a killed node, and what was sent meanwhile acts once', async () => {
      await pair.a.process.stop('SIGKILL');
      await expect.poll(connections).toEqual([0, 0]);
      const strangers = apps.map((app) => app.addPerson('Eve'));
      for (const stranger of strangers) await stranger.repeat(await stranger.say('hello'));
      for (const member of members) await member.repeat(await member.say('/help'));
      await until('other holders', async () => (await holders()).every((holder) => !first.includes(holder)));
      await untilConnected(pair.b);
      // Each person's messages are handled and answered in order, so a second answer would come before this one.
      for (const member of members) await member.say('/repos');
      await expect
        .poll(() => members.map((member) => member.messages().at(-1).text.includes('No runner is paired')))
        .toEqual([true, true]);
      await until('every update to be handled', isSettled);
      expect(members.map(helpsOf)).toEqual([1, 1]);
      for (const stranger of strangers)
        expect(stranger.messages()).toMatchObject([{ text: expect.stringContaining('Link') }]);
      // For each app: the code, the stranger's message and two commands.
      expect(await pair.site.sql`select from bot_updates`).toHaveLength(8);
    });

    step('a node that stops hands them over without waiting for its lease', async () => {
      await pair.a.start();
      const before = await holders();
      await pair.b.process.stop();
      expect((await holders()).filter((holder) => before.includes(holder))).toEqual([]);
      await untilConnected(pair.a);
    });

    step('a revoked token is shown, and new tokens bring the bot back', async () => {
      for (const app of apps) app.revoke();
      const revoked = { connected: false, problem: { kind: 'revoked' } };
      await expect.poll(() => listed(pair.a)).toMatchObject([revoked, revoked]);
      await expect.poll(connections).toEqual([0, 0]);
      await inEach((app) => pair.a.api.call('POST /v1/bots', { body: app.newTokens() }));
      await untilConnected(pair.a);
      for (const member of members) await member.say('/help');
      await expect.poll(() => members.map(helpsOf)).toEqual([2, 2]);
    });

    step('a removed bot is let go, and there never were two connections', async () => {
      for (const { id } of await listed(pair.a)) await pair.a.api.call('DELETE /v1/bots/{id}', { id });
      await expect.poll(connections).toEqual([0, 0]);
      expect([mostConnections, apps[1].seen.interruptedPolls]).toEqual([1, 0]);
      const logs = [pair.a, pair.b].map(({ process }) => process.stdout + process.stderr).join();
      for (const { tokens } of apps) expect(logs).not.toContain(tokens.botToken);
    });
  });
});
