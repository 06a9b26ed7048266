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

/** For a command that types. What was meant for an agent must not reach the shell that it has left behind. */
export const preferAgentToType: Narrow = (sessions) => {
  const left = preferRunningAgent(sessions);
  const [shell, ...others] = left.filter(({ state }) => state !== 'ended');
  if (!shell || shell.agent || others.length > 0) return left;
  const gone = left.find(
    ({ agent, workspaceId, endedAt }) =>
      agent && workspaceId === shell.workspaceId && endedAt && endedAt >= shell.createdAt,
  );
  if (!gone) return left;
  const choices = `Resume it with \`farhand session resume ${shortId(gone.id)}\`, or name the shell: ${shortId(shell.id)}.`;
  throw new Failure('ambiguous', `The agent on that branch has ended, and only a shell runs there. ${choices}`);
};
