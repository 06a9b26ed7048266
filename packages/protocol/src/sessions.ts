import { z } from 'zod';
import { ChangeTotals } from './checkpoints.ts';
import { ChoiceName, ConversationId, EngineChoices, EngineInfo, EngineName, EngineSupports } from './engines.ts';
import { Id } from './id.ts';
import { MessageText } from './messages.ts';
import { PageQuery } from './pages.ts';
import { PullRequestSummary } from './pull-requests.ts';
import { Access, Activity, Connectivity, Continuity, EndReason, Hold, Person, SessionState, Usage } from './states.ts';
import { ContextUse, LastTurn, Quota } from './turns.ts';
import { ExistingBranch, WorktreeName, WorktreeRequest } from './worktrees.ts';

const time = z.iso.datetime();

export const StartSession = z.object({
  repoId: Id.optional().describe('Needed unless `beside` is given.'),
  engine: EngineName.optional(),
  prompt: MessageText.optional(),
  /** What the work is, for a prompt that will be sent later. It names a new worktree's branch. */
  about: MessageText.optional(),
  worktree: WorktreeRequest.optional(),
  base: ExistingBranch.optional().describe(
    "With `worktree` or `checkout`: the branch that the work starts from and lands on, if not the repo's default.",
  ),
  checkout: ExistingBranch.optional().describe(
    'Work on this existing branch, local or remote: in the worktree that has it, or else in a new one.',
  ),
  inWorktree: WorktreeName.optional().describe('Work in this worktree, by its name or branch.'),
  beside: Id.optional().describe('Work in the same folder as this session, which may have ended.'),
  /** Each is one of the repo's `choices` for that engine. */
  model: ChoiceName.optional(),
  mode: ChoiceName.optional(),
  /** Continued under its own id if it has ended, and otherwise forked. */
  conversationId: ConversationId.optional(),
  /** Fork that conversation even if it has ended. */
  fork: z.boolean().optional(),
  /** From `farhand run`. It names a folder, arguments and an environment that wait on the machine. */
  ticket: z.uuid().optional(),
});
export type StartSession = z.infer<typeof StartSession>;

export const SessionQuery = PageQuery.extend({
  state: z.enum(['live', 'ended']).optional().describe('`live` includes sessions that are starting.'),
  repoId: Id.optional(),
  workspaceId: z.string().max(600).optional().describe('Only those that work in one folder.'),
});
export type SessionQuery = z.infer<typeof SessionQuery>;

export const Session = z.object({
  id: z.uuid(),
  repoId: z.uuid(),
  repoName: z.string(),
  runnerId: z.uuid(),
  runnerName: z.string(),
  /** Its runner's. Unless `online`, `state` is as last confirmed and `activity` is `unknown`. */
  connectivity: Connectivity,
  engine: z.string(),
  /** These three are what its machine last said of its engine. */
  engineLabel: z.string(),
  agent: EngineInfo.shape.agent,
  supports: EngineSupports,
  state: SessionState,
  activity: Activity,
  /** Why a message would have to wait now. */
  hold: Hold.nullable(),
  /** The owner of its machine. */
  ownerId: z.uuid(),
  /** Set if a teammate started it. */
  startedBy: Person.nullable(),
  /** Yours. */
  access: Access,
  primary: z.boolean(),
  /** It only follows a conversation that runs elsewhere: it has a timeline, and no process or terminal. */
  watching: z.boolean(),
  /** Its name, or else the start of its first prompt. */
  title: z.string().nullable(),
  name: z.string().nullable(),
  pinned: z.boolean(),
  archived: z.boolean(),
  /** It has an open ask or shows a dialog. */
  needsYou: z.boolean(),
  /** The last thing that its agent said or did, or that its terminal showed. */
  lastLine: z.string().nullable(),
  /** What its folder had checked out when it was last heard. */
  branch: z.string().nullable(),
  /** It runs in a worktree of the repo, and not in the repo's own folder. */
  worktree: z.boolean(),
  /** The session that it, or the one that it goes on from, was started beside. */
  beside: z.uuid().optional(),
  /** The same for all sessions that work in one folder: the repo's own, or one worktree. */
  workspaceId: z.string(),
  /** The branch that its worktree was started from. */
  base: z.string().nullable(),
  /** The totals of its diff, when the machine last counted. */
  changes: ChangeTotals.nullable(),
  pullRequest: PullRequestSummary.nullable(),
  /** The repo's setup command is running in its terminal, and the engine starts after that. */
  settingUp: z.boolean(),
  /** As its engine last reported, or until then as chosen at its start. */
  model: z.string().nullable(),
  mode: z.string().nullable(),
  /** What the machine's owner allows those two to be changed to. */
  choices: EngineChoices,
  context: ContextUse.nullable(),
  quota: z.array(Quota),
  lastTurn: LastTurn.nullable(),
  /** Its last turn completed or failed, and you have not looked at the session since. */
  unread: z.boolean(),
  /** When its failed turn is tried again, if that has been arranged. */
  continuesAt: z.iso.datetime().nullable(),
  /** In a shell, the program that has taken over the terminal, such as an editor. A message would be its input. */
  program: z.string().nullable(),
  /** The session that resumed it, or with `handedOver` the one that took its work over from a brief. */
  successorId: z.uuid().nullable(),
  handedOver: z.boolean(),
  endReason: EndReason.nullable(),
  endDetail: z.string().nullable(),
  pid: z.int().nullable(),
  cwd: z.string().nullable(),
  conversationId: z.string().nullable(),
  continuity: Continuity.nullable(),
  usage: Usage,
  createdAt: time,
  lastActiveAt: time,
  endedAt: time.nullable(),
});
export type Session = z.infer<typeof Session>;

/** `capturedAt` is null if no screen was ever saved. */
export const Screen = z.object({ text: z.string(), live: z.boolean(), capturedAt: time.nullable() });
export type Screen = z.infer<typeof Screen>;

/** A repo's share covers all its sessions, past and future. */
export const Share = z.object({ userId: z.uuid(), access: Access });
export type Share = z.infer<typeof Share>;
