import { setTimeout as sleep } from 'node:timers/promises';
import { type Session, unlessEnded } from './session.ts';

/** An agent looks idle between the end of a job and the turn that this wakes, for less than this. */
const GAP_MS = 1000;

type Work = 'job' | 'turn' | null;

export async function workNow(session: Session): Promise<Work> {
  const seen = await session.observe().catch(unlessEnded);
  if (!seen) return null;
  if (await session.engine.runningJob(seen)) return 'job';
  return session.status(seen).activity === 'working' ? 'turn' : null;
}

/** What stopping the session would cut short. */
export async function workUnderWay(session: Session): Promise<Work> {
  return (await workNow(session)) ?? sleep(GAP_MS).then(() => workNow(session));
}
