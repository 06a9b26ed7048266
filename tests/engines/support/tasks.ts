import { expect } from 'vitest';
import type { Api } from '../../support/api.ts';
import type { Driver } from './driver.ts';
import type { ModelServer } from './model-server.ts';

export const READY = { activity: 'idle', hold: null };

export function task(title, more = {}) {
  return ['assign_task', { title, why: 'Only you can.', kind: 'answer', ...more }];
}

/** An agent's tasks, from the model's side and from the person's. `spell` names a tool as that engine does. */
export function taskDriver(api: Api, model: ModelServer, spell: (name: string) => object) {
  let turns = 0;
  const asks = (query = '') => api.listAt(`/v1/asks${query}`);
  const titled = async (title) => (await asks()).find((ask) => ask.title === title);
  const lastBody = () => JSON.stringify(model.requests.at(-1)?.body);

  /** Starts a turn in which the model waits. `call` has it use one tool, and returns the result. */
  async function beginTurn(session: Driver) {
    const prompt = `Begin turn ${++turns}.`;
    const inbox = [];
    model.script = (request) =>
      inbox.length > 0 || request.prompt.includes(prompt)
        ? new Promise((reply) => inbox.push({ request, reply }))
        : 'Done.';
    // An engine may ask its model before it records the prompt, and until then no answer can be listed.
    await session.deliver(prompt);
    await expect.poll(() => inbox.length).toBe(1);
    return {
      async call([name, input = {}]) {
        const count = inbox.length;
        inbox.at(-1).reply({ toolCalls: [{ ...spell(name), input }] });
        await expect.poll(() => inbox.length).toBeGreaterThan(count);
        return inbox.at(-1).request.toolResults.join('\n');
      },
      end() {
        model.script = () => 'Done.';
        inbox.at(-1).reply('Done.');
      },
    };
  }

  return {
    asks,
    titled,
    lastBody,
    beginTurn,
    answer: async (title, body) => api.post(`/v1/asks/${(await titled(title)).id}/answer`, body),
    sendNow: async (title) => api.post(`/v1/asks/${(await titled(title)).id}/send-now`),
    delivery: (title) => expect.poll(async () => (await titled(title)).delivery),
    /** How often the model's latest request holds this text. */
    timesHeard: (text) => expect.poll(() => lastBody().split(text).length - 1),
  };
}
