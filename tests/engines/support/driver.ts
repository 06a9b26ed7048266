import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Api } from '../../support/api.ts';

export type Driver = ReturnType<typeof drive>;

/** One session, as a person would read and message it over HTTP. */
export function drive(api: Api, id: string) {
  const dataOf = async (type: string) =>
    (await api.events(id)).filter((event) => event.type === type).map((event) => event.data);
  const session = () => api.call('GET /v1/sessions/{id}', { id });

  /** Returns a function that reads the message's present state. */
  async function send(text: string, settings: object = {}) {
    const messageId = randomUUID();
    await api.call('POST /v1/sessions/{id}/messages', { id, body: { id: messageId, text, ...settings } });
    return () => api.call('GET /v1/sessions/{id}/messages/{messageId}', { id, messageId });
  }

  return {
    id,
    session,
    dataOf,
    send,
    /** Prompts and replies, in order. */
    said: async () =>
      (await api.events(id)).filter(({ type }) => type.endsWith('.message')).map(({ data }) => data.text),
    screen: async () => (await api.call('GET /v1/sessions/{id}/screen', { id })).text,
    turns: () => api.list('GET /v1/sessions/{id}/turns', { id }),
    todos: async () => (await api.call('GET /v1/sessions/{id}/todos', { id })).items,
    change: (body: object) => api.patch(`/v1/sessions/${id}`, body),
    stop: () => api.post(`/v1/sessions/${id}/stop`),
    reaches: (status: object) => expect.poll(session).toMatchObject(status),
    async deliver(text: string, settings: object = {}) {
      await expect.poll(await send(text, settings)).toMatchObject({ state: 'delivered' });
    },
    /** Presses keys in its terminal, and waits until they have had the effect that `done` checks for. */
    async press(keys: string, done: () => Promise<unknown>) {
      const terminal = await api.terminal(id);
      await expect.poll(terminal.screen).not.toBe('');
      terminal.type(keys);
      await done().finally(terminal.close);
    },
  };
}
