import { z } from 'zod';
import { Ask, AskAnswer } from './asks.ts';
import { ATTACHMENT_METHODS } from './attachments.ts';
import { Build } from './build.ts';
import { ModelBriefing } from './chat.ts';
import { ChangeTotals } from './checkpoints.ts';
import { COMPLETION_METHODS } from './completions.ts';
import { ChoiceName, Choices, Conversation, ConversationId, EngineInfo, EngineName } from './engines.ts';
import { ErrorCode } from './errors.ts';
import { EVENT_DATA, NewEvent } from './events.ts';
import { FILE_METHODS } from './files.ts';
import { PORT_METHODS } from './ports.ts';
import { PULL_REQUEST_METHODS } from './pull-requests.ts';
import { REVIEW_METHODS } from './review.ts';
import { Clone, ROOT_METHODS } from './roots.ts';
import { Activity, Hold, MessageOrigin } from './states.ts';
import { StreamControlFrame } from './stream-frames.ts';
import { TaskCall, TaskReply } from './tasks.ts';
import { ScreenFrame, ViewerFrame } from './terminal.ts';
import { Readings } from './turns.ts';
import { WORKTREE_METHODS, WorktreeLaunch } from './worktrees.ts';

/** Raise it whenever the link changes. A runner that speaks an older version is `outdated`, and is told to upgrade. */
export const LINK_VERSION = 9;

/** Why the server closed a link. The runner redials after all but `revoked`. */
export const LINK_CLOSE = { restart: 1012, revoked: 4401, replaced: 4409, outdated: 4426 } as const;

/** The reason of a `restart` close, as JSON. It gives each runner its own time, so that they do not all dial at once. */
export const RestartReason = z.object({ retryAfterMs: z.number().nonnegative() });
export type RestartReason = z.infer<typeof RestartReason>;

/** What the machine's owner registered. A repo's real path identifies it on its runner. */
export const Inventory = z.object({
  repos: z.array(
    z.object({
      path: z.string().min(1),
      name: z.string().min(1).max(200),
      engine: EngineName,
      choices: Choices,
      /** Where it was before it was moved, the latest first. */
      formerPaths: z.array(z.string()).optional(),
    }),
  ),
  /** The folders under which its owner may add repos from afar. */
  roots: z.array(z.string()).optional(),
  clones: z.array(Clone).optional(),
  engines: z.array(EngineInfo),
});
export type Inventory = z.infer<typeof Inventory>;

/** A dialog that is a list, from which one option can be chosen. */
export const ListDialog = z.object({
  /** Changes when it says or offers anything else, and not when its cursor moves. */
  id: z.string().max(100),
  title: z.string(),
  text: z.string(),
  plan: z.string().optional(),
  /** An option that would change the mode or the model says to which, since the machine's owner must allow that. */
  options: z.array(z.object({ label: z.string(), mode: z.string().optional(), model: z.string().optional() })),
});
export type ListDialog = z.infer<typeof ListDialog>;

const DialogAnswer = z.object({ askId: z.uuid(), option: z.string(), answeredBy: Ask.shape.answeredBy });
export type DialogAnswer = z.infer<typeof DialogAnswer>;

/** What is true of a session now. It is not part of the timeline, and each report replaces the last. */
export const SessionStatus = z.object({
  sessionId: z.uuid(),
  activity: Activity,
  hold: Hold.nullable(),
  /** When a person last pressed a key in it, in epoch seconds by the machine's clock. */
  keyAt: z.int().optional(),
  /** The screen, while the engine waits at a dialog that no hook can answer. */
  dialog: z.object({ screen: z.string(), list: ListDialog.optional() }).optional(),
  /** The last option that the runner chose in a dialog. */
  chosen: DialogAnswer.optional(),
  /** In a shell, the program that has taken over the terminal. */
  program: z.string().max(200).optional(),
  /** What its folder has checked out. */
  branch: z.string().optional(),
});
export type SessionStatus = z.infer<typeof SessionStatus>;

/** How far the runner has read each source of a session. The server stores it and never looks inside. */
export const Cursors = z.record(z.string(), z.unknown());
export type Cursors = z.infer<typeof Cursors>;

const session = z.object({ sessionId: z.uuid() });
/** The repo's settings say what the machine's owner allows. */
const inRepo = session.extend({ repoPath: z.string() });
const message = session.extend({ messageId: z.uuid() });
const done = z.object({});

/**
 * What the server may ask of a runner. Each is safe to repeat. Where one starts or ends a process,
 * the runner answers only after the server has accepted the event that says so.
 */
