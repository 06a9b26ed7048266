import { z } from 'zod';
import { byteLength } from './fit-event.ts';
import { Id } from './id.ts';
import { MAX_MESSAGE_BYTES } from './limits.ts';
import { MessageState, Person, WaitingFor } from './states.ts';

export const MessageText = z
  .string()
  .refine((text) => text.trim() !== '', 'The text is empty.')
  .refine((text) => byteLength(text) <= MAX_MESSAGE_BYTES, {
    message: `The text is over the limit of ${MAX_MESSAGE_BYTES / 1024} KiB.`,
    params: { tooLarge: true },
  });

export const SendMessage = z.object({ id: Id, text: MessageText, now: z.boolean().optional() });
export type SendMessage = z.infer<typeof SendMessage>;

export const Message = z.object({
  id: z.uuid(),
  text: z.string(),
  state: MessageState,
  reason: z.string().nullable(),
  waitingFor: WaitingFor.nullable(),
  /** It continues a turn that failed, and is not typed before this. */
  notBefore: z.iso.datetime().nullable(),
  /** The turn that it began or joined, once it is delivered. An engine's own command may have none. */
  turnId: z.uuid().nullable(),
  sender: Person,
  createdAt: z.iso.datetime(),
});
export type Message = z.infer<typeof Message>;

export const MessageQuery = z.object({
  handOver: z
    .enum(['failedCheck', 'reviewComment', 'remoteAhead'])
    .optional()
    .describe('In their place, the newest that asked the agent to fix such a thing, in any state.'),
});
export type MessageQuery = z.infer<typeof MessageQuery>;

/** What stood in the input box, or '' if nothing did. */
export const ClearedDraft = z.object({ text: z.string() });
export type ClearedDraft = z.infer<typeof ClearedDraft>;
