import type { Session } from '@farhand/protocol';
import { useState } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';

/** Agents are heavy to start, and a browser has only a few connections to a server. */
const AT_ONCE = 3;

export interface Resuming {
  /** By session id: on its way, or why it failed. */
  states: Record<string, 'pending' | Error | undefined>;
  resume(sessions: Session[]): Promise<void>;
}

/** Resumes sessions without leaving the page. One that fails holds up no other. */
export function useResume(): Resuming {
  const [states, setStates] = useState<Resuming['states']>({});
  const mark = (id: string, state?: 'pending' | Error): void => setStates((before) => ({ ...before, [id]: state }));

  async function resume(sessions: Session[]): Promise<void> {
    for (const { id } of sessions) mark(id, 'pending');
    const queue = sessions.values();
    async function work(): Promise<void> {
      for (const { id } of queue) {
        await client.call('POST /v1/sessions/{id}/resume', { id }).then(
          () => mark(id),
          (error: Error) => mark(id, error),
        );
        refresh('sessions');
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
  return { states, resume };
}
