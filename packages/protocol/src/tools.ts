import { z } from 'zod';
import { ErrorCode } from './errors.ts';
import { MessageState } from './states.ts';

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
  'answer_held',
  'task_refused',
  'continuity_failed',
  'task_tools_off',
  'setting_changed',
  'draft_saved',
  'chat_moved',
  'worktree_warning',
  'updated_from_base',
  'merged_into_base',
]);
export type NoticeCode = z.infer<typeof NoticeCode>;

/** A typed fact that the product itself shows, whatever a model says. */
export const Notice = z.object({ code: NoticeCode, text: z.string(), sessionId: z.uuid().optional() });
export type Notice = z.infer<typeof Notice>;

export const ToolResult = z.object({
  ok: z.boolean(),
  /** The whole result in words, for a model or a terminal. */
  text: z.string(),
  notices: z.array(Notice),
  code: ErrorCode.optional(),
  /** What to say in place of `text`, for a client that draws `screen` or `listed` itself. */
  summary: z.string().optional(),
  sessionId: z.uuid().optional(),
  /** The other live sessions of the same repo. */
  siblings: z.array(z.uuid()).optional(),
  /** The sessions that `text` lists, for a client that links to them. */
  listed: z.array(z.object({ sessionId: z.uuid(), name: z.string(), facts: z.string() })).optional(),
  /** Whether `screen` was read from the process just now. */
  live: z.boolean().optional(),
  screen: z.object({ text: z.string(), capturedAt: z.iso.datetime() }).optional(),
  runId: z.uuid().optional(),
  /** `where` names its session in words. */
  message: z.object({ id: z.uuid(), state: MessageState, where: z.string().optional() }).optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

/** `always` also allows what that chat's model types later. It never covers a stop. */
export const ApprovalDecision = z.enum(['allow', 'always', 'deny']);
export type ApprovalDecision = z.infer<typeof ApprovalDecision>;
