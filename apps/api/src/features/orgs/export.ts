import {
  asks,
  auditLog,
  botAccounts,
  bots,
  chats,
  comments,
  type Database,
  events,
  firings,
  messages,
  repos,
  runners,
  runs,
  schedules,
  screens,
  sessions,
  webhooks,
} from '@farhand/db';
import { maskAll } from '@farhand/protocol';
import { and, eq, gt, isNull, type SQL } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { listMembers } from '../../identity/members.ts';
import { listGrants } from '../../identity/oauth/grants.ts';
import { getOrg } from '../../identity/orgs.ts';
import type { Member } from '../../platform/member.ts';
import { readPaced, readPage } from '../../platform/pages.ts';
import { visibleTo } from '../../session/find.ts';
import { UNSENT } from '../comments/store.ts';

const PAGE_ROWS = 200;

type Row = Record<string, unknown>;

/**
 * An org's data, one record at a time. For a `member` it has only the sessions and chats that they may see, since no
 * role opens what was not shared. Without one it is the operator's, and has everything.
 */
export async function* exportOrg(db: Database, orgId: string, member?: Member): AsyncGenerator<Row> {
  async function* rowsOf(kind: string, table: PgTable, key: PgColumn, filter?: SQL): AsyncGenerator<Row> {
    for (let after: unknown; ; ) {
      const where = and(filter, after === undefined ? undefined : gt(key, after));
      const { rows, more } = await readPaced({ db, orgId, userId: member?.userId }, (tx) =>
        readPage(tx, tx.select({ key: key, row: table }).from(table).where(where).orderBy(key), PAGE_ROWS),
      );
      for (const { row } of rows) yield { record: kind, ...maskAll(row) };
      if (!more) return;
      after = rows.at(-1)?.key;
    }
  }
  const timelineOf = (id: string): AsyncGenerator<Row> =>
    rowsOf('event', events, events.seq, eq(events.timelineId, id));

  yield { record: 'org', ...(await getOrg({ db, orgId })) };
  for (const one of await listMembers({ db, orgId })) yield { record: 'member', ...one };
  for (const grant of await listGrants(db, orgId)) yield { record: 'grant', ...grant };
  yield* rowsOf('audit', auditLog, auditLog.id);
  for await (const { sealedTokens: _, ...bot } of rowsOf('bot', bots, bots.id)) yield bot;
  yield* rowsOf('linked_account', botAccounts, botAccounts.id, member && eq(botAccounts.userId, member.userId));
  const ownWebhooks = member && eq(webhooks.ownerId, member.userId);
  for await (const { sealed: _, ...webhook } of rowsOf('webhook', webhooks, webhooks.id, ownWebhooks)) yield webhook;
  for await (const runner of rowsOf('runner', runners, runners.id, member && eq(runners.ownerId, member.userId))) {
    yield runner;
    yield* rowsOf('repo', repos, repos.id, eq(repos.runnerId, String(runner.id)));
  }
  for await (const session of rowsOf('session', sessions, sessions.id, member && visibleTo(member))) {
    const id = String(session.id);
    yield session;
    yield* timelineOf(id);
    yield* rowsOf('message', messages, messages.position, eq(messages.sessionId, id));
    yield* rowsOf('ask', asks, asks.id, eq(asks.sessionId, id));
    yield* rowsOf('run', runs, runs.id, eq(runs.sessionId, id));
    yield* rowsOf('screen', screens, screens.sessionId, eq(screens.sessionId, id));
  }
  const theirs = and(isNull(schedules.deletedAt), member && eq(schedules.ownerId, member.userId));
  for await (const { sealedObjective: _, ...schedule } of rowsOf('schedule', schedules, schedules.id, theirs)) {
    yield schedule;
    yield* rowsOf('firing', firings, firings.id, eq(firings.scheduleId, String(schedule.id)));
  }
  yield* rowsOf('comment', comments, comments.id, and(UNSENT, member && eq(comments.authorId, member.userId)));
  for await (const chat of rowsOf('chat', chats, chats.id, member && eq(chats.ownerId, member.userId))) {
    yield chat;
    yield* timelineOf(String(chat.id));
  }
}
