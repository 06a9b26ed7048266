import { sql } from 'drizzle-orm';
import { bigint, boolean, index, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { repos } from './runners.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';
import { timelines } from './timelines.ts';

export const chats = pgTable(
  'chats',
  {
    id: uuid()
      .primaryKey()
      .references(() => timelines.id, { onDelete: 'cascade' }),
    orgId,
    ownerId: uuid().notNull(),
    title: text(),
    /** The repo and session that it last used. */
    repoId: uuid().references(() => repos.id, { onDelete: 'set null' }),
    sessionId: uuid().references(() => sessions.id, { onDelete: 'set null' }),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.ownerId, table.createdAt, table.id)],
);
export type ChatRow = typeof chats.$inferSelect;

/** A person's message and the work of answering it. The row is the truth; its job is only a wake-up. */
export const chatTurns = pgTable(
  'chat_turns',
  {
    id: uuid().notNull(),
    orgId,
    chatId: uuid()
      .notNull()
      .references(() => chats.id, { onDelete: 'cascade' }),
    position: bigint({ mode: 'number' }).generatedAlwaysAsIdentity(),
    text: text().notNull(),
    done: boolean().notNull().default(false),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.chatId, table.id] }),
    index('chat_turns_open').on(table.orgId, table.chatId).where(sql`not done`),
  ],
);
export type ChatTurnRow = typeof chatTurns.$inferSelect;
