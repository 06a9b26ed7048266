import type { BotProblem, ChatApp } from '@farhand/protocol';
import { bigint, index, integer, jsonb, pgTable, text, unique, uuid } from 'drizzle-orm/pg-core';
import { chats } from './chats.ts';
import { time } from './columns.ts';
import { apiTokens } from './identity.ts';
import { orgId, orgIsolation } from './tenant.ts';

export const bots = pgTable(
  'bots',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    app: text().$type<ChatApp>().notNull(),
    /** The app's own id for it. Two orgs that shared a bot would each get some of the other's messages. */
    externalId: text().notNull(),
    name: text().notNull(),
    url: text().notNull(),
    /** Encrypted with a key that follows from the server's secret. */
    sealedTokens: text().notNull(),
    problem: jsonb().$type<BotProblem>(),
    /** The node that has its connection, and until when that holds unless it is renewed. */
    heldBy: uuid(),
    heldUntil: time(),
    /** When that node's connection opened. Null while it has none. */
    connectedAt: time(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), unique().on(table.orgId, table.app), unique().on(table.app, table.externalId)],
);
export type BotRow = typeof bots.$inferSelect;

const botId = uuid()
  .notNull()
  .references(() => bots.id, { onDelete: 'cascade' });

/** The token that asked for the link, if one did. The link ends with it. */
const tokenId = uuid().references(() => apiTokens.id, { onDelete: 'cascade' });

/** A member has at most one code for each bot. */
export const botLinkCodes = pgTable(
  'bot_link_codes',
  {
    orgId,
    botId,
    userId: uuid().notNull(),
    tokenId,
    hash: text().primaryKey(),
    timeZone: text().notNull(),
    expiresAt: time().notNull(),
  },
  (table) => [orgIsolation(), unique().on(table.botId, table.userId)],
);

/** A member's account in a chat app. */
export const botAccounts = pgTable(
  'bot_accounts',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    botId,
    userId: uuid().notNull(),
    tokenId,
    /** The app's ids for the person, and for their direct messages with the bot. */
    externalId: text().notNull(),
    conversationId: text().notNull(),
    name: text().notNull(),
    timeZone: text().notNull(),
    chatId: uuid().references(() => chats.id, { onDelete: 'set null' }),
    /** The last event of that chat that has been put in the outbox. */
    relayedSeq: integer().notNull().default(0),
    problem: jsonb().$type<BotProblem>(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    unique().on(table.botId, table.userId),
    unique().on(table.botId, table.externalId),
    index().on(table.userId),
  ],
);
export type BotAccountRow = typeof botAccounts.$inferSelect;

/** What came in from a chat app. It is stored before it is acknowledged, and kept so that a repeat is known. */
export const botUpdates = pgTable(
  'bot_updates',
  {
    /** Follows from the app's own id. It is also the id of the turn or message that the update makes. */
    id: uuid().primaryKey(),
    orgId,
    botId,
    /** The same for all that one person sends to one bot, which is handled in order. */
    queueId: uuid().notNull(),
    position: bigint({ mode: 'number' }).generatedAlwaysAsIdentity(),
    /** Encrypted, and null once it has been handled. */
    sealed: text(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.queueId, table.position), index().on(table.orgId, table.createdAt)],
);

/** A message that a bot has sent, so that it can be edited, pressed and replied to. It holds none of the text. */
export const botMessages = pgTable(
  'bot_messages',
  {
    id: uuid().primaryKey().defaultRandom(),
    orgId,
    accountId: uuid()
      .notNull()
      .references(() => botAccounts.id, { onDelete: 'cascade' }),
    /** Names what it shows. A second message with the same key is an edit of the first. */
    key: text().notNull(),
    /** The app's own id for it. */
    externalId: text().notNull(),
    /** A hash of what it shows now. */
    shown: text().notNull(),
    /** Where a reply goes. It may have been deleted, which a reply is then told. */
    sessionId: uuid(),
    askId: uuid(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    unique().on(table.accountId, table.key),
    index().on(table.accountId, table.externalId),
    index().on(table.askId),
  ],
);
export type BotMessageRow = typeof botMessages.$inferSelect;
