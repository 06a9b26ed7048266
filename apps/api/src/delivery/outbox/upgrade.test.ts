import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrateDatabase } from '@farhand/db';
import { expect, onTestFinished, test } from 'vitest';
import { FIXTURES } from '../../../../../tests/ship/fixtures/release.ts';
import { restore } from '../../../../../tests/ship/support/restore.ts';
import { createDatabase } from '../../../../../tests/support/database.ts';

test('a notification that an earlier version had yet to send is in the outbox, as it was', async () => {
  const { url, sql, drop } = await createDatabase();
  onTestFinished(drop);
  await restore(url, readFileSync(join(FIXTURES, '0.1.0-41abdf8/database.sql'), 'utf8'));
  const [{ id: sessionId, org_id: orgId, owner_id: userId }] = await sql`select * from sessions`;
  const [id, browser, askId, dueAt] = [randomUUID(), randomUUID(), randomUUID(), new Date(Date.now() + 60_000)];
  await sql`insert into push_subscriptions (id, org_id, user_id, endpoint, keys) values (${browser}, ${orgId}, ${userId}, 'e', '{}')`;
  await sql`insert into notifications (id, org_id, subscription_id, key, kind, title, body, session_id, ask_id, failures, due_at)
    values (${id}, ${orgId}, ${browser}, 'ask:1', 'ask', 'Title', 'Body', ${sessionId}, ${askId}, 2, ${dueAt})`;

  await migrateDatabase(url, join(import.meta.dirname, '../../../../../packages/db/migrations'));
  expect(await sql`select * from outbox`).toMatchObject([
    {
      id,
      org_id: orgId,
      channel: 'push',
      recipient_id: browser,
      key: 'ask:1',
      session_id: sessionId,
      state: 'pending',
      failures: 2,
      due_at: dueAt,
      content: { kind: 'ask', title: 'Title', body: 'Body', askId },
    },
  ]);
});
