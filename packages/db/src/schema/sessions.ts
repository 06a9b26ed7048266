import type {
  Activity,
  ChangeTotals,
  Continuity,
  Cursors,
  EndReason,
  Hold,
  LastTurn,
  MessageOrigin,
  MessageState,
  Person,
  Readings,
  SessionState,
  Shelf,
  Usage,
  WorktreeLaunch,
} from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { repos, runners } from './runners.ts';
import { orgId, orgIsolation, parentsOrgId } from './tenant.ts';
import { timelines } from './timelines.ts';

/** What a launch asked for, kept so that repeating it asks for the same. */
export interface LaunchRequest {
  conversationId?: string;
  fork?: boolean;
  brief?: string;
  /** What a person wrote into a hand-over's brief. Later briefs repeat it. */
  addedToBrief?: string;
  ticket?: string;
  /** `branch` is the one that the worktree was made for, and names the workspace. */
  worktree?: WorktreeLaunch;
  beside?: string;
  model?: string;
  mode?: string;
  follows?: string;
  /** No person started it, so it is never chosen for one who names only its repo. */
  unattended?: boolean;
}

export const sessions = pgTable(
  'sessions',
  {
    id: uuid()
      .primaryKey()
      .references(() => timelines.id, { onDelete: 'cascade' }),
    orgId,
    /** The owner of its machine, whoever started it. */
    ownerId: uuid().notNull(),
    startedBy: jsonb().$type<Person>(),
    runnerId: uuid()
      .notNull()
      .references(() => runners.id),
    repoId: uuid()
      .notNull()
      .references(() => repos.id),
    engine: text().notNull(),
    launch: jsonb().$type<LaunchRequest>().notNull().default({}),
    /** Stays set after the end, which is how the next open finds the previous primary. */
    isPrimary: boolean().notNull().default(false),
    /** It became the primary while it ran, so it is not the successor of the one before. */
    promoted: boolean().notNull().default(false),
    /** It follows a conversation that Farhand did not start, and has no process. */
    watching: boolean().notNull().default(false),
    state: text().$type<SessionState>().notNull().default('starting'),
    activity: text().$type<Activity>().notNull().default('unknown'),
    hold: text().$type<Hold>(),
    keyAt: bigint({ mode: 'number' }).notNull().default(0),
    /** The start of its first prompt; null while it has had none. */
    title: text(),
    /** Given by a person, and shown in place of the title. */
    name: text(),
    pinned: boolean().notNull().default(false),
    archived: boolean().notNull().default(false),
    lastLine: text(),
    branch: text(),
    /** The totals of its diff. A worktree's are kept with its workspace. */
    changes: jsonb().$type<ChangeTotals>(),
    program: text(),
    /** The turn that is under way. */
    turnId: uuid(),
    lastTurn: jsonb().$type<LastTurn>(),
    /** The members who have looked at it since its last turn ended. */
    seenBy: uuid().array().notNull().default([]),
    readings: jsonb().$type<Readings>().notNull().default({}),
    settingUp: boolean().notNull().default(false),
    /** The session that resumed it, or that it was handed over to. Cleared again if that one fails to launch. */
    successorId: uuid(),
    /** Its successor came of a hand-over. */
    handedOver: boolean().notNull().default(false),
    /** Who is handing work over to it. Until the agent before it has stopped and this is cleared, nothing is typed. */
    pendingHandOver: jsonb().$type<Person>(),
    /** Stored, so that each list of the overview is one range of an index however many sessions have ended. */
    shelf: text()
      .$type<Shelf>()
      .generatedAlwaysAs(
        sql`case when state <> 'ended' then null when archived then 'archived' when end_reason in ('idle', 'lost') and successor_id is null and not watching then 'interrupted' when pinned then 'pinned' else 'ended' end`,
      ),
    endReason: text().$type<EndReason>(),
    endDetail: text(),
    pid: integer(),
    cwd: text(),
    conversationId: text(),
    continuity: text().$type<Continuity>(),
    usage: jsonb().$type<Usage>().notNull().default({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }),
    cursors: jsonb().$type<Cursors>().notNull().default({}),
    createdAt: time().notNull().defaultNow(),
    lastActiveAt: time().notNull().defaultNow(),
    /** When its owner last typed in it, sent to it or looked at it. */
    usedAt: time(),
    endedAt: time(),
  },
  (table) => [
    orgIsolation(),
    uniqueIndex('sessions_one_primary').on(table.repoId).where(sql`is_primary and state <> 'ended'`),
    index('sessions_not_ended').on(table.orgId, table.runnerId).where(sql`state <> 'ended'`),
    index('sessions_resumed').on(table.successorId).where(sql`successor_id is not null`),
    index().on(table.ownerId, table.createdAt, table.id),
    index().on(table.ownerId, table.shelf, table.endedAt, table.id),
    index().on(table.repoId, table.shelf, table.endedAt, table.id),
  ],
);
export type SessionRow = typeof sessions.$inferSelect;

