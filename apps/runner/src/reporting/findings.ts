import { isDeepStrictEqual } from 'node:util';
import type { Observation } from '../engines/engine.ts';
import { READINGS_HOOK } from '../host/contract.ts';
import type { Session } from '../sessions/session.ts';

/** Puts what only a look at the engine can tell in the journal, from which every event follows. */
export async function journalFindings(session: Session, seen: Observation): Promise<void> {
  const { readScreen, findings } = session.engine;
  for (const [name, payload = {}] of Object.entries({ [READINGS_HOOK]: readScreen?.(seen), ...findings?.(seen) })) {
    const known = seen.hooks.get(name)?.payload ?? {};
    const isNew = ([key, value]: [string, unknown]): boolean =>
      value !== undefined && !isDeepStrictEqual(value, known[key]);
    if (Object.entries(payload).some(isNew)) await session.request('hook', { name, payload });
  }
}
