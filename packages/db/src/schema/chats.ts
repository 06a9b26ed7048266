import type { ApprovalAction, ApprovalDecision } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { bigint, boolean, index, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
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
    /** Its model may type into shells without asking each time. */
    shellAllowed: boolean().notNull().default(false),
    /** Of the person, as their client last said. */
    timeZone: text().notNull().default('UTC'),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [orgIsolation(), index().on(table.ownerId, table.createdAt, table.id)],
);
export type ChatRow = typeof chats.$inferSelect;

/** The sessions that a chat has used, so that it hears of their asks and their reap. */
export const chatSessions = pgTable(
  'chat_sessions',
  {
    orgId,
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    chatId: uuid()
      .notNull()
      .references(() => chats.id, { onDelete: 'cascade' }),
    /** The chat is to be told when the agent has finished what it is doing. */
    awaitsTurn: boolean().notNull().default(false),
    /** An ask that the chat showed was answered, which may begin a turn. */
    hearsNextTurn: boolean().notNull().default(false),
    /** The session's asks that the chat has a card of, until they are settled. */
    openAsks: uuid().array().notNull().default([]),
  },
  (table) => [orgIsolation(), primaryKey({ columns: [table.sessionId, table.chatId] })],
);

export interface ChatCall {
  /** Ours. It is also the id of the message or run that the call makes. */
  id: string;
  /** The id of an earlier call that this one repeats, and whose message or run it shares. */
  repeats?: string;
  name: string;
  input: unknown;
  /** The chat does not move to the session that this call uses. */
  keepsChat?: boolean;
  /** The result as a model reads it, once there is one. */
  output?: string;
  /** For a call that waits for a tap: what the person was asked about, and what they said. */
  approval?: {
    id: string;
    sessionId?: string;
    action?: ApprovalAction;
    /** What the card showed, in the tool's own form. The tool does that, or nothing. */
    shown?: unknown;
    decision?: ApprovalDecision;
  };
}

/** One answer of the model, stored before any of its calls is run. */
export interface ChatStep {
  text: string;
  calls: ChatCall[];
  /** The answer as it came, with its ids, reasoning and signatures, to send back to the model that gave it. */
  reply?: {
    /** The provider and the model. */
    by: string;
    /** A digest of the request that it answered. */
    after: string;
    /** As JSON, which Postgres keeps byte for byte. It is masked already, and a second mask could break a signature. */
    parts: string;
  };
  /** Why the turn fails at this step: the answer was cut off or refused. */
  failure?: string;
}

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
    /** What the chat showed by itself since the message before, as a model reads it. */
    heard: text(),
    steps: jsonb().$type<ChatStep[]>().notNull().default([]),
    stopRequested: boolean().notNull().default(false),
    done: boolean().notNull().default(false),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.chatId, table.id] }),
    index('chat_turns_open').on(table.orgId, table.chatId).where(sql`not done`),
  ],
);
export type ChatTurnRow = typeof chatTurns.$inferSelect;
