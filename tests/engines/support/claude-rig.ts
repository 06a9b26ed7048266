import { randomUUID } from 'node:crypto';
import { beforeAll, expect } from 'vitest';
import type { Stack } from '../../support/stack.ts';
import type { ModelServer } from './model-server.ts';
import { suiteRig } from './rig.ts';
import { claudeScratch, type Scratch } from './scratch.ts';

/** One session, as its user sees it through the API. */
export function driven({ api }: Stack, id: string) {
  const path = `/v1/sessions/${id}`;
  const dataOf = async (type) => (await api.events(id)).filter((event) => event.type === type).map(({ data }) => data);
  const view = () => api.call('GET /v1/sessions/{id}', { id });
  const message = (messageId) => api.call('GET /v1/sessions/{id}/messages/{messageId}', { id, messageId });
  const texts = async (type) => (await dataOf(type)).map(({ text }) => text);
  const send = async (text) =>
    (await api.call('POST /v1/sessions/{id}/messages', { id, body: { id: randomUUID(), text } })).id;
  const ready = () => expect.poll(view).toMatchObject({ activity: 'idle', hold: null });
  async function deliver(text) {
    const messageId = await send(text);
    await expect.poll(() => message(messageId)).toMatchObject({ state: 'delivered' });
    return messageId;
  }
  /** Waits for the reply that `echo` gives. */
  async function converse(word) {
    await deliver(`Say ${word}`);
    await expect.poll(() => texts('assistant.message')).toContain(word);
    await ready();
  }
  const screen = async () => (await api.call('GET /v1/sessions/{id}/screen', { id })).text;
  return { id, path, dataOf, view, message, texts, send, ready, deliver, converse, screen };
}

export const echo = ({ prompt }) => [...prompt.matchAll(/Say (\S+)$/gm)].at(-1)?.[1] ?? 'Done.';

/** A stack with the real Claude Code for the enclosing suite. `settings` are the user's own. */
export function claudeRig({ settings = {}, serverEnv } = {}) {
  const rig = {
    model: undefined as unknown as ModelServer,
    scratch: undefined as unknown as Scratch,
    stack: undefined as unknown as Stack,
    asked: (text) => rig.model.requests.filter(({ prompt }) => prompt.includes(text)),
    start: async (options = {}) => driven(rig.stack, (await rig.stack.api.startSession(rig.stack.repo.id, options)).id),
  };
  const startRig = suiteRig({
    script: echo,
    scratch: (model) => claudeScratch({ ...model, settings }),
    repos: [{ name: 'work', engine: 'claude' }],
    serverEnv,
  });
  beforeAll(async () => {
    Object.assign(rig, await startRig());
  });
  return rig;
}