const sessionId = uuid()
  .notNull()
  .references(() => sessions.id, { onDelete: 'cascade' });

/** The last screen that settled, for when the runner cannot be asked. */
export const screens = pgTable(
  'screens',
  { orgId, sessionId, text: text().notNull(), capturedAt: time().notNull() },
  (table) => [orgIsolation(), primaryKey({ columns: [table.sessionId] })],
);

export const messages = pgTable(
  'messages',
  {
    /** Made by the sender, so it is unique only within an org. */
    id: uuid().notNull(),
    orgId,
    sessionId,
    position: bigint({ mode: 'number' }).generatedAlwaysAsIdentity(),
    senderId: uuid().notNull(),
    senderName: text().notNull(),
    origin: text().$type<MessageOrigin>().notNull(),
    text: text().notNull(),
    now: boolean().notNull(),
    /** The tasks whose answers it carries. Null for any other message. */
    askIds: uuid().array(),
    /** The chat that sent it, and so hears what comes of it. */
    chatId: uuid(),
    /** It continues a turn that failed, and is not typed before this. */
    notBefore: time(),
    /** The turn that it began or joined. */
    turnId: uuid(),
    state: text().$type<MessageState>().notNull().default('queued'),
    reason: text(),
    createdAt: time().notNull().defaultNow(),
    changedAt: time().notNull().defaultNow(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.orgId, table.id] }),
    uniqueIndex('messages_one_writer').on(table.sessionId).where(sql`state = 'delivering'`),
    index().on(table.sessionId, table.state, table.position),
  ],
);
export type MessageRow = typeof messages.$inferSelect;

/** The latest figures for each reply that a session or a chat has seen. They outlive it, and go with the org. */
export const replyUsage = pgTable(
  'reply_usage',
  {
    orgId: parentsOrgId,
    /** Of a session or a chat, which may have been deleted. */
    sessionId: uuid().notNull(),
    replyId: text().notNull(),
    model: text(),
    /** The transcript's time for its first figures, and so the same in every session that reads it. */
    at: time().notNull(),
    input: bigint({ mode: 'number' }).notNull(),
    output: bigint({ mode: 'number' }).notNull(),
    cacheRead: bigint({ mode: 'number' }).notNull(),
    cacheWrite: bigint({ mode: 'number' }).notNull(),
    cacheWrite1h: bigint('cache_write_1h', { mode: 'number' }).notNull().default(0),
    fast: boolean().notNull().default(false),
    /** In millionths of a dollar. Each is null until its tokens have a price, and no later price changes it. */
    inputCost: doublePrecision(),
    outputCost: doublePrecision(),
    cacheReadCost: doublePrecision(),
    cacheWriteCost: doublePrecision(),
    /** The tokens that have no cost yet. */
    unpriced: bigint({ mode: 'number' }).generatedAlwaysAs(
      sql`input * num_nulls(input_cost) + output * num_nulls(output_cost) + cache_read * num_nulls(cache_read_cost) + cache_write * num_nulls(cache_write_cost)`,
    ),
    /** Set for a chat's reply: the only member whose report has it. */
    chatOwnerId: uuid(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.sessionId, table.replyId] }),
    index().on(table.orgId, table.at),
    index('reply_usage_unpriced').on(table.orgId, table.at).where(sql`unpriced > 0`),
  ],
);

/** What the usage report needs of a deleted session that had tokens, and none of its text. A trigger writes it. */
export const deletedSessions = pgTable(
  'deleted_sessions',
  {
    id: uuid().primaryKey(),
    orgId,
    ownerId: uuid().notNull(),
    /** No foreign key, and the names by value, so that the spend also outlives its repo and its machine. */
    repoId: uuid().notNull(),
    repoName: text().notNull(),
    runnerName: text().notNull(),
    engine: text().notNull(),
    /** When the session began. */
    createdAt: time().notNull(),
  },
  (table) => [orgIsolation(), index().on(table.orgId)],
);
