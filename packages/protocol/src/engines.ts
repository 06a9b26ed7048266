import { z } from 'zod';
import { findChoice, someChoices } from './choice-names.ts';
import { Failure } from './failure.ts';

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

export const EngineChoices = z.object({
  models: z.array(z.string()),
  /** The list is only what the agent last offered, in any repo. The agent itself accepts or refuses another. */
  anyModel: z.boolean().optional(),
  /** The first is the default. */
  modes: z.array(z.string()),
  /** The mode that asks before it runs or edits anything. */
  askFirst: z.string().optional(),
});
export type EngineChoices = z.infer<typeof EngineChoices>;

/** What the machine's owner allows in one repo, by engine. */
export const Choices = z.record(z.string(), EngineChoices);
export type Choices = z.infer<typeof Choices>;

export function choicesFor(choices: Choices, engine: string): EngineChoices {
  return (Object.hasOwn(choices, engine) && choices[engine]) || { models: [], modes: [] };
}

export function allowedModel({ models, anyModel }: EngineChoices, name: string): string | undefined {
  return findChoice(models, name) ?? (anyModel ? ChoiceName.safeParse(name).data : undefined);
}

/** The allowed one that `name` means. The server asks so as to refuse early, and the runner because it decides. */
export function requireChoice(choices: Choices, engine: string, kind: 'model' | 'mode', name: string): string {
  const allowed = choicesFor(choices, engine)[`${kind}s`];
  const found = kind === 'model' ? allowedModel(choicesFor(choices, engine), name) : findChoice(allowed, name);
  if (found) return found;
  const others = allowed.length > 0 ? `Choose one of: ${someChoices(allowed, name)}` : 'Leave it out';
  const allow = `\`farhand repo add PATH --${kind}s ${engine}:${name}\``;
  throw new Failure(
    'forbidden',
    `That machine does not allow the ${kind} ${name} for ${engine} in this repo. ${others}, or allow it there with ${allow}.`,
  );
}

/** What an engine can do besides take messages. */
export const EngineSupports = z.object({
  /** It runs in a terminal. One that does not gives the end of its conversation wherever a screen is asked for. */
  terminal: z.boolean(),
  /** Its own record gives the timeline, its turns and the usage, and confirms each message. */
  timeline: z.boolean(),
  /** It tells idle from working. */
  activity: z.boolean(),
  resume: z.boolean(),
  fork: z.boolean(),
  /** A session follows it into another conversation, as after `/clear`. */
  follow: z.boolean(),
  /** Conversations started elsewhere can be listed, watched and continued. */
  pickUp: z.boolean(),
  /** Its turn can be ended, and it goes on running. Any other program is interrupted with Ctrl-C. */
  interrupt: z.boolean(),
  /** It can run with no terminal as the model of its owner's chats. */
  chat: z.boolean(),
  /** Each can be changed while a session runs, for that session alone. */
  changeModel: z.boolean(),
  changeMode: z.boolean(),
});
export type EngineSupports = z.infer<typeof EngineSupports>;

export const ONLY_A_TERMINAL: EngineSupports = {
  terminal: true,
  timeline: false,
  activity: false,
  resume: false,
  fork: false,
  follow: false,
  pickUp: false,
  interrupt: false,
  chat: false,
  changeModel: false,
  changeMode: false,
};

/** An engine as one machine offers it. */
export const EngineInfo = z.object({
  name: EngineName,
  label: z.string().max(100),
  /** False for a shell, into which prose is never typed. */
  agent: z.boolean(),
  installed: z.boolean(),
  supports: EngineSupports,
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
