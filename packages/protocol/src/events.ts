import { z } from 'zod';
import { Ask, AskOutcome } from './asks.ts';
import { FilesRestored, TurnChanges } from './checkpoints.ts';
import { Run } from './runs.ts';
import { Continuity, EndReason, MessageState, Person, Usage } from './states.ts';
import { TaskChange } from './tasks.ts';
import { AgentAnswer, ApprovalAction, ApprovalDecision, Notice, ToolResult } from './tools.ts';
import { TurnEnding } from './turns.ts';

/** What any entry read from an engine's record may carry. */
const entry = z.object({
  /** Set on a subagent's entries; the same for all of one subagent. */
  agentId: z.string().optional(),
  /** The tool call that started that subagent, where the record says. */
  parentCallId: z.string().optional(),
  /** History from before this session. It adds no usage and is no activity. */
  imported: z.boolean().optional(),
  /** Text was cut to fit the event limit. */
  truncated: z.boolean().optional(),
});
const text = entry.extend({ text: z.string() });
/** Each is a `ref` for `GET /v1/sessions/{id}/pictures/recorded`. The bytes stay on the machine. */
const pictures = z.array(z.string());

/** A change to a file, with a few unchanged lines around it. `oldText` is null for a new file. */
const FileDiff = z.object({ path: z.string(), oldText: z.string().nullable(), newText: z.string() });
export type FileDiff = z.infer<typeof FileDiff>;

/** The data of each event type. Clients skip types that they do not know. */
export const EVENT_DATA = {
  'session.started': z.object({
    engine: z.string(),
    pid: z.int(),
    cwd: z.string(),
    conversationId: z.string().nullable(),
    continuity: Continuity,
  }),
  /** The repo's setup command, in a new worktree. The engine starts after it, however it ends. */
  'setup.started': z.object({ command: z.string(), cwd: z.string() }),
  /** `output` is the end of what it printed. */
  'setup.finished': z.object({ command: z.string(), exitCode: z.int(), output: z.string() }),
  'session.ended': z.object({
    reason: EndReason,
    exitCode: z.int().nullable().optional(),
    /** For a failed launch, the engine's own last output; otherwise why, in words. */
    detail: z.string().optional(),
    /** The engine was in a turn when its process went. */
    midTurn: z.boolean().optional(),
    /** For a reap, the limit that had passed. */
    idleSeconds: z.number().optional(),
  }),
  /** `messageId` is set when a message, such as `/clear`, made the change and not the keyboard. */
  'conversation.changed': z.object({
    from: z.string().nullable(),
    to: z.string(),
    cause: z.string(),
    messageId: z.uuid().optional(),
  }),
  /** The engine has moved to another folder, as into a worktree of its own. */
  'folder.changed': z.object({ cwd: z.string() }),
  'conversation.compacted': entry.extend({ trigger: z.string().optional() }),
  /**
   * A message's first `queued` event carries its text, with secrets masked, so that a follower can draw it.
   * A chat has these for the messages that it sent. They may come before the `tool.result` that names the message.
   */
  'message.state': z.object({
    id: z.uuid(),
    state: MessageState,
    reason: z.string().optional(),
    text: z.string().optional(),
    sender: Person.optional(),
    truncated: z.boolean().optional(),
  }),
  /** `messageId` is set when the prompt came through Farhand and not from the keyboard. */
  'user.message': text.extend({
    messageId: z.uuid().optional(),
    sender: Person.optional(),
    pictures: pictures.optional(),
  }),
  /**
   * It replaces the `assistant.delta` events that have its `replyId`. `cwd` is the agent's folder, where that is not the
   * one that its conversation began in.
   */
  'assistant.message': text.extend({ replyId: z.uuid().optional(), cwd: z.string().optional() }),
  /** The next piece of a reply. Pieces that no `assistant.message` completes are of a reply that broke off. */
  'assistant.delta': z.object({ replyId: z.uuid(), text: z.string() }),
  'assistant.thinking': text,
  /** Of an agent that speaks ACP, `name` may be only a kind, such as `execute`, and an edit's `input` has `diffs`. */
  'tool.call': entry.extend({ callId: z.string(), name: z.string(), input: z.unknown() }),
  /** In a chat, `result` is the Farhand tool's whole result. */
  'tool.result': entry.extend({
    callId: z.string(),
    output: z.string(),
    isError: z.boolean(),
    result: ToolResult.optional(),
    /** What the call changed, if its input did not say. */
    diffs: z.array(FileDiff).optional(),
    pictures: pictures.optional(),
  }),
  /** Pictures that a script of tool calls showed the model, and that no `tool.result` has. `callId` is the script's. */
  'tool.pictures': entry.extend({ callId: z.string(), pictures }),
  /** What a person's own `!` or `/` command printed. It follows that command's `user.message`. */
  'command.output': text.extend({ isError: z.boolean().optional() }),
  /** The call `callId` changed the agent's todo list. With `whole` the items are all of it, and otherwise changes by id. */
  'todos.changed': entry.extend({
    callId: z.string(),
    whole: z.boolean(),
    items: z.array(
      z.object({
        id: z.string(),
        text: z.string().optional(),
        status: z.enum(['pending', 'in_progress', 'completed', 'removed']).optional(),
      }),
    ),
  }),
  /** An error that the engine recorded. Only `turn.ended` says whether it ended the turn. */
  'agent.error': text,
  'turn.interrupted': entry,
  /** It comes just before its prompt. `messageId` is set when that came through Farhand. */
  'turn.started': z.object({ turnId: z.uuid(), messageId: z.uuid().optional() }),
  /** In a chat, `messageId` is the message that has been answered. */
  'turn.ended': TurnEnding.extend({ turnId: z.uuid(), messageId: z.uuid().optional() }),
  /** It comes just before its turn's end, or later if the checkpoint was slow. */
  'turn.changes': TurnChanges.extend({
    turnId: z.uuid(),
    /** For search: the paths that `files` has no room for, and the old paths of renamed files. */
    otherPaths: z.array(z.string()).optional(),
  }),
  'files.restored': FilesRestored.extend({ by: Person }),
  /** In a chat: a turn has ended that the chat started or waited for. */
  'agent.answered': AgentAnswer,
  /** A chat waits for the person's tap. `text` is all that the action would type, commit, publish or end. */
  'approval.requested': z.object({
    id: z.uuid(),
    /** Left out only for `start`. */
    sessionId: z.uuid().optional(),
    where: z.string(),
    text: z.string(),
    /** `type` where it is left out. */
    action: ApprovalAction.optional(),
  }),
  'approval.answered': z.object({ id: z.uuid(), decision: ApprovalDecision }),
  'run.state': Run,
  /** An ask as it stands after each change, on its session's timeline and in the chats that use that session. */
  'ask.state': Ask,
  /** An agent assigned or withdrew a task. What came of it follows as an `ask.state`. */
  'task.requested': TaskChange,
  /** These two are a runner's reports. The server stores the `ask.state` that follows from each, in its place. */
  'ask.raised': Ask.pick({ id: true, title: true, detail: true }).extend({ kind: z.enum(['permission', 'question']) }),
  'ask.settled': AskOutcome,
  /** One reply's tokens. A later event with the same `replyId` replaces an earlier one. */
  usage: entry.extend({
    ...Usage.shape,
    replyId: z.string(),
    model: z.string().optional(),
    /** The part of `cacheWrite` that is kept for an hour, which costs more. */
    cacheWrite1h: z.int().nonnegative().optional(),
    /** The reply was made in fast mode, which costs more. */
    fast: z.boolean().optional(),
  }),
  notice: Notice,
} as const;

