import type { TurnChanges, TurnError, TurnOutcome } from '@farhand/protocol';
import { bigint, index, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** What the last restore that bore on a turn made of it. Times are by the machine's clock, like those of turns. */
export type UndoMark = {
  restore: string;
  /** Null if its changes may be there. */
  undoneAt: number | null;
  /** `undoneAt` as it was before that restore, and is again if that is reversed. */
  before: number | null;
};

/** Where each turn lies on its session's timeline, and how it ended. Its text is only in the events. */
export const turns = pgTable(
  'turns',
  {
    id: uuid().notNull(),
    orgId,
    sessionId: uuid()
      .notNull()
      .references(() => sessions.id, { onDelete: 'cascade' }),
    messageId: uuid(),
    /** The numbers of its `turn.started` and `turn.ended` events. */
    startSeq: bigint({ mode: 'number' }).notNull(),
    endSeq: bigint({ mode: 'number' }),
    outcome: text().$type<TurnOutcome>(),
    error: jsonb().$type<TurnError>(),
    changes: jsonb().$type<TurnChanges & { undo?: UndoMark | null }>(),
    startedAt: time().notNull(),
    endedAt: time(),
  },
  (table) => [
    orgIsolation(),
    primaryKey({ columns: [table.sessionId, table.id] }),
    index().on(table.sessionId, table.startSeq),
  ],
);
export type TurnRow = typeof turns.$inferSelect;