export const RUNNER_METHODS = {
  /**
   * Idempotent by session id. Fails as `launch_failed`, `unsupported_engine`, `repo_not_found` or `busy`.
   * If a worktree's setup command takes long, it answers while that runs.
   */
  'session.launch': {
    params: session.extend({
      repoPath: z.string(),
      engine: EngineName,
      /** Continue this conversation: under its own id if nothing else writes to it, else as a fork. */
      conversationId: ConversationId.optional(),
      /** Fork it even if nothing else writes to it. */
      fork: z.boolean().optional(),
      /** If there is no conversation to continue, this goes before the first message. Without it, an obstacle fails. */
      brief: z.string().optional(),
      /** Names what `farhand run` left on the machine. Fails as `forbidden` unless it is there. */
      ticket: z.uuid().optional(),
      worktree: WorktreeLaunch.optional(),
      /** The session that this one joins. If its engine has moved to a checkout of its own, this starts there. */
      beside: z.uuid().optional(),
      /** Each fails as `forbidden` unless the machine's owner allows it. */
      model: ChoiceName.optional(),
      mode: ChoiceName.optional(),
      /** The session that this one goes on from, whose folder and base commit it keeps. */
      follows: z.uuid().optional(),
    }),
    /** What the person should know of a worktree that was checked out for it. Only the first answer has any. */
    result: z.object({ notes: z.array(z.string()).optional(), branch: z.string().optional() }),
  },
  /** Not alive also covers a session that this runner does not know. */
  'session.probe': { params: session, result: z.object({ alive: z.boolean() }) },
  /** The screen as text, masked. Waits up to `waitMs` for it to be non-blank and still. Fails as `session_ended`. */
  'session.screen': {
    params: session.extend({ waitMs: z.int().nonnegative() }),
    result: z.object({ text: z.string() }),
  },
  /** Presses the key that interrupts its program. An agent that is not in a turn is left alone. */
  'session.interrupt': { params: session, result: done },
  /** Answers once the engine has confirmed each change, and the server has those readings. Fails as `busy` or `forbidden`. */
  'session.steer': {
    params: inRepo.extend({ model: ChoiceName.optional(), mode: ChoiceName.optional() }),
    result: done,
  },
  /** Chooses in a list, once for each `askId`. Fails as `conflict`, with nothing chosen, unless that dialog still shows. */
  'dialog.answer': { params: inRepo.extend({ ...DialogAnswer.shape, dialogId: z.string() }), result: done },
  'session.stop': { params: session, result: done },
  /** What stopping it would cut short: a job in the background, or else a turn. It takes a second to be sure of neither. */
  'session.work': { params: session, result: z.object({ work: z.enum(['job', 'turn']).nullable() }) },
  /** Ends the session as `idle` unless the runner sees a reason not to, which it gives in words. */
  'session.reap': {
    params: session.extend({ idleSeconds: z.number().positive() }),
    result: z.object({ declined: z.string().nullable() }),
  },
  /**
   * Types the message unless the journal already has its id. With no `hold` the runner has taken it,
   * and its outcome arrives as a `message.state` event. With one, nothing was typed. Fails as
   * `message_returned` if a person changed the conversation in the terminal after `queuedAt`.
   */
  'message.deliver': {
    params: message.extend({
      text: z.string(),
      now: z.boolean(),
      origin: MessageOrigin,
      queuedAt: z.iso.datetime().optional(),
      /** The session's brief goes before it, even if it has been typed once. */
      briefAgain: z.boolean().optional(),
    }),
    result: z.object({ hold: Hold.nullable() }),
  },
  /** Whether the journal has this id, once any delivery under way has finished. Types nothing. */
  'message.check': { params: message, result: z.object({ taken: z.boolean() }) },
  /** Saves what stands in the input box as a `draft_saved` notice, then empties the box. Secrets are masked. */
  'draft.clear': { params: session, result: z.object({ text: z.string() }) },
  /** Gives a waiting hook its answer, unless it has had one. Either way, the server has the outcome when this returns. */
  'ask.answer': {
    params: inRepo.extend({ askId: z.uuid(), answer: AskAnswer, answeredBy: Ask.shape.answeredBy }),
    result: z.object({ taken: z.boolean() }),
  },
  /** Newest first. Of their text, only the titles leave the machine. */
  'conversations.list': {
    params: z.object({ repoPath: z.string() }),
    result: z.object({ items: z.array(Conversation) }),
  },
  /** Appends a conversation's events to this session, from `cursors` on, for as long as this link lasts. */
  'watch.start': {
    params: session.extend({
      repoPath: z.string(),
      engine: EngineName,
      conversationId: ConversationId,
      cursors: Cursors,
    }),
    result: done,
  },
  /**
   * Runs the check command of the session's repo, once for each `checkId`, and waits a few seconds for it.
   * It is `busy`, and nothing is run, while the agent is not idle. With no command registered it is `none`.
   * With `unattended`, the runner notes what the check leaves in a worktree, for `worktree.dropUnchanged`.
   */
  'check.run': {
    params: session.extend({ repoPath: z.string(), checkId: z.uuid(), unattended: z.boolean().optional() }),
    result: z.discriminatedUnion('state', [
      z.object({ state: z.enum(['none', 'busy', 'running']) }),
      z.object({ state: z.literal('finished'), command: z.string(), exitCode: z.int().nullable(), output: z.string() }),
    ]),
  },
  'check.stop': { params: session, result: done },
  /**
   * Runs the member's own engine as a chat's model until it calls a tool or finishes. The first step has the
   * `briefing`, and each later one the `output` of the last call. The process ends with this link.
   */
  'model.step': {
    params: z.object({ modelId: z.uuid(), briefing: ModelBriefing.optional(), output: z.string().optional() }),
    result: z.object({
      text: z.string(),
      call: z.object({ name: z.string(), input: z.unknown() }).optional(),
      /** The replies whose figures have changed since the last step. */
      usage: z.array(EVENT_DATA.usage).optional(),
      /** Why the engine failed. It is a result, since what it used before that is still billed. */
      failure: z.string().optional(),
    }),
  },
  'model.stop': { params: z.object({ modelId: z.uuid() }), result: done },
  'watch.stop': { params: session, result: done },
  ...WORKTREE_METHODS,
  ...REVIEW_METHODS,
  ...PULL_REQUEST_METHODS,
  ...ATTACHMENT_METHODS,
  ...COMPLETION_METHODS,
  ...FILE_METHODS,
  ...PORT_METHODS,
  ...ROOT_METHODS,
} as const;

