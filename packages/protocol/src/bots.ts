import { z } from 'zod';
import { TimeZone } from './usage.ts';

/** The chat apps in which an org can have a bot. */
export const ChatApp = z.enum(['slack', 'telegram']);
export type ChatApp = z.infer<typeof ChatApp>;

const token = z.string().trim().min(1).max(500);

export const BotTokens = z.discriminatedUnion('app', [
  z.strictObject({ app: z.literal('slack'), botToken: token, appToken: token }),
  z.strictObject({ app: z.literal('telegram'), botToken: token }),
]);
export type BotTokens = z.infer<typeof BotTokens>;

/** `revoked` lasts until an admin gives new tokens, and `blocked` until the person unblocks the bot. The rest pass. */
export const BotProblemKind = z.enum(['revoked', 'rate_limited', 'blocked', 'unreachable', 'conflict']);
export type BotProblemKind = z.infer<typeof BotProblemKind>;

/** `text` has the cause and the remedy. */
export const BotProblem = z.object({ kind: BotProblemKind, text: z.string(), at: z.iso.datetime() });
export type BotProblem = z.infer<typeof BotProblem>;

/** A member's account in a chat app. */
export const LinkedAccount = z.object({
  /** What the app calls them. */
  name: z.string(),
  /** The chat that their direct messages are turns of, once they have sent one. */
  chatId: z.uuid().nullable(),
  problem: BotProblem.nullable(),
  createdAt: z.iso.datetime(),
});
export type LinkedAccount = z.infer<typeof LinkedAccount>;

export const Bot = z.object({
  id: z.uuid(),
  app: ChatApp,
  name: z.string(),
  /** Opens a direct message with it. */
  url: z.string(),
  /** A node has its connection now. */
  connected: z.boolean(),
  problem: BotProblem.nullable(),
  /** How many members have linked an account. */
  linked: z.int(),
  /** The caller's own. */
  account: LinkedAccount.nullable(),
  createdAt: z.iso.datetime(),
});
export type Bot = z.infer<typeof Bot>;

export const LinkRequest = z.object({
  timeZone: TimeZone.optional().describe('What "today" means in the chat. Without it, UTC.'),
});
export type LinkRequest = z.infer<typeof LinkRequest>;

/** The member sends `code` to the bot. `url` opens that direct message, with the code filled in where the app can. */
export const LinkCode = z.object({ code: z.string(), url: z.string(), expiresAt: z.iso.datetime() });
export type LinkCode = z.infer<typeof LinkCode>;