export type EventType = keyof typeof EVENT_DATA;
export type EventData<Type extends EventType> = z.infer<(typeof EVENT_DATA)[Type]>;
export type EventBody = { [Type in EventType]: { type: Type; data: EventData<Type> } }[EventType];

/** An event before it has a number. A timeline stores each `key` once, so a repeat is harmless. */
export type NewEvent = EventBody & { key: string; at: string };
export type TimelineEvent = EventBody & { seq: number; at: string };

const wire = z.object({ type: z.string().max(100), at: z.iso.datetime(), data: z.record(z.string(), z.unknown()) });

/** A newer runner may send a type that this server does not know; it is stored as it came. */
export const NewEvent = wire.extend({ key: z.string().min(1).max(500) }).check((context) => {
  const { type, data } = context.value;
  if (!Object.hasOwn(EVENT_DATA, type)) return;
  const parsed = EVENT_DATA[type as EventType].safeParse(data);
  if (parsed.success) return;
  context.issues.push({ code: 'custom', input: data, message: `${type}: ${z.prettifyError(parsed.error)}` });
}) as unknown as z.ZodType<NewEvent>;

export const TimelineEvent = wire.extend({ seq: z.int().positive() }) as unknown as z.ZodType<TimelineEvent>;

/** A text frame of the events socket. `head` is the newest number stored when the beat was sent. */
export type FollowFrame = { type: 'beat'; head: number } | { type: 'events'; items: TimelineEvent[] };
