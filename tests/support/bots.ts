import type { Api } from './api.ts';
import { until } from './wait.ts';

/** Adds a stand-in's bot to the org, and returns its id once a node has connected it. */
export async function addBot(api: Api, app): Promise<string> {
  const { id } = await api.call('POST /v1/bots', { body: app.tokens });
  await until(
    'the bot to connect',
    async () => (await api.list('GET /v1/bots')).find((bot) => bot.id === id)?.connected,
  );
  return id;
}

/** A person in a chat app, who can also wait for the bot's messages. */
export function personIn(app, name: string) {
  const person = app.addPerson(name);
  const matches = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));
  const allWith = (wanted) => person.messages().filter(({ text }) => matches(text, wanted));
  const gets = (wanted) =>
    until(`a message with ${wanted}`, () => allWith(wanted).at(-1)).catch((error) => {
      throw new Error(
        `${error.message} The bot sent:\n${person
          .messages()
          .map(({ text }) => text)
          .join('\n--\n')}`,
      );
    });
  return { ...person, allWith, gets };
}

export async function linkPerson(api: Api, botId: string, app, name = 'Ada') {
  const person = personIn(app, name);
  const { code } = await api.call('POST /v1/bots/{id}/link', { id: botId, body: { timeZone: 'Europe/Paris' } });
  await person.say(code);
  await person.gets('Linked to');
  return person;
}
