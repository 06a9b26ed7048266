import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import type { Api } from './api.ts';

const EVENTS = ['turn.ended', 'ask.opened', 'run.ended', 'session.ended', 'runner.offline'];

/** Receives webhooks on loopback, and verifies each request as a user's program would. */
export async function startReceiver() {
  const hooks = new Map();
  const server = createServer(async (request, response) => {
    const hook = hooks.get(request.url);
    const payload = new Webhook(hook.secret).verify(await text(request), request.headers as never);
    hook.tries.push({ payload, headers: request.headers });
    const answer = hook.answers.shift() ?? hook.otherwise;
    if (answer === 'hang') return;
    if (answer[0] === 204) hook.received.push(payload);
    response.writeHead(...(answer as [number])).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  /** `answers` are the statuses and headers of the next responses, and `otherwise` is for the rest. */
  function addEndpoint({ answers = [], otherwise = [204] }: Record<string, unknown> = {}) {
    const path = `/${randomUUID()}`;
    hooks.set(path, { url: origin + path, path, answers, otherwise, tries: [], received: [] });
    return hooks.get(path);
  }

  async function addWebhook(api: Api, { events = EVENTS, name, ...behaviour }: Record<string, unknown> = {}) {
    const hook = addEndpoint(behaviour);
    return Object.assign(hook, await api.call('POST /v1/webhooks', { body: { url: hook.url, events, name } as never }));
  }

  return {
    origin,
    addEndpoint,
    addWebhook,
    hangUp: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  };
}
