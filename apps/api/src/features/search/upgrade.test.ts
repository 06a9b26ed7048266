import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrateDatabase, openDatabase } from '@farhand/db';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { FIXTURES } from '../../../../../tests/ship/fixtures/release.ts';
import { createDatabase } from '../../../../../tests/support/database.ts';
import { Bus } from '../../platform/bus.ts';
import { asChanged } from './changed-files.ts';
import { indexBatch } from './index-batch.ts';
import { inOwnChat, inVisibleSession, lookBack } from './look-back.ts';

test('what a release stored is indexed again: without accents, with chats and changed files, and in order', async () => {
  const { url, sql, drop } = await createDatabase();
  onTestFinished(drop);
  for (const role of ['farhand_tenant', 'farhand_identity']) {
    await sql.unsafe(`do $$ begin create role ${role};
      exception when duplicate_object or unique_violation then null; end $$`);
  }
  // Unlike a superuser, an ordinary owner is bound by the tenant policy.
  const [name, password] = [new URL(url).pathname.slice(1), randomUUID()];
  await sql.unsafe(`create role ${name} login password '${password}' in role farhand_tenant, farhand_identity;
    alter database ${name} owner to ${name}`);
  onTestFinished(async () => {
    await sql.unsafe(`reassign owned by ${name} to current_user; drop owned by ${name}; drop role ${name}`);
  });
  const asOwner = Object.assign(new URL(url), { username: name, password });
  const restoring = postgres(asOwner.href, { max: 1, onnotice: () => {} });
  await restoring.unsafe(readFileSync(join(FIXTURES, '0.1.0-41abdf8/database.sql'), 'utf8')).simple();
  await restoring.end();

  const [chat] = await sql`select * from chats`;
  const [one, other] = await sql`select id from sessions where owner_id = ${chat.owner_id}`;
  const changes = { turnId: randomUUID(), totals: null, files: [{ path: 'src/café.ts' }] };
  const stored = [
    [one.id, 'assistant.message', { text: 'Le café' }],
    [other.id, 'turn.changes', changes],
    [one.id, 'user.message', { text: 'CAFÉ' }],
    [chat.id, 'user.message', { text: 'café?' }],
  ];
  for (const [index, [id, type, data]] of stored.entries()) {
    await sql`insert into events values (${chat.org_id}, ${id}, ${1000 + index}, gen_random_uuid(), ${type},
      ${new Date(Date.UTC(2040, 0, 1 + index))}, ${sql.json(data)})`;
  }

  await migrateDatabase(asOwner.href, join(import.meta.dirname, '../../../../../packages/db/migrations'));
  const db = await openDatabase(asOwner.href);
  onTestFinished(() => db.close());
  const ctx = { bus: new Bus(), db, orgId: chat.org_id, userId: chat.owner_id, role: 'owner' };
  while (await db.withOrg(ctx.orgId, (tx) => indexBatch(tx, ctx.orgId)));

  async function seqsOf(word, where) {
    const seqs = [];
    await lookBack(ctx, { words: [word], where: () => where, batch: 10, take: ({ seq }) => seqs.push(seq) > 0 });
    return seqs;
  }
  expect(await seqsOf('cafe', inVisibleSession(ctx))).toEqual([1002, 1001, 1000]);
  expect(await seqsOf('cafe', inOwnChat(ctx))).toEqual([1003]);
  expect(await seqsOf(asChanged('cafe.ts'), inVisibleSession(ctx))).toEqual([1001]);
  expect(await seqsOf('marmalade', inVisibleSession(ctx))).toHaveLength(1);
});
