import { setTimeout as sleep } from 'node:timers/promises';
import { daemonPid } from '@farhand/runner/state';
import type { Logger } from 'pino';
import { linkReport } from '../daemon/link-state.ts';
import { type ChildDaemon, forkDaemon } from './child-daemon.ts';

const FIRST_RESTART_MS = 500;
const MAX_RESTART_MS = 30_000;

/** Starts the daemon again each time that it crashes, until `stopped`. One that was asked to stop stays stopped. */
export async function supervise(first: ChildDaemon, home: string, log: Logger, stopped: Promise<void>): Promise<void> {
  let daemon = first;
  const unlessStopped = <Value>(wait: Promise<Value>): Promise<{ value: Value } | undefined> =>
    Promise.race([stopped.then(() => undefined), wait.then((value) => ({ value }))]);
  try {
    for (let crashes = 0; ; crashes++) {
      const startedAt = performance.now();
      const ended = await unlessStopped(daemon.ended);
      if (!ended) return;
      if (!ended.value || linkReport(home)?.state === 'revoked') {
        const next = ended.value ?? 'The server and the sessions go on; `farhand runner` starts it again.';
        console.log(`The runner has stopped. ${next}`);
        return;
      }
      console.log(`The runner crashed. ${ended.value} Starting it again; sessions are untouched.`);
      log.error({ why: ended.value }, 'the runner crashed');
      if (performance.now() - startedAt > MAX_RESTART_MS) crashes = 0;
      const pause = sleep(Math.min(MAX_RESTART_MS, FIRST_RESTART_MS * 2 ** crashes));
      if (!(await unlessStopped(pause)) || daemonPid(home)) return;
      daemon = forkDaemon(home, log);
    }
  } finally {
    await daemon.stop();
  }
}
