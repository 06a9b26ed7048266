import { Failure } from '@farhand/protocol';
import { daemonPid } from '@farhand/runner/state';
import { eventually } from '../lifetime.ts';

export const DAEMON_STOP_DEADLINE_MS = 15_000;

/** Stops this home's daemon, whoever started it. False if none was running. */
export async function stopDaemon(home: string): Promise<boolean> {
  const pid = daemonPid(home);
  if (!pid) return false;
  process.kill(pid, 'SIGTERM');
  if (await eventually(DAEMON_STOP_DEADLINE_MS, async () => daemonPid(home) !== pid)) {
    return true;
  }
  throw new Failure('unavailable', `The runner did not stop. End it with \`kill -9 ${pid}\`; sessions survive that.`);
}
