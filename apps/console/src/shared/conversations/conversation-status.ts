import type { Conversation } from '@farhand/protocol';
import { useRepos, useRunners } from '../../api/queries.ts';
import type { StatusWords } from '../../ui/status.tsx';
import { UNKNOWN_STATUS } from '../../ui/status.tsx';

/** One conversation has one writer, so only one that is known to have ended is continued under its own id. */
export function mustFork({ running }: Conversation): boolean {
  return running !== false;
}

export function conversationStatus({ running }: Conversation, fresh: boolean): StatusWords {
  if (!fresh || running === null) return UNKNOWN_STATUS;
  return running ? { tone: 'good', label: 'Running' } : { tone: 'muted', label: 'Ended' };
}

/** A conversation has only its engine's name. Its repo's machine has the label. */
export function useEngineLabel(repoId: string, engine: string): string {
  const runnerId = useRepos().data?.find(({ id }) => id === repoId)?.runnerId;
  const runner = useRunners().data?.find(({ id }) => id === runnerId);
  return runner?.engines.find(({ name }) => name === engine)?.label ?? engine;
}