/** What a runner may ask of the server. */
export const SERVER_METHODS = {
  /**
   * The greeting. `sessions` lists all that the runner has a record of, running or not. The answer has
   * the cursors of those that the server knows. The server ends, as `lost`, its live sessions that are
   * not listed; the runner leaves a running session that is not answered for alone.
   */
  hello: {
    params: z.union([
      // Of an older runner, only the versions can be read.
      z.object({ linkVersion: z.int().lt(LINK_VERSION), build: Build.optional() }),
      Inventory.extend({
        linkVersion: z.int(),
        version: z.string().max(50),
        build: Build.optional(),
        sessions: z.array(z.uuid()),
      }),
    ]),
    result: z.object({ sessions: z.array(session.extend({ cursors: Cursors })) }),
  },
  inventory: { params: Inventory, result: done },
  /** The next piece of the reply that a `model.step` is waiting for. */
  'model.text': { params: z.object({ modelId: z.uuid(), text: z.string() }), result: done },
  /**
   * Events and cursors commit together. Fails as `not_found` for a session that is not this runner's. A batch that is sent
   * before the last is answered `follows` that one's `batchId`, and is refused unless that one was stored.
   */
  'events.append': {
    params: session.extend({
      events: z.array(NewEvent),
      cursors: Cursors,
      /** As of those cursors. */
      readings: Readings.optional(),
      batchId: z.string().max(100).optional(),
      follows: z.string().optional(),
    }),
    result: done,
  },
  /** Sent for each running session after the greeting and after its launch, then on each change. */
  'session.status': { params: SessionStatus, result: done },
  /** The totals of a session's diff, after something that may have changed them. */
  'changes.counted': { params: session.extend({ totals: ChangeTotals }), result: done },
  /** What to tell an agent that is waiting on a call. A call that changes something is sent as an event first. */
  'tasks.reply': { params: session.extend({ call: TaskCall }), result: TaskReply },
  /** Sent when the screen settles, and before `session.ended`. */
  'screen.save': { params: session.extend({ text: z.string(), capturedAt: z.iso.datetime() }), result: done },
} as const;

export type MethodTable = Record<string, { params: z.ZodType; result: z.ZodType }>;
export type RunnerMethods = typeof RUNNER_METHODS;
export type ServerMethods = typeof SERVER_METHODS;
export type Params<Table extends MethodTable, Method extends keyof Table> = z.infer<Table[Method]['params']>;
export type Result<Table extends MethodTable, Method extends keyof Table> = z.infer<Table[Method]['result']>;

/** The server numbers the viewers on a link, and the host keeps a window for each. */
const viewer = z.object({ viewer: z.uint32() });

const TerminalLinkFrame = z.discriminatedUnion('type', [
  viewer.extend({ type: z.literal('viewer.open'), sessionId: z.uuid() }),
  /** Either side may send it. */
  viewer.extend({ type: z.literal('viewer.close') }),
  viewer.extend({ type: z.literal('viewer.from'), frame: ViewerFrame }),
  viewer.extend({ type: z.literal('viewer.to'), frame: ScreenFrame }),
]);

export const ControlFrame = z.discriminatedUnion('type', [
  z.object({ type: z.literal('beat') }),
  z.object({ type: z.literal('request'), id: z.int(), method: z.string(), params: z.unknown() }),
  z.object({ type: z.literal('result'), id: z.int(), result: z.unknown() }),
  z.object({ type: z.literal('error'), id: z.int(), code: ErrorCode.catch('internal'), message: z.string() }),
  ...TerminalLinkFrame.options,
  ...StreamControlFrame.options,
]);
export type ControlFrame = z.infer<typeof ControlFrame>;
