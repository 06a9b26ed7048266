import { z } from 'zod';
import { Ask } from './asks.ts';
import { ChangeTotals } from './checkpoints.ts';
import { ErrorCode } from './errors.ts';
import { Port } from './ports.ts';
import { PullRequestFacts } from './pull-requests.ts';
import { ChangedFile } from './review.ts';
import { MessageState } from './states.ts';
import { LastTurn, Turn } from './turns.ts';

export const NoticeCode = z.enum([
  'session_opened',
  'previous_session_reaped',
  'previous_session_lost',
  'session_reaped',
  'reap_declined',
  'transcript_replaced',
  'transcript_skipped',
  'conversation_unknown',
  'conversation_forked',
  'started_by_teammate',
  'started_by_schedule',
  'answer_held',
  'task_refused',
  'continuity_failed',
  'handed_over',
  'handed_over_from',
  'hand_over_failed',
  'messages_returned',
  'task_tools_off',
  'node_missing',
  'agent_fault',
  'setting_changed',
  'draft_saved',
  'chat_moved',
  'turn_not_coming',
  'context_cut',
  'worktree_warning',
  'updated_from_base',
  'merged_into_base',
]);
export type NoticeCode = z.infer<typeof NoticeCode>;

/** A typed fact that the product itself shows, whatever a model says. */
export const Notice = z.object({
  code: NoticeCode,
  text: z.string(),
  sessionId: z.uuid().optional(),
  /** With `handed_over_from`: what the agent was told. With `hand_over_failed`: what it was to be told. */
  brief: z.string().optional(),
});
export type Notice = z.infer<typeof Notice>;

/** How an agent's turn ended, and what it said. `where` names its session in words. */
export const AgentAnswer = LastTurn.extend({
  sessionId: z.uuid(),
  where: z.string(),
  /** The last thing that the agent said in it. */
  reply: Turn.shape.reply,
  /** The reply is longer, and the session's timeline has all of it. */
  truncated: z.boolean().optional(),
  /** Null if they are not known. */
  changes: ChangeTotals.nullable(),
});
export type AgentAnswer = z.infer<typeof AgentAnswer>;

/** The changes as they were when they were read. A file that this part does not reach has an empty `patch`. */
export const DiffCard = z.object({
  scope: z.enum(['all', 'uncommitted', 'last_turn']),
  turnId: z.uuid().optional(),
  totals: ChangeTotals,
  /** The first of `totals.files`. */
  files: z.array(
    ChangedFile.pick({ path: true, status: true, oldPath: true, additions: true, deletions: true, patch: true }),
  ),
});
export type DiffCard = z.infer<typeof DiffCard>;

export const ToolResult = z.object({
  ok: z.boolean(),
  /** The whole result in words, for a model or a terminal. */
  text: z.string(),
  notices: z.array(Notice),
  code: ErrorCode.optional(),
  /** What to say in place of `text`, for a client that draws the result's other fields itself. */
  summary: z.string().optional(),
  sessionId: z.uuid().optional(),
  /** The other live sessions of the same repo. */
  siblings: z.array(z.uuid()).optional(),
  /** The sessions that `text` lists, for a client that links to them. `seq` is the event that a search found. */
  listed: z
    .array(z.object({ sessionId: z.uuid(), name: z.string(), facts: z.string(), seq: z.int().optional() }))
    .optional(),
  /** Whether `screen` was read from the process just now. */
  live: z.boolean().optional(),
  /** With `isConversation` the session has no terminal, and `text` is the end of its conversation. */
  screen: z
    .object({ text: z.string(), capturedAt: z.iso.datetime(), isConversation: z.boolean().optional() })
    .optional(),
  runId: z.uuid().optional(),
  /** `where` names its session in words. */
  message: z.object({ id: z.uuid(), state: MessageState, where: z.string().optional() }).optional(),
  /** The open asks that `text` lists. A chat gets an `ask.state` for each later change to them. */
  asks: z.array(Ask).optional(),
  answer: AgentAnswer.optional(),
  /** The turn has not ended. A chat gets an `agent.answered` event when it does, and any other caller asks again. */
  pending: z.boolean().optional(),
  diff: DiffCard.optional(),
  file: z.object({ path: z.string(), firstLine: z.int(), text: z.string() }).optional(),
  /** Set if there are several. Ask for another with `part`. */
  part: z.object({ number: z.int(), of: z.int() }).optional(),
  /** `url` is a page of the console, which opens the preview for whoever is signed in and may drive the session. */
  previews: z.array(Port.extend({ url: z.string() })).optional(),
  pullRequest: PullRequestFacts.pick({ url: true, number: true, state: true, draft: true }).optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

/** `type` is text for a shell, `start` a session that will not ask first, and `stop` the end of a session. */
export const ApprovalAction = z.enum(['type', 'start', 'stop', 'stop_run', 'commit', 'push', 'pull_request', 'undo']);
export type ApprovalAction = z.infer<typeof ApprovalAction>;

/** `always` also allows what that chat's model types later. It covers no other action. */
export const ApprovalDecision = z.enum(['allow', 'always', 'deny']);
export type ApprovalDecision = z.infer<typeof ApprovalDecision>;
