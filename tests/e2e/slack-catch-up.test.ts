import { expect, onTestFinished, test } from 'vitest';
import { startSlack } from '../support/slack.ts';
import { startStack } from '../support/stack.ts';
import { until } from '../support/wait.ts';

test('what Slack gave up on while the server was away is done if it is new, and told if it is old', async () => {
  const slack = await startSlack();
  onTestFinished(() => slack.close());
  const stack = await startStack({ repos: [], serverEnv: slack.env });
  onTestFinished(() => stack.close());
  const { id } = await stack.api.call('POST /v1/bots', { body: slack.tokens });
  const ada = slack.addPerson('Ada');
  await ada.say((await stack.api.call('POST /v1/bots/{id}/link', { id, body: {} })).code);
  const welcome = await until('the link', () => ada.messages()[0]);
  await stack.sql`update bot_accounts set created_at = now() - interval '1 day'`;

  await stack.stopServer();
  const hoursAgo = (hours) => (Date.now() / 1000 - hours * 3600).toFixed(6);
  (await ada.say('before the link')).payload.event.ts = hoursAgo(30);
  (await ada.say('deploy it')).payload.event.ts = hoursAgo(3);
  (await ada.say('and then this', { replyTo: welcome })).payload.event.ts = hoursAgo(2);
  await ada.say(' /help');
  slack.wire.giveUp();
  await stack.startServer();

  const texts = () => ada.messages().map(({ text }) => text);
  const expected = [
    welcome.text,
    expect.stringContaining('away when you wrote "deploy it"'),
    expect.stringContaining('away when you wrote "and then this"'),
    expect.stringContaining('/farhand send'),
  ];
  await expect.poll(texts).toEqual(expected);

  // The next connection reads the same history, and finds only one thing new.
  await stack.stopServer();
  (await ada.say('the last')).payload.event.ts = hoursAgo(1);
  slack.wire.giveUp();
  await stack.startServer();
  await expect.poll(texts).toEqual([...expected, expect.stringContaining('"the last"')]);
});
