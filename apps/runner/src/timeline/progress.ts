import { Readings, TurnEnding } from '@farhand/protocol';
import { z } from 'zod';
import { ConversationCursors } from '../transcripts/read-conversation.ts';

/** A message whose outcome is not yet known. Its text stays in the journal, at `offset`. */
const PendingMessage = z.object({
  id: z.string(),
  offset: z.int(),
  /** When Enter was pressed. */
  typedAt: z.number().optional(),
  /** It was not typed, but went in the result of this tool call, or with none beside a prompt. */
  shown: z.object({ toolCallId: z.string().optional() }).optional(),
  /** Its sender has been told so. Late evidence can still deliver it. */
  unconfirmed: z.boolean().optional(),
});
export type PendingMessage = z.infer<typeof PendingMessage>;

/**
 * A session's cursors. The server commits them with the events that they follow from, so these and
 * the files are all that is needed to go on, wherever a daemon was killed.
 */
export const Progress = z.object({
  journal: z.int().default(0),
  pid: z.int().optional(),
  /** The conversation that it began in, where the launch itself settled that. */
  launchedIn: z.string().optional(),
  conversation: z
    .object({
      id: z.string(),
      file: z.string(),
      historyBefore: z.string().optional(),
      /** It is the fork that the session was launched as. */
      isLaunchedFork: z.boolean().optional(),
      cursors: ConversationCursors.optional(),
    })
    .optional(),
  awaited: z.array(PendingMessage).default([]),
  /** The last message, if it was a command that has yet to change the conversation. */
  command: z.object({ id: z.string(), at: z.number() }).optional(),
  /** A command dated in this span is that one's echo. With `offset`, it must also read as that message does. */
  echo: z.object({ from: z.number(), to: z.number(), offset: z.int().optional() }).optional(),
  /** A command dated in this span is one that Farhand typed to change a setting. */
  ownCommand: z.object({ from: z.number(), to: z.number(), isRecorded: z.boolean().optional() }).optional(),
  /** The last prompt that a hook blocked, unless one has entered since. */
  blocked: z.object({ at: z.number(), reason: z.string().optional() }).optional(),
  /** The last message that came back. */
  returnedId: z.string().optional(),
  /** When a person last changed the conversation at the keyboard. */
  changedByHandAt: z.number().optional(),
  /** A hook has named the conversation, so a fallback binding is ignored. */
  firmlyBound: z.boolean().optional(),
  /** When a hook last named it. */
  firmlyBoundAt: z.number().optional(),
  inTurn: z.boolean().optional(),
  /** When `inTurn` was last reported. */
  inTurnAt: z.number().optional(),
  /** The open turn. */
  turn: z
    .object({
      id: z.string(),
      startedAt: z.number(),
      wouldEnd: TurnEnding.optional(),
      /** It has had a prompt, and the agent has said and done nothing. Unset until either. */
      isUnanswered: z.boolean().optional(),
    })
    .optional(),
  /** Turns that have ended, and whose changes the server has yet to hear. */
  uncompared: z
    .array(
      z.object({
        id: z.string(),
        startedAt: z.number(),
        endedAt: z.number(),
        previousEnd: z.number().optional(),
        nextStart: z.number().optional(),
      }),
    )
    .optional(),
  /** When the last turn ended. */
  turnEndedAt: z.number().optional(),
  /** The time of the last entry that said anything of a turn. */
  signAt: z.number().optional(),
  /** The transcript was read again from its top, and entries up to this time have been followed before. */
  followedUntil: z.number().optional(),
  readings: Readings.optional(),
  /** When each of those was reported. */
  readingsAt: z.record(z.string(), z.number()).optional(),
  /** For an engine that reports these two apart. */
  context: z.object({ used: z.int().optional(), size: z.int().optional() }).optional(),
  /** The folder that the engine has moved to. */
  cwd: z.string().optional(),
  ended: z.boolean().optional(),
});
export type Progress = z.infer<typeof Progress>;
