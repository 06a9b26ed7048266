import type { TurnChanges, TurnError, TurnOutcome } from '@farhand/protocol';
import { bigint, index, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { time } from './columns.ts';
import { sessions } from './sessions.ts';
import { orgId, orgIsolation } from './tenant.ts';

/** Where each turn lies on its session's timeline, and how it ended. Its text is only in the events. */
/** A restore that undid a turn or brought it back. The last of a turn's marks holds. */
export type UndoMark = {
  undo: string;
  undone: boolean;
  /** When the workspace's latest turn had started, which orders the restore among turns by the machine's clock alone. */
  lastTurnAt: number;
};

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
    changes: jsonb().$type<TurnChanges & { undos?: UndoMark[] }>(),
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
