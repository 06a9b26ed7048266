import { z } from 'zod';

export const SessionState = z.enum(['starting', 'live', 'ended']);
export type SessionState = z.infer<typeof SessionState>;

export const Activity = z.enum(['idle', 'working', 'waiting', 'unknown']);
export type Activity = z.infer<typeof Activity>;

export const EndReason = z.enum(['exited', 'stopped', 'idle', 'lost', 'launch_failed']);
export type EndReason = z.infer<typeof EndReason>;

/** How a session relates to the one before it, as the runner confirmed. */
export const Continuity = z.enum(['resumed', 'forked', 'briefed', 'fresh']);
export type Continuity = z.infer<typeof Continuity>;

export const Connectivity = z.enum(['online', 'offline', 'outdated', 'revoked', 'never_paired']);
export type Connectivity = z.infer<typeof Connectivity>;

export const MessageState = z.enum(['queued', 'delivering', 'delivered', 'returned', 'unconfirmed', 'cancelled']);
export type MessageState = z.infer<typeof MessageState>;

/**
 * Why the runner will not type now: the engine is `starting`, shows a `dialog`, holds a person's
 * `draft`, or is in a `turn`. A message sent with `now` passes only the last.
 */
export const Hold = z.enum(['starting', 'dialog', 'draft', 'turn']);
export type Hold = z.infer<typeof Hold>;

/** What a queued message waits for: a hold, its `runner`, an `earlier` message, or its `time`. */
export const WaitingFor = z.enum([...Hold.options, 'runner', 'earlier', 'time']);
export type WaitingFor = z.infer<typeof WaitingFor>;

/** Why a message goes back when its conversation is no longer the one that it was written for. */
export const CONVERSATION_CHANGED_REASON =
  'Someone changed the conversation in the terminal while this waited, so it was not typed.';

/** Only a `person` may send an engine's own commands (`/clear`, `!ls`); from a `tool` they are text. */
export const MessageOrigin = z.enum(['person', 'tool']);
export type MessageOrigin = z.infer<typeof MessageOrigin>;

/** Tokens. `input` leaves out cached tokens, and `output` includes reasoning. */
export const Usage = z.object({
  input: z.int().nonnegative(),
  output: z.int().nonnegative(),
  cacheRead: z.int().nonnegative(),
  cacheWrite: z.int().nonnegative(),
});
export type Usage = z.infer<typeof Usage>;

export const Person = z.object({ id: z.uuid(), name: z.string() });
export type Person = z.infer<typeof Person>;

/** Whoever may `drive` can run commands on that machine. */
export const Access = z.enum(['view', 'drive']);
export type Access = z.infer<typeof Access>;
