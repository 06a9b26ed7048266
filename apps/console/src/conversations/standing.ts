import type { Conversation } from '@farhand/protocol';
import type { StatusWords } from '../ui/status.tsx';

/** One conversation has one writer, so only one that is known to have ended is continued under its own id. */
export function mustFork({ running }: Conversation): boolean {
  return running !== false;
}

export function standingOf({ running }: Conversation, fresh: boolean): StatusWords {
  if (!fresh || running === null) return { tone: 'muted', label: 'Unknown' };
  return running ? { tone: 'good', label: 'Running' } : { tone: 'muted', label: 'Ended' };
}
