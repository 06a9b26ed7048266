import { z } from 'zod';
import { Failure } from './failure.ts';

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

/** What a queued message waits for: a hold, its `runner`, or an `earlier` message. */
export const WaitingFor = z.enum([...Hold.options, 'runner', 'earlier']);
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

export const EngineName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._-]{0,39}$/, 'An engine name is up to 40 letters, digits, dots, dashes or underscores.');

/** Becomes a process argument, so it can be neither a flag nor shell syntax. */
export const ConversationId = z
  .string()
  .trim()
  .regex(/^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$/, 'A conversation id is letters, digits, dashes and underscores.');

/** A model or a permission mode. It becomes a process argument, so it can never be a flag. */
export const ChoiceName = z
  .string()
  .trim()
  .regex(/^[A-Za-z0-9][\w.:/@[\]-]{0,199}$/, 'A model or a mode starts with a letter or a digit, and has no spaces.');

/** What the machine's owner allows in one repo, by engine. The first mode is the default. */
export const Choices = z.record(z.string(), z.object({ models: z.array(z.string()), modes: z.array(z.string()) }));
export type Choices = z.infer<typeof Choices>;

/** As people type names: in any letter case. */
export function findChoice(among: string[], name: string): string | undefined {
  return among.find((each) => each.toLowerCase() === name.toLowerCase());
}

/** The allowed one that `name` means. The server asks so as to refuse early, and the runner because it decides. */
export function requireChoice(choices: Choices, engine: string, kind: 'model' | 'mode', name: string): string {
  const allowed = (Object.hasOwn(choices, engine) && choices[engine]?.[`${kind}s`]) || [];
  const found = findChoice(allowed, name);
  if (found) return found;
  const others = allowed.length > 0 ? `Choose one of: ${allowed.join(', ')}` : 'Leave it out';
  const allow = `\`farhand repo add PATH --${kind}s ${engine}:${name}\``;
  throw new Failure(
    'forbidden',
    `That machine does not allow the ${kind} ${name} for ${engine} in this repo. ${others}, or allow it there with ${allow}.`,
  );
}

/** What an engine can do beyond a terminal that takes messages. */
export const EngineSupports = z.object({
  /** Its own record gives the timeline and the usage, and confirms each message. */
  timeline: z.boolean(),
  /** It tells idle from working. */
  activity: z.boolean(),
  resume: z.boolean(),
  fork: z.boolean(),
  /** A session follows it into another conversation, as after `/clear`. */
  follow: z.boolean(),
  /** Conversations started elsewhere can be listed, watched and continued. */
  pickUp: z.boolean(),
});
export type EngineSupports = z.infer<typeof EngineSupports>;

/** An engine as one machine offers it. */
export const EngineInfo = z.object({
  name: EngineName,
  label: z.string().max(100),
  /** False for a shell, into which prose is never typed. */
  agent: z.boolean(),
  installed: z.boolean(),
  /** Absent where an older runner did not say. */
  supports: EngineSupports.optional(),
});
export type EngineInfo = z.infer<typeof EngineInfo>;

/** One of an engine's own conversations in a repo's folder, whoever started it. */
export const Conversation = z.object({
  id: z.string(),
  engine: z.string(),
  title: z.string(),
  updatedAt: z.iso.datetime(),
  /** Whether a process has it open. Null when the machine cannot tell. */
  running: z.boolean().nullable(),
  /** Picks it up by hand on that machine: as a fork, unless it is known to have ended. */
  resumeCommand: z.string(),
});
export type Conversation = z.infer<typeof Conversation>;

export const Person = z.object({ id: z.uuid(), name: z.string() });
export type Person = z.infer<typeof Person>;

/** Whoever may `drive` can run commands on that machine. */
export const Access = z.enum(['view', 'drive']);
export type Access = z.infer<typeof Access>;
