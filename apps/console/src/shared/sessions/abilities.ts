import type { Session } from '@farhand/protocol';
import { useDrivableRepos } from '../people/access.ts';

type Abilities = {
  /** It has a process of Farhand's, and so changes to review. A watched conversation has only a timeline. */
  hasProcess: boolean;
  hasTerminal: boolean;
  mayDrive: boolean;
  mayMessage: boolean;
};

export function abilitiesOf({ watching, access, state, supports }: Session): Abilities {
  const mayDrive = access === 'drive';
  return {
    hasProcess: !watching,
    hasTerminal: !watching && supports.terminal,
    mayDrive,
    mayMessage: mayDrive && !watching && state !== 'ended',
  };
}

/** The ways to open another session from this one. Each takes the right to drive its repo. */
export function useReopenOptions(session: Session): { mayStart: boolean; mayResume: boolean; mayFork: boolean } {
  const mayStart = useDrivableRepos()?.some(({ id }) => id === session.repoId) ?? false;
  return {
    mayStart,
    mayResume: mayStart && session.state === 'ended' && !session.successorId && session.endReason !== 'launch_failed',
    mayFork: mayStart && session.supports.fork && session.conversationId !== null && session.title !== null,
  };
}
