import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { claudeScratch, describeWithBinary, heldReply, startModelServer } from '../engines/support/index.ts';
import { isRunning, until } from '../support/wait.ts';
import { Site } from './support/site.ts';
import { expectExactTimeline } from './support/verdict.ts';

describeWithBinary('claude', 'Claude Code, while its runner breaks', () => {
  it('misses nothing across a killed daemon and an upgrade', { timeout: 180_000 }, async () => {
    const model = await startModelServer();
    const scratch = claudeScratch({ modelUrl: model.url });
    onTestFinished(() => model.close().then(scratch.remove));

    await (await Site.start()).use(async (site) => {
      const repo = { path: scratch.cwd, engine: 'claude' };
      const laptop = await site.addLaptop({ env: scratch.env, repo, ownInstall: true });
      const traffic = await laptop.open();
      const dataOf = (type) => traffic.followed.filter((event) => event.type === type).map(({ data }) => data);
      const asked = (text) => model.requests.filter(({ prompt }) => prompt.includes(text)).length;

      /** The turn ends while there is no daemon, and the next message is already waiting. */
      async function turnWithoutDaemon(stop) {
        const { reply, release } = heldReply();
        model.script = () => reply;
        const first = await traffic.send();
        await until('the turn to start', () => asked(first.text));
        const second = await traffic.send();
        await stop();
        model.script = () => `After ${second.text}.`;
        release(`After ${first.text}.`);
        await until('the reply to be written', () => transcriptHas(`After ${first.text}.`));
        await laptop.startRunner();
        await until('both replies', () => dataOf('assistant.message').length >= traffic.sent.length);
      }
      const transcriptHas = (text) =>
        spawnSync('grep', ['-rqF', text, join(scratch.configDir, 'projects')]).status === 0;

      await turnWithoutDaemon(() => laptop.killRunner());
      await turnWithoutDaemon(() => {
        laptop.upgrade();
        return laptop.stopRunner();
      });
      const texts = traffic.sent.map(({ text }) => text);
      expect(dataOf('user.message').map(({ text }) => text)).toEqual(texts);
      expect(dataOf('assistant.message').map(({ text }) => text)).toEqual(texts.map((text) => `After ${text}.`));
      expect(texts.map(asked)).toEqual([1, 1, 1, 1]);
      expect([...traffic.states.values()]).toEqual(texts.map(() => 'delivered'));

      // Only a hook can report this, and it runs from the build that was replaced.
      await site.api.post(`${traffic.path}/messages`, { id: randomUUID(), text: '/clear' });
      await until('the hook to report a new conversation', () => dataOf('conversation.changed').length === 1);
      expect(readdirSync(join(laptop.home, 'runner/runtime'))).toHaveLength(2);
      expect((await site.api.get(traffic.path)).body).toMatchObject({ state: 'live', pid: traffic.pid });
      expect(isRunning(traffic.pid)).toBe(true);
      await expectExactTimeline(traffic);
    });
  });
});
