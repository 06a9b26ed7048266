import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, shortId } from '@farhand/protocol';
import type { Git } from '../git/git.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { type Session, unlessEnded } from '../sessions/session.ts';
import { sessionsIn } from './session-folder.ts';

/** An engine may say that it is idle a moment after its turn has ended. */
const SETTLE_MS = 2000;
const POLL_MS = 100;

async function isWorking(session: Session): Promise<boolean> {
  const seen = await session.observe().catch(unlessEnded);
  if (!seen) return false;
  const { activity, hold } = session.status(seen);
  return (
    activity === 'working' ||
    hold === 'turn' ||
    seen.state.typing ||
    (activity === 'waiting' && session.turnSign()?.inTurn === true)
  );
}

async function requireIdle(session: Session, git: Git, outcome: string): Promise<void> {
  const deadline = performance.now() + SETTLE_MS;
  while (await isWorking(session)) {
    if (performance.now() > deadline) {
      const who = `${session.engine.label} (session ${shortId(session.record.id)})`;
      throw new Failure(
        'conflict',
        `${outcome} ${who} is working in ${git.folder}. Wait for its turn to end, or interrupt it.`,
      );
    }
    await sleep(POLL_MS);
  }
}

/** Changes files in a folder while no agent works there. Messages to its agents wait meanwhile. */
export async function whileAgentsAreIdle<Value>(
  registry: SessionRegistry,
  git: Git,
  outcome: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const agents = (await sessionsIn(registry, git)).filter(({ engine }) => engine.agent);
  function holding([first, ...rest]: Session[]): Promise<Value> {
    if (first) return first.withInputLock(() => holding(rest));
    return Promise.all(agents.map((agent) => requireIdle(agent, git, outcome))).then(work);
  }
  return holding(agents);
}
