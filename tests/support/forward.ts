import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { noticeResets } from '../../apps/runner/src/os/notice-resets.ts';
import { CliProcess, type Env } from './cli.ts';

/** A running `farhand forward`, on any free port. */
export async function startForward(env: Env, target: string, port: number) {
  const cli = new CliProcess(['forward', target, String(port), '--local', '0'], { env });
  const localPort = Number((await cli.waitFor(/^Forwarding localhost:(\d+) /m))[1]);
  const dial = (host = '127.0.0.1') => noticeResets(connect({ host, port: localPort, allowHalfOpen: true }));
  return { cli, localPort, dial };
}

/** Reads a socket to its end, and says how that came: `end`, or the code of the error. */
export function howItEnds(socket: Socket): Promise<string> {
  return once(socket.resume(), 'end').then(
    () => 'end',
    ({ code }) => code,
  );
}
