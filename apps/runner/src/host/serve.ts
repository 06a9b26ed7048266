import type { Socket } from 'node:net';
import { Channel } from './channel.ts';
import type { FromHost, HostMethods, ToHost } from './contract.ts';
import type { Driver, HostChannel, TerminalView } from './driver.ts';

const METHODS: (keyof HostMethods)[] = [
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
  'interrupt',
  'steer',
];

async function answer(
  driver: Driver,
  { id, method, params }: ToHost & { type: 'request' },
  hungUp: AbortSignal,
): Promise<FromHost> {
  try {
    if (!METHODS.includes(method) || !driver[method]) throw new Error(`This session's host does not know "${method}".`);
    return { type: 'answer', id, result: await driver[method](params as never, hungUp) };
  } catch (error) {
    return { type: 'answer', id, error: String(error) };
  }
}

/** Serves one connection: a daemon, a viewer or a hook. */
export function serve(socket: Socket, driver: Driver, subscribers: Set<HostChannel>): void {
  let view: TerminalView | undefined;
  const hangUp = new AbortController();
  const channel: HostChannel = new Channel(socket, {
    onFrame(frame: ToHost | Uint8Array): void {
      if (frame instanceof Uint8Array) view?.keys(frame);
      else if (frame.type === 'request') void answer(driver, frame, hangUp.signal).then((reply) => channel.send(reply));
      else if (frame.type === 'subscribe') subscribers.add(channel);
      else if (frame.type !== 'view') view?.receive(frame);
      else if (driver.view) view ??= driver.view(channel, frame.ownTerminal);
      else channel.end();
    },
    onClose(error: Error | undefined): void {
      // A socket error only means that the peer left, so it is not logged.
      if (error && !('syscall' in error)) console.error('Dropped a connection.', error);
      hangUp.abort();
      subscribers.delete(channel);
      view?.leave();
    },
  });
}
