import { Failure, type Session, shortId } from '@farhand/protocol';

/** Leaves out those of `sessions` that a command would not mean by a branch or a folder. */
export type Narrow = (sessions: Session[]) => Session[];

function withoutShellsBeside(sessions: Session[], counts: (agent: Session) => boolean): Session[] {
  const taken = new Set(sessions.filter((each) => each.agent && counts(each)).map(({ workspaceId }) => workspaceId));
  return sessions.filter(({ agent, workspaceId }) => agent || !taken.has(workspaceId));
}

/** A running agent comes before a shell in its folder. */
export const preferRunningAgent: Narrow = (sessions) => withoutShellsBeside(sessions, ({ state }) => state !== 'ended');

/** For what a shell does not have, such as turns. An agent that has ended comes before it too. */
export const preferAnyAgent: Narrow = (sessions) => withoutShellsBeside(sessions, () => true);

/** The last agent of a folder, if all that still runs is a shell that was opened beside it. */
function leftBehind(sessions: Session[]): { gone: Session; shell: Session } | undefined {
  const [shell, ...others] = sessions.filter(({ state }) => state !== 'ended');
  if (!shell || shell.agent || others.length > 0 || !(shell.worktree || shell.beside)) return undefined;
  const gone = sessions.find(({ agent, workspaceId }) => agent && workspaceId === shell.workspaceId);
  return gone && { gone, shell };
}

/** For a timeline. An agent also comes before the shell that it has left behind. */
export const preferAgentToRead: Narrow = (sessions) => {
  const left = leftBehind(sessions);
  return left ? [left.gone] : preferRunningAgent(sessions);
};

/** For a command that types. What was meant for an agent must not reach the shell that it has left behind. */
export const preferAgentToType: Narrow = (sessions) => {
  const left = leftBehind(sessions);
  if (!left) return preferRunningAgent(sessions);
  const choices = `Resume it with \`farhand session resume ${shortId(left.gone.id)}\`, or name the shell: ${shortId(left.shell.id)}.`;
  throw new Failure('ambiguous', `The agent on that branch has ended, and only a shell runs there. ${choices}`);
};
