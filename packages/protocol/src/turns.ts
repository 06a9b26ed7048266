import { z } from 'zod';
import { TurnChanges } from './checkpoints.ts';
import { PageQuery } from './pages.ts';

export const TurnOutcome = z.enum(['completed', 'interrupted', 'failed']);
export type TurnOutcome = z.infer<typeof TurnOutcome>;

export const TurnError = z.object({
  kind: z.enum(['usage_limit', 'rate_limit', 'auth', 'billing', 'other']),
  /** The engine's own words. */
  text: z.string(),
  /** When to try again, if the engine said. */
  retryAt: z.iso.datetime().optional(),
});
export type TurnError = z.infer<typeof TurnError>;

export const TurnEnding = z.object({
  outcome: TurnOutcome,
  /** Set if it failed. */
  error: TurnError.optional(),
  /** It was interrupted so early that the engine dropped its prompt from the conversation. */
  takenBack: z.boolean().optional(),
});
export type TurnEnding = z.infer<typeof TurnEnding>;

/** The latest turn that has ended. */
export const LastTurn = z.object({ id: z.uuid(), outcome: TurnOutcome, error: TurnError.nullable() });
export type LastTurn = z.infer<typeof LastTurn>;

/** A turn runs from a prompt entering until the engine stops. */
export const Turn = LastTurn.extend({
  /** Null while it runs. */
  outcome: TurnOutcome.nullable(),
  /** Null for a turn that the engine began by itself. */
  prompt: z.string().nullable(),
  /** The last thing that the agent said in it. */
  reply: z.string().nullable(),
  /** Set if its prompt came through Farhand. */
  messageId: z.uuid().nullable(),
  /** Null until the machine has compared its checkpoints. */
  changes: TurnChanges.nullable(),
  /** An undo took its changes back, and has not been reversed. */
  undone: z.boolean(),
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime().nullable(),
});
export type Turn = z.infer<typeof Turn>;

export const TurnQuery = PageQuery.extend({
  after: z.coerce.number<string>().int().nonnegative().optional(),
  only: z.enum(['undone']).optional().describe('Only the turns that are undone.'),
});
export type TurnQuery = z.infer<typeof TurnQuery>;

/** Tokens in the model's context window. */
export const ContextUse = z.object({ used: z.int().nonnegative(), size: z.int().positive() });
export type ContextUse = z.infer<typeof ContextUse>;

/** One limit of the person's plan, such as that for five hours. */
export const Quota = z.object({
  name: z.string().max(100),
  usedPercent: z.number().nonnegative(),
  resetsAt: z.iso.datetime().optional(),
});
export type Quota = z.infer<typeof Quota>;

/** What an engine last reported of itself. What it has not reported is left out. */
export const Readings = z.object({
  model: z.string().max(200).optional(),
  mode: z.string().max(200).optional(),
  context: ContextUse.nullable().optional(),
  quota: z.array(Quota).max(10).optional(),
});
export type Readings = z.infer<typeof Readings>;
