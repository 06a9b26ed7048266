import { Failure } from '@farhand/protocol';
import { runnerStatus } from '@farhand/runner';
import { eventually } from '../lifetime.ts';

export const DAEMON_STOP_DEADLINE_MS = 15_000;

/** Stops this home's daemon, whoever started it. False if none was running. */
export async function stopDaemon(home: string): Promise<boolean> {
  const { daemonPid } = await runnerStatus(home);
  if (!daemonPid) return false;
  process.kill(daemonPid, 'SIGTERM');
  if (await eventually(DAEMON_STOP_DEADLINE_MS, async () => (await runnerStatus(home)).daemonPid !== daemonPid)) {
    return true;
  }
  throw new Failure(
    'unavailable',
    `The runner did not stop. End it with \`kill -9 ${daemonPid}\`; sessions survive that.`,
  );
}
