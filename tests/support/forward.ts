import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { noticeResets } from '@farhand/protocol/streams';
import { savePairing } from '../../apps/runner/src/state/pairing.ts';
import { CliProcess, type Env, scratchEnv } from './cli.ts';

/** The variables of a machine that is signed in, and has no runner. */
export function signedInEnv(dir: string, { url, token }: { url: string; token?: string }): Env {
  const env = scratchEnv(dir);
  savePairing(String(env.FARHAND_HOME), { url, token: String(token), runnerId: 'none', secret: 'none', name: 'desk' });
  return env;
}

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
