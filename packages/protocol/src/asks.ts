import { z } from 'zod';
import { ChoiceName } from './engines.ts';
import { Id } from './id.ts';
import { PageQuery } from './pages.ts';
import { TASK_KINDS } from './task-kinds.ts';
import { TurnError } from './turns.ts';

/** Tasks for the person, which do not block the agent. */
export const TaskKind = z.enum(TASK_KINDS);

/** A `dialog` is one that only the engine's screen shows, such as folder trust. An `error` is a turn that failed. */
export const AskKind = z.enum(['permission', 'question', 'dialog', 'error', ...TaskKind.options]);
export type AskKind = z.infer<typeof AskKind>;

export const AskState = z.enum(['open', 'answered', 'cancelled']);
export type AskState = z.infer<typeof AskState>;

export const Question = z.object({
  question: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiSelect: z.boolean().optional(),
  /** The agent takes no answer but its own options. */
  onlyOptions: z.boolean().optional(),
});
export type Question = z.infer<typeof Question>;

/** What a card shows besides its title. Each kind has only its own fields. */
export const AskDetail = z.object({
  /** A permission's tool call, as in a `tool.call` event. */
  tool: z.object({ name: z.string(), input: z.unknown() }).optional(),
  /** The engine offers to allow the like for the rest of its session. */
  canAllowSession: z.boolean().optional(),
  /** In words, what allowing for the session would cover. */
  sessionScope: z.string().optional(),
  /** Some of the call is cut or masked. Only a terminal has all that would be allowed. */
  partial: z.boolean().optional(),
  /** Its session has no terminal to send the person to. */
  noTerminal: z.boolean().optional(),
  questions: z.array(Question).optional(),
  /** A plan that waits for approval, as Markdown. */
  plan: z.string().optional(),
  /** The mode that accepts edits, if the plan may be approved with it. */
  editMode: z.string().optional(),
  /** A dialog's screen. */
  screen: z.string().optional(),
  /** What a list dialog says above its options. */
  text: z.string().optional(),
  /** Changes when a list dialog says or offers anything else. */
  dialogId: z.string().optional(),
  /** The turn that failed, and why. */
  turnId: z.uuid().optional(),
  error: TurnError.optional(),
  /** When a run tries again by itself. */
  continuesAt: z.iso.datetime().optional(),
  /** The agent's process has gone since, or with, this failure. To retry resumes the session. */
  agentGone: z.boolean().optional(),
  why: z.string().optional(),
  doneWhen: z.string().optional(),
  /** Of a task, or of a dialog that is a list. */
  options: z.array(z.string()).optional(),
});
export type AskDetail = z.infer<typeof AskDetail>;

const words = z.string().trim().min(1).max(20_000);

/** Words that go with a choice. */
const note = z.string().trim().max(20_000).optional();
/** It sends a task's answer without waiting for the agent's turn to end. */
const now = z.boolean().optional();

/** The shapes are strict, so that a mix of two is refused and none of a person's words are dropped. */
export const AskAnswer = z.union(
  [
    /** `mode` is a plan's `editMode`. */
    z.strictObject({
      decision: z.literal('allow'),
      scope: z.enum(['once', 'session']).optional(),
      mode: ChoiceName.optional(),
      now,
    }),
    z.strictObject({ decision: z.literal('deny'), reason: words.optional(), now }),
    z.strictObject({ text: words, now }),
    z.strictObject({ option: words, text: note, now }),
    z.strictObject({ done: z.literal(true), text: note, now }),
    z.strictObject({ reject: words, now }),
    z.strictObject({ retry: z.literal([true, 'at_reset']), now }),
    /** For several questions at once: the answer to each, in their order. */
    z.strictObject({ answers: z.array(words).min(1), now }),
  ],
  'Give one of {decision}, {text}, {option}, {done: true}, {reject}, {retry} or {answers}. Only {option} and {done} also take text.',
);
export type AskAnswer = z.infer<typeof AskAnswer>;

/** Where a task's answer stands on its way to the agent. A `held` one was blocked, and waits for Send now or the next prompt. */
export const AnswerDelivery = z.object({
  state: z.enum(['waiting', 'sending', 'held', 'delivered']),
  reason: z.string().optional(),
});
export type AnswerDelivery = z.infer<typeof AnswerDelivery>;

/** Something that an agent needs from a person. */
export const Ask = z.object({
  id: z.uuid(),
  sessionId: z.uuid(),
  kind: AskKind,
  title: z.string(),
  detail: AskDetail,
  state: AskState,
  /** A task's number in its repo. */
  number: z.int().nullable(),
  /** Null while it is open, and where it was answered in the terminal. */
  answer: AskAnswer.nullable(),
  answeredBy: z.object({ id: z.uuid(), name: z.string() }).nullable(),
  /** Why it was cancelled, or that it was answered in the terminal. */
  note: z.string().nullable(),
  delivery: AnswerDelivery.nullable(),
  createdAt: z.iso.datetime(),
});
export type Ask = z.infer<typeof Ask>;

/** An ask as the inbox lists it. */
export const InboxAsk = Ask.extend({
  repoName: z.string(),
  runnerName: z.string(),
  sessionTitle: z.string().nullable(),
  /** The name that a person gave the session, if any. */
  sessionName: z.string().nullable(),
  engine: z.string(),
  engineLabel: z.string(),
  /** The session that asked is over, so an answer to its task waits for the repo's next session. */
  sessionEnded: z.boolean(),
});
export type InboxAsk = z.infer<typeof InboxAsk>;

/** How an approval or a question ended, as the session's host recorded it. */
export const AskOutcome = Ask.pick({ id: true, answer: true, answeredBy: true, note: true }).extend({
  state: AskState.exclude(['open']),
});
export type AskOutcome = z.infer<typeof AskOutcome>;

export const AskQuery = PageQuery.extend({
  state: z
    .enum([...AskState.options, 'undelivered'])
    .optional()
    .describe('`undelivered` is answers that have not reached their agent yet.'),
  sessionId: Id.optional(),
});
export type AskQuery = z.infer<typeof AskQuery>;
