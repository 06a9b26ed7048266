import type { Session } from './sessions.ts';

/** The ids of the sessions that this one went on from, oldest first, and then its own. */
export function resumeChain(sessions: Pick<Session, 'id' | 'successorId'>[], id: string): string[] {
  const earlier = sessions.find(({ successorId }) => successorId === id);
  return earlier ? [...resumeChain(sessions, earlier.id), id] : [id];
}
