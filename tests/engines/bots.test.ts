import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { addBot, linkPerson } from '../support/bots.ts';
import { startSlack } from '../support/slack.ts';
import { startTelegram } from '../support/telegram.ts';
import { claudeRig } from './support/claude-rig.ts';
import { describeWithBinary } from './support/index.ts';

describeWithBinary('claude', 'Claude Code from a chat app', () => {
  const apps = {};
  const serverEnv = {};
  beforeAll(async () => {
    [apps.slack, apps.telegram] = await Promise.all([startSlack(), startTelegram()]);
    Object.assign(serverEnv, apps.slack.env, apps.telegram.env);
  });
  afterAll(() => Promise.all([apps.slack?.close(), apps.telegram?.close()]));
  const rig = claudeRig({ serverEnv });

  it.each(['slack', 'telegram'])(
    'in %s, a message opens a session, a button allows its command, and the reply comes back',
    async (name) => {
      const { api } = rig.stack;
      const person = await linkPerson(api, await addBot(api, apps[name]), apps[name]);
      const call = { name: 'Bash', input: { command: `touch from-${name}` } };
      rig.model.script = ({ prompt, toolResults }) => {
        if (prompt.includes('Thank you')) return 'You are welcome.';
        return toolResults.length === 0 && prompt.includes('Make the file')
          ? { toolCalls: [call] }
          : 'The file is there.';
      };

      await person.say('/send Make the file');
      await person.gets(/Opened/);
      const card = await person.gets(`touch from-${name}`);
      const file = join(rig.scratch.cwd, `from-${name}`);
      expect(existsSync(file)).toBe(false);
      await person.press(card, 'Allow');
      const reply = await person.gets('The file is there.');
      expect(existsSync(file)).toBe(true);
      expect(await person.gets('Allowed by')).toMatchObject({ id: card.id, buttons: [] });

      await person.say('Thank you', { replyTo: reply });
      await person.gets('You are welcome.');
      await person.say('/end');
      await expect.poll(() => api.list('GET /v1/sessions', { query: { state: 'live' } })).toEqual([]);
    },
  );
});
