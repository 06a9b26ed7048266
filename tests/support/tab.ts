import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import type { Api } from './api.ts';
import { until } from './wait.ts';

/** The console's socket, without a browser. It closes when the test ends. */
export async function openTab({ url, token }: Api) {
  const socket = new WebSocket(`${url}/v1/live`, { headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on('message', (data, isBinary) => isBinary || frames.push(JSON.parse(String(data))));
  const closed = once(socket, 'close').then(([code]) => code);
  await once(socket, 'open');
  let lastId = 0;

  /** Resolves once the server has said something of the new channel. */
  async function open(path: string, more = {}) {
    const channel = ++lastId;
    const own = () => frames.filter((frame) => frame.channel === channel);
    socket.send(JSON.stringify({ type: 'open', channel, path, ...more }));
    await until(path, () => own().length > 0 || frames.some(({ current }) => current?.includes(channel)));
    const answers = () => own().flatMap(({ status, body }) => (body ? { status, ...JSON.parse(body) } : []));
    return { answers, last: () => answers().at(-1), closedWith: () => own().find(({ code }) => code)?.code };
  }

  return { socket, frames, closed, open };
}
