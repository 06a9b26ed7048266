import { z } from 'zod';
import { ChoiceName, EngineName } from './engines.ts';
import { byteLength } from './fit-event.ts';
import { Id } from './id.ts';
import { MAX_BRIEF_BYTES } from './limits.ts';
import { MessageText } from './messages.ts';

/** What another agent is told of a session's work, with secrets masked. */
export const Brief = z.object({
  text: z.string(),
  mark: z.string().describe('It changes when a person asks, denies or answers something in the session.'),
});
export type Brief = z.infer<typeof Brief>;

const BriefText = z
  .string()
  .overwrite((text) => text.replace(/\r\n?/g, '\n').trim())
  .refine((text) => text !== '', 'The brief is empty.')
  .refine((text) => byteLength(text) <= MAX_BRIEF_BYTES, {
    message: `The brief is over the limit of ${MAX_BRIEF_BYTES / 1024} KiB.`,
    params: { tooLarge: true },
  });

export const HandOver = z.object({
  engine: EngineName.describe('Hand the work over to this agent. Every other field needs it.'),
  id: Id.optional().describe('Made by the client. Repeating it returns the session that it started.'),
  brief: BriefText.optional().describe('In place of the one that `GET /v1/sessions/{id}/brief` gives.'),
  basis: Brief.optional().describe('What `brief` was made from. It is refused with 409 if its `mark` is out of date.'),
  prompt: MessageText.optional().describe('It follows the brief. The default tells the agent to go on.'),
  /** Each is one of the repo's `choices` for that engine. */
  model: ChoiceName.optional(),
  mode: ChoiceName.optional(),
  interrupt: z.boolean().optional().describe('Stop the present agent even in the middle of a turn.'),
});
export type HandOver = z.infer<typeof HandOver>;

/** With no field, a fork. With `engine`, a hand-over. */
export const ForkSession = HandOver.partial().refine(
  ({ engine, ...rest }) => engine !== undefined || Object.keys(rest).length === 0,
  'Give `engine`, the agent to hand the work over to. A plain fork takes no fields.',
);
