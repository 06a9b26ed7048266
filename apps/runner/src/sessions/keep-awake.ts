import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { PLATFORM } from '../os/platform.ts';
import type { SessionRegistry } from './registry.ts';
import { type Session, unlessEnded } from './session.ts';

/** Machines take minutes to fall asleep. */
const LOOK_INTERVAL_MS = 2000;

/** Keeps the machine from idle sleep while an agent is working or waiting, until `stopped`. */
export async function keepAwake(registry: SessionRegistry, log: Logger, stopped: AbortSignal): Promise<void> {
  const [program, ...args] = PLATFORM.inhibitor;
  let holder: ChildProcess | undefined;

  async function isBusy(session: Session): Promise<boolean> {
    const seen = await session.observe().catch(unlessEnded);
    return ['working', 'waiting'].includes(session.status(seen).activity);
  }

  /** One that fails is tried again only for the next spell of work. */
  function hold(): ChildProcess {
    const failed = (err: unknown): void => log.warn({ err }, `${program} failed, so this machine may fall asleep.`);
    return spawn(program, args, { env: registry.machine.env, stdio: ['pipe', 'ignore', 'ignore'] })
      .on('error', failed)
      .on('exit', (code) => code && failed(`exit code ${code}`));
  }

  try {
    while (!stopped.aborted) {
      const agents = registry.running().filter(({ engine }) => engine.agent);
      // A host that does not answer is no evidence of work, and is reported by whoever needs it.
      const answers = await Promise.allSettled(agents.map(isBusy));
      if (answers.some((answer) => answer.status === 'fulfilled' && answer.value)) holder ??= hold();
      else {
        holder?.stdin?.destroy();
        holder = undefined;
      }
      await sleep(LOOK_INTERVAL_MS, undefined, { ref: false });
    }
  } finally {
    holder?.stdin?.destroy();
  }
}
