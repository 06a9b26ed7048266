import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { migrateDatabase, openDatabase, orgs, repos, runners, workspaces } from '@farhand/db';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../../../../tests/support/database.ts';
import { Bus } from '../../platform/bus.ts';
import { transact } from '../../platform/transaction.ts';
import { keepPullRequest } from './store.ts';

test("a refresh that was overtaken does not bring back an earlier branch's pull request", async () => {
  const database = await createDatabase();
  await migrateDatabase(database.url, fileURLToPath(new URL('../../../../../packages/db/migrations', import.meta.url)));
  const ctx = { bus: new Bus(), db: await openDatabase(database.url), orgId: randomUUID() };
  onTestFinished(() => ctx.db.close().then(database.drop));
  await ctx.db.identity.insert(orgs).values({ id: ctx.orgId, name: 'org' });
  const [repo] = await transact(ctx, async (tx) => {
    const [{ id: runnerId }] = await tx.insert(runners).values({ ownerId: randomUUID(), name: 'laptop' }).returning();
    return tx.insert(repos).values({ runnerId, path: '/a', name: 'a', engine: 'e' }).returning();
  });
  const facts = { url: 'https://forge.example/1', number: 1, draft: false, base: 'main', commit: 'c' };
  const checks = { checkCounts: { passed: 0, failed: 0, pending: 0 }, checksUnread: null };
  async function keep(branch, state, at, refreshOf?) {
    const said = { ...facts, ...checks, branch, state };
    await keepPullRequest(ctx, { repoId: repo.id, worktree: '' }, said, new Date(at), refreshOf);
    return (await transact(ctx, (tx) => tx.select().from(workspaces)))[0].pullRequest;
  }

  await keep('newer', 'open', 1);
  expect(await keep('older', 'open', 2, 'older')).toMatchObject({ branch: 'newer' });
  expect(await keep('newer', 'merged', 3, 'newer')).toMatchObject({ state: 'merged' });
});
