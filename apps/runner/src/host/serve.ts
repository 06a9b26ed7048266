import type { Socket } from 'node:net';
import { Channel } from './channel.ts';
import type { FromHost, ToHost } from './contract.ts';
import type { HostedSession } from './hosted-session.ts';
import type { Viewer } from './viewer.ts';

export type HostChannel = Channel<ToHost, FromHost>;

const METHODS = [
  'state',
  'screen',
  'type',
  'stop',
  'hook',
  'erase',
  'notice',
  'task',
  'taskReply',
  'ask',
  'answer',
  'toolRan',
];

async function answer(
  session: HostedSession,
  { id, method, params }: ToHost & { type: 'request' },
  hungUp: AbortSignal,
): Promise<FromHost> {
  try {
    if (!METHODS.includes(method)) throw new Error(`This session's host is too old to know "${method}".`);
    return { type: 'answer', id, result: await session[method](params as never, hungUp) };
  } catch (error) {
    return { type: 'answer', id, error: String(error) };
  }
}

/** Serves one connection: a daemon, a viewer or a hook. */
export function serve(socket: Socket, session: HostedSession, subscribers: Set<HostChannel>): void {
  let viewer: Viewer | undefined;
  const hangUp = new AbortController();
  const channel: HostChannel = new Channel(socket, {
    onFrame(frame: ToHost | Uint8Array): void {
      if (frame instanceof Uint8Array) {
        if (viewer) session.keys(viewer, frame);
      } else if (frame.type === 'request')
        void answer(session, frame, hangUp.signal).then((reply) => channel.send(reply));
      else if (frame.type === 'subscribe') subscribers.add(channel);
      else if (frame.type === 'view') viewer ??= session.viewerGroup.join(channel, frame.ownTerminal);
      else if (viewer) session.viewerGroup.receive(viewer, frame);
    },
    onClose(error: Error | undefined): void {
      // A socket error only means that the peer left, so it is not logged.
      if (error && !('syscall' in error)) console.error('Dropped a connection.', error);
      hangUp.abort();
      subscribers.delete(channel);
      if (viewer) session.viewerGroup.leave(viewer);
    },
  });
}
